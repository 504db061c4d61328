"""A small made-up shop, for the tests of search and identification."""

import json

from crossfoot.core import CheckResult, Hit, ItemEvidence, Reading, search_words
from crossfoot.search import Catalog, Product

SALSA = "Old El Paso Salsa Picante Style Restaurant Medium 650 mL"
TITLES = (
    SALSA,
    "Old El Paso Salsa Picante Style Restaurant Mild 650 mL",
    "Cepacol Sensations Lozenges Honey Lemon 16 ct",
    "Redfield Tomato Ketchup 750 mL",
    "Redfield Tomato Ketchup 1.25 L",
    "Meadowbrook Unsalted Butter 454 g",
    "Meadowbrook Salted Butter 454 g",
    "Northvale 2% Milk 2 L",
    "Northvale 1% Milk 2 L",
    "Harbour Select Extra Virgin Olive Oil",
    "Harbour Select Sliced Water Chestnuts",
    "Harbour Select Sparkling Water 12 x 355 mL",
    "Tortuga Restaurant Style Tortilla Chips",
    "Voltara AAA Batteries 8 pack",
    "Voltara Vitamin C Tablets",
    "Goldacre Raisin Bran Cereal",
    "(New) Fjordland Smoked Salmon",
    "Blueberries 170 g",
    "Bananas",
    "Crème Fraîche Épaisse",
)
CAT_FOODS = tuple(
    f"Purrfield {flavour} Wet Cat Food" for flavour in ("Chicken", "Salmon", "Tender Beef")
)


def url_of(title):
    return f"https://www.sobeys.com/products/{'-'.join(search_words(title))}"


def catalog(titles=TITLES):
    return Catalog(Product(title=title, url=url_of(title)) for title in titles)


class FakeWebSearch:
    """Finds the titles that hold every word of the query, as a web search would."""

    def __init__(self, titles=TITLES):
        self.hits = [Hit(title=title, url=url_of(title)) for title in titles]
        self.queries = []

    def search(self, query):
        self.queries.append(query)
        words = set(search_words(query.text))
        return [hit for hit in self.hits if words <= set(search_words(hit.title))]


class FakeSearch:
    """Gives the same hits, or raises the same error, whatever it is asked."""

    def __init__(self, *hits, error=None):
        self.hits, self.error, self.queries = hits, error, []

    def search(self, query):
        self.queries.append(query)
        if self.error:
            raise self.error
        return self.hits


def evidence(*texts, **changes):
    """Sound evidence from Sobeys, with readings r1, r2 and so on."""
    sound = {
        "merchant": "SOBEYS #123",
        "name": texts[0] if texts else "",
        "readings": tuple(Reading(id=f"r{n}", text=text) for n, text in enumerate(texts, 1)),
        "line_check": CheckResult.PASS,
        "receipt_check": CheckResult.PASS,
        "source_verified": True,
    }
    return ItemEvidence(**sound | changes)


def choose(title, *sources):
    return json.dumps({"title": title, "sources": sources})


def suggest(*queries):
    return json.dumps({"queries": queries})
