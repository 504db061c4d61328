"""Currencies: their codes, their signs and their minor units."""

import re
from datetime import date
from decimal import Decimal
from functools import cache

from attrs import frozen

from .._data import data_table, listed

_OLDEST_CURRENCY = (2015, 1, 1)
_MARK = re.compile(
    r"(?<![^\W\d_])(?:[A-Z]{1,3}[$¥]|[^\W\d_]{2,5}(?![^\W\d_]))|\$ ?(?:US|CA)\b|[$£¥￥円元฿₠-₿]"
)


@frozen(kw_only=True)
class _Currencies:
    meanings: dict[str, tuple[str, ...]]
    by_country: dict[str, str]
    decimals: dict[str, int]
    wordlike: frozenset[str]
    without_cents: frozenset[str]
    names: dict[str, str]
    """Such as "us dollars", with their codes."""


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
    names = {name: code for code, each in table["names"].items() for name in listed(each)}
    for code, owners in table["dollars"]["whose"].items():
        nouns = listed(table["dollars"]["nouns"])
        names |= {f"{owner} {noun}": code for owner in listed(owners) for noun in nouns}
    return _Currencies(
        meanings=meanings,
        by_country=by_country,
        decimals={c: int(n) for n, codes in table["decimals"].items() for c in codes.split()},
        wordlike=frozenset(table["wordlike"].split()),
        without_cents=frozenset(table["without_cents"].split()),
        names=names,
    )


def find_marks(text: str) -> list[str]:
    """The currency signs and ISO codes in a text."""
    meanings = _currencies().meanings
    return [mark for mark in _MARK.findall(text) if mark in meanings]


def find_named_currencies(text: str) -> list[str]:
    """The codes of the currencies that a text names in words, such as "U.S. dollars"."""
    plain = " ".join(text.lower().replace(".", "").split())
    return [_currencies().names[name] for name in _names_pattern().findall(plain)]


@cache
def _names_pattern() -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(sorted(_currencies().names, key=len, reverse=True))})s?\b")


def currencies_of(mark: str) -> tuple[str, ...]:
    """The ISO codes that a sign or code can stand for, the usual one first."""
    return _currencies().meanings.get(mark, ())


def is_currency_word(word: str) -> bool:
    return word.upper() in _currencies().meanings or word in _currencies().names


def is_wordlike(mark: str) -> bool:
    return mark in _currencies().wordlike


def currency_in(country: str) -> str | None:
    return _currencies().by_country.get(country)


def was_tender(currency: str, country: str, day: date) -> bool:
    """Whether a country had already taken up its currency on a day."""
    from babel.core import get_global

    history = get_global("territory_currencies").get(country, ())
    return any(
        code == currency and (not start or date(*start) <= day) for code, start, *_ in history
    )


def has_cents(currency: str | None) -> bool:
    """Whether people write its sums with two decimals."""
    return decimals_of(currency) == 2 and currency not in _currencies().without_cents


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
