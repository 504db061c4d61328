"""What a page shows of its seller that the seller's next document will show again."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cache

from attrs import frozen

from .._data import data_table
from .._layout.page import Line, Page
from .._layout.parties import Parties
from .._text.companies import name_key
from .._text.dates import find_dates
from .._text.labels import Label, Tag
from .._text.letterheads import BARE_REGISTRATION, PHONE, find_domains, is_address
from .._text.phrases import phrase
from .vendor import Seller

_MOST_LINES = 400
_LONGEST_LINE = 300
_FEWEST_DIGITS = 5
_FEWEST_ACCOUNT_DIGITS = 7
_PHONE_DIGITS = 7
"""The last ones, which are the same with and without a country's code."""
_SHORTEST_ADDRESS = 10
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b")
_NUMBER = re.compile(r"\d(?:[ .-]?\d){4,}")
_PLACEHOLDER = re.compile(r"0+|9{8}\d")
_THEN_A_NUMBER = r"[\s.:#]*(\d[\d -]{5,32})"
_IBAN_DIGITS = 12
_OF_OTHERS = frozenset({Tag.BUYER, Tag.THIRD_PARTY})


class TraitKind(StrEnum):
    TAX_NUMBER = auto()
    """Or the number in a register of companies."""
    BANK_ACCOUNT = auto()
    DOMAIN = auto()
    """The seller's own, or else its whole address at a mail provider."""
    HEADING = auto()
    PHONE = auto()
    ADDRESS = auto()


@frozen(order=True)
class Trait:
    kind: TraitKind
    key: str


def find_traits(page: Page, parties: Parties, seller: Seller | None, name: str) -> set[Trait]:
    """The traits that are the seller's beyond doubt. `name` tells its domain from others."""
    block = set(seller.block if seller else ())
    traits: set[Trait] = set()
    for text in (
        detail.strip(" .")[:_LONGEST_LINE] for detail in (seller.details if seller else ())
    ):
        traits.update(_premises(text, page.read_label(text)))
        if BARE_REGISTRATION.fullmatch(text) and not text.isdecimal():
            traits.update(_tax_number(text))
    # A second number of one kind is the buyer's, which tills print with no heading.
    firsts: dict[Tag, str] = {}
    others = parties.buyer.union(seller.others if seller else ())
    lines = page.lines[: _MOST_LINES // 2] + page.lines[_MOST_LINES // 2 :][-_MOST_LINES // 2 :]
    for line in lines:
        spots = [spot for spot in page.spots(line) if spot not in others]
        text = "  ".join(map(page.cell, spots))[:_LONGEST_LINE]
        traits.update(_domains(text, name, not block.isdisjoint(spots), line.label))
        if line.has_digits:
            traits.update(_accounts(page, line, text))
        if line.has_digits and not line.label.tags.isdisjoint((Tag.TAX_ID, Tag.REGISTRATION)):
            for kind, number in _registered_numbers(page, text):
                firsts.setdefault(kind, number)
    return traits.union(*map(_tax_number, firsts.values()))


def _premises(text: str, label: Label) -> Iterator[Trait]:
    if label.tags.isdisjoint((Tag.TAX_ID, Tag.REGISTRATION)) and not find_dates(text):
        numbers = (_NUMBER if Tag.CONTACT in label.tags else PHONE).findall(text)
        yield from (Trait(TraitKind.PHONE, _digits(n)[-_PHONE_DIGITS:]) for n in numbers)
    if is_address(text, label) and len(key := name_key(text)) >= _SHORTEST_ADDRESS:
        yield Trait(TraitKind.ADDRESS, key)


def _domains(text: str, name: str, is_in_letterhead: bool, label: Label) -> Iterator[Trait]:
    for domain in find_domains(text):
        is_shared = domain.name in _shared_domains()
        if domain.spells(name) and not is_shared:
            yield Trait(TraitKind.DOMAIN, domain.host)
        elif is_in_letterhead and label.tags.isdisjoint(_OF_OTHERS):
            # Any other domain after an @ may be that of a mail provider which no list has.
            if domain.mailbox and not (is_shared and domain.name in _platforms()):
                yield Trait(TraitKind.DOMAIN, f"{domain.mailbox}@{domain.host}")
            elif not is_shared:
                yield Trait(TraitKind.DOMAIN, domain.host)


def _accounts(page: Page, line: Line, text: str) -> Iterator[Trait]:
    """The accounts to pay into. One from which a direct debit is taken is the buyer's."""
    keys = [name_key(iban) for iban in _IBAN.findall(text) if len(_digits(iban)) >= _IBAN_DIGITS]
    numbers = phrase("account", after=_THEN_A_NUMBER).findall(text)
    keys += [digits for n in numbers if len(digits := _digits(n)) >= _FEWEST_ACCOUNT_DIGITS]
    around = page.lines[max(line.index - 2, 0) : line.index + 1] if keys else ()
    nearest = [other.text for other in around if other is line or not other.has_digits]
    if not any(map(phrase("of_the_buyer").search, nearest[-2:])):
        yield from (Trait(TraitKind.BANK_ACCOUNT, key) for key in keys)


def _registered_numbers(page: Page, text: str) -> Iterator[tuple[Tag, str]]:
    """Each tax number and registration in a line that is not labelled as another party's."""
    start = 0
    for number in _NUMBER.finditer(text):
        words, start = re.split(r"\d", text[start : number.start()])[-1], number.end()
        tags = page.read_label(words).tags
        others = (phrase(kind).search(words) for kind in ("of_the_buyer", "account", "bank_code"))
        if tags.isdisjoint(_OF_OTHERS) and not any(others) and not find_dates(number[0]):
            kinds = (tag for tag in (Tag.TAX_ID, Tag.REGISTRATION) if tag in tags)
            if kind := next(kinds, None):
                yield kind, number[0]


def _tax_number(text: str) -> Iterator[Trait]:
    digits = _digits(text)
    if len(digits) >= _FEWEST_DIGITS and not _PLACEHOLDER.fullmatch(digits):
        yield Trait(TraitKind.TAX_NUMBER, digits.lstrip("0"))


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


@cache
def _platforms() -> frozenset[str]:
    return frozenset(data_table("domains")["platforms"].split())


@cache
def _shared_domains() -> frozenset[str]:
    return _platforms().union(data_table("domains")["mail_providers"].split())
