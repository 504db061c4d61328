"""The numbers in a line that are printed as prices or counts are."""

import re
from collections.abc import Iterator

from crossfoot.core import CURRENCY_SIGNS, CURRENCY_WORDS, MEASURE_WORDS, PrintedNumber

from ._fields import Field
from ._records import Span
from ._vocabulary import vocabulary
from ._wording import Wording

LARGEST_IN_A_NAME = 50
"""A small number in a name is part of it, as in `iPhone 15`. A large one may be a size."""

_CURRENCY = rf"[{CURRENCY_SIGNS}]|(?<![a-z])(?:{'|'.join(sorted(CURRENCY_WORDS))})(?![a-z])"
_CURRENCY_BEFORE = re.compile(rf"(?:{_CURRENCY}|@)[ .:*_]*$")
# In `128 aed 450` the currency belongs to the next number, but not in `450 aed 10 pcs`.
_NEXT_AMOUNT = rf"[ .:]*\d(?!\d* ?(?:{'|'.join(sorted(MEASURE_WORDS - {'x'}))})\b)"
_CURRENCY_AFTER = re.compile(rf"/[-=]| ?(?:{_CURRENCY})(?!{_NEXT_AMOUNT})")
_ANY_MARK = re.compile(rf"{_CURRENCY}|@|/[-=]")
_COUNT_BEFORE = re.compile(r"(?:(?<!\S)[x×]|\bqty[ .:]*)$")
_WORD_BEFORE = re.compile(r"(#|[^\W\d_]+)[^\w#]*$")
_SET_APART = re.compile(r"(?:[^\w /,.+(]| -|\.\.)[^\w]*$")
# Dates, times, telephone numbers, percentages and addresses of pages.
_NO_AMOUNTS = re.compile(
    r"\b\d{1,2}([-/.])\d{1,2}\1(?:20)?[23]\d\b|\b20\d\d-\d\d-\d\d\b|\b\d{1,2}:\d\d\b"
    r"|(?<![\d,.])(?:\+\d|0[1-9])\d[\d -]{7,14}\d|(?<!\d)\d{1,3} ?%|https?://\S+"
)
_TWO_NUMBERS = re.compile(r" (?!(?:0\d\d|\d[05]0)$)[^ ]*$|,\d{4}")
_IN_A_PAIR = re.compile(r"(?<=\d[/+])|[/+]\d")
_CENTS = re.compile(r"[.,]\d\d$")
_LOOK_BEHIND = 24
_YEARS = range(2010, 2040)
_MEMORY_SIZES = (64, 128, 256, 512)
_SMALLEST_AT_THE_END, _SMALLEST_BARE, _LARGEST_BARE = 50, 1000, 9_999_999


def counts(line: Wording) -> dict[Span, int | float]:
    """The numbers that are marked as counts, as in `x15`, `qty 15` and `15 pcs`."""
    return {
        line.span_of(number.start, number.end): number.readings[0]
        for number in amounts(line)
        if number.word_after in vocabulary().counts
        or _COUNT_BEFORE.search(line.folded, max(0, number.start - _LOOK_BEHIND), number.start)
    }


def amounts(line: Wording, field: Field | None = None) -> list[PrintedNumber]:
    """A line's numbers, without its dates and the like, and with `13 128` as two."""
    other = {at for found in _NO_AMOUNTS.finditer(line.folded) for at in range(*found.span())}
    kept: list[PrintedNumber] = []
    for number in line.numbers_for(field) if field else line.numbers:
        two = _TWO_NUMBERS.search(number.numeral)
        inside = kept and number.start < kept[-1].end
        if number.readings and not (two or inside or number.start in other):
            kept.append(number)
    return kept


def count_details(line: Wording) -> int:
    """How many numbers a line has, other than years."""
    return sum(
        number.readings[0] not in _YEARS or not number.numeral.isdigit() for number in amounts(line)
    )


def could_be_price(line: Wording, field: Field, span: Span) -> bool:
    """False for a count, a measure, a part of a name, and either side of `8/256`."""
    return any(
        line.span_of(number.start, number.end).overlaps(span)
        and (
            is_marked
            or not any(_IN_A_PAIR.match(line.folded, at) for at in (number.start, number.end))
        )
        for number, is_marked in _candidates(line, field, bare=True)
    )


def marked_prices(line: Wording, field: Field) -> list[Span]:
    """Numbers with a currency, a multiplier, grouped thousands or a word such as `rate`."""
    return [line.span_of(n.start, n.end) for n, is_marked in _candidates(line, field) if is_marked]


def bare_price(line: Wording, field: Field, *, in_a_list: bool = False) -> list[Span]:
    """The last number that is large enough, or that ends the line as a price would."""
    has_details = len(amounts(line)) > 2
    for number, _ in reversed(list(_candidates(line, field, bare=True))):
        value, text = number.readings[0], line.folded
        if (number.numeral.startswith("0") and value >= 1) or number.multiplier:
            continue
        is_last = not any(map(str.isalnum, text[number.end :]))
        apart = bool(_SET_APART.search(text, max(0, number.start - _LOOK_BEHIND), number.start))
        plausible = value % 1 or (value >= _SMALLEST_AT_THE_END and value not in _MEMORY_SIZES)
        may_end = (apart and (plausible or in_a_list)) or (plausible and (in_a_list or has_details))
        is_large = _SMALLEST_BARE <= value <= _LARGEST_BARE and value not in _YEARS
        if is_large or (is_last and may_end):
            return [line.span_of(number.start, number.end)]
    return []


def _candidates(
    line: Wording, field: Field, *, bare: bool = False
) -> Iterator[tuple[PrintedNumber, bool]]:
    """The amounts that are no count, measure, reference or name, and whether each is marked."""
    text, words = line.folded, vocabulary()
    has_marks = _ANY_MARK.search(text) or not words.prices.isdisjoint(line.words)
    for number in amounts(line, field):
        is_plain = number.numeral.isdigit() and not number.multiplier
        if is_plain and not (has_marks or bare):
            continue
        before = _word_before(text, number)
        glued = text[number.start - 1 : number.start].isalpha() and before not in CURRENCY_WORDS
        suffix = text[number.end : number.end + 1].isalpha()
        counted = number.word_after in MEASURE_WORDS or number.word_after in words.measures
        is_free = not (glued or suffix or counted or before in words.references)
        has_currency = _has_currency(number, text)
        if is_free or has_currency or before in words.prices:
            yield number, has_currency or _is_marked(number, named=before in words.prices)


def _is_marked(number: PrintedNumber, *, named: bool) -> bool:
    if number.multiplier:
        return number.multiplier != "m" and number.readings[0] >= _SMALLEST_BARE
    grouped = not number.numeral.isdigit() and number.readings[-1] >= _SMALLEST_BARE
    return named or grouped or bool(_CENTS.search(number.numeral))


def _has_currency(number: PrintedNumber, text: str) -> bool:
    before = _CURRENCY_BEFORE.search(text, max(0, number.start - _LOOK_BEHIND), number.start)
    # The count in `450 aed 10 pcs` has no currency.
    counted = number.word_after in MEASURE_WORDS and number.word_after != "x"
    return bool((before and not counted) or _CURRENCY_AFTER.match(text, number.end))


def _word_before(text: str, number: PrintedNumber) -> str:
    found = _WORD_BEFORE.search(text, max(0, number.start - _LOOK_BEHIND), number.start)
    return found[1] if found else ""
