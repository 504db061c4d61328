from pathlib import Path

import pytest

from crossfoot.collaboration import Rules, identify_line, load_rules
from crossfoot.core import InputError, structure, unstructure
from crossfoot.search import Catalog, Product


def rules_from(text):
    Path("rules.toml").write_text(text, encoding="utf-8")
    return load_rules(Path("rules.toml"))


@pytest.mark.parametrize(
    ("merchant", "domain"),
    [
        ("SOBEYS #123", "sobeys.com"),
        ("Sobey's", "sobeys.com"),
        ("S0BEYS", "sobeys.com"),
        ("Wal-Mart Supercentre", "walmart.ca"),
        ("COSTCOWHOLESALE", "costco.ca"),
        ("THE HOME DEPOT", "homedepot.ca"),
        ("CANADIANTIRE 041", "canadiantire.ca"),
        ("Ralphs", "kroger.com"),
        ("Costcutter", None),
        ("Acostco", None),
        ("", None),
    ],
)
def test_a_heading_names_its_retailer(merchant, domain):
    retailer = load_rules().retailer(merchant)
    assert (retailer and retailer.domain) == domain


@pytest.mark.parametrize(
    ("title", "category"),
    [
        ("Raisin Bran", "Groceries"),
        ("Lemon Dish Soap", "Household"),
        ("AA Batteries", "Household"),
        ("Chicken Dog Treats", "Pets"),
        ("Frozen Beef Dog Food", "Pets"),
        ("Carpet Tack Strip", None),
    ],
)
def test_keywords_match_whole_words_and_there_is_no_default(title, category):
    assert load_rules().category(title) == category


@pytest.mark.parametrize(
    ("title", "subcategory"),
    [
        ("Roma Tomatoes", "Produce"),
        ("Tomato Pizza Sauce", "Pantry"),
        ("Greek Yogurt Strawberry", "Dairy and eggs"),
        ("Peanut Butter", "Pantry"),
        ("Tuna in Water", "Meat and seafood"),
        ("Frozen Peas", "Frozen"),
        ("Orange Juice", "Drinks"),
        ("Fizzo Orange 2 L", "Drinks"),
    ],
)
def test_groceries_have_a_finer_category_from_the_kind_of_product(title, subcategory):
    found = identify_line(title, search=Catalog([Product(title=title, url="u")]))
    assert (found.category, found.subcategory) == ("Groceries", subcategory)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Treats", ("Treats", None)),
        ("Food > Spreads > Jam", ("Food", "Spreads")),
        ("Groceries", ("Groceries", "Pantry")),
        ("", ("Groceries", "Pantry")),
    ],
)
def test_the_catalogues_own_category_is_used_where_it_has_one(cell, expected):
    rows = "".join(f"Bramble {fruit} Jam,{fruit},{cell}\n" for fruit in ("Fig", "Plum"))
    Path("c.csv").write_text(f"title,url,Category\n{rows}")
    for line in ("BRAMBLE FIG JAM", "BRAMBLE JAM"):
        found = identify_line(line, search=Catalog.read(Path("c.csv")))
        assert (found.category, found.subcategory) == expected


def test_a_users_entries_come_first_and_survive_a_round_trip():
    rules = rules_from(
        '[[retailers]]\nname = "Walmart"\ndomain = "https://WWW.Walmart.com/"\n'
        '[[categories]]\nname = "Breakfast"\nkeywords = ["Bran"]\n'
    )
    assert rules.retailer("WALMART").domain == "walmart.com"
    assert rules.retailer("Sobeys").domain == "sobeys.com"
    assert rules.category("Raisin Bran") == "Breakfast"
    assert structure(unstructure(rules), Rules, "a report") == rules


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[retailers]\n", "line 1"),
        ('[[retailer]]\nname = "A"', "retailer"),
        ('[[retailers]]\nname = "A"', "domain"),
        ('[[retailers]]\nname = "A"\ndomain = "a shop"', "not a domain"),
        ('[[retailers]]\nname = " "\ndomain = "a.example"', "empty"),
        ('[[categories]]\nname = "A"\nkeywords = "tea"', "expected a list"),
        ('[[categories]]\nname = "A"\nkeywords = [""]', "empty"),
    ],
)
def test_a_bad_settings_file_names_itself_and_the_cause(text, cause):
    with pytest.raises(InputError, match=rf"rules\.toml.*{cause}"):
        rules_from(text)
