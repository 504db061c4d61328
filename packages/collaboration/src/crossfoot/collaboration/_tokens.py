"""A printed line and a product's title, each taken apart into words and sizes."""

import math
import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache

from attrs import frozen

from crossfoot.core import LOOKALIKES, fold_for_search, search_words

from ._data import data_text

MAX_TOKENS = 16
MAX_CHARACTERS = 300
_MAX_LETTERS = 30
_AMOUNT = r"[$€£]? ?-?[0-9]{1,6}\.[0-9]{2}-?"
_PRICE_TAIL = re.compile(
    rf"(?:[0-9.]+ ?(?:kg|lb)? ?@ ?{_AMOUNT}(?: ?/ ?[a-z]+)?|(?<![\w.]){_AMOUNT})"
    r"(?: ?(?P<flag>[a-z]{1,3}|[0-9]))?(?: [a-z])?[ *]*$"
)
_QUANTITY = re.compile(r"^[0-9]{1,2} ?[x@*] (?![0-9])")
_CHUNK = re.compile(r"(?:[^\W_]|%|\.(?=[0-9]))+")


@frozen(kw_only=True)
class Size:
    measure: str
    number: float
    amount: float
    """In the measure's base unit."""

    def equals(self, other: "Size") -> bool:
        if self.measure != other.measure:
            return False
        # Only a conversion between units is rounded.
        same_unit = math.isclose(self.amount * other.number, other.amount * self.number)
        return math.isclose(self.amount, other.amount, rel_tol=1e-9 if same_unit else 0.01)


@frozen(kw_only=True)
class Token:
    text: str
    size: Size | None = None

    @property
    def is_number(self) -> bool:
        return is_number(self.text)

    @property
    def is_code(self) -> bool:
        """Whether it could be a barcode or an item number."""
        return self.is_number and len(self.text) >= 4 and "." not in self.text


@frozen(kw_only=True)
class Line:
    tokens: tuple[Token, ...]
    is_whole: bool
    """False when it is longer than any till's line, and only its start was kept."""

    @property
    def text(self) -> str:
        return " ".join(token.text for token in self.tokens)

    @property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens if not token.is_number and not token.size]


def parse_line(text: str) -> Line:
    """The tokens that describe the product, without the quantity, prices and tax flags."""
    described = _without_prices(" ".join(fold_for_search(text[:MAX_CHARACTERS]).split()))
    words = [word for chunk in _CHUNK.findall(described) for word in _split(chunk)]
    tokens = [
        Token(text="".join(words[start:end])[:_MAX_LETTERS], size=size)
        for start, end, size in find_sizes(words)
    ]
    is_whole = len(tokens) <= MAX_TOKENS and len(text.rstrip()) <= MAX_CHARACTERS
    return Line(tokens=tuple(tokens[:MAX_TOKENS]), is_whole=is_whole)


def find_sizes(words: Sequence[str]) -> Iterator[tuple[int, int, Size | None]]:
    """Where each word starts and ends, with a number and its unit taken as one."""
    start = 0
    while start < len(words):
        end, size = start + 1, None
        if is_number(words[start]):
            unit = end + 1 if words[end : end + 1] in (["fl"], ["fluid"]) else end
            if unit < len(words) and words[unit] in _units():
                measure, worth = _units()[words[unit]]
                number = float(words[start][:_MAX_LETTERS])
                end, size = unit + 1, Size(measure=measure, number=number, amount=number * worth)
        yield start, end, size
        start = end


def is_number(word: str) -> bool:
    return word[-1] <= "9" and word.replace(".", "", 1).isdecimal()


def _without_prices(text: str) -> str:
    for _ in ("line total", "unit price"):
        price = _PRICE_TAIL.search(text)
        if price and price["flag"] not in _units():
            text = text[: price.start()].rstrip()
    return _QUANTITY.sub("", text)


def _split(chunk: str) -> list[str]:
    """Part letters from digits, unless a lone digit looks like a misread letter (M1LK)."""
    parts = search_words(chunk)
    numbers = [part for part in parts if not part.isalpha()]
    is_misread = (
        len(chunk) > 2
        and 0 < len(numbers) < len(parts)
        and all(number in LOOKALIKES for number in numbers)
        and parts[-1]
        not in _units().keys() - {parts[-1] if len(parts) > 2 and len(parts[-1]) == 1 else ""}
    )
    return [chunk] if is_misread else parts


@cache
def _units() -> dict[str, tuple[str, float]]:
    measures = tomllib.loads(data_text("units.toml"))
    return {
        unit: (name, worth) for name, units in measures.items() for unit, worth in units.items()
    }
