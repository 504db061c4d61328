"""Where the seller is, and how dates are written there."""

import re
from enum import StrEnum, auto
from functools import cache, lru_cache

from attrs import frozen

from crossfoot.core import InputError

from .._data import data_table, languages
from .labels import words_of

_PARTS = re.compile(r"[,|·•;()]|\s[-–—]\s|\.\s|\d+")
_CALLING_CODE = re.compile(r"\+\s?\(?(\d\d)(\d?)")
_TAX_NUMBER = re.compile(r"\b(?:(ATU|CHE)|([A-Z]{2}))[- ]?\d[\d. ]{7}")
_DOMAIN_ENDING = re.compile(r"(?:@|www\.)[a-z\d.-]{1,60}\.([a-z]{2})\b(?!\.)")
_BORROWED_ENDINGS = frozenset(
    {"AI", "CC", "CO", "EU", "FM", "GG", "IO", "LY", "ME", "SH", "TO", "TV"}
)
_TAX_PREFIXES = frozenset({"BE", "DE", "DK", "FI", "FR", "GB", "IE", "IT", "LU", "NL", "PL", "SE"})
_MOST_DETAILS = 60


class DateOrder(StrEnum):
    DAY_FIRST = auto()
    MONTH_FIRST = auto()
    YEAR_FIRST = auto()


@frozen(kw_only=True)
class _Clues:
    names: dict[str, str]
    cities: dict[str, str]
    patterns: dict[str, re.Pattern[str]]
    calling_codes: dict[str, str]
    mixed_date_order: frozenset[str]


@cache
def _clues() -> _Clues:
    from babel import Locale
    from babel.core import get_global

    table = data_table("countries")
    named = [item for code in languages() for item in Locale(code).territories.items()]
    named += [(code, name) for code, names in table["names"].items() for name in names.split(",")]
    return _Clues(
        names={"".join(words_of(name)): code for code, name in named if code.isalpha()},
        cities={
            "".join(words_of(zone.rpartition("/")[2])): code
            for zone, code in get_global("zone_territories").items()
            if zone.count("/") == 1 and code.isalpha()
        },
        patterns={code: re.compile(pattern) for code, pattern in table["patterns"].items()},
        calling_codes=table["calling_codes"],
        mixed_date_order=frozenset(table["mixed_date_order"].split()),
    )


def find_countries(details: list[str]) -> set[str]:
    """The countries that a party's address names or, failing that, its other details suggest."""
    clues = _clues()
    named: set[str] = set()
    suggested: set[str | None] = set()
    for detail in details[:_MOST_DETAILS]:
        text = detail[:300]
        if postal := {code for code, pattern in clues.patterns.items() if pattern.search(text)}:
            named |= postal
            continue
        keys = ["".join(words_of(part)) for part in _PARTS.split(text)]
        named |= {clues.names[key] for key in keys if key in clues.names}
        suggested |= {clues.cities.get(key) for key in keys}
        for two, third in _CALLING_CODE.findall(text):
            suggested.add(clues.calling_codes.get(two) or clues.calling_codes.get(two + third))
        for long, short in _TAX_NUMBER.findall(text):
            suggested.add(long[:2] or (short if short in _TAX_PREFIXES else None))
        endings = {ending.upper() for ending in _DOMAIN_ENDING.findall(text.lower())}
        suggested |= {"GB" if code == "UK" else code for code in endings - _BORROWED_ENDINGS}
    return named or {code for code in suggested if code}


@lru_cache(maxsize=512)
def date_order_in(country: str) -> DateOrder | None:
    from babel.core import get_global

    likely = get_global("likely_subtags").get(f"und_{country}", "en")
    if country in _clues().mixed_date_order:
        return None
    try:
        return date_order_of(f"{likely.split('_')[0]}_{country}")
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
