"""Does an excerpt support a value? This looks at words and numbers, not at meaning."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from crossfoot.core import FieldValue, fold_text, read_numeral

from ._fields import Field
from ._values import unit_factor

_TOKEN = re.compile(r"[^\W\d_]+|\d+|\+")
# Spaces group thousands only before exactly three digits; the parts count as numbers too.
_NUMBER = re.compile(r"(\d+(?:(?:[.,']| (?=\d{3}\b))\d+)*)(?: ?([^\W\d_]+))?")
_NEGATIONS = frozenset({"no", "non", "not", "without"})
_SHORTEST_ABBREVIATION = 3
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
        self._sequence = _TOKEN.findall(self._text)
        self._words = set(self._sequence)
        self._numbers = _NUMBER.findall(self._text)

    def supports(self, field: Field, value: FieldValue) -> bool:
        spelt = any(
            self._states(phrase)
            for meaning, phrases in field.spellings.items()
            if meaning.casefold() == str(value).casefold()
            for phrase in phrases
        )
        if spelt:
            return True
        if isinstance(value, bool):
            return self._states(field.name, negated=not value)
        if isinstance(value, str):
            return self._spells(field, value)
        signed = value >= 0 or "-" in self._text
        return signed and any(abs(value) in readings for _, readings in self._readings(field))

    def shorthand(self, field: Field, value: float) -> str | None:
        """How the excerpt prints a number, if it does so with a multiplier."""
        printed = (text for text, readings in self._readings(field) if readings == (value,))
        return next((text for text in printed if text[-1].isalpha()), None)

    def _readings(self, field: Field) -> Iterator[tuple[str, tuple[float, ...]]]:
        for numeral, word in self._numbers:
            factor = unit_factor(field, word) or 1
            unit = "" if factor == 1 else word if len(word) <= 2 else f" {word}"
            readings = _read(numeral, factor)
            yield numeral + unit, readings
            if " " in numeral or not readings:
                # Separate numbers, as in `13 128` or `64,128,256gb`.
                *first, last = numeral.split() if " " in numeral else re.split("[,']", numeral)
                yield from ((part, _read(part, 1)) for part in first)
                yield last + unit, _read(last, factor)

    def _states(self, phrase: str, *, negated: bool = False) -> bool:
        """Whether the phrase is there as it stands, so that `non pta` does not state `pta`."""
        wanted = _tokens(phrase)
        if not wanted:
            return fold_text(phrase) in self._text
        if wanted[0] not in self._words:
            return False
        sequence = self._sequence
        return any(
            word == wanted[0]
            and tuple(sequence[at : at + len(wanted)]) == wanted
            and (at > 0 and sequence[at - 1] in _NEGATIONS) is negated
            for at, word in enumerate(sequence)
        )

    def _spells(self, field: Field, value: str) -> bool:
        wanted = _tokens(value)
        if self._states(value):
            return True
        if not wanted or self._states(value, negated=True):
            return False
        if "".join(wanted) in self._words:
            return True
        missing = {word for word in wanted if not self._has_word(word)}
        for meaning, phrases in field.spellings.items() if missing else ():
            if missing.intersection(_tokens(meaning)) and any(map(self._states, phrases)):
                missing.difference_update(_tokens(meaning))
        return not missing

    def _has_word(self, word: str) -> bool:
        if word in self._words:
            return True
        if word[0] >= _UNSPACED_SCRIPTS_START:
            return word in self._text
        return word.isalpha() and any(
            _abbreviates(short, word) for short in self._words if short[0] == word[0]
        )


def _abbreviates(short: str, word: str) -> bool:
    """`sam` for Samsung, or `blk` for black: the start, or consonants in their order."""
    if len(short) < _SHORTEST_ABBREVIATION:
        return False
    letters = iter(word)
    return word.startswith(short) or all(c not in "aeiou" and c in letters for c in short[1:])


_read = lru_cache(maxsize=4096)(read_numeral)


def _tokens(phrase: str) -> tuple[str, ...]:
    return tuple(tokens(phrase))
