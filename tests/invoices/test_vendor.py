import pytest

from crossfoot.core import Box, Cell, DocumentText, Row, TextOrigin
from crossfoot.invoices import Answer, Reason, read_invoice
from crossfoot.invoices._model.answers import Claim

ADDRESS = "3 Kiln Road, Derby DE1 2AB"
BUYER = "Oak Homes Ltd\n8 Weir Street\nLeeds LS2 7QT"
BODY = """INVOICE
Invoice number: E-41
Invoice date: 14 May 2026
Subtotal  £10.00
VAT 20%  £2.00
Total  £12.00"""


def scan(text, confidence):
    cells = (Cell(text=line, confidence=confidence) for line in text.splitlines())
    return DocumentText(rows=tuple(Row(cells=(cell,)) for cell in cells), origin=TextOrigin.OCR)


def fake_chat(vendor):
    return Answer(claims={"vendor": Claim(value=vendor)})


def vendor_in(text, **options):
    found = read_invoice(text, **options).vendor
    return found and (found.value, found.settled)


@pytest.mark.parametrize(
    "head",
    [
        "Elmstead Architectural\nFittings Ltd",
        "ELM VALLEY HARDWARE\nENTERPRISE (NORTH\nRIDGE) SDN BHD",
        "ELM VALLEY HARDWARE\nENTERPRISE (RIDGE) SDN BHD",
        "ELMSTEAD BOOK\nCO. (M) SDN BHD",
        "ELMSTEAD HEALTH AND\nBEAUTY SDN BHD",
        "ELMSTEAD HEALTH\nAND BEAUTY SDN BHD",
        "MR. E.L.M. (M) SDN BHD",
        "KEDAI UBAT\nELM SENG",
        "SYARIKAT PERNIAGAAN\nELM KEE",
        "ELM SENG BROTHERS\nSDN BHD",
        "Alba\nMexican Restaurant & Bar",
        "OLD HARBOUR\nINDIAN\nRESTAURANT",
        "Olmo Gestão de\nEspaços Verdes, Lda",
        "Olmo - Obras Gerais, S.A.",
        "OLMO PORTUGAL, SA",
        "Ulmenhof Gesellschaft für\nGartenbau mbH",
        "Przedsiębiorstwo Wiąz\nSp. z o.o.",
        "Jilm Nábytek a.s.",
        "PT. Sinar Jati Abadi",
        "Elm Burgers #15",
    ],
)
def test_a_name_is_whole_and_as_printed(head):
    assert vendor_in(f"{head}\n{ADDRESS}\n{BODY}") == (head.replace("\n", " "), True)


@pytest.mark.parametrize(
    ("head", "name"),
    [
        ("Saffron Door\nAuthentic Indian Cuisine", "Saffron Door"),
        ("Elm Fries\nWestgate Shopping Centre", "Elm Fries"),
        ("jo bright\nElm Gifts & Toys", "Elm Gifts & Toys"),
        ("J.K. BRIGHT\nE.L.M. MOTOR SDN BHD", "E.L.M. MOTOR SDN BHD"),
        ("ELMS\nElms Thai Restaurant", "Elms Thai Restaurant"),
        ("Thank you for shopping at Elmway!", "Elmway"),
        ("Elmway Riverside\n(Elmway Shop 2)", "Elmway Riverside"),
        ("CUSTOMER COPY\nDINE IN\nElmway", "Elmway"),
    ],
)
def test_what_stands_beside_a_name_is_no_part_of_it(head, name):
    assert vendor_in(f"{head}\n{ADDRESS}\n{BODY}") == (name, True)


@pytest.mark.parametrize("heading", ["Seller:\n", "Sold by: ", "From\n"])
@pytest.mark.parametrize("name", ["Elmstead\nJoinery Ltd", "Elm Gifts &\nToys", "Elm Tools\nLtd"])
def test_a_name_under_a_heading_is_whole(heading, name):
    assert vendor_in(f"{heading}{name}\n{ADDRESS}\n{BODY}") == (name.replace("\n", " "), True)


def test_two_lines_in_large_type_are_one_name():
    lines = ["Northern Counties", "Gravel Extraction Ltd", ADDRESS, *BODY.splitlines()]
    heights = [0.03, 0.03] + [0.012] * len(lines)
    boxes = [Box(x=0.1, y=0.05 + n * 0.033, width=0.5, height=h) for n, h in enumerate(heights)]
    rows = (Row(cells=(Cell(text=t, box=b),), box=b) for t, b in zip(lines, boxes, strict=False))

    found = vendor_in(DocumentText(rows=tuple(rows), origin=TextOrigin.PDF))

    assert found == ("Northern Counties Gravel Extraction Ltd", True)


def test_a_name_that_may_be_halved_is_not_settled():
    assert not vendor_in(f"Elmstead Precision\nGrinding Ltd\n{ADDRESS}\n{BODY}")[1]


@pytest.mark.parametrize(
    "header",
    [
        "From: Oak Homes Ltd <jo@oak.example>\nDate: 2 June 2026\nSubject: Fwd: invoice",
        "From: Oak Homes Ltd <jo@oak.example>\nSent: 2 June 2026 09:10\nTo: books@oak.example",
        "Subject: FW: bill\nDate: 2 June 2026\nFrom: Oak Homes Ltd",
        "Von: Eichenhof GmbH <jo@oak.example>\nGesendet: 2. Juni 2026 09:10\nBetreff: WG: Beleg",
        "From:  Jo Bright <jo@oak.example>\nSubject:  Fwd: invoice\nPlease file this.\nRegards,\n"
        "Jo Bright\nOak Homes Ltd\n---------- Forwarded message ---------\n"
        "From: Elm Tools <bills@elm.example>\nDate: 15 May 2026 08:00\nSubject: invoice",
        "Please file this.\nJo\nOak Homes Ltd\nBegin forwarded message:\n"
        "From: bills@elm.example\nSubject: invoice\nDate: 15 May 2026 08:00",
        "On 2 June 2026 at 09:10, Oak Homes Ltd <jo@oak.example> wrote:",
    ],
)
def test_whoever_forwards_a_mail_gives_it_neither_vendor_nor_date(header):
    invoice = read_invoice(f"{header}\nElm Tools Ltd\n{BODY.replace('Invoice date: ', '')}")

    assert (invoice.vendor.value, str(invoice.issue_date.value)) == ("Elm Tools Ltd", "2026-05-14")


def test_a_sender_is_not_approved_over_the_name_in_the_mail():
    header = "From: Oak Homes Ltd <jo@oak.example>\nTo: me@mail.example\nSubject: see this"

    assert vendor_in(f"{header}\nElm Tools Ltd\n{BODY}") != ("Oak Homes Ltd", True)


@pytest.mark.parametrize(
    "foot",
    [
        "Please make cheques payable to Elm Translations.\nYours sincerely,\nElm Translations",
        "Kind regards,\nElm Translations",
        "Account name: Elm Translations\nSort code 00-00-00",
        "With thanks\nJo Bright\nElm Translations Ltd",
        "Elm Translations, 3 Kiln Road, Derby DE1 2AB. Tel 01332 000000",
        "Elm Translations\n3 Kiln Road, Derby DE1 2AB\nhello@elmtranslations.example",
        "Elm Translations Ltd. Registered in England no. 0123456",
        "Mit freundlichen Grüßen\nElm Translations",
    ],
)
def test_a_letter_that_opens_with_its_addressee(foot):
    assert vendor_in(f"{BUYER}\n{BODY}\n{foot}")[0].startswith("Elm Translations")


@pytest.mark.parametrize(
    "text",
    [
        f"{BUYER}\nDear Sirs,\n{BODY}",
        f"Accounts Payable\n{BUYER}\n{BODY}",
        f"Oak Homes Ltd\nAttn: Jo Bright\n8 Weir Street\n{BODY}",
        f"{BUYER}\nYour VAT no: GB 111 2222 33\n{BODY}",
    ],
)
def test_an_addressee_alone_is_not_approved(text):
    assert Reason.UNCERTAIN_VENDOR in read_invoice(text, answer=fake_chat("Oak Homes Ltd")).reasons


def test_a_company_whose_name_is_inside_anothers_is_a_rival():
    text = f"Oak Homes Supplies Ltd  Oak Homes Ltd\n{ADDRESS}  8 Weir Street, Leeds\n{BODY}"

    assert not vendor_in(text)[1]


def test_a_factor_who_is_to_be_paid_is_not_the_vendor():
    text = f"Elm Tools Ltd\n{ADDRESS}\nBill to:\n{BUYER}\n{BODY}\nPayable to: Ash Finance Ltd"

    assert vendor_in(text) == ("Elm Tools Ltd", True)


def test_the_clerk_who_served_is_not_the_seller():
    text = "Olmo\nRua do Sol 4, Lisboa\nVendedor: Ana Pires\nFatura 12\nTotal  5,00 €"

    assert vendor_in(text) == ("Olmo", True)


@pytest.mark.parametrize("buyer", ["Oak Homes Ltd", "oak homes", "OAK HOMES LIMITED"])
@pytest.mark.parametrize("seller", ["Elm Tools Ltd", "Elm Translations", "Oak Homes Supplies Ltd"])
def test_the_given_buyer_is_never_the_vendor(buyer, seller):
    text = f"{BUYER}\nTel 0113 000 0000\n{seller}\n{ADDRESS}\n{BODY}"

    assert vendor_in(text, buyer=buyer) == (seller, True)


def test_no_model_makes_the_buyer_the_vendor():
    answer = Answer(claims={"vendor": Claim(value="Oak Homes", confident=True)})

    assert read_invoice(f"{BUYER}\n{BODY}", buyer="Oak Homes Ltd", answer=answer).vendor is None


@pytest.mark.parametrize(
    ("claim", "is_settled"),
    [("Ltd", False), ("Elm", False), ("Tools Ltd", False), ("ELM TOOLS", True)],
)
def test_only_a_whole_name_from_a_model_settles_a_doubt(claim, is_settled):
    text = f"Elm Tools Ltd  Ash Hire Ltd\n{ADDRESS}  8 Weir Street, Leeds LS2 7QT\n{BODY}"

    assert vendor_in(text) == ("Elm Tools Ltd", False)
    assert vendor_in(text, answer=fake_chat(claim)) == ("Elm Tools Ltd", is_settled)


@pytest.mark.parametrize(
    "name", ["Lucky Pet Ltd", "Elm Pte Ltd", "McIvor Tools Ltd", "Elm Bakary Ltd", "Elm Harket Ltd"]
)
def test_a_clearly_read_name_stays_as_it_is(name):
    assert vendor_in(scan(f"{name}\n{ADDRESS}\n{BODY}", 0.995)) == (name, True)


@pytest.mark.parametrize(
    ("read", "printed"),
    [
        ("ELM FHARMACY LTD", "ELM PHARMACY LTD"),
        ("ELM TOOLS SDN 3HD", "ELM TOOLS SDN BHD"),
        ("GoId Tools Ltd", "Gold Tools Ltd"),
        ("Elm Mi11s Ltd", "Elm Mills Ltd"),
    ],
)
def test_a_mended_name_goes_to_review(read, printed):
    text = f"{read}\n{ADDRESS}\n{BODY}"

    assert vendor_in(scan(text, 0.98), answer=fake_chat(printed)) == (printed, False)
    assert vendor_in(text)[0] == read


@pytest.mark.parametrize(
    ("name", "confidence"), [("Elm Tools", 0.9), ("Elm T~ols", 1), ("\u0415lm", 1)]
)
def test_a_blurred_or_garbled_name_goes_to_review(name, confidence):
    as_it_looks = name.replace("\u0415", "E")

    assert vendor_in(scan(f"{name}\n{ADDRESS}\n{BODY}", confidence)) == (as_it_looks, False)


def test_an_item_at_the_top_of_a_torn_receipt_is_no_vendor():
    assert not vendor_in("Iced Lemon\nLarge  3.00\nTotal  3.00\nCash  5.00")[1]
