"""Where a party is, by the clues under data/regions, and how things are written there."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum, auto
from functools import cache, lru_cache
from itertools import islice

from attrs import frozen

from crossfoot.core import InputError

from .._data import data_table, listed, tables_in
from .._records import Clue, score_of
from .amounts import to_basis_points
from .labels import words_of
from .money import currency_in

_PROOF = Clue("a postcode or registration that only this country has", 4)
_NAME = Clue("the country's name", 4)
_AREA = Clue("one of its states or provinces", 3)
_TAX_PREFIX = Clue("its prefix on a tax number", 3)
_CITY = Clue("one of its cities", 2)
_PHONE = Clue("one of its telephone numbers", 2)
_DOMAIN = Clue("its ending on a web address", 2)
_SIGN = Clue("an abbreviation or a place that is known there", 2)
_POSTCODE = Clue("its language, with a postcode of its shape", 2)
_NAMESAKE = Clue("one of its cities, or a namesake in another country", 1.5)
_HINT = Clue("a hint that other countries share", 1)
_AGAINST = Clue("a tax that it does not have", -2)
_ENOUGH = 2
_CLEAR_LEAD = 1.5
"""How many times a rival's score rules it out."""

_PARTS = re.compile(r"[,|·•;()]|\s[-–—]\s|\.\s|\d+|\s\s")
_CALLING_CODE = re.compile(r"\+\s?\(?(\d\d)(\d?)")
_AREA_CODE = re.compile(
    r"(?<![\d+])(?<!\d\d[ -])([2-9]\d\d)(?: ?\)[ -]{0,2}| ?[-.] ?| )"
    r"[2-9]\d\d ?[-. ] ?\d{4}(?![\d-])"
)
_TAX_NUMBER = re.compile(r"\b([A-Z]{2,3})[- ]?\d[\d. ]{7}")
_DOMAIN_ENDING = re.compile(r"(?:@|www\.|//)[a-z\d.-]{1,60}\.([a-z]{2})\b(?!\.\w)")
_BORROWED_ENDINGS = frozenset(
    {"ai", "cc", "co", "eu", "fm", "gg", "io", "ly", "me", "sh", "to", "tv"}
)
_COMPASS_ZONES = ("US/", "Canada/", "Brazil/", "Mexico/", "Chile/", "Australia/")
"""Their zones have names such as "Central" and "West"."""
_MOST_DETAILS = 120
_LONGEST_DETAIL = 300
_SHORTEST_ENDING = 3
"""In letters, so that "follow us" names no country."""
_LONGEST_NAME = 3
"""In words."""


class DateOrder(StrEnum):
    DAY_FIRST = auto()
    MONTH_FIRST = auto()
    YEAR_FIRST = auto()


@frozen(kw_only=True)
class Region:
    """One file of data/regions. Lists of words are parted by commas, and every key is optional."""

    names: str = ""
    """Besides those in CLDR."""
    areas: str = ""
    cities: str = ""
    """Besides those that name a time zone."""
    calling_code: str = ""
    area_codes: str = ""
    """For the countries that share the calling code 1."""
    domain: str = ""
    """If it is not the country's code."""
    tax_prefix: str = ""
    proofs: Collection[str] = ()
    """Regular expressions for what no other country prints."""
    signs: Collection[str] = ()
    """For what settles the country unless something contradicts it."""
    hints: Collection[str] = ()
    """For what settles nothing alone."""
    against: Collection[str] = ()
    """For the taxes of the countries that its hints also fit."""
    languages: str = ""
    postcode: str = ""
    """A shape that others share, so it counts only on a page in one of `languages`."""
    tax_rates: str = ""
    """In percent, with those of recent years."""
    has_no_sales_tax: bool = False
    writes_dates_both_ways: bool = False
    prints_iso_dates: bool = False
    """Besides its own, so that 19-03-22 may start with its year."""
    exempts_groceries: bool = False
    """Then a till's tax is often less than its rate of the whole basket."""


@frozen(kw_only=True)
class _Index:
    places: dict[str, tuple[str, Clue]]
    """Names, areas and cities, without their spaces."""
    codes: dict[tuple[Clue, str], str]
    patterns: list[tuple[re.Pattern[str], str, Clue]]


@cache
def region_of(country: str) -> Region:
    is_listed = country in tables_in("regions")
    return Region(**data_table(f"regions/{country}")) if is_listed else Region()


def usual_rates(countries: Iterable[str]) -> set[int]:
    """The countries' rates of tax, in basis points."""
    return {to_basis_points(rate) for c in countries for rate in listed(region_of(c).tax_rates)}


def find_countries(details: Iterable[str]) -> set[str]:
    """The countries that a party's address and other details leave possible."""
    return leading(country_clues(details, ["en"]))


def leading(clues: dict[str, list[Clue]]) -> set[str]:
    """The countries with enough clues, unless another has clearly more."""
    scores = {country: score_of(found) for country, found in clues.items()}
    top = max(scores.values(), default=0)
    return {c for c, score in scores.items() if top >= _ENOUGH and score * _CLEAR_LEAD > top}


def are_only_hints(clues: Iterable[Clue]) -> bool:
    return all(clue in (_HINT, _AGAINST) for clue in clues)


def country_clues(
    details: Iterable[str], languages: Collection[str], *, elsewhere: Iterable[str] = ()
) -> dict[str, list[Clue]]:
    """The clues to each country. Names of places do not count `elsewhere`, as among the items."""
    texts = [detail[:_LONGEST_DETAIL] for detail in islice(details, _MOST_DETAILS)]
    others = [detail[:_LONGEST_DETAIL] for detail in islice(elsewhere, _MOST_DETAILS)]
    found: dict[str, list[Clue]] = defaultdict(list)
    named = {pair: None for text in texts for pair in _places_in(text, frozenset(languages))}
    for country, clue in (
        *named,
        *_codes_in("\n".join(texts + others).replace("–", "-"), languages),
    ):
        if clue is _HINT or clue not in found[country]:
            found[country].append(clue)
    return dict(found)


def _places_in(text: str, languages: frozenset[str]) -> list[tuple[str, Clue]]:
    names = _country_names(languages)
    parts = filter(None, map(words_of, _PARTS.split(text)))
    found = [place for words in parts if (place := _place(words, names, is_field=":" in text))]
    if not found:
        return []
    # Of two cities in one line, the first has given its name to a street.
    cities = [place for place in found if place[1] is _CITY]
    found = [place for place in found if place[1] is not _CITY or place == cities[-1]]
    # In "Paris, Texas" and "Lebanon, PA 17042" the first place is a namesake.
    shown = {(c, clue) for pattern, c, clue in _index().patterns if pattern.search(text)}
    proven = {c for c, clue in shown if clue in (_PROOF, _SIGN)}
    proven = proven or {country for country, clue in found[-1:] if clue in (_AREA, _NAME)}
    if proven:
        return [(country, clue) for country, clue in found if country in proven]
    hinted = {country for country, clue in shown if clue is _HINT}
    return [(c, _NAMESAKE if clue is _CITY and hinted - {c} else clue) for c, clue in found]


def _place(words: list[str], names: dict[str, str], *, is_field: bool) -> tuple[str, Clue] | None:
    """A place is a whole part of an address, or ends one, unlike that of "Boston Pizza"."""
    places, whole = _index().places, "".join(words)
    if whole in names:
        return names[whole], _NAME
    if place := places.get(whole):
        return place
    if len(words[-1]) == 2 and (place := places.get(whole[:-2])) and place[1] is _CITY:
        return place[0], _HINT  # "Winnipeg MB"
    for count in range(min(len(words) - 1, _LONGEST_NAME), 0, -1):
        end = "".join(words[-count:])
        place = (names[end], _NAME) if end in names else places.get(end)
        if place and len(end) > _SHORTEST_ENDING and not is_field:
            return place[0], _SIGN if place[1] is _AREA else _HINT
    return None


def _codes_in(text: str, languages: Collection[str]) -> Iterator[tuple[str, Clue]]:
    index = _index()
    for pattern, country, clue in index.patterns:
        applies = clue is not _POSTCODE or any(
            code in region_of(country).languages for code in languages
        )
        if applies and pattern.search(text):
            yield country, clue
    codes = [(_TAX_PREFIX, prefix) for prefix in _TAX_NUMBER.findall(text)]
    codes += [(_PHONE, f"1{code}") for code in _AREA_CODE.findall(text)]
    for two, third in _CALLING_CODE.findall(text):
        codes += [(_PHONE, two), (_PHONE, two + third)]
    yield from ((index.codes[code], code[0]) for code in codes if code in index.codes)
    for ending in set(_DOMAIN_ENDING.findall(text.lower())) - _BORROWED_ENDINGS:
        yield index.codes.get((_DOMAIN, ending), ending.upper()), _DOMAIN


@cache
def _index() -> _Index:
    from babel.core import get_global

    places = {
        _key(zone.rpartition("/")[2]): (code, _CITY)
        for zone, code in get_global("zone_territories").items()
        if zone.count("/") == 1 and code.isalpha() and not zone.startswith(_COMPASS_ZONES)
    }
    codes: dict[tuple[Clue, str], str] = {}
    patterns = []
    for country in tables_in("regions"):
        region = region_of(country)
        for clue, names in ((_CITY, region.cities), (_AREA, region.areas), (_NAME, region.names)):
            places |= {_key(name): (country, clue) for name in listed(names)}
        phones = [region.calling_code, *(f"1{code}" for code in listed(region.area_codes))]
        own = [(_TAX_PREFIX, region.tax_prefix), (_DOMAIN, region.domain)]
        codes |= {code: country for code in (*own, *((_PHONE, p) for p in phones)) if code[1]}
        shapes = {_PROOF: region.proofs, _SIGN: region.signs, _HINT: region.hints}
        shapes |= {_AGAINST: region.against, _POSTCODE: [region.postcode]}
        patterns += [
            (re.compile(shape, re.MULTILINE), country, clue)
            for clue, each in shapes.items()
            for shape in each
            if shape
        ]
    return _Index(places=places, codes=codes, patterns=patterns)


@lru_cache(maxsize=64)
def _country_names(languages: frozenset[str]) -> dict[str, str]:
    from babel import Locale

    named = (item for code in sorted(languages) for item in Locale(code).territories.items())
    return {_key(name): code for code, name in named if code.isalpha()}


def _key(name: str) -> str:
    return "".join(words_of(name))


@lru_cache(maxsize=512)
def decimal_mark_in(country: str) -> str | None:
    from babel import UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        return get_decimal_symbol(_locale_of(country))
    except (UnknownLocaleError, ValueError):
        return None


@lru_cache(maxsize=512)
def sign_in(country: str) -> str | None:
    """How a country writes its own currency: "$" in Canada, but "HK$" in Hong Kong."""
    from babel import UnknownLocaleError
    from babel.numbers import get_currency_symbol

    try:
        return get_currency_symbol(currency_in(country) or "", _locale_of(country))
    except (UnknownLocaleError, ValueError):
        return None


def _locale_of(country: str) -> str:
    from babel.core import get_global

    likely = get_global("likely_subtags").get(f"und_{country}", "en")
    return f"{likely.split('_')[0]}_{country}"


@lru_cache(maxsize=512)
def date_order_in(country: str) -> DateOrder | None:
    if region_of(country).writes_dates_both_ways:
        return None
    try:
        return date_order_of(_locale_of(country))
    except InputError:
        return None


@lru_cache(maxsize=512)
def date_order_of(locale: str) -> DateOrder:
    """The order of a locale such as `en_GB`, `en-US` or `de_DE.UTF-8`."""
    from babel import Locale, UnknownLocaleError

    name = locale.strip().replace("-", "_")
    try:
        pattern = Locale.parse(name).date_formats["short"].pattern
    except (UnknownLocaleError, ValueError):
        raise InputError(f"'{locale}' is not a locale; write one such as en_GB or en_US") from None
    if name.lower() == "en":
        raise InputError("The locale 'en' has no one date order; write en_GB or en_US")
    first = min("dMy", key=pattern.find)
    return {"d": DateOrder.DAY_FIRST, "M": DateOrder.MONTH_FIRST, "y": DateOrder.YEAR_FIRST}[first]
