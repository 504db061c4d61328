"""The kind of product that a title names, and its category, from general English."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from ._abbreviation import PLAUSIBLE, singular, word_chance
from ._data import data_file, word_list

_LONGEST_PHRASE = 3


class Department(NamedTuple):
    category: str
    subcategory: str | None = None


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


def find_kind(words: Sequence[str]) -> ProductKind | None:
    """The strongest phrase, and of equals the last. One after "with" or "in" only adds detail."""
    stems, phrases = [singular(word) for word in words], _phrases()
    best, best_rank, is_detail = None, None, False
    for end in range(1, len(stems) + 1):
        is_detail = is_detail or (best is not None and words[end - 1] in word_list("details"))
        for start in range(max(0, end - _LONGEST_PHRASE), end):
            if found := phrases.get(" ".join(stems[start:end])):
                strength, department = found
                is_main = strength is _Strength.MARKS or (strength and not is_detail)
                # The file lists the marks by precedence: frozen dog food is for pets.
                is_food = department.category == "Groceries"
                outranks = (strength is _Strength.MARKS and not is_food) or bool(
                    strength is _Strength.HINTS and (department.subcategory or not is_food)
                )
                rank = (bool(is_main), strength, outranks, end, -start)
                if best_rank is None or rank > best_rank:
                    best, best_rank = ProductKind(start, end, department), rank
    return best


def ingredient_department(word: str) -> Department | None:
    strength, department = _phrases().get(singular(word), (None, None))
    return department if strength is _Strength.INGREDIENTS else None


def could_name_kind(token: str) -> bool:
    """Whether a printed token may stand for a kind of product."""
    return any(
        word_chance(token, phrase) >= PLAUSIBLE
        for phrase, (strength, _) in _phrases().items()
        if phrase[0] == token[0] and strength >= _Strength.INGREDIENTS
    )


@cache
def _phrases() -> dict[str, tuple[_Strength, Department]]:
    return {
        " ".join(map(singular, phrase.split())): (
            strength,
            Department(entry["name"], entry.get("subcategory")),
        )
        for entry in data_file("categories")["categories"]
        for strength in _Strength
        if strength.name.lower() in entry
        for phrase in entry[strength.name.lower()].split(",")
    }
