import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossfoot.collaboration import (
    Decision,
    Identification,
    LineStatus,
    ReviewReason,
    collaborate_item,
    identify_line,
)
from crossfoot.core import CheckResult, structure, unstructure
from crossfoot.scoring import is_right_name
from crossfoot.search import Catalog, Product
from support.products import CAT_FOODS, TITLES, catalog, evidence, url_of

SHOP = catalog([*TITLES, *CAT_FOODS])


def identify(line, *titles):
    return identify_line(line, search=catalog([*TITLES, *titles]))


def test_a_line_that_covers_several_flavours_names_their_family_and_claims_no_url():
    found = identify_line("PRRFLD CAT FOOD", search=SHOP)
    assert (found.status, found.name) == (LineStatus.FAMILY, "Purrfield Wet Cat Food")
    assert {member.title for member in found.members} == set(CAT_FOODS)
    assert (found.category, found.product, found.decision) == ("Pets", None, Decision.REVIEW)
    assert found.reasons == (ReviewReason.AMBIGUOUS,)


@pytest.mark.parametrize(
    ("line", "titles", "name"),
    [
        ("FIZZO 2L", ["Fizzo Zero Sugar Cherry 2 L"], "Fizzo 2 L"),
        ("FIZZO ZERO 2L", ["Fizzo Zero Sugar Cherry 2 L"], "Fizzo Zero 2 L"),
        ("FIZZO 2L", ["Fizzo Diet Cherry 2 L", "Fizzo Diet Lime 2 L"], "Fizzo 2 L"),
        ("KRSPO CHIPS", ["Krispo Spicy Chips 66 g", "Krispo Spicy Chips 235 g"], "Krispo Chips"),
        ("DIJON MUSTARD", ["Belmonte Dijon Mustard 250 mL"], "Dijon Mustard"),
        ("TWIRLO COOKIES", ["Twirlo Double Stuffed Cookies"], "Twirlo Cookies"),
        ("DALEBY YOGURT", ["Daleby 0% Yogurt"], "Daleby Yogurt"),
        ("OEP HOT SALSA", [], "Old El Paso Salsa"),
    ],
)
def test_a_brand_or_variety_that_is_not_printed_is_not_claimed(line, titles, name):
    found = identify(line, *titles)
    assert (found.status, found.name) == (LineStatus.FAMILY, name)


@pytest.mark.parametrize(
    ("line", "titles"),
    [
        ("FIZZO COLA 2L", ["Fizzo Cola 2 L", "Fizzo Diet Cola 2 L", "Fizzo Cola Zero 2 L"]),
        ("LEEKS", ["Leeks", "Organic Leeks"]),
        ("FIZZO LIME", ["Fizzo Lime Soda"]),
        ("WT LEEKS", ["Leeks"]),
        ("FIZZO ZERO CHRY", ["Fizzo Zero Cherry 2 L"]),
    ],
)
def test_a_line_that_prints_all_that_sets_a_product_apart_is_verified(line, titles):
    found = identify(line, *titles)
    assert (found.status, found.name) == (LineStatus.PRODUCT, titles[0])
    assert found.ambiguous == ()


def test_only_a_whole_range_shows_that_a_variety_is_the_only_one_sold():
    paste = "Korma House Mild Tikka Paste"
    crowd = [f"Omni {number} Widget" for number in range(3000)]
    assert identify("KRMHS TIKKA PASTE", paste).status is LineStatus.FAMILY
    assert identify("KRMHS TIKKA PASTE", paste, *crowd).name == paste
    assert identify("FIZZO SODA", "Fizzo Diet Soda", *crowd).name == "Fizzo Soda"


@pytest.mark.parametrize(
    ("line", "titles", "name"),
    [
        ("RDFLD KTCHP", [], "Redfield Tomato Ketchup"),
        (
            "OATLO CREAMER",
            ["Oatlo™ Vanilla Dairy-Free Creamer", "Oatlo™ Mocha Dairy-Free Creamer"],
            "Oatlo Dairy-Free Creamer",
        ),
        (
            "WEEWALK DIAPERS",
            ["Weewalk Diapers Size 4", "Weewalk Diapers Size 5"],
            "Weewalk Diapers",
        ),
        (
            "BRAMBLE JAM",
            ["Bramble Jam with Figs, 250 mL", "Bramble Jam with Plums, 250 mL"],
            "Bramble Jam",
        ),
    ],
)
def test_a_name_reads_as_the_titles_do(line, titles, name):
    assert identify(line, *titles).name == name


@pytest.mark.parametrize(
    ("line", "titles"),
    [
        ("SUNVALE PNAPL JCE", ["Sunvale Pineapple"]),
        ("BANANA BREAD", []),
        ("PEANUT BUTTER", ["Peanut Butter Dog Treats"]),
        ("ALMOND MILK", ["Almond Milk Chocolate Bar"]),
        ("APPLE", ["Apple Juice"]),
        ("SUNVALE BUTTER", ["Sunvale Peanut Butter"]),
        ("RICE", ["Rice Vinegar"]),
        ("SUNVALE EGGS", ["Sunvale Egg Noodles"]),
        ("SUNVALE LEMON", ["Sunvale Lemon Soap", "Sunvale Lemon Tart"]),
    ],
)
def test_a_line_that_may_be_another_kind_of_product_goes_to_review(line, titles):
    found = identify(line, *titles)
    assert (found.status, found.name, found.category) == (LineStatus.REVIEW, None, None)


def test_a_family_needs_sound_evidence_too():
    item = evidence("PRRFLD CAT FOOD", receipt_check=CheckResult.FAIL)
    found = collaborate_item(item, search=SHOP, models=())
    assert (found.status, found.name, found.members) == (LineStatus.REVIEW, None, ())


@pytest.mark.parametrize("ends", [("750 mL", "1.25 L"), ("Mild", "Spicy")])
def test_rows_that_share_a_url_are_not_thereby_one_size_or_flavour(ends):
    shop = Catalog(Product(title=f"Redfield Ketchup {end}".strip(), url="u") for end in ends)
    assert identify_line("RDFLD KTCHP", search=shop).status is LineStatus.FAMILY
    assert identify_line(f"RDFLD KTCHP {ends[1]}", search=shop).name.endswith(ends[1])


@pytest.mark.parametrize(
    ("name", "is_right"),
    [
        ("Redfield Ketchup", True),
        ("redfield® TOMATO", True),
        ("Redfield Squeezy Ketchup", True),
        ("Redfield Spicy Ketchup", False),
        ("Redfield Ketchup 1 L", False),
        ("", False),
    ],
)
def test_a_name_is_right_when_the_title_or_the_line_has_each_word(name, is_right):
    title, line = "Redfield Tomato Ketchup 750 mL", "RDFLD SQZY KTCHP"
    assert is_right_name(name, title=title, line=line) is is_right


@settings(max_examples=100)
@given(st.lists(st.sampled_from(" ".join([*TITLES, *CAT_FOODS]).split()), min_size=1, max_size=4))
def test_a_familys_name_is_right_for_each_of_its_members(words):
    found = identify_line(line := " ".join(words), search=SHOP)
    assert (found.status is LineStatus.FAMILY) == bool(found.members)
    assert all(is_right_name(found.name, title=m.title, line=line) for m in found.members)
    assert structure(unstructure(found), Identification, "a report") == found


def test_an_identification_stored_without_a_status_has_that_of_its_decision():
    tea = {"title": "Tea", "url": url_of("Tea"), "confidence": 1.0, "verified": True}
    product = structure({"decision": "recommended", "product": tea}, Identification, "a report")
    review = structure({"decision": "review", "reasons": ["ambiguous"]}, Identification, "a report")
    assert (product.status, product.name) == (LineStatus.PRODUCT, "Tea")
    assert (review.status, review.name) == (LineStatus.REVIEW, None)


def test_every_reason_is_explained_in_a_sentence():
    assert all(reason.explanation.endswith(".") for reason in ReviewReason)
