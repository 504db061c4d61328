import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from crossfoot.collaboration import ReviewReason, collaborate_item, identify_line
from crossfoot.core import Hit
from crossfoot.search import Catalog, Product
from support.products import SALSA, TITLES, FakeSearch, catalog, evidence, url_of

SHOP = catalog()


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("Oep Pic Med", SALSA),
        ("Cep Pic Med", SALSA),
        ("0EP PIC MED", SALSA),
        ("Oep Pic Med  4.99 C", SALSA),
        ("Oep Pic Med  4.99 G", SALSA),
        ("Oep Pic Med4.99C", SALSA),
        ("2 x Oep Pic Med  2 @ $4.99  $9.98", SALSA),
        ("OEP PIC MED 062891509999KF 4,99", SALSA),
        ("RDFLD KTCHP 750ML", "Redfield Tomato Ketchup 750 mL"),
        ("RDFLD KTCHP 1,25 L", "Redfield Tomato Ketchup 1.25 L"),
        ("RDFLD KTCHP 1250ML", "Redfield Tomato Ketchup 1.25 L"),
        ("MDWBRK BTR UNSLTD 1LB", "Meadowbrook Unsalted Butter 454 g"),
        ("NRTHVL M1LK 2%", "Northvale 2% Milk 2 L"),
        ("HS EVOO", "Harbour Select Extra Virgin Olive Oil"),
        ("HRBSL XTRA VRGN OIL", "Harbour Select Extra Virgin Olive Oil"),
        ("HS WATER 12PK", "Harbour Select Sparkling Water 12 x 355 mL"),
        ("TORT RSTRNT", "Tortuga Restaurant Style Tortilla Chips"),
        ("VLTR AAA BTRY", "Voltara AAA Batteries 8 pack"),
        ("FJORD SALMON", "(New) Fjordland Smoked Salmon"),
        ("BLUE BERRY", "Blueberries 170 g"),
        ("BANANA", "Bananas"),
        ("BANANAS 0.85 kg @ 1.52/kg 1.29", "Bananas"),
        ("BBERRIES", "Blueberries 170 g"),
        ("HS XVRGN OIL", "Harbour Select Extra Virgin Olive Oil"),
        ("MDWBRK REG UNSLTD", "Meadowbrook Unsalted Butter 454 g"),
        ("MDWBRK UNSLTD BUTTERQS", "Meadowbrook Unsalted Butter 454 g"),
        ("CREME FRAICHE", "Crème Fraîche Épaisse"),
    ],
)
def test_a_line_singles_out_its_product(line, title):
    assert identify_line(line, search=SHOP).product.title == title


@pytest.mark.parametrize(
    "line",
    [
        "OEP PIC HOT",
        "RDFLD KTCHP 1L",
        "RDFLD KTCHP 20OZ",
        "NRTHVL MLK 3.25%",
        "VOLTARA AA",
        "VOLTARA VITAMIN D",
        "FJORDLAND SALMOX",
        "2 NORTHVALE MILK",
        "BANANA BREAD",
        "OIL",
        "4.99",
        "***",
    ],
)
def test_a_neighbour_of_a_missing_product_is_not_verified(line):
    found = identify_line(line, search=SHOP)
    assert found.product is None
    assert not any(candidate.verified for candidate in found.candidates)


def test_sizes_that_fit_equally_are_listed_as_ambiguous():
    found = identify_line("RDFLD KTCHP", search=SHOP)
    assert found.reasons == (ReviewReason.AMBIGUOUS,)
    assert {c.title for c in found.ambiguous} == {t for t in TITLES if "Ketchup" in t}


def test_two_products_with_one_title_are_ambiguous_and_one_with_two_titles_is_not():
    twins = Catalog(Product(title="Goldacre Muesli", url=url) for url in "ab")
    assert len(identify_line("GLDACR MUESLI", search=twins).ambiguous) == 2
    renamed = Catalog(Product(title=f"Goldacre Muesli{end}", url="a") for end in ("", " Cereal"))
    assert identify_line("GLDACR MUESLI", search=renamed).product.url == "a"


def test_the_kind_of_product_is_rarely_what_a_till_leaves_out():
    best = identify_line("HS WATER", search=SHOP).candidates[0]
    assert best.title == "Harbour Select Sparkling Water 12 x 355 mL"


def test_support_says_which_words_explain_each_token():
    best = identify_line("OEP PIC RSTRNT MEDIUM 650ML ZZZ", search=SHOP).candidates[0]
    assert [(s.token, " ".join(s.words), s.kind) for s in best.support] == [
        ("oep", "old el paso", "initials"),
        ("pic", "picante", "prefix"),
        ("rstrnt", "restaurant", "dropped_vowels"),
        ("medium", "medium", "word"),
        ("650ml", "650 ml", "size"),
        ("zzz", "", "unexplained"),
    ]


def test_a_barcode_settles_a_size_unless_the_words_contradict_it():
    shop = Catalog(
        Product(title=title, url=url_of(title), codes=(f"0628915{n:05}",))
        for n, title in enumerate(TITLES)
    )
    assert identify_line("KETCHUP 062891500004", search=shop).product.title == TITLES[4]
    assert identify_line("062891500004", search=shop).product.title == TITLES[4]
    assert identify_line("SHAMPOO 062891500004", search=shop).product is None


def test_a_quantity_column_is_not_part_of_the_name():
    row = evidence("NRTHVL MILK  2  3.00  6.00", name="NRTHVL MILK")
    assert collaborate_item(row, search=SHOP, models=()).reasons == (ReviewReason.AMBIGUOUS,)


@pytest.mark.parametrize(
    "row",
    ["SC FJORD SALMON  9.98 F", "FJORD SALMONRC  9.98", "06038380773 FJORD SALMON  GMRJ  9.98"],
)
def test_flags_beside_the_name_need_no_explaining(row):
    assert collaborate_item(evidence(row, name="FJORD SALMON"), search=SHOP, models=()).product


@pytest.mark.parametrize(
    ("row", "name"), [("VOLTARA AAA", "VOLTARA AA"), ("VLTR VIT D", "VLTR VIT")]
)
def test_a_letter_beside_the_name_may_be_another_product(row, name):
    shop = catalog(["Voltara AA Batteries", *TITLES[14:]])
    assert collaborate_item(evidence(row, name=name), search=shop, models=()).product is None


def test_only_the_readings_that_support_a_product_are_its_sources():
    found = collaborate_item(
        evidence("Oep Pic Med", "Cep Pic Med", "~#q zx"), search=SHOP, models=()
    )
    assert found.product.source_ids == ("r1", "r2")


def test_readings_that_name_different_products_are_ambiguous():
    found = collaborate_item(evidence("NRTHVL MLK 2%", "NRTHVL MLK 1%"), search=SHOP, models=())
    assert found.reasons == (ReviewReason.AMBIGUOUS,)


def test_a_reading_that_lost_a_word_does_not_verify_a_neighbour():
    full, short = "FJORD SALMON SPREAD", "FJORD SALMON"
    assert collaborate_item(evidence(full, short), search=SHOP, models=()).product is None
    assert collaborate_item(evidence(full, short, short), search=SHOP, models=()).product


def test_the_stored_name_is_searched_for_but_is_no_evidence():
    found = collaborate_item(evidence("zzqx", name="Oep Pic Med"), search=SHOP, models=())
    assert [search.query.text for search in found.searches[:2]] == ["zzqx", "oep pic med"]
    assert found.product is None


def test_a_line_longer_than_any_tills_is_never_verified():
    assert identify_line("Oep Pic Med" + " " * 400 + "HOT", search=SHOP).product is None


TILL_TEXT = st.text("aeimnlsxz019.,%@$ -/()*'®", max_size=30)
WORDS = st.lists(st.sampled_from(" ".join(TITLES).split()), max_size=6).map(" ".join)
ANY_TEXT = st.one_of(st.text(max_size=30), TILL_TEXT, WORDS)


@settings(max_examples=300)
@given(line=ANY_TEXT, titles=st.lists(ANY_TEXT, max_size=4))
@example(line="9" * 299 + "g", titles=["9" * 400 + " g", "0 g"])
@example(line="٣ ² ½ x", titles=["٣ ² ½ x", "ex", "%"])
@example(line="a" * 200, titles=["a" * 900, "a " * 400])
def test_any_text_gives_a_consistent_ranking(line, titles):
    titles = [*titles, line]
    web = FakeSearch(*(Hit(title=t, url=url_of(f"p {n}")) for n, t in enumerate(titles)))
    for search in (catalog(titles), web):
        found = collaborate_item(evidence(line), search=search, models=())
        confidences = [candidate.confidence for candidate in found.candidates]
        assert confidences == sorted(confidences, reverse=True)
        assert 0 <= sum(confidences) <= 1.01
        assert (found.product is None) == bool(found.reasons)
        assert not (found.product and found.ambiguous)


@settings(max_examples=25)
@given(line=WORDS, titles=st.permutations(TITLES))
def test_the_order_of_a_small_catalogue_does_not_change_the_decision(line, titles):
    first, second = (identify_line(line, search=shop) for shop in (SHOP, catalog(titles)))
    assert (first.product and first.product.url) == (second.product and second.product.url)
