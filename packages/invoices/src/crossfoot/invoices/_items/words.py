"""The words of tills, from data/tills.toml, and what they say about an item's name."""

import re
from functools import cache

from .._data import data_table
from .._text.labels import fold, read_label, words_of
from .._totals.figures import Role, roles_of

_ADJUSTMENTS = frozenset({Role.DISCOUNT, Role.CHARGE, Role.TIP, Role.ROUNDING, Role.PREPAID})
_BARE_CODE = re.compile(r"\W*[^\W\d_]?\W*\d{3}[\W\d]*[^\W\d_]?")


@cache
def till_words(kind: str) -> tuple[str, ...]:
    """The phrases of one kind, the longest first, so that a pattern takes the most that it can."""
    phrases = (" ".join(phrase.split()) for phrase in data_table("tills")[kind].split(","))
    return tuple(sorted(phrases, key=len, reverse=True))


@cache
def till_pattern(kind: str) -> re.Pattern[str]:
    """Finds a phrase in folded text, with or without its spaces, which OCR drops."""
    phrases = (r"\W{0,3}".join(words_of(phrase)) for phrase in till_words(kind))
    return re.compile(rf"(?<![^\W\d_])(?:{'|'.join(phrases)})(?![^\W\d_])")


def names_a_shop(name: str) -> bool:
    """Whether a name can be a shop's, and is not that of its loyalty scheme or its cashier."""
    return bool(name) and not till_pattern("not_a_shop").search(fold(name))


def names_a_product(name: str) -> bool:
    """Whether an item is neither a bare code nor a discount, fee, deposit, tip or rounding.

    One word of the bill is not enough: "Tri tip" and "Round steak" are products.
    """
    if len(name) < 2 or not any(map(str.isalpha, name)) or _BARE_CODE.fullmatch(name):
        return False
    if till_pattern("fees").search(fold(name)):
        return False
    label = read_label(name)
    roles = roles_of(label)
    is_of_the_bill = Role.DISCOUNT in roles or "%" in name or name.endswith(":")
    return label.unknown > is_of_the_bill or _ADJUSTMENTS.isdisjoint(roles)
