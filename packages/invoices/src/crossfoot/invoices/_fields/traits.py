"""What a page shows of its seller that the seller's next document will show again."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cache

from attrs import frozen

from .._data import data_table
from .._layout.page import Line, Page, Spot
from .._layout.parties import Parties
from .._text.companies import find_company, name_key, resembles
from .._text.dates import find_dates
from .._text.labels import Tag
from .._text.letterheads import BARE_REGISTRATION, PHONE, Domain, find_domains, is_address
from .._text.phrases import phrase
from .vendor import Seller

_MOST_LINES = 400
_LETTERHEAD_LINES = 4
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


def find_traits(
    page: Page, parties: Parties, seller: Seller | None, confirmed: str | None = None
) -> set[Trait]:
    """The traits that are the seller's. With its `confirmed` name, only those beyond doubt."""
    names = [name for name in (confirmed, seller and seller.name.value) if name]
    block = {spot.line for spot in seller.block} if seller else range(_LETTERHEAD_LINES)
    traits: set[Trait] = set()
    for detail in seller.details if seller else ():
        traits.update(_premises(page, detail.strip(" .")[:_LONGEST_LINE]))
    elsewhere: set[Trait] = set()
    # A second number of one kind is the buyer's, which tills print with no heading.
    firsts: dict[Tag, str] = {}
    for line, text in _own_texts(page, parties, seller, names):
        for domain in find_domains(text) if line.label.tags.isdisjoint(_OF_OTHERS) else ():
            is_spelled = any(map(domain.spells, names))
            own = traits if is_spelled or line.index in block else elsewhere
            own.update(_domain(domain, is_spelled=is_spelled or not confirmed))
        if line.has_digits:
            traits.update(_accounts(page, line, text))
        if line.has_digits and not line.label.tags.isdisjoint((Tag.TAX_ID, Tag.REGISTRATION)):
            for kind, number in _registered_numbers(page, text):
                firsts.setdefault(kind, number)
    if not confirmed and all(trait.kind is not TraitKind.DOMAIN for trait in traits):
        traits |= elsewhere
    return traits.union(*map(_tax_number, firsts.values()))


def _own_texts(
    page: Page, parties: Parties, seller: Seller | None, names: list[str]
) -> Iterator[tuple[Line, str]]:
    """Each line without the cells of the buyer and of other companies."""

    def is_own(spot: Spot) -> bool:
        company = find_company(page.cell(spot))
        owner = (seller and seller.others.get(spot)) or (company and company.name)
        return spot not in parties.buyer and (
            not owner or any(resembles(owner, name) for name in names)
        )

    half = _MOST_LINES // 2
    for line in page.lines[:half] + page.lines[half:][-half:]:
        yield line, "  ".join(map(page.cell, filter(is_own, page.spots(line))))[:_LONGEST_LINE]


def _premises(page: Page, text: str) -> Iterator[Trait]:
    label = page.read_label(text)
    if BARE_REGISTRATION.fullmatch(text) and not text.isdecimal():
        yield from _tax_number(text)
    if label.tags.isdisjoint((Tag.TAX_ID, Tag.REGISTRATION)) and not find_dates(text):
        numbers = (_NUMBER if Tag.CONTACT in label.tags else PHONE).findall(text)
        yield from (Trait(TraitKind.PHONE, _digits(n)[-_PHONE_DIGITS:]) for n in numbers)
    if is_address(text, label) and len(key := name_key(text)) >= _SHORTEST_ADDRESS:
        yield Trait(TraitKind.ADDRESS, key)


def _domain(domain: Domain, *, is_spelled: bool) -> Iterator[Trait]:
    """A domain that does not spell the name may be a mail provider's or a platform's."""
    shared = _shared_domains()
    if domain.mailbox and domain.name not in shared["platforms"]:
        yield Trait(TraitKind.DOMAIN, f"{domain.mailbox}@{domain.host}")
    if is_spelled and not any(domain.name in one for one in shared.values()):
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
        label = page.read_label(words)
        others = (
            phrase(kind).search(words) for kind in ("of_the_buyer", "account", "shared_number")
        )
        if any(others) or not label.tags.isdisjoint(_OF_OTHERS) or find_dates(number[0]):
            continue
        if Tag.TAX_ID in label.tags:
            yield Tag.TAX_ID, number[0]
        # A shorter number, or one after a town, is the postcode of the registered office.
        elif Tag.REGISTRATION in label.tags and label.unknown <= 1 and len(number[0]) > 5:
            yield Tag.REGISTRATION, number[0]


def _tax_number(text: str) -> Iterator[Trait]:
    digits = _digits(text)
    if len(digits) >= _FEWEST_DIGITS and not _PLACEHOLDER.fullmatch(digits):
        yield Trait(TraitKind.TAX_NUMBER, digits.lstrip("0"))


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


@cache
def _shared_domains() -> dict[str, set[str]]:
    return {kind: set(names.split()) for kind, names in data_table("domains").items()}
