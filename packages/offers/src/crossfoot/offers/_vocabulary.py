"""The bundled words that tell prices and headings from other text."""

from functools import cache
from pathlib import Path

from attrs import frozen

from crossfoot.core import read_toml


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
