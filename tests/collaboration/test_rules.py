from pathlib import Path

import pytest

from crossfoot.collaboration import Rules, load_rules
from crossfoot.core import InputError, structure, unstructure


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
        ("Carpet Tack Strip", None),
    ],
)
def test_keywords_match_whole_words_and_there_is_no_default(title, category):
    assert load_rules().category(title) == category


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
