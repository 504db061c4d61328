"""Numbers as traders print them: `1,18,000`, `118k`, `1 lakh 12 hazar`, `dedh lakh`."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal

from attrs import evolve, frozen

from ._excerpts import fold_text

MULTIPLIERS: Mapping[str, int] = {
    word: factor
    for factor, words in (
        (12, "dozen darjan"),
        (10**3, "k thousand hazar hazaar hzr"),
        (10**5, "lac lacs lakh lakhs"),
        (10**6, "m mn million"),
        (10**7, "cr crore crores"),
    )
    for word in words.split()
}
"""The words that a model may put after a number. They are part of every request's schema."""

CURRENCY_SIGNS = "$€£¥₹"
_CURRENCIES = "rs pkr inr usd aed dh dhs eur gbp sar rupees rupay dollars dirhams euros"
_MEASURES = "x pc pcs piece pieces unit units set sets dane qty gb"
CURRENCY_WORDS, MEASURE_WORDS = frozenset(_CURRENCIES.split()), frozenset(_MEASURES.split())

_FACTORS = {**MULTIPLIERS, "sau": 100, "hundred": 100, "hajar": 10**3, "laakh": 10**5}
# Urdu and Hindi. They count only before a multiplier, since `do` and `char` are also other words.
_COUNTS = {
    word: Decimal(count)
    for count, words in {
        "0.5": "adha aadha",
        "1": "ek aik",
        "1.5": "dedh derh dairh deedh",
        "2": "do",
        "2.5": "dhai dhaai adhai arhai",
        "3": "teen",
        "4": "char chaar",
        "5": "panch paanch",
        "6": "che chhe chay",
        "7": "saat",
        "8": "aath",
        "9": "nau",
        "10": "das",
        "20": "bees",
        "50": "pachas pachaas",
    }.items()
    for word in words.split()
}
# `sawa do lakh` is 2.25 lakh, and `sawa lakh` 1.25.
_FRACTIONS = {
    word: Decimal(fraction)
    for fraction, words in {
        "0.25": "sawa sava",
        "0.5": "sadhe saadhe sarhe saarhe saade sade saday sarhay",
        "-0.25": "paune pone ponay",
    }.items()
    for word in words.split()
}

_MAX_DIGITS, _MAX_CHARACTERS = 32, 64
_GROUPED = re.compile(
    r"([1-9]\d{0,2}(?P<mark>[,.' ])(?:\d{2,3}(?P=mark))*\d{3})(?:(?!(?P=mark))[.,](\d+))?"
)
_PLAIN = re.compile(r"(\d+|(?=\.))(?:[.,](\d+))?")
# Spaces group thousands only before exactly three digits. The point of `Rs.75` is no decimal one.
_NUMERAL = rf"(?:(?<![^ (@{CURRENCY_SIGNS}])\.)?\d+(?:(?:[.,']| (?=\d{{3}}\b))\d+)*"
_TERM = re.compile(
    rf"(?:\b(?:(?P<fraction>{'|'.join(_FRACTIONS)}) (?:(?P<whole>\d{{1,3}}) ?)?)?"
    rf"(?:(?P<count>{'|'.join(_COUNTS)}) )?(?<=[ \d])(?(fraction)|(?(count)|(?!)))"
    rf"(?P<spoken>{'|'.join(w for w in _FACTORS if len(w) > 2)})\b)"
    rf"|(?P<numeral>{_NUMERAL})(?=(?P<gap> ?)(?P<word>[^\W\d_]+)\b|)"
)
_MAYBE_SEVERAL = re.compile(r" |,\d{4}")
_NEUTRAL = "|".join(sorted(CURRENCY_WORDS | MEASURE_WORDS | {"each"}))
_BEFORE = re.compile(rf"[@×{CURRENCY_SIGNS} ]*(?:(?:{_NEUTRAL})[.:]? ?)?(?P<minus>-)?")
_AFTER = re.compile(rf"(?: ?(?:{_NEUTRAL})\b){{0,2}}(?:/[-=]|[ .×{CURRENCY_SIGNS}])*")


@frozen(kw_only=True)
class PrintedNumber:
    """A number in a text, at `text[start:end]`, which takes in its multiplier."""

    start: int
    end: int
    readings: tuple[int | float, ...]
    """Likeliest first. There are two for `1.250`, whose point may group thousands."""
    numeral: str = ""
    """Its digits and separators. A number in words, or in several terms, has none."""
    multiplier: str = ""
    word_after: str = ""
    is_piece: bool = False
    """True for the `13` and the `128` of `13 128`, which may also be one number."""


def read_number(text: str, units: Mapping[str, float] | None = None) -> tuple[int | float, ...]:
    """The readings of text that is one number, such as `Rs 1,18,000/-`, `x15` or `1.2 lac`.

    An unknown word might scale the number, so there are none beside one. `units` adds multipliers.
    """
    folded = fold_text(text) if len(text) <= _MAX_CHARACTERS else ""
    number = next(find_numbers(folded, units), None)
    before = number and _BEFORE.fullmatch(folded, 0, number.start)
    if not (number and before and _AFTER.fullmatch(folded, number.end)):
        return ()
    return tuple(-reading if before["minus"] else reading for reading in number.readings)


def find_numbers(folded: str, units: Mapping[str, float] | None = None) -> Iterator[PrintedNumber]:
    """The numbers in one line of folded text, in order."""
    factors: Mapping[str, float] = {**_FACTORS, **units} if units else _FACTORS
    held: PrintedNumber | None = None
    for found in _TERM.finditer(folded):
        term = _term(found, factors)
        if held and _continues(held, term, folded):
            total = _plain(Decimal(str(held.readings[0])) + Decimal(str(term.readings[0])))
            held = evolve(term, start=held.start, readings=(total,), numeral="")
            continue
        if held:
            yield held
        held = term
        if _MAYBE_SEVERAL.search(term.numeral) or not term.readings:
            *pieces, held = term, *_pieces(term, factors)
            yield from pieces
    if held:
        yield held


def _term(found: re.Match[str], factors: Mapping[str, float]) -> PrintedNumber:
    if word := found["spoken"]:
        count = Decimal(found["whole"] or _COUNTS.get(found["count"], 1))
        value = (count + _FRACTIONS.get(found["fraction"], 0)) * _FACTORS[word]
        return PrintedNumber(
            start=found.start(), end=found.end(), readings=(_plain(value),), multiplier=word
        )
    word = found["word"] or ""
    scaled = factors.get(word, 1) != 1
    return PrintedNumber(
        start=found.start(),
        end=found.end("word") if word in factors else found.end(),
        readings=_readings(found["numeral"], factors.get(word, 1)),
        numeral=found["numeral"],
        multiplier=word if scaled else "",
        word_after="" if scaled else word,
    )


def _continues(first: PrintedNumber, rest: PrintedNumber, text: str) -> bool:
    """Whether `12 hazar` or `500` is the rest of a number that began with `1 lakh`."""
    factor = _FACTORS.get(first.multiplier, 0)
    if len(first.multiplier) < 3 or factor < 1000 or text[first.end : rest.start] != " ":
        return False
    if not (first.readings and rest.readings) or first.readings[0] % factor:
        return False
    value = rest.readings[0]
    if rest.multiplier:
        return value < factor and _FACTORS.get(rest.multiplier, 0) >= 100
    is_round = factor / 100 <= value < factor and value >= 100 and value % 50 == 0
    return is_round and rest.word_after not in MEASURE_WORDS


def _pieces(whole: PrintedNumber, factors: Mapping[str, float]) -> Iterator[PrintedNumber]:
    """Separate numbers, as in `13 128` or `64,128,256gb`."""
    *first, last = (
        whole.numeral.split() if " " in whole.numeral else re.split("[,']", whole.numeral)
    )
    start = whole.start
    for numeral in first:
        end, readings = start + len(numeral), _readings(numeral, 1)
        yield PrintedNumber(start=start, end=end, readings=readings, numeral=numeral, is_piece=True)
        start = end + 1
    readings = _readings(last, factors.get(whole.multiplier, 1))
    yield evolve(whole, start=start, readings=readings, numeral=last, is_piece=True)


def _readings(numeral: str, factor: float) -> tuple[int | float, ...]:
    if len(numeral) > _MAX_DIGITS:
        return ()
    if numeral.isdecimal() and isinstance(factor, int):
        return (int(numeral) * factor,)
    grouped, plain = _GROUPED.fullmatch(numeral), _PLAIN.fullmatch(numeral)
    readings = []
    if plain and not (grouped and grouped["mark"] == ","):
        readings.append(f"{plain[1]}.{plain[2] or 0}")
    if grouped and not (readings and factor != 1):
        readings.append(f"{grouped[1].replace(grouped['mark'], '')}.{grouped[3] or 0}")
    return tuple(_plain(Decimal(reading) * Decimal(str(factor))) for reading in readings)


def _plain(value: Decimal) -> int | float:
    return int(value) if value == int(value) else float(value)
