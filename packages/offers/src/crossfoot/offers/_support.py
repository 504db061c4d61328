"""Does an excerpt support a value? This looks at words and numbers, not at meaning."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

from crossfoot.core import FieldValue, fold_text, read_numeral

from ._fields import Field
from ._values import unit_factor

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\+")
# Spaces group thousands only before exactly three digits; the parts count as numbers too.
_NUMBER = re.compile(r"(\d+(?:(?:[.,']| (?=\d{3}\b))\d+)*)(?: ?([^\W\d_]+)\b)?")
_NEGATIONS = frozenset({"no", "non", "not", "without"})
_SHORTEST_ABBREVIATION = 3
_LONGEST_ABBREVIATED = 10
_UNSPACED_SCRIPTS_START = "\u0e00"


def tokens(text: str) -> list[str]:
    """Runs of letters and of digits, so that `A55` and `a 55` agree."""
    return _TOKEN.findall(fold_text(text))


def unsupported_fields(excerpt: str, items: Iterable[Mapping[str, FieldValue | None]]) -> list[str]:
    """The field of each unsupported value, in items that were extracted by other means."""
    wording = Wording(excerpt)
    return [
        name
        for item in items
        for name, value in item.items()
        if value is not None and not wording.supports(Field(name=name), value)
    ]


class Wording:
    """An excerpt, prepared for checking many values against it."""

    def __init__(self, excerpt: str) -> None:
        self._text = fold_text(excerpt)
        words = _TOKEN.findall(self._text)
        self._words = set(words)
        self._spaced = _spaced(words)
        self._numbers = dict.fromkeys(_NUMBER.findall(self._text))
        self._values: dict[str, set[float]] = {}

    def supports(self, field: Field, value: FieldValue) -> bool:
        for meaning, phrases in field.spellings.items():
            if meaning.casefold() == str(value).casefold() and any(map(self._states, phrases)):
                return True
        if isinstance(value, bool):
            return self._states(field.name, negated=not value)
        if isinstance(value, str):
            return self._spells(field, value)
        scale = field.name if field.units else ""
        if scale not in self._values:
            self._values[scale] = {n for _, readings in self._readings(field) for n in readings}
        return abs(value) in self._values[scale] and (value >= 0 or "-" in self._text)

    def shorthand(self, field: Field, value: float) -> str | None:
        """How the excerpt prints a number, if it does so with a multiplier."""
        printed = (text for text, readings in self._readings(field) if readings == (value,))
        return next((text for text in printed if text[-1].isalpha()), None)

    def _readings(self, field: Field) -> Iterator[tuple[str, tuple[float, ...]]]:
        for numeral, word in self._numbers:
            factor = unit_factor(field, word) or 1
            unit = "" if factor == 1 else word if len(word) <= 2 else f" {word}"
            readings = read_numeral(numeral, factor)
            yield numeral + unit, readings
            if " " in numeral or not readings:
                # Separate numbers, as in `13 128` or `64,128,256gb`.
                *first, last = numeral.split() if " " in numeral else re.split("[,']", numeral)
                yield from ((part, read_numeral(part, 1)) for part in first)
                yield last + unit, read_numeral(last, factor)

    def _states(self, phrase: str, *, negated: bool = False) -> bool:
        """Whether the phrase is there as it stands, so that `non pta` does not state `pta`."""
        wanted = tokens(phrase)
        if not wanted:
            return fold_text(phrase) in self._text
        spaced = _spaced(wanted)
        if not (count := self._spaced.count(spaced)):
            return False
        denials = sum(self._spaced.count(f" {no} {spaced}") for no in _NEGATIONS & self._words)
        return denials > 0 if negated else count > denials

    def _spells(self, field: Field, value: str) -> bool:
        if self._states(value):
            return True
        wanted = tokens(value)
        if not wanted or self._states(value, negated=True):
            return False
        if "".join(wanted) in self._words:
            return True
        missing = {word for word in wanted if not self._has_word(word)}
        for meaning, phrases in field.spellings.items() if missing else ():
            if missing.intersection(tokens(meaning)) and any(map(self._states, phrases)):
                missing.difference_update(tokens(meaning))
        return not missing

    def _has_word(self, word: str) -> bool:
        if word in self._words:
            return True
        if word[0] >= _UNSPACED_SCRIPTS_START:
            return word in self._text
        return word.isalpha() and not self._words.isdisjoint(_abbreviations(word))


def _spaced(words: Iterable[str]) -> str:
    """Each word between spaces of its own, so that a search finds only whole words."""
    return f" {'  '.join(words)} "


def _abbreviations(word: str) -> Iterator[str]:
    """`sam` for Samsung, or `blk` for black: the start, or consonants in their order."""
    word = word[:_LONGEST_ABBREVIATED]
    consonants = [letter for letter in word[1:] if letter not in "aeiou"]
    for length in range(_SHORTEST_ABBREVIATION, len(word)):
        yield word[:length]
        yield from (word[0] + "".join(rest) for rest in combinations(consonants, length - 1))
