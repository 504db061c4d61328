import json

import pytest

from crossfoot.core import Profile
from crossfoot.offers import OfferExtractor
from support.cli import ROOT
from support.fake_model import FakeModel

ROWS = list(map(json.loads, (ROOT / "fixtures/offers/dataset.jsonl").read_text().splitlines()))


def extract(message, *items):
    model = FakeModel(json.dumps({"items": items}))
    return OfferExtractor(Profile(), model, teaching=ROWS)(message).offers


@pytest.mark.parametrize(
    ("message", "brand", "given", "name"),
    [
        ("*IPHONE*\n7 plus 32gb 20k", "Apple", "iPhone", "iPhone 7 plus"),
        ("3) tecno pop 5 32gb 20k", "Tecno", "Tecno Pop 5", "Pop 5"),
        ("redmi 9a 32gb 20k", "Xiaomi", "9A", "redmi 9A"),
        ("redmi 9a 32gb 20k", "Xiaomi", "Redmi 9A", "Redmi 9A"),
        ("iph se 32gb 20k", "Apple", "iPhone SE", "iPhone SE"),
        ("2 dane iph se 32gb 20k", "Apple", "iPhone SE", "iPhone SE"),
        ("1+ nord 32gb 20k", "OnePlus", "Nord", "Nord"),
    ],
)
def test_a_name_is_cut_and_extended_as_the_approved_names_are(message, brand, given, name):
    [item] = extract(message, {"brand": brand, "model": given, "storage": 32, "price": 20000})
    assert (item["brand"], item["model"]) == (brand, name)


@pytest.mark.parametrize(
    ("details", "given", "expected"),
    [
        ("8/256", {"storage": 8}, (8, 256)),
        ("8+256", {}, (8, 256)),
        ("256/8", {"ram": 8, "storage": 256}, (8, 256)),
        ("10/10", {}, (None, None)),
        ("6/128 8/256", {}, (None, None)),
    ],
)
def test_a_pair_of_numbers_goes_to_its_two_fields(details, given, expected):
    [item] = extract(f"vivo y1 {details} 20k", {"model": "Y1"} | given)
    assert (item.get("ram"), item.get("storage")) == expected


def test_a_rows_price_or_its_arrow_is_no_other_value():
    given = {"model": "Y1", "colour": "👉", "quantity": 21500, "price": 21500}
    assert extract("y1 👉 21500", given) == [{"model": "Y1", "price": 21500}]


def test_one_clause_of_a_heading_may_state_a_value():
    [item] = extract("Hall Road shop, all used, non pta\ny1 20k\ny2 30k", {"model": "Y1"})
    assert (item["condition"], item["approval"]) == ("used", "non-PTA")


@pytest.mark.parametrize(("given", "colour"), [("x14", None), ("jv", None), ("jade", "jade")])
def test_a_count_or_another_fields_value_is_no_colour(given, colour):
    [item] = extract("y1 jade jv x14 20k", {"model": "Y1", "colour": given})
    assert (item.get("colour"), item["quantity"], item["approval"]) == (colour, 14, "JV")


def test_a_row_given_twice_is_one_item_unless_the_second_adds_something():
    given = [{"model": "Y1", "colour": colour} for colour in ("red", "red", "pink", "blue")]
    found = extract("y1 red/blue 20k\ny2 21k\ny3 22k\ny4 23k", *given)
    assert [item["colour"] for item in found] == ["red", "blue"]
