"""What counts as a word, and the bundled words that mark prices, counts and headings."""

import re
from functools import cache
from pathlib import Path

from attrs import frozen

from crossfoot.core import fold_text, read_toml

TOKEN = re.compile(r"[^\W\d_]+|\d+|\+")


@frozen(kw_only=True)
class Vocabulary:
    prices: frozenset[str]
    measures: frozenset[str]
    references: frozenset[str]
    counts: frozenset[str]
    quantities: frozenset[str]
    fillers: frozenset[str]


@cache
def vocabulary() -> Vocabulary:
    lists = read_toml(Path(__file__).with_name("data") / "words.toml")
    return Vocabulary(**{name: frozenset(words.split()) for name, words in lists.items()})


def tokens(text: str) -> list[str]:
    """Runs of letters and of digits, so that `A55` and `a 55` agree."""
    return TOKEN.findall(fold_text(text))
