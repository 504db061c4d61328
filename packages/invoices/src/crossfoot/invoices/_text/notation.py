"""How a page writes its money, and what a line's numbers are in that notation."""

import re
from collections import Counter
from typing import NamedTuple

from .amounts import Amount, find_amounts
from .labels import Label, Languages, Tag, read_label
from .memo import remembered
from .money import currencies_of, decimals_of, find_marks, is_wordlike

_DIGIT = re.compile(r"\d")
_MAY_BE_MONEY = re.compile(r"[.,'’:．，٫] ?[\d–-]|\d[⁰¹²³⁴-⁹]")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[.,]\d{3})+(?![\d%]|[.,]\d| %)")
_RAISED_CENTS = re.compile(r"\d[.,€]?[⁰¹²³⁴-⁹]{2}|\d€\d\d\b")
_DECIMALS = re.compile(r"\d([.,])\d\d(\d?)(?![\d%]|[.,]\d| %)")
_LAST_DECIMALS = re.compile(r"\d[.,]\d\d(\d?)[^\d%\n]{0,5}$", re.MULTILINE)
_SIGN = re.compile(r"[$£¥￥円元฿₠-₿]|zł")
_HEADINGS = (Tag.CURRENCY, Tag.COLUMN)
_BEFORE_A_CODE = (Tag.NUMBER, Tag.INVOICE, Tag.RECEIPT, Tag.REFERENCE)


class Notation(NamedTuple):
    decimals: int
    """Those of the page's usual currency."""
    point: str | None
    """The decimal mark, if the page shows it."""
    is_whole: bool
    """Sums have no decimals, as in yen or rupiah, so a bare whole number may be money."""


def notation_of(text: str, marks: list[str]) -> Notation:
    usual = Counter(marks).most_common(1)
    decimals = decimals_of(currencies_of(usual[0][0])[0] if usual else None)
    thirds = _LAST_DECIMALS.findall(text)
    in_thousands = decimals == 2 and 2 * sum(map(bool, thirds)) > len(thirds)
    has_cents = (not in_thousands and _DECIMALS.search(text)) or _RAISED_CENTS.search(text)
    return Notation(
        decimals=decimals,
        point=_decimal_mark(text) if decimals == 2 and not in_thousands else None,
        is_whole=not (decimals and has_cents),
    )


def amounts_in(text: str, shown: Languages, notation: Notation) -> tuple[Amount, ...]:
    decimals, point, whole = notation
    whole = whole and bool(read_label(text, shown).names_a_sum or _THOUSANDS.search(text))
    if not (whole or _MAY_BE_MONEY.search(text) or marks_in(text, shown)):
        return ()
    return tuple(find_amounts(text, decimals=decimals, point=point, whole=whole))


@remembered
def marks_in(text: str, shown: Languages) -> tuple[str, ...]:
    """A line's currencies. In a name, an address or a number, "SEK" and "RM" are something else."""
    label = read_label(text, shown)
    if not (label.names_a_currency or _SIGN.search(text)):
        return ()
    return tuple(m for m in find_marks(text) if not m.isalpha() or _is_currency(m, text, label))


def _is_currency(letters: str, text: str, label: Label) -> bool:
    is_priced = bool(_DECIMALS.search(text))
    is_heading = not label.tags.isdisjoint(_HEADINGS)
    is_a_sum = label.names_a_sum and label.off_topic <= 1 and bool(_DIGIT.search(text))
    is_about_money = not label.off_topic or is_a_sum or is_heading
    if not is_priced and not label.tags.isdisjoint(_BEFORE_A_CODE):
        is_about_money = Tag.CURRENCY in label.tags or label.names_a_sum
    if not is_wordlike(letters):
        return is_about_money or is_priced
    is_by_a_number = re.search(rf"{letters}\W{{0,4}}\d|\d\s*{letters}", text)
    return is_about_money and bool(is_by_a_number or is_heading or Tag.AMOUNT in label.tags)


def _decimal_mark(text: str) -> str | None:
    """The mark that stands before two digits more often than before three."""
    counts = Counter((mark, bool(third)) for mark, third in _DECIMALS.findall(text))
    point = max(".,", key=lambda mark: counts[mark, False])
    return point if counts[point, False] > counts[point, True] else None
