"""Dates, in digits or with a month's name."""

import re
from datetime import date
from functools import cache

from attrs import frozen

from .._data import languages
from .labels import fold
from .memo import remembered

_YEARS = range(1990, 2100)
_TIME = r"\d\d?:\d\d"
_YEAR = rf"(?:19|20)\d\d(?:(?!\d)|(?={_TIME}))|\d\d(?:(?![\d:]|[.,/-]\d)|(?=\d\d:\d\d|-{_TIME}))"
_MONTH = r"[^\W\d_]{3,12}"
_ORDINAL = r"(?i:st|nd|rd|th|er|º)?"
_DATE = re.compile(
    r"(?<!\d)(?<!\d[.,/-])(?:"
    rf"(?P<iso_y>(?:19|20)\d\d)(?P<iso>[-/.年])\s?(?P<iso_m>\d\d?)(?:(?P=iso)|月)\s?"
    rf"(?P<iso_d>\d\d?)(?:(?![\d]|[-/]\d)|(?={_TIME}))"
    rf"|(?P<a>\d\d?)\s?(?P<sep>[-/.])\s?(?P<b>\d\d?)\s?(?P=sep)\s?(?P<y>{_YEAR})"
    rf"|(?P<dmy_d>\d\d?){_ORDINAL}[-/. ]{{0,3}}(?:(?i:de|of) )?(?P<dmy_m>{_MONTH})"
    rf"[-/.,' ]{{0,3}}(?:(?i:del?) )?(?P<dmy_y>{_YEAR})"
    r")"
)
_MONTH_FIRST = re.compile(
    rf"(?<![^\W\d_])(?P<m>{_MONTH})[-/. ]{{0,2}}(?P<d>\d\d?){_ORDINAL}(?:\s?,\s?|[-/.' ]{{1,2}})"
    rf"(?P<y>(?:19|20)\d\d(?:(?!\d)|(?={_TIME}))|(?<=['-])\d\d(?![\d:]))"
)
_COMPACT = re.compile(r"(?<![\w-])(?:(20\d\d)(\d\d)(\d\d)|(\d\d)(\d\d)(20\d\d))(?![\w-])")
_MAY_HOLD_A_DATE = re.compile(
    r"19\d\d|20\d\d|\d\s?[-/.]\s?\d\d?\s?[-/.]\s?\d|\d[-/. ]{0,3}[^\W\d_]{3,12}[-/.,' ]{0,3}\d\d"
    r"|[^\W\d_][- ]?\d\d? ?[-']\d\d"
)


@frozen(kw_only=True)
class PrintedDate:
    start: int
    end: int
    day_first: date | None
    month_first: date | None
    """The two readings. They are the same when the spelling leaves no doubt."""
    year_first: date | None = None
    """A third reading of "26-03-04"."""
    separator: str | None = None
    """Set when only digits are printed, and the year does not clearly come first."""

    @property
    def readings(self) -> set[date]:
        return {day for day in (self.day_first, self.month_first, self.year_first) if day}


def find_dates(text: str, /, *, compact: bool = False) -> list[PrintedDate]:
    """The dates in one line. `compact` also takes eight bare digits, as after a date's label."""
    return list(_dates_in(text, compact))


@remembered
def _dates_in(text: str, compact: bool) -> list[PrintedDate]:
    text = text.replace("0ct", "Oct")  # As OCR reads it.
    if not _MAY_HOLD_A_DATE.search(text):
        return []
    found = []
    for match in _MONTH_FIRST.finditer(text):
        if day := _date(match["y"], _month(match["m"]), match["d"]):
            found.append(_certain(match, day))
    taken = {n for printed in found for n in range(printed.start, printed.end)}
    position = 0
    while later := _DATE.search(text, position):
        printed = _read(later)
        is_free = taken.isdisjoint(range(printed.start, printed.end))
        is_date = is_free and (printed.day_first or printed.month_first)
        position = later.end() if is_date else later.start() + 1
        if is_date:
            found.append(printed)
    if compact:
        for match in _COMPACT.finditer(text):
            y, m, d, a, b, year = match.groups()
            iso = _date(y, m, d) if y else None
            a, b, year = (a, b, year) if year else (y[:2], y[2:], m + d)
            found.append(_certain(match, iso) if iso else _in_digits(match, a, b, year, ""))
    return sorted((p for p in found if p.day_first or p.month_first), key=lambda p: p.start)


def _read(match: re.Match[str]) -> PrintedDate:
    if match["iso"]:
        return _certain(match, _date(match["iso_y"], match["iso_m"], match["iso_d"]))
    if match["sep"]:
        return _in_digits(match, match["a"], match["b"], match["y"], match["sep"])
    return _certain(match, _date(match["dmy_y"], _month(match["dmy_m"]), match["dmy_d"]))


def _certain(match: re.Match[str], day: date | None) -> PrintedDate:
    return PrintedDate(start=match.start(), end=match.end(), day_first=day, month_first=day)


def _in_digits(match: re.Match[str], a: str, b: str, year: str, separator: str) -> PrintedDate:
    return PrintedDate(
        start=match.start(),
        end=match.end(),
        day_first=_date(year, b, a),
        month_first=_date(year, a, b),
        year_first=_date(a, b, year) if len(a) == len(b) == len(year) == 2 else None,
        separator=separator,
    )


def _date(year: str, month: str | int, day: str) -> date | None:
    number = int(year)
    if len(year) == 2:
        number += 1900 if number >= _YEARS.start % 100 else 2000
    try:
        return date(number, int(month), int(day)) if number in _YEARS else None
    except ValueError:
        return None


def _month(name: str) -> int:
    return _months().get(fold(name), 0)


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    months = {"sept": 9, "mrz": 3, "fev": 2, "avr": 4, "juil": 7}
    for language in languages():
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for number, name in get_month_names(width, context, language).items():
                    months.setdefault(fold(name).rstrip("."), number)
    return months
