from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossfoot.collaboration import (
    Confirmation,
    KnownLines,
    LineStatus,
    collaborate_item,
    identify_line,
    read_known,
)
from crossfoot.core import CheckResult, InputError
from support.fake_model import FakeModel
from support.products import CAT_FOODS, SALSA, TITLES, FakeWebSearch, catalog, evidence, url_of

SHOP = catalog([*TITLES, *CAT_FOODS])
BRAN, OIL, CHESTNUTS = TITLES[15], TITLES[9], TITLES[10]


def confirmed(*rows, shop=""):
    return KnownLines(
        Confirmation(line=line, title=title, url=url_of(title), shop=shop) for line, title in rows
    )


def identify(line, known):
    return identify_line(line, search=SHOP, known=known)


@pytest.mark.parametrize(
    "line", ["BRKFST ITEM", " brkfst  item  4.99 C", "BRKFSTITEM", "BRKF5T ITEM"]
)
def test_a_confirmed_line_needs_no_person_and_no_model(line):
    assert identify(line, None).status is LineStatus.REVIEW
    known = confirmed(("BRKFST ITEM", BRAN))
    found = identify_line(line, search=SHOP, known=known, models=[FakeModel()])
    assert (found.product.title, found.product.url) == (BRAN, url_of(BRAN))
    assert found.subcategory == "Pantry"


def test_a_confirmed_product_need_not_be_in_the_catalogue_or_on_the_web():
    known, web = confirmed(("DEPT 7", "Stall Plum Jam")), FakeWebSearch()
    assert identify("DEPT 7", known).name == "Stall Plum Jam"
    item = evidence("DEPT 7", merchant="Corner Shop")
    assert collaborate_item(item, search=web, models=(), known=known).product
    assert web.queries == []


def test_a_person_corrects_the_matcher():
    assert identify("Oep Pic Med", confirmed(("Oep Pic Med", TITLES[2]))).name == TITLES[2]


def test_one_confirmed_flavour_widens_to_its_family_until_it_is_a_habit():
    once = identify("PRRFLD TIN", confirmed(("PRRFLD TIN", CAT_FOODS[0])))
    assert (once.status, once.name) == (LineStatus.FAMILY, "Purrfield Wet Cat Food")
    assert once.members[0].title == CAT_FOODS[0]
    assert (
        identify("PRRFLD TIN", confirmed(*[("PRRFLD TIN", CAT_FOODS[0])] * 3)).name == CAT_FOODS[0]
    )


def test_confirming_what_the_line_singles_out_does_not_widen_it():
    assert identify("Oep Pic Med", confirmed(("Oep Pic Med", SALSA))).name == SALSA


def test_two_confirmed_flavours_are_a_family_and_two_kinds_are_not():
    jams = confirmed(("DEPT 7", "Stall Plum Jam"), ("DEPT 7", "Stall Fig Jam"))
    assert identify("DEPT 7", jams).name == "Stall Jam"
    mixed = confirmed(("DEPT 7", "Stall Plum Jam"), ("DEPT 7", "Stall Plum Soap"))
    assert identify("DEPT 7", mixed).status is LineStatus.REVIEW


def test_a_title_with_no_url_confirms_a_family():
    found = identify(
        "PRRFLD TIN", KnownLines([Confirmation(line="PRRFLD TIN", title="Purrfield Cat Food")])
    )
    assert (found.status, found.name) == (LineStatus.FAMILY, "Purrfield Cat Food")
    assert (len(found.members), found.category) == (len(CAT_FOODS), "Pets")


@pytest.mark.parametrize(
    ("taught", "line", "title"),
    [
        (("ZQ EXTRA VRGN OIL", OIL), "ZQ WTR CHSTNT", CHESTNUTS),
        (("ZQ OIL", OIL), "ZQ WTR CHSTNT", CHESTNUTS),
        (("STALL NS PEANUTS", "Stall Unsalted Peanuts"), "MDWBRK NS BUTTER", TITLES[5]),
    ],
)
def test_a_confirmation_teaches_its_abbreviations_to_other_lines(taught, line, title):
    assert identify(line, None).product is None
    assert identify(line, confirmed(taught)).name == title


def test_a_plain_word_is_not_taken_for_a_brand():
    assert identify("FROZEN WTR CHSTNT", confirmed(("FROZEN OIL", OIL))).product is None


def test_taught_words_are_searched_for_on_the_web():
    known = confirmed(("MDWBRK BTR SLTD", TITLES[6]), ("UNSLTD NUTS", "Unsalted Nuts"))
    item = evidence("MDWBRK BTR UNSLTD")
    assert collaborate_item(item, search=FakeWebSearch(), models=()).product is None
    assert collaborate_item(item, search=FakeWebSearch(), models=(), known=known).name == TITLES[5]


@pytest.mark.parametrize(("merchant", "name"), [("KROGER 12", BRAN), ("Sobeys", None)])
def test_a_confirmation_holds_only_in_its_shop(merchant, name):
    known = confirmed(("BRKFST ITEM", BRAN), shop="Ralphs")
    item = evidence("BRKFST ITEM", merchant=merchant)
    assert collaborate_item(item, search=SHOP, models=(), known=known).name == name


def test_a_confirmation_does_not_mend_the_arithmetic():
    item = evidence("BRKFST ITEM", receipt_check=CheckResult.FAIL)
    found = collaborate_item(item, search=SHOP, models=(), known=confirmed(("BRKFST ITEM", BRAN)))
    assert found.status is LineStatus.REVIEW


def test_leaving_out_a_line_leaves_out_its_misreadings():
    known = confirmed(("Cep Pic Med", SALSA), ("OEP PIC MED 4.99", SALSA), ("RSN BRAN", BRAN))
    assert [row.line for row in known.without(["Oep Pic Med"]).confirmations] == ["RSN BRAN"]


def test_the_file_is_read_as_people_save_it_and_written_back_whole():
    Path("k.csv").write_bytes(
        "Line;Title;URL;Note\r\nCRM FR;Crème;;x\r\n=A1;Tea;u;\r\n".encode("cp1252")
    )
    known = read_known(Path("k.csv"))
    assert known.confirmations[0] == Confirmation(line="CRM FR", title="Crème")
    assert "\n=" not in known.to_csv()
    Path("k.csv").write_text(known.to_csv(), encoding="utf-8", newline="")
    assert read_known(Path("k.csv")).confirmations == known.confirmations


@pytest.mark.parametrize(
    ("text", "cause"), [("line,name\na,b\n", "no header row"), ("line,title,url\na,,u\n", "line 2")]
)
def test_a_bad_file_names_itself_and_the_cause(text, cause):
    Path("k.csv").write_text(text)
    with pytest.raises(InputError, match=rf"k\.csv.*{cause}"):
        read_known(Path("k.csv"))


TEXT = st.one_of(st.text("aeiprs01 .%-&(", max_size=12), st.sampled_from([*TITLES, "RDFLD KTCHP"]))


@settings(max_examples=100)
@given(line=TEXT, rows=st.lists(st.tuples(TEXT, TEXT, st.sampled_from(["", "u"])), max_size=3))
def test_any_confirmations_give_a_consistent_answer(line, rows):
    known = KnownLines(
        Confirmation(line=text, title=title, url=url)
        for other, title, url in rows
        for text in (line, other)
    )
    for text in (line, f"{line} tea"):
        found = identify(text, known)
        assert (found.name is None) == (found.status is LineStatus.REVIEW)
        assert (found.product is None) == bool(found.reasons)
