"""The kind of product that a title names, and its category, from general English."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

from ._abbreviation import PLAUSIBLE, singular, word_chance
from ._data import data_file, word_list

_GROCERIES = "Groceries"


class Department(NamedTuple):
    category: str
    subcategory: str | None = None


PRODUCE, DRINKS = Department(_GROCERIES, "Produce"), Department(_GROCERIES, "Drinks")


class _Strength(IntEnum):
    HINTS = 0
    INGREDIENTS = 1
    KINDS = 2
    MARKS = 3


class ProductKind(NamedTuple):
    """The words of a title, from `start` to `end`, that say what it is."""

    start: int
    end: int
    department: Department


class _Phrase(NamedTuple):
    stems: tuple[str, ...]
    strength: _Strength
    department: Department

    @property
    def is_specific(self) -> bool:
        """Whether it wins among marks or hints: frozen dog food is for pets."""
        if self.strength is _Strength.MARKS:
            return self.department.category != _GROCERIES
        return self.strength is _Strength.HINTS and self.department != Department(_GROCERIES)


def find_kind(words: Sequence[str]) -> ProductKind | None:
    """The strongest phrase, and of equals the last. One after "with" or "in" only adds detail."""
    stems, phrases, details = tuple(map(singular, words)), _phrases(), word_list("details")
    found: list[tuple[tuple[int, ...], ProductKind]] = []
    is_detail = False
    for end, stem in enumerate(stems, 1):
        is_detail = is_detail or (bool(found) and stem in details)
        for phrase in phrases.get(stem, ()):
            start = end - len(phrase.stems)
            if start >= 0 and stems[start:end] == phrase.stems:
                strength = phrase.strength
                is_main = strength is _Strength.MARKS or (strength > 0 and not is_detail)
                rank = (is_main, strength, phrase.is_specific, end, -start)
                found.append((rank, ProductKind(start, end, phrase.department)))
    return max(found, key=itemgetter(0))[1] if found else None


def is_other_kind(words: Sequence[str], kind: ProductKind, *, is_branded: bool) -> bool:
    """Whether these words, as a product's whole name, would make it another kind than this."""
    own = find_kind(words)
    if own is None or own.end < len(words) or own.department == Department(_GROCERIES):
        return False
    if is_branded:
        return own.department not in (kind.department, PRODUCE)
    is_bare_ingredient = len(words) == 1 and ingredient_department(words[0]) is not None
    return own.department != kind.department or is_bare_ingredient


@lru_cache(maxsize=65536)
def ingredient_department(word: str) -> Department | None:
    for phrase in _phrases().get(singular(word), ()):
        if phrase.strength is _Strength.INGREDIENTS and len(phrase.stems) == 1:
            return phrase.department
    return None


def could_name_kind(token: str) -> bool:
    """Whether a printed token may stand for a kind of product."""
    return any(
        word_chance(token, stem) >= PLAUSIBLE
        for stem, phrases in _phrases().items()
        if stem[0] == token[0]
        and any(len(phrase.stems) == 1 and phrase.strength > 0 for phrase in phrases)
    )


@cache
def _phrases() -> dict[str, list[_Phrase]]:
    """By their last word."""
    phrases: dict[str, list[_Phrase]] = {}
    for entry in data_file("categories")["categories"]:
        department = Department(entry["name"], entry.get("subcategory"))
        for strength in _Strength:
            for text in filter(None, entry.get(strength.name.lower(), "").split(",")):
                stems = tuple(map(singular, text.split()))
                phrases.setdefault(stems[-1], []).append(_Phrase(stems, strength, department))
    return phrases
