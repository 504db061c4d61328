"""Dates, in digits or with a month's name."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache

from attrs import evolve, frozen

from .._data import data_table
from .labels import fold
from .memo import remembered
from .phrases import any_of

_YEARS = range(1990, 2100)
_PLAIN_SIGNS = str.maketrans("‐‑‒–—−⁄∕／．’‘´`", "------///.''''")
_TIME = r"\d\d?:\d\d"
_FULL_YEAR = rf"(?:19|20|25)\d\d(?:(?!\d)|(?={_TIME}))"
_YEAR = rf"{_FULL_YEAR}|\d\d(?:(?![\d:]|[.,/-]\d)|(?=\d\d:\d\d|-{_TIME}))"
_MONTH = r"[^\W\d_]{3,12}"
_STARTS = r"(?<!\d)(?:(?<!\d[.,/-])|(?<=\d\d/)(?=\d\d\.\d\d\.\d\d|\d{4}-\d\d-|\d\d-\d\d-\d{4}))"
"""Not inside a longer number, unless a slash joins it to a date that is written without any."""
_COMPACT = re.compile(r"(?<![\w-])(?:(20\d\d)(\d\d)(\d\d)|(\d\d)(\d\d)(20\d\d))(?![\w-])")
_MAY_HOLD_A_DATE = re.compile(
    r"19\d\d|2[05]\d\d|\d\s?[-/.]\s?\d\d?\s?[-/.]\s?\d|\d[-/. ]{0,3}[^\W\d_]{3,12}[-/.,' ]{0,3}\d\d"
    r"|[^\W\d_][-/ ]?\d\d? ?[-/',] ?\d\d|[a-z]\d{4} \d|\d[年년]"
)
_MISREAD_WORD = re.compile(r"(?<![^\W\d_])(?=[A-Za-z]{0,4}[01I|])[A-Z0][A-Za-z01|]{2,4}")
_MISREAD_NAME = re.compile(r"(?<=\d )(?=[^\W\d_]{1,8}[01|])[^\W\d_][\w|]{3,11}(?= \d)")
_MISREAD_LETTERS = str.maketrans("01|", "oll")
_BROKEN_DAY = re.compile(r"[^\W\d_]\d\D")
_BROKEN_YEAR = re.compile(r"\D(?:19|20)(?: \d\d(?![\d:.,/-]| ?[:hH])|[lIO]\d|\d[lIO])")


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
    calendar: str | None = None
    """The country from whose own count of years the readings were converted."""
    is_broken: bool = False
    """A misread letter or a stray space may have cut a digit off."""

    @property
    def readings(self) -> set[date]:
        return {day for day in (self.day_first, self.month_first, self.year_first) if day}


@frozen(kw_only=True)
class _Calendar:
    offset: int
    years: list[int]
    signs: tuple[str, ...] = ()


@frozen(kw_only=True)
class _Patterns:
    digits_first: re.Pattern[str]
    month_first: re.Pattern[str]
    of_an_era: re.Pattern[str]


def find_dates(text: str, /, *, compact: bool = False) -> list[PrintedDate]:
    """The dates in one line. `compact` also takes eight bare digits, as after a date's label."""
    return list(_dates_in(text, compact))


def in_calendar_of(country: str, day: date) -> date | None:
    """What a date is if the last two digits of its year are those of a country's own count."""
    calendar = _calendars().get(country)
    century = calendar.years[0] // 100 * 100 if calendar else 0
    year = century + day.year % 100
    return _date(year, day.month, day.day) if _calendar_of(year) == country else None


@remembered
def _dates_in(text: str, compact: bool) -> list[PrintedDate]:
    text = _MISREAD_WORD.sub(_as_month, text if text.isascii() else text.translate(_PLAIN_SIGNS))
    text = _MISREAD_NAME.sub(_as_month, text)
    if not _MAY_HOLD_A_DATE.search(text):
        return []
    patterns = _patterns()
    found = [printed for printed in _unambiguous(text, patterns) if printed.day_first]
    taken = {n for printed in found for n in range(printed.start, printed.end)}
    position = 0
    while later := patterns.digits_first.search(text, position):
        printed = _read(later)
        is_free = taken.isdisjoint(range(printed.start, printed.end))
        is_date = is_free and (printed.day_first or printed.month_first)
        position = later.end() if is_date else later.start() + 1
        if is_date:
            found.append(printed)
    if compact:
        for match in _COMPACT.finditer(text):
            y, m, d, a, b, year = match.groups()
            iso = _certain(match, y, m, d) if y else None
            a, b, year = (a, b, year) if year else (y[:2], y[2:], m + d)
            found.append(iso if iso and iso.day_first else _in_digits(match, a, b, year, ""))
    return sorted((p for p in found if p.day_first or p.month_first), key=lambda p: p.start)


def _as_month(word: re.Match[str]) -> str:
    """The month that OCR read as "Ju1" or "0ct". Any other word stays."""
    printed = word[0]
    for length in (len(printed), 3):
        start = printed[:length]
        name = (start[0] + start[1:].replace("I", "l")).translate(_MISREAD_LETTERS)
        if name != start and _month(name) and not _month(start):
            return name + printed[length:]
    return printed


def _unambiguous(text: str, patterns: _Patterns) -> Iterator[PrintedDate]:
    for match in patterns.month_first.finditer(text):
        if month := _month(match["m"]):
            yield _certain(match, match["y"] or match["yy"], month, match["d"] or match["dd"])
    for match in patterns.of_an_era.finditer(text):
        countries = (code for code, one in _calendars().items() if match["sign"] in one.signs)
        if country := next(countries, None):
            year = int(match["y"]) + _calendars()[country].offset
            yield evolve(_certain(match, str(year), match["m"], match["d"]), calendar=country)


def _read(match: re.Match[str]) -> PrintedDate:
    if match["iso_y"]:
        month = match["iso_m"] if match["iso_m"] else _month(match["iso_name"])
        return _certain(match, match["iso_y"], month, match["iso_d"])
    if match["sep"]:
        return _in_digits(match, match["a"], match["b"], match["y"], match["sep"])
    return _certain(match, match["dmy_y"], _month(match["dmy_m"]), match["dmy_d"])


def _certain(match: re.Match[str], year: str, month: str | int, day: str) -> PrintedDate:
    reading = _date(year, month, day)
    return PrintedDate(
        start=match.start(),
        end=match.end(),
        day_first=reading,
        month_first=reading,
        calendar=_calendar_of(int(year)),
    )


def _in_digits(match: re.Match[str], a: str, b: str, year: str, separator: str) -> PrintedDate:
    text, start, end = match.string, match.start(), match.end()
    calendar = _calendar_of(int(year))
    return PrintedDate(
        start=start,
        end=end,
        day_first=_date(year, b, a),
        month_first=None if calendar else _date(year, a, b),
        year_first=_date(a, b, year) if len(a) == len(b) == len(year) == 2 else None,
        separator=separator,
        calendar=calendar,
        is_broken=bool(start and _BROKEN_DAY.match(text, start - 1))
        or bool(_BROKEN_YEAR.match(text, end - 3)),
    )


def _date(year: str | int, month: str | int, day: str | int) -> date | None:
    number = int(year)
    if country := _calendar_of(number):
        number += _calendars()[country].offset
    elif number < 100:
        number += 1900 if number >= _YEARS.start % 100 else 2000
    try:
        return date(number, int(month), int(day)) if number in _YEARS else None
    except ValueError:
        return None


def _calendar_of(year: int) -> str | None:
    """The country whose count has a year that needs no sign before it."""
    if year < 100 or year in _YEARS:
        return None
    counts = ((code, one.years) for code, one in _calendars().items() if not one.signs)
    return next((code for code, (first, last) in counts if first <= year <= last), None)


def _month(name: str) -> int:
    return _months().get(fold(name), 0)


@cache
def _calendars() -> dict[str, _Calendar]:
    return {code: _Calendar(**keys) for code, keys in data_table("calendars").items()}


@cache
def _patterns() -> _Patterns:
    ordinal, of = f"{any_of('ordinal')}?", f"(?:{any_of('in_a_date')} )?"
    signs = "|".join(sign for calendar in _calendars().values() for sign in calendar.signs)
    return _Patterns(
        digits_first=re.compile(
            rf"{_STARTS}(?:(?P<iso_y>(?:19|20|25)\d\d|1[0-4]\d(?=[/年]\d\d[/月]\d\d))"
            rf"(?:(?P<iso>[-/.年년])\s?(?P<iso_m>\d\d?)(?:(?P=iso)|[月월])"
            rf"|[-/ ](?P<iso_name>{_MONTH})[-/](?=\d\d))\s?"
            rf"(?P<iso_d>\d\d?)(?:(?![\d]|[-/]\d)|(?=-?{_TIME}))"
            rf"|(?P<a>\d\d?)\s?(?P<sep>[-/.])\s?(?P<b>\d\d?)\s?(?P=sep)\s?'?(?P<y>{_YEAR})"
            rf"|(?P<dmy_d>\d\d?){ordinal}[-/. ]{{0,3}}{of}(?P<dmy_m>{_MONTH})"
            rf"[-/.,' ]{{0,3}}{of}(?P<dmy_y>{_YEAR}))"
        ),
        month_first=re.compile(
            rf"(?<![^\W\d_])(?P<m>{_MONTH})(?:(?P<dd>\d\d)(?!20[0-3]\d)(?P<yy>\d\d)(?= {_TIME})"
            rf"|[-/. ]{{0,2}}(?P<d>\d\d?){ordinal}(?:\s?,\s?|[-/.' ]{{1,2}})(?:{_TIME}:\d\d )?"
            rf"(?P<y>{_FULL_YEAR}|(?<=['/-])\d\d(?![\d:]|[/-]\d)))"
        ),
        of_an_era=re.compile(
            rf"(?<![A-Za-z])(?P<sign>{signs})(?P<y>\d\d?)[年./](?P<m>\d\d?)[月./](?P<d>\d\d?)(?!\d)"
        ),
    )


@cache
def _months() -> dict[str, int]:
    months = enumerate(data_table("days")["months"], 1)
    return {name: number for number, names in months for name in names.split()}
