from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossfoot.core import DocumentText
from crossfoot.invoices import names_a_product, read_receipt

HEAD = "Corner Grocer\n5 Sample Road\n2026-03-14 10:42\n"


def read(body, **options):
    return read_receipt(DocumentText.from_plain(HEAD + body.replace("|", "\n")), **options)


def shown(receipt):
    return [f"{i.name}: {i.quantity} x {i.unit_cost} = {i.total}" for i in receipt.items]


@pytest.mark.parametrize(
    ("lines", "item"),
    [
        ("OAT MILK 2%  3.98 C", "OAT MILK 2%: 1 x 3.98 = 3.98"),
        ("OAT MILK 3.98 F", "OAT MILK: 1 x 3.98 = 3.98"),
        ("EGGS LRG 12  $3.98", "EGGS LRG 12: 1 x 3.98 = 3.98"),
        ("VIT D3 1000IU  3.98", "VIT D3 1000IU: 1 x 3.98 = 3.98"),
        ("COLA 1.25 L  3.98", "COLA 1.25 L: 1 x 3.98 = 3.98"),
        ("OAT MILK  001234567890 F  3.98 N", "OAT MILK: 1 x 3.98 = 3.98"),
        ("OAT MILK 001234567890KF 3.98 N", "OAT MILK: 1 x 3.98 = 3.98"),
        ("E  512340 OAT MILK  3.98", "OAT MILK: 1 x 3.98 = 3.98"),
        ("OAT MILK  3.98|2 @ 1.99", "OAT MILK: 2 x 1.99 = 3.98"),
        ("2 @ 1.99|OAT MILK  3.98", "OAT MILK: 2 x 1.99 = 3.98"),
        ("OAT MILK|2 @ $1.99 ea  3.98", "OAT MILK: 2 x 1.99 = 3.98"),
        ("OAT MILK  2 x 1.99  3.98", "OAT MILK: 2 x 1.99 = 3.98"),
        ("OAT MILK  3.98|2 @ 2/$3.98", "OAT MILK: 2 x 1.9900 = 3.98"),
        ("OAT MILK|2 AT 1 FOR 1.99  3.98 N", "OAT MILK: 2 x 1.99 = 3.98"),
        ("PLUMS  3.98|0.905 kg @ $4.40/kg", "PLUMS: 0.905 x 4.40 = 3.98"),
        ("2.00 lb @ 1.99 /lb|PLUMS  3.98 F", "PLUMS: 2.00 x 1.99 = 3.98"),
        ("2 OAT MILK  3.98", "OAT MILK: 2 x None = 3.98"),
        ("2 OAT MILK  3.98|@ $1.99", "OAT MILK: 2 x 1.99 = 3.98"),
        ("Item  Price  Qty  Amount|OAT MILK  1.99  2  3.98", "OAT MILK: 2 x 1.99 = 3.98"),
        (
            "Item  Qty  Price  Amount|7012345  2  1.99  3.98 SR|OAT MILK",
            "OAT MILK: 2 x 1.99 = 3.98",
        ),
        ("ROLL 1.99|2 X  1.99  3.98", "ROLL: 2 x 1.99 = 3.98"),
        ("OAT MILK|2 X 2.49|Discount  -1.00  3.98", "OAT MILK: None x None = 3.98"),
        ("Total Care Rinse  3.98", "Total Care Rinse: 1 x 3.98 = 3.98"),
        ("OAT MILK  3.98|YOU SAVED  0.50", "OAT MILK: 1 x 3.98 = 3.98"),
        ("OAT MILK  3.98|Regular price  4.49", "OAT MILK: 1 x 3.98 = 3.98"),
        ("Disc brake pads  3.98", "Disc brake pads: 1 x 3.98 = 3.98"),
        ("Late harvest jam  3.98", "Late harvest jam: 1 x 3.98 = 3.98"),
        ("Item A  3.98", "Item A: 1 x 3.98 = 3.98"),
        ("Gift card  3.98", "Gift card: 1 x 3.98 = 3.98"),
        ("KAURAMAITO  3,98", "KAURAMAITO: 1 x 3.98 = 3.98"),
    ],
)
def test_a_line_in_each_layout(lines, item):
    receipt = read(f"{lines}|SUBTOTAL  3.98|TAX  0.20|TOTAL  4.18|CASH  5.00|CHANGE  0.82")
    assert shown(receipt) == [item]
    assert receipt.adds_up
    assert [str(v) for v in (receipt.subtotal, receipt.taxes, receipt.total)] == [
        "3.98",
        "0.20",
        "4.18",
    ]


def test_discounts_deposits_and_rounding_are_items_without_a_quantity():
    receipt = read(
        "COLA  5.00|DEPOSIT  0.60|COUPON  1.00-|SUBTOTAL  4.60|Member discount  0.46|"
        "GST 5%  0.21|PST 7%  0.29|Rounding  0.01|TOTAL  4.65"
    )
    assert [str(item.total) for item in receipt.items] == ["5.00", "0.60", "-1.00", "-0.46", "0.01"]
    assert [item.quantity for item in receipt.items[2:]] == [None] * 3
    assert [names_a_product(item.name) for item in receipt.items] == [True] + [False] * 4
    assert (receipt.taxes, receipt.adds_up) == (Decimal("0.50"), True)


def test_tax_that_the_prices_include_is_not_added():
    receipt = read(
        "TEA  6.00|CAKE  4.60|Total excl. GST  10.00|GST 6%  0.60|Total incl. GST  10.60"
    )
    assert (receipt.subtotal, receipt.taxes or 0) == (Decimal("10.60"), 0)


@pytest.mark.parametrize(("total", "amounts"), [("6.00", ["6.00"]), ("5.00", ["6.00", "-1.00"])])
def test_a_discount_that_the_subtotal_leaves_out(total, amounts):
    receipt = read(f"TEA  6.00|Discount  -1.00|SUBTOTAL  6.00|TOTAL  {total}")
    assert ([str(item.total) for item in receipt.items], receipt.adds_up) == (amounts, True)


def test_a_receipt_with_no_subtotal():
    receipt = read("TEA  6.00|CAKE  4.00|TAX  0.80|**** BALANCE  10.80|VISA  10.80")
    assert (receipt.subtotal, receipt.taxes, receipt.adds_up) == (None, Decimal("0.80"), True)


def test_items_after_an_interim_subtotal_are_kept():
    receipt = read("TEA  6.00|SUBTOTAL  6.00|CAKE  4.00|SUBTOTAL  10.00|TAX  0.80|TOTAL  10.80")
    assert [item.name for item in receipt.items] == ["TEA", "CAKE"]


def test_a_currency_without_decimals():
    receipt = read("緑茶  ¥150|おにぎり  ¥230|Total  ¥380")
    assert shown(receipt) == ["緑茶: 1 x 150 = 150", "おにぎり: 1 x 230 = 230"]
    assert receipt.adds_up


@pytest.mark.parametrize(
    "sums",
    [
        "SUBTOTAL  11.00|TAX  0.55|TOTAL  11.55",
        "SUBTOTAL  11.00|TOTAL  10.00",
        "TOTAL  9.00|CASH  10.00|CHANGE  1.00",
        "TOTAL  6.00|CASH  6.00",
        "Thank you",
    ],
)
def test_sums_that_do_not_add_up_are_not_made_to(sums):
    receipt = read(f"TEA  6.00|CAKE  4.00|{sums}")
    assert [item.name for item in receipt.items] == ["TEA", "CAKE"]
    assert not receipt.adds_up


def test_a_wrong_product_is_kept_as_printed():
    assert shown(read("TEA  4.98|2 @ 1.99|TOTAL  4.98")) == ["TEA: 2 x 1.99 = 4.98"]


def test_a_second_look_is_taken_only_if_it_makes_the_items_add_up():
    def fake_reread(row):
        others = {"CAKE  9.00": "CAKE  8.00\nCAKE  4.00", "TEA  6.00": "TEA  5.00"}
        return DocumentText.from_plain(others.get(row.text, "")).rows

    receipt = read("TEA  6.00|CAKE  9.00|SUBTOTAL  10.00|TOTAL  10.00", reread=fake_reread)
    assert [str(item.total) for item in receipt.items] == ["6.00", "4.00"]


def test_a_second_look_cannot_hide_a_wrong_product_by_losing_it():
    def fake_reread(row):
        return DocumentText.from_plain(row.text.replace("@", "e")).rows

    assert shown(read("TEA  4.98|2 @ 1.99|TOTAL  4.98", reread=fake_reread)) == [
        "TEA: 2 x 1.99 = 4.98"
    ]


NAMES = st.sampled_from(["PLUMS", "Rye Brd", "ZESTY DIP 250G", "Kiwi Gld"])
BASKETS = st.lists(
    st.tuples(NAMES, st.integers(1, 9), st.integers(1, 9999)), min_size=1, max_size=8
)
LAYOUTS = st.sampled_from(
    [
        "{name}  {total}|{count} @ {price}",
        "{name}|{count} x {price}  {total} T",
        "{name}  {count}  {price}  {total}",
        "5012345678900  {count}  {price}  {total}|{name}",
    ]
)


@settings(max_examples=60)
@given(BASKETS, LAYOUTS)
def test_any_basket_is_read_back(basket, layout):
    wanted = [(n, c, Decimal(p).scaleb(-2), Decimal(c * p).scaleb(-2)) for n, c, p in basket]
    lines = [layout.format(name=n, count=c, price=p, total=t) for n, c, p, t in wanted]
    total = sum(line[3] for line in wanted)
    receipt = read("|".join(["Item  Qty  Price  Amount", *lines, f"TOTAL  {total}"]))
    assert [(i.name, i.quantity, i.unit_cost, i.total) for i in receipt.items] == wanted


PIECES = ["TOTAL", "Discount", "TAX", "Qty", "Price", "TEA", "@", "x", "kg", "/", "-", "$", "%"]
PIECES += ["0", "2", "0.00", "1.99", "1,5", "9" * 30, "²", "٣", " ", "  ", "|", "|", "Rounding"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_every_name_is_text_of_its_row(body):
    document = DocumentText.from_plain(body.replace("|", "\n"))
    for item in read_receipt(document).items:
        assert item.name in document.rows[item.row].text


def bought(receipt):
    return [item.name for item in receipt.items if item.total > 0 and names_a_product(item.name)]


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        ("2.00 lb @ 1.99 /lb|WT PLUMS RED  3.98 F", "PLUMS RED"),
        ("MR  PLUMS RED  3.98 F", "PLUMS RED"),
        ("MR SPARKLE SOAP  3.98 T", "MR SPARKLE SOAP"),
        ("OAT MILK RC  3.98 F|SC  ACME SAVED YOU  0.50", "OAT MILK"),
        ("OAT MILK <+ 3.98 F", "OAT MILK"),
        ("SMPL OAT CREAM TUBRC  3.98 F", "SMPL OAT CREAM TUB"),
        ("DRUMSTICKS FAMILY 8PC  3.98", "DRUMSTICKS FAMILY 8PC"),
        ("WINGS 8 PC  3.98", "WINGS 8 PC"),
        ("NOAHS ARC  3.98", "NOAHS ARC"),
        ("PECANS RS  3.98", "PECANS RS"),
        ("01234567890 OAT MILK  GMRJ  3.98", "OAT MILK"),
        ("OAT MILK  MRJ|$1.99 lmt 4, $2.49 ea|2 @ $1.99 lmt 4  3.98", "OAT MILK"),
        ("DAIRY|OJ  3.98", "OJ"),
        ("DRINKS|V8  001234567890 F  3.98 N", "V8"),
        ("365 OAT MILK  3.98 F", "365 OAT MILK"),
        ("(2) OAT MILK  3.98|2 @ $1.99", "OAT MILK"),
        ("OAT MILK|was 4.99  now  3.98 F", "OAT MILK"),
        ("TRI TIP  3.98 F", "TRI TIP"),
        ("ROUND STEAK  3.98 F", "ROUND STEAK"),
        ("OAT MILK  4.98 F|Big Event Savings  1.00-F", "OAT MILK"),
        ("OAT MILK  3.88 F|CA REDEM VAL  0.10 F", "OAT MILK"),
        ("OAT MILK  4.98|Card Savings  0.50-|Coupon  1.00-", "OAT MILK"),
        ("OAT MILK  3.98|ItemPrice 4.48  YouSave  0.50", "OAT MILK"),
        ("OAT MILK  3.98|($1.99 each)", "OAT MILK"),
        ("OAT MILK  3.98|3.98", "OAT MILK"),
    ],
)
def test_a_name_comes_without_its_flags_and_notes(lines, name):
    receipt = read(f"{lines}|TAX  0.20|**** BALANCE  4.18|CASH  5.00|CHANGE  0.82")
    assert (bought(receipt), receipt.adds_up) == ([name], True)


@pytest.mark.parametrize(
    "lines",
    [
        "1 TEA  1.00|2 CAKE  2.00|3 JAM  4.00|4 OAT  5.00",
        "51234 TEA  1.00|458 CAKE  2.00|7123 JAM  4.00|61234 OAT  5.00",
        "TEA NF 1.00|CAKE T 2.00|JAM TF 4.00|OAT T 5.00",
        "TEA  1.00|CAKE  2.00|JAM  4.00|OAT  5.00|sT  12.00",
    ],
)
def test_what_only_the_other_lines_show_to_be_no_part_of_an_item(lines):
    receipt = read(f"{lines}|TOTAL  12.00")
    assert [(i.name, i.quantity) for i in receipt.items] == [
        (n, 1) for n in ("TEA", "CAKE", "JAM", "OAT")
    ]


@pytest.mark.parametrize(
    ("head", "foot", "shop"),
    [
        ("ACME rewards CUSTOMER  ****0001", "THANK YOU FOR SHOPPING AT ACME!", "ACME"),
        ("fresh food. fair prices.", "Thanks for shopping Acme Foods today", "Acme Foods"),
        ("5 Sample Road", "Thank you for shopping at|Acme", "Acme"),
        ("Acme Foods #12", "Thank you for shopping with us", "Acme Foods"),
        ("Acme Foods", "Thank you for shopping|Come back soon", "Acme Foods"),
        ("ACME rewards CUSTOMER", "www.acme.com", "ACME"),
        ("WE WANT TO HEAR|survey.acmefoods.ca|Acme Foods", "Thank you", "Acme Foods"),
        ("BONUS rewards CUSTOMER", "Thank you", None),
    ],
)
def test_the_shop_is_its_heading_or_its_closing_line_and_never_a_banner(head, foot, shop):
    text = f"{head}|TEA  6.00|TOTAL  6.00|{foot}".replace("|", "\n")
    assert read_receipt(DocumentText.from_plain(text)).merchant == shop
