"""Currencies: their codes, their signs and their minor units."""

import re
from decimal import Decimal
from functools import cache

from attrs import frozen

from .._data import data_table

_OLDEST_CURRENCY = (2015, 1, 1)
_MARK = re.compile(
    r"(?<![^\W\d_])(?:[A-Z]{1,3}[$¥]|[^\W\d_]{2,5}(?![^\W\d_]))|\$(?:US|CA)\b|[$£¥￥円元฿₠-₿]"
)


@frozen(kw_only=True)
class _Currencies:
    meanings: dict[str, tuple[str, ...]]
    by_country: dict[str, str]
    decimals: dict[str, int]
    wordlike: frozenset[str]


@cache
def _currencies() -> _Currencies:
    from babel.core import get_global

    table = data_table("currencies")
    meanings: dict[str, tuple[str, ...]] = {}
    by_country: dict[str, str] = {}
    for country, history in get_global("territory_currencies").items():
        for code, _, end, is_tender in history:
            if is_tender and (end is None or end > _OLDEST_CURRENCY):
                meanings[code] = (code,)
                if end is None:
                    by_country.setdefault(country, code)
    for sign, codes in table["signs"].items():
        for spelling in (sign, sign.upper(), sign.lower(), sign.capitalize()):
            meanings[spelling] = tuple(codes.split())
    return _Currencies(
        meanings=meanings,
        by_country=by_country,
        decimals={c: int(n) for n, codes in table["decimals"].items() for c in codes.split()},
        wordlike=frozenset(table["wordlike"].split()),
    )


def find_marks(text: str) -> list[str]:
    """The currency signs and ISO codes in a text."""
    meanings = _currencies().meanings
    return [mark for mark in _MARK.findall(text) if mark in meanings]


def currencies_of(mark: str) -> tuple[str, ...]:
    """The ISO codes that a sign or code can stand for, the usual one first."""
    return _currencies().meanings.get(mark, ())


def is_currency_word(word: str) -> bool:
    return word.upper() in _currencies().meanings


def is_wordlike(mark: str) -> bool:
    return mark in _currencies().wordlike


def currency_in(country: str) -> str | None:
    return _currencies().by_country.get(country)


def countries_using(currency: str) -> list[str]:
    """The currency's home country: an ISO code begins with it."""
    return [currency[:2]] if currency_in(currency[:2]) == currency else []


def decimals_of(currency: str | None) -> int:
    """How many digits an ISO currency's minor unit has. An unknown currency gets two."""
    return _currencies().decimals.get(currency or "", 2)


def to_minor(value: Decimal, decimals: int) -> int | None:
    """An amount in minor units, or None when it is not a whole number of them."""
    numerator, denominator = value.as_integer_ratio()
    minor, rest = divmod(numerator * 10**decimals, denominator)
    return None if rest else int(minor)
