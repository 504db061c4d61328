"""A printed line and a product's title, each taken apart into words and sizes."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache

from attrs import evolve, field, frozen

from crossfoot.core import LOOKALIKES, fold_for_search, search_words

from ._data import data_file, word_list

MAX_TOKENS = 16
MAX_CHARACTERS = 300
_MAX_LETTERS = 30
_SHORTEST_GLUED = 5
"""A shorter token with a letter more is another word, as AAA is to AA."""
_AMOUNT = r"[$€£]? ?-?[0-9]{1,6}\.[0-9]{2}-?"
_PRICE_TAIL = re.compile(
    rf"(?:[0-9.]+ ?(?:kg|lb)? ?@ ?{_AMOUNT}(?: ?/ ?[a-z]+)?|(?<![0-9.]){_AMOUNT})"
    r"(?: ?(?P<flag>[a-z]{1,3}|[0-9]))?(?: [a-z])?[ *]*$"
)
_CODE_FLAG = re.compile(r"(?<=[0-9]{8}) ?[a-z]{1,2}$")
_FLAG = re.compile("[a-z]{2}|[b-df-hj-np-tv-z]{3,4}")
_QUANTITY = re.compile(r"^[0-9]{1,2} ?[x@*] (?![0-9])")
_CHUNK = re.compile(r"(?:[^\W_]|%|\.(?=[0-9]))+")


@frozen(kw_only=True)
class Size:
    measure: str
    number: float
    amount: float
    """In the measure's base unit."""

    def rivals(self, other: "Size") -> bool:
        """Whether both say how much the pack holds. An ounce may be of either mass or volume."""
        return self.measure == other.measure or {self.measure, other.measure} == {"mass", "volume"}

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
    is_optional: bool = field(default=False, eq=False)
    """Whether it may be the till's own word or flag, which no title has to explain."""
    meanings: tuple[tuple[str, ...], ...] = ()
    """The runs of words that it stood for in confirmed lines, the latest first."""

    @property
    def is_word(self) -> bool:
        return not self.is_number and not self.size

    @property
    def is_number(self) -> bool:
        return is_number(self.text)

    @property
    def is_code(self) -> bool:
        """Whether it could be a barcode or an item number."""
        return self.is_number and len(self.text) >= 4 and "." not in self.text


@frozen(kw_only=True)
class PrintedLine:
    tokens: tuple[Token, ...]
    is_whole: bool
    """False when it is longer than any till's line, and only its start was kept."""

    @property
    def text(self) -> str:
        return " ".join(token.text for token in self.tokens)

    @property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens if token.is_word]


def parse_line(text: str, *, stored: PrintedLine | None = None) -> PrintedLine:
    """The tokens that describe the product, without the quantity, prices and tax flags.

    `stored` is the item's name. A bare number or a flag beside it is from another column.
    """
    described = _without_prices(" ".join(fold_for_search(text[:MAX_CHARACTERS]).split()))
    words = [word for chunk in _CHUNK.findall(described) for word in _split(chunk)]
    tokens = [
        Token(text="".join(words[start:end])[:_MAX_LETTERS], size=size)
        for start, end, size in find_sizes(words)
    ]
    if stored and stored.tokens:
        for end in (0, -1):
            if len(tokens) > len(stored.tokens) and _is_column(tokens[end], stored):
                del tokens[end]
        tokens = _with_flags_marked(tokens, stored.tokens)
    tokens = [evolve(t, is_optional=True) if t.text in word_list("till") else t for t in tokens]
    is_whole = len(tokens) <= MAX_TOKENS and len(text.rstrip()) <= MAX_CHARACTERS
    return PrintedLine(tokens=tuple(tokens[:MAX_TOKENS]), is_whole=is_whole)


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


def _is_column(token: Token, stored: PrintedLine) -> bool:
    return token.is_number and not token.is_code and token not in stored.tokens


def _with_flags_marked(tokens: list[Token], name: Sequence[Token]) -> list[Token]:
    """A reading's tokens, without the flag glued to the name and with those beside it optional."""
    *opening, last = name
    for start in range(len(tokens) - len(opening)):
        end = start + len(name)
        printed = tokens[end - 1].text
        is_glued = len(printed) >= _SHORTEST_GLUED and last.text in (printed[:-1], printed[:-2])
        if tokens[start : end - 1] == opening and (
            printed == last.text or (is_glued and last.is_word)
        ):
            before, after = (
                [evolve(token, is_optional=bool(_FLAG.fullmatch(token.text))) for token in side]
                for side in (tokens[:start], tokens[end:])
            )
            return [*before, *name, *after]
    return tokens


def _without_prices(text: str) -> str:
    for _ in ("line total", "unit price"):
        price = _PRICE_TAIL.search(text)
        # In "1.89 L" the letter is a unit, but in "1.89 G" it is far more often a tax flag.
        if price and (price["flag"] not in _units() or price["flag"] in ("ea", "g", "x", "z")):
            text = text[: price.start()].rstrip()
    return _QUANTITY.sub("", _CODE_FLAG.sub("", text))


def _split(chunk: str) -> list[str]:
    """Part letters from digits, unless a lone digit looks like a misread letter (M1LK)."""
    parts = search_words(chunk)
    numbers = [part for part in parts if not part.isalpha()]
    if len(chunk) < 3 or len(parts) == 1 or not all(number in LOOKALIKES for number in numbers):
        return parts
    is_size = parts[-1] in _units() and (len(parts) == 2 or len(parts[0]) > 2)
    return parts if is_size else [chunk]


@cache
def _units() -> dict[str, tuple[str, float]]:
    measures = data_file("units")
    return {
        unit: (name, worth) for name, units in measures.items() for unit, worth in units.items()
    }
