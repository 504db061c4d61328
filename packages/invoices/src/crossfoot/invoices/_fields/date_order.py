"""Which of a date's numbers is the day, which the month and which the year."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import cache

from attrs import frozen

from .._data import data_table
from .._layout.page import Page
from .._layout.whereabouts import Whereabouts
from .._records import Finding, Source
from .._text.dates import PrintedDate, in_calendar_of
from .._text.labels import words_of
from .._text.money import countries_using
from .._text.places import DateOrder, date_order_in, date_order_of, region_of

_FURTHEST_AHEAD = timedelta(days=366)
_NEAR = range(-45, 101)
"""The days from a sale to the other dates on its page: an order before it, a deadline after."""
_FOREIGN_LABELS = 3
_WORLD_CURRENCIES = ("USD", "EUR")
_ANY_ORDER = frozenset(DateOrder)
_YEAR_LAST = frozenset({DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST})
_AMERICAN_CLOCK = re.compile(r"\s+\d\d?:\d\d:\d\d\s?[AP]M", re.IGNORECASE)

_Readings = dict[DateOrder, date]


@frozen(kw_only=True)
class Customs:
    """What is known of the seller's way with dates, apart from the dates themselves."""

    where: Whereabouts
    currency: Finding[str] | None
    confirmed: DateOrder | None
    """The order on the documents of this seller that a person confirmed."""
    setting: DateOrder | None
    """That of the user's locale."""


@frozen
class DateReading:
    day: date
    why: str
    is_sure: bool = True


def readings_of(printed: PrintedDate) -> _Readings:
    days = (printed.day_first, printed.month_first, printed.year_first)
    return {order: day for order, day in zip(DateOrder, days, strict=True) if day}


def read_date(
    page: Page, text: str, printed: PrintedDate, others: Sequence[PrintedDate], customs: Customs
) -> DateReading:
    """The day that `printed` means. `text` is its line, and `others` the page's other dates."""
    latest = datetime.now(UTC).date() + _FURTHEST_AHEAD
    every = readings_of(printed)
    readings = {order: day for order, day in every.items() if day.year <= latest.year}
    if printed.day_first and printed.day_first > latest:  # Thailand's 18/03/69 is in 2026.
        days = (in_calendar_of(country, printed.day_first) for country in _places(customs))
        if (day := next(filter(None, days), None)) and day <= latest:
            return DateReading(day, "its year is counted as in the seller's country")
    reading = _of_several(page, text, printed, readings or every, others, customs)
    is_ahead = reading.day > latest
    return DateReading(reading.day, "it lies over a year ahead", False) if is_ahead else reading


def _of_several(
    page: Page,
    text: str,
    printed: PrintedDate,
    readings: _Readings,
    others: Sequence[PrintedDate],
    customs: Customs,
) -> DateReading:
    if printed.calendar and printed.calendar not in _places(customs):
        return DateReading(_first(readings), "its year is of another calendar", is_sure=False)
    weekday = _weekday_beside(page, text, printed)
    if weekday is not None and page.is_ocr and weekday not in map(date.weekday, readings.values()):
        return DateReading(_first(readings), "it is not the weekday beside it", is_sure=False)
    if len(set(readings.values())) == 1:
        return DateReading(_first(readings), "it can be read one way only")
    for why, kept in _narrowed(readings, printed, others, weekday):
        if len(set(kept.values())) == 1:
            return DateReading(_first(kept), why)
        if not kept and len(set(_near(readings, others).values())) > 1:
            return DateReading(_first(readings), "the page has dates in two orders", is_sure=False)
        readings = kept or readings
    return _by_custom(page, text, printed, _near(readings, others), readings, customs)


def _narrowed(
    readings: _Readings, printed: PrintedDate, others: Sequence[PrintedDate], weekday: int | None
) -> Iterator[tuple[str, _Readings]]:
    """What is left of the readings after each thing on the page that rules some out."""
    if kept := {order: day for order, day in readings.items() if day.weekday() == weekday}:
        readings = kept
        yield "the weekday beside it shows the order", readings
    days = set(readings.values())
    respelled = (days & other.readings for other in others if other.readings != printed.readings)
    if repeated := set[date]().union(*(common for common in respelled if len(common) == 1)):
        readings = {order: day for order, day in readings.items() if day in repeated}
        yield "the page prints the same day in another way", readings
    for other in others:
        if other.separator == printed.separator:
            has_short_year = other.end - other.start <= len("dd/mm/yy")
            shown = {*readings_of(other), *[DateOrder.YEAR_FIRST] * (not has_short_year)}
            readings = {order: day for order, day in readings.items() if order in shown}
    yield "another date on the page shows the order", readings


def _near(readings: _Readings, others: Sequence[PrintedDate]) -> _Readings:
    """The readings of the year that the page's unambiguous dates are close to, if one is."""
    anchors = [min(other.readings) for other in others if len(other.readings) == 1]
    years = {d.year for d in readings.values() if any((a - d).days in _NEAR for a in anchors)}
    return {order: day for order, day in readings.items() if day.year in years} or readings


def _by_custom(
    page: Page,
    text: str,
    printed: PrintedDate,
    near: _Readings,
    readings: _Readings,
    customs: Customs,
) -> DateReading:
    if customs.confirmed in near:
        return DateReading(near[customs.confirmed], "the order on this seller's confirmed document")
    usual = _usual_orders(page, customs)
    is_mixed = usual == _ANY_ORDER and bool(_places(customs))
    if printed.separator == ".":
        is_usual = DateOrder.DAY_FIRST in usual and not is_mixed
        usual = frozenset({DateOrder.DAY_FIRST}) if is_usual else _ANY_ORDER
    elif printed.separator == "-" and any(region_of(c).prints_iso_dates for c in _places(customs)):
        usual |= {DateOrder.YEAR_FIRST}
    elif len(usual) == 1 and _is_exception(text, printed, usual):
        usual = _ANY_ORDER
    allowed = {order: day for order, day in near.items() if order in usual}
    if len(set(allowed.values())) == 1:
        is_by_year = len(near) < len(readings) and len(set(near.values())) == 1
        why = "it is near the page's other dates" if is_by_year else "the seller's usual order"
        return DateReading(_first(allowed), why)
    if customs.setting in (allowed or near):
        return DateReading(near[customs.setting], "the order of the locale")
    # Where both are in use, a date that is not American more often starts with its year.
    is_year_first = is_mixed and DateOrder.MONTH_FIRST not in near
    is_year_first |= _usual_orders(page, customs) == {DateOrder.YEAR_FIRST}
    guess = near.get(DateOrder.YEAR_FIRST) if is_year_first else None
    return DateReading(guess or _first(allowed or near), "nothing shows its order", is_sure=False)


def _usual_orders(page: Page, customs: Customs) -> frozenset[DateOrder]:
    """The seller's, by its country, or else its currency or its language."""
    if places := _places(customs):
        orders = [date_order_in(country) for country in places]
        return frozenset(filter(None, orders)) if all(orders) else _ANY_ORDER
    # Where Spanish meets dollars, as in Puerto Rico and Panama, the month often comes first.
    is_in_dollars = customs.currency and customs.currency.value == "USD" and "es" in page.languages
    foreign = sum(line.label.foreign > line.label.unknown for line in page.lines)
    if foreign >= _FOREIGN_LABELS and not is_in_dollars:
        return frozenset({DateOrder.DAY_FIRST, *map(date_order_of, page.languages - {"en"})})
    is_in_euros = customs.currency and customs.currency.value == "EUR"
    return _YEAR_LAST if is_in_euros else _ANY_ORDER


def _places(customs: Customs) -> Collection[str]:
    """The seller's countries, or else those of a national currency that the page prints."""
    currency, countries = customs.currency, customs.where.seller
    if customs.where.is_only_hinted and not (
        currency and currency.settled and currency.source is Source.SELLER_COUNTRY
    ):
        countries = set()  # Habits of print show a country only beside its currency's sign.
    if countries or not currency or currency.value in _WORLD_CURRENCIES:
        return countries
    is_printed = currency.settled and currency.source is Source.DOCUMENT
    return countries_using(currency.value) if is_printed else ()


def _is_exception(text: str, printed: PrintedDate, usual: frozenset[DateOrder]) -> bool:
    """Whether a date looks like one that breaks its country's custom."""
    if DateOrder.YEAR_FIRST in usual:  # In Sweden, 18/04/26 is more recent read the other way.
        day_first, year_first = printed.day_first, printed.year_first
        is_later = day_first and year_first and day_first > year_first
        return printed.separator != "-" and bool(is_later)
    # Tills everywhere are left on the default of Windows, "3/4/2026 1:05:09 PM".
    is_padded = re.search(r"\b0", text[printed.start : printed.end])
    is_american = printed.separator == "/" and _AMERICAN_CLOCK.match(text, printed.end)
    return DateOrder.DAY_FIRST in usual and bool(is_american) and not is_padded


def _weekday_beside(page: Page, text: str, printed: PrintedDate) -> int | None:
    before = re.search(r"[^\W\d_]+[.,]? {0,2}$", text[max(printed.start - 20, 0) : printed.start])
    after = re.match(r",? {0,2}\(?[^\W\d_]+", text[printed.end : printed.end + 20])
    words = [word for match in (before, after) if match for word in words_of(match[0])]
    names = (_weekdays().get(language, {}) for language in page.languages)
    days = {weekdays[word] for weekdays in names for word in words if word in weekdays}
    return days.pop() if len(days) == 1 else None


def _first(readings: _Readings) -> date:
    return next(iter(readings.values()))


@cache
def _weekdays() -> dict[str, dict[str, int]]:
    """Each language's names, with Monday as 0."""
    return {
        language: {name: n for n, names in enumerate(week.split(",")) for name in names.split()}
        for language, week in data_table("days")["weekdays"].items()
    }
