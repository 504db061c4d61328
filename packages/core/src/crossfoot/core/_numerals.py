"""Numbers as traders print them: `1,18,000`, `118k`, `1.2 lac`."""

import re
from collections.abc import Mapping
from decimal import Decimal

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

_MAX_LENGTH = 32
_GROUPED = re.compile(
    r"([1-9]\d{0,2}(?P<mark>[,.' ])(?:\d{2,3}(?P=mark))*\d{3})(?:(?!(?P=mark))[.,](\d+))?"
)
_PLAIN = re.compile(r"(\d+)(?:[.,](\d+))?")


def read_numeral(numeral: str, factor: float = 1) -> tuple[int | float, ...]:
    """The values that digits and separators may stand for, times `factor`, likeliest first.

    There are none for other text, and two for `1.250`, whose point may group thousands.
    """
    digits = numeral.removeprefix("-")
    if len(digits) > _MAX_LENGTH:
        return ()
    grouped, plain = _GROUPED.fullmatch(digits), _PLAIN.fullmatch(digits)
    readings = []
    if plain and not (grouped and grouped["mark"] == ","):
        readings.append(f"{plain[1]}.{plain[2] or 0}")
    if grouped and not (readings and factor != 1):
        readings.append(f"{grouped[1].replace(grouped['mark'], '')}.{grouped[3] or 0}")
    scale = Decimal(str(factor)) * (1 if digits == numeral else -1)
    values = [Decimal(reading) * scale for reading in readings]
    return tuple(int(value) if value == int(value) else float(value) for value in values)


def read_shorthand(folded: str) -> tuple[int | float, ...]:
    """The readings of lower-case text that is a numeral, with or without a multiplier."""
    numeral = folded.rstrip("abcdefghijklmnopqrstuvwxyz")
    word = folded[len(numeral) :]
    if word and word not in MULTIPLIERS:
        return ()
    return read_numeral(numeral.rstrip(), MULTIPLIERS.get(word, 1))
