"""The cells that could be the seller's name, and what each says for itself."""

import re

from attrs import frozen

from ._companies import LONGEST_NAME, Company, find_company
from ._dates import find_dates
from ._labels import Label, Tag, fold, read_label, words_of
from ._page import Line, Page, Spot
from ._parties import Parties

_LEGAL_FORM = 4.0
_POSSIBLE_FORM = 2.5
_TRADE_WORD = 2.0
_SELLER_HEADING = 8.0
_IN_SENTENCE = -2.0

_STREET_ENDING = re.compile(
    r"(?:strasse|str\.?|weg|platz|allee|gasse|straat|laan|plein|gracht|kade"
    r"|katu|tie|gatan|vagen) \d"
)
_REGISTRATION = re.compile(r"\s*\(\s*[^()]{0,16}\d{4}[^()]{0,8}\)?\s*$|\s+\d{5,}-?[A-Z]?$")
BARE_REGISTRATION = re.compile(r"\(?\s*[A-Z]{0,3}\s?\d{5,}\s?-?\s?[A-Z]?\s*\)?")
_BANK = re.compile(r"(?i)ban(?:k|que|c[ao])\b|sparkasse")
_PERSON = re.compile(r"M\. \w")
POSTCODE = re.compile(r"\b\d{4,6}\b")
_NOT_IN_A_NAME = frozenset(
    {Tag.INVOICE, Tag.RECEIPT, Tag.CREDIT, Tag.CONTACT, Tag.REGISTRATION, Tag.TAX_ID, Tag.GREETING}
    | {Tag.PROVISIONAL}
)


@frozen(kw_only=True)
class Name:
    text: str
    spot: Spot
    score: float
    company: Company | None
    details: list[Spot]
    is_headed: bool = False


def name_key(name: str) -> str:
    """A name without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, fold(name)))


def same_name(key: str, other: str) -> bool:
    return bool(key and other) and (key in other or other in key)


def headed_name(page: Page, block: list[Spot], parties: Parties) -> Name | None:
    """The name in a block that is headed "Seller" or "From"."""
    named = [spot for spot in block if page.label(spot).tags == {Tag.NAME}]
    for spot in block[block.index(named[0]) :] if named else block[:3]:
        printed = page.cell(spot)
        company = find_company(printed)
        text = company.name if company else printed.rpartition(":")[2].strip()
        if spot == block[0] and not company and ":" not in printed:
            text = "".join(printed.split(maxsplit=2)[2:])
        label = read_label(text)
        if spot in parties.buyer or not (company or (label.unknown and _may_be_name(text, label))):
            continue
        lower = page.below(spot)
        if not company and lower and (rest := find_company(page.cell(lower))) and not rest.before:
            text, company = f"{text} {rest.name}", rest
        upper = page.above(spot)
        # A form centres "Name:" beside a name of two lines.
        if named and upper and upper not in block[:1] and not page.lines[upper.line].has_digits:
            is_alone = len(page.lines[upper.line].row.cells) == 1 and spot.column > 0
            text = f"{page.cell(upper)} {text}" if is_alone else text
        is_weak = not company and not named and len(page.cell(block[0]).split(":")[0]) < 5
        score = _SELLER_HEADING / (2 if is_weak else 1) + 2 * _LEGAL_FORM * bool(company or named)
        return Name(
            text=text, spot=spot, score=score, company=company, details=block[1:], is_headed=True
        )
    return None


def name_at(page: Page, line: Line, spot: Spot, in_head: bool) -> Name | None:
    text = page.cell(spot)
    company = find_company(text)
    if company and (
        company.is_sure or (in_head and not line.amounts) or _is_imprint(line, company)
    ):
        name = _company_name(page, line, spot, company)
    else:
        name = _plain_name(page, spot, text) if in_head and not line.amounts else None
    return None if name is None or _follows_third_party(page, spot) else name


def _is_imprint(line: Line, company: Company) -> bool:
    return Tag.REGISTRATION in line.label.tags or is_address(
        company.after, read_label(company.after)
    )


def _company_name(page: Page, line: Line, spot: Spot, company: Company) -> Name | None:
    before = read_label(company.before)
    is_bank = _BANK.search(company.name) and spot.line > 2
    text = _with_first_half(page, spot, company)
    lead = (
        before.phrases[-1]
        if before.phrases and Tag.FILLER not in before.phrases[-1]
        else frozenset()
    )
    if (
        text is None
        or is_bank
        or Tag.THIRD_PARTY in before.tags
        or (Tag.BUYER in lead and not before.unknown)
    ):
        return None
    if Tag.SELLER in lead:
        return Name(
            text=text, spot=spot, score=_SELLER_HEADING + _LEGAL_FORM, company=company, details=[]
        )
    in_sentence = before.unknown > 1 or (len(line.amounts) > 0 and not company.after)
    score = (_LEGAL_FORM if company.is_sure else _POSSIBLE_FORM) + _IN_SENTENCE * in_sentence
    return Name(text=text, spot=spot, score=score, company=company, details=[])


def _plain_name(page: Page, spot: Spot, text: str) -> Name | None:
    """A name without a legal form, which only its place at the top makes one."""
    if not page.label(spot).tags.isdisjoint(_NOT_IN_A_NAME):
        return None
    text = _REGISTRATION.sub("", text[: LONGEST_NAME + 30]).strip(" *-=~#")
    label = read_label(text)
    is_person = (Tag.ATTENTION in label.tags and spot.line > 1) or _PERSON.match(text)
    if is_person or not _may_be_name(text, label):
        return None
    is_trade = Tag.TRADE in label.tags or "&" in text
    upper = page.above(spot)
    if not label.unknown:
        if (
            is_trade
            and label.tags <= {Tag.TRADE, Tag.FILLER}
            and upper
            and page.label(upper).unknown
            and _may_be_name(page.cell(upper), page.label(upper))
        ):
            text = f"{page.cell(upper)} {text}"
        elif not is_trade or len(label.phrases) < 2 or label.tags & {Tag.NAME, Tag.CASH}:
            return None
    if not is_trade and upper and is_address(page.cell(upper), page.label(upper)):
        return None  # A town or a country.
    return Name(text=text, spot=spot, score=_TRADE_WORD * is_trade, company=None, details=[])


def _follows_third_party(page: Page, spot: Spot) -> bool:
    """Whether a name stands under "Formerly known as" or "Bank"."""
    if not spot.line or Tag.THIRD_PARTY not in page.lines[spot.line - 1].label.tags:
        return False
    upper = page.above(spot)
    return (
        upper is not None
        and Tag.THIRD_PARTY in page.label(upper).tags
        and not page.label(upper).unknown
    )


def _with_first_half(page: Page, spot: Spot, company: Company) -> str | None:
    """Join a name that begins in the cell before. None if it is only a legal form."""
    stem = read_label(company.stem)
    is_form_only = not stem.phrases or company.stem.startswith(("(", "&"))
    earlier = Spot(spot.line, spot.column - 1) if spot.column and is_form_only else page.above(spot)
    if (
        earlier
        and not company.before
        and page.label(earlier).unknown
        and _may_be_name(page.cell(earlier), page.label(earlier))
    ):
        first = page.cell(earlier)
        is_generic = (
            not stem.unknown
            and Tag.TRADE in stem.tags
            and set(words_of(company.stem)[:1]).isdisjoint(words_of(first))
        )
        if is_form_only or is_generic or first.lower().endswith(("&", " and")):
            return f"{first} {company.name}"
    return company.name if company.stem else None


def _may_be_name(text: str, label: Label) -> bool:
    letters = sum(map(str.isalpha, text))
    is_wordy = 3 <= letters >= len(text.replace(" ", "")) * 0.6 and len(text) <= LONGEST_NAME
    if not is_wordy or ":" in text or "@" in text or len(label.phrases) > 8:
        return False
    is_field = not label.tags.isdisjoint((Tag.NUMBER, Tag.DATE)) and any(map(str.isdigit, text))
    # A name may end in "Place" or "Square"; an address has a number, or starts with its street.
    is_street = is_address(text, label) and (
        not text.replace(" ", "").isalpha() or Tag.STREET in label.phrases[0]
    )
    return not is_field and not is_street and label.tags.isdisjoint(_NOT_IN_A_NAME)


def is_address(text: str, label: Label) -> bool:
    has_digits = any(map(str.isdigit, text))
    if Tag.STREET in label.tags:
        return has_digits or Tag.TRADE not in label.tags
    return has_digits and bool(
        label.unknown
        and not find_dates(text)
        and (POSTCODE.search(text) or _STREET_ENDING.search(fold(text)) or "," in text)
    )


def identifies(page: Page, spot: Spot) -> bool:
    text, label = page.cell(spot), page.label(spot)
    is_registration = BARE_REGISTRATION.fullmatch(text) or Tag.REGISTRATION in label.tags
    return bool(is_registration) or Tag.TAX_ID in label.tags or is_address(text, label)
