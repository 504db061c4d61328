"""The cells that could be the seller's name, and what each says for itself."""

import re

from attrs import frozen

from .._layout.page import Line, Page, Spot
from .._layout.parties import Parties
from .._text.companies import LONGEST_NAME, Company, find_company
from .._text.dates import find_dates
from .._text.labels import Label, Tag, fold, read_label, words_of
from .._text.memo import remembered

_LEGAL_FORM = 4.0
_POSSIBLE_FORM = 2.5
_TRADE_WORD = 2.0
_SELLER_HEADING = 8.0
_SENDER = 7.0
_REGISTERED = 2.5
_IN_SENTENCE = -2.0

_STREET_ENDING = re.compile(
    r"(?:strasse|str\.?|weg|platz|allee|gasse|straat|laan|plein|gracht|kade"
    r"|katu|tie|gatan|vagen) \d"
)
_REGISTRATION = re.compile(
    r"\s?\([^()]{0,20}\d{4}[^()]{0,10}\)?\s*$|\s[A-Z]{0,2}\d{6,}-?[A-Z]?\)?$"
)
BARE_REGISTRATION = re.compile(r"\(?\s*[A-Z]{0,3}\s?\d{5,}\s?-?\s?[A-Z]?\s*\)?")
_BANK = re.compile(r"(?i)ban(?:k|que|c[ao])\b|sparkasse")
_LINE_SEPARATOR = re.compile(r"\s[-–—|·•●]\s")
_MOST_PARTS = 4
_CUT_OFF = re.compile(r"(?i)(?:&| and|\([^()]*)$")
_SHORT_TAIL = re.compile(r"\(?[^\d()]{1,20}\)|\d{1,3}|&")
_EMAIL = re.compile(r"\w@[\w-]+\.|\.(?:com|net|org)\b", re.IGNORECASE)
_WELCOME = re.compile(r"(?i)^(?:welcome to|willkommen bei|bienvenue chez|welkom bij) (?!the |our )")
_NO_TRADE = frozenset({Tag.NAME, Tag.NUMBER, Tag.GREETING, Tag.STREET, Tag.TOTAL, Tag.PAID})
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
    """The name that a cell is part of. Its spot is that of its last part."""
    may_be_plain = in_head and not line.amounts
    if not (may_be_plain or find_company(page.cell(spot))):
        return None
    parts = _whole_name(page, spot)
    text = " ".join(map(page.cell, parts))
    company = find_company(text)
    if company and (company.is_sure or may_be_plain or _is_imprint(line, company)):
        name = _company_name(line, parts[-1], company)
    else:
        name = (
            _return_address(spot, text) or _plain_name(page, parts, text) if may_be_plain else None
        )
    return None if name is None or _follows_third_party(page, parts[0]) else name


def _whole_name(page: Page, spot: Spot) -> list[Spot]:
    """A narrow receipt breaks a name over lines, and wide spacing breaks it into cells."""
    parts = [spot]
    while len(parts) < _MOST_PARTS:
        first, last = parts[0], parts[-1]
        left = Spot(first.line, first.column - 1) if first.column else None
        before = (s for s in (left, page.above(first)) if s and _joins(page, s, first))
        after = (s for s in (page.right(last), page.below(last)) if s and _joins(page, last, s))
        if earlier := next(before, None):
            parts.insert(0, earlier)
        elif later := next(after, None):
            parts.append(later)
        else:
            break
    return parts


def _joins(page: Page, first: Spot, second: Spot) -> bool:
    left, right = page.cell(first), page.cell(second)
    line = page.lines[first.line]
    if page.lines[second.line].amounts:
        return False
    if page.is_ocr and first.line == second.line and not line.is_far_from_next(first.column):
        both = f"{left} {_without_registration(right)}"
        return not find_company(left) and _may_be_name(both, read_label(both))
    return _goes_on(left, right)


def _goes_on(first: str, second: str) -> bool:
    if not _CUT_OFF.search(first[-40:]) and not _may_be_tail(second) and not _is_trade_only(first):
        return False
    head, tail = find_company(first), find_company(f"X {second}")
    rest = tail.stem[1:].strip() if tail else _without_registration(second)
    if rest and not (_may_be_name(rest, read_label(rest)) or _SHORT_TAIL.fullmatch(rest)):
        return False
    if head and head.is_sure:  # Only the second half of its form can follow.
        return tail is not None and not rest and not head.after
    if not _may_be_name(first, read_label(first)) and not find_company(f"X {first}"):
        return False
    if _is_trade_only(first):
        return not (tail and rest) or not _may_be_repeat(first, second)
    return read_label(first).unknown > 0 and not _may_be_repeat(first, rest)


@remembered
def _may_be_tail(text: str) -> bool:
    """Whether text cannot be a name by itself: "Trading Ltd", "& Sons", "(UK) Ltd"."""
    if text.startswith("&") or text.count(")") > text.count("("):
        return True
    company = find_company(f"X {text}") if find_company(text) or len(text) < 12 else None
    if company is None:
        return _is_trade_only(_without_registration(text))
    stem = company.stem[1:].strip()
    return not stem or stem.isdigit() or stem.startswith("(") or _is_trade_only(stem)


def _is_trade_only(text: str) -> bool:
    label = read_label(text)
    return not label.unknown and Tag.TRADE in label.tags and label.tags.isdisjoint(_NO_TRADE)


def _may_be_repeat(first: str, second: str) -> bool:
    """A brand above the company's name shares words with it."""
    return any(len(word) > 3 for word in set(words_of(first)) & set(words_of(second)))


def _without_registration(text: str) -> str:
    return _REGISTRATION.sub("", text[: LONGEST_NAME + 40]).strip(" *-=~#")


def _is_imprint(line: Line, company: Company) -> bool:
    return Tag.REGISTRATION in line.label.tags or is_address(
        company.after, read_label(company.after)
    )


def _company_name(line: Line, spot: Spot, company: Company) -> Name | None:
    before = read_label(company.before)
    lead = before.phrases[-1] if before.phrases else frozenset()
    is_bank = _BANK.search(company.name) and spot.line > 2
    is_buyer = Tag.BUYER in lead and not before.unknown
    if not company.stem or is_bank or is_buyer or Tag.THIRD_PARTY in before.tags:
        return None
    if Tag.SELLER in lead and Tag.FILLER not in lead:
        score = _SELLER_HEADING + _LEGAL_FORM
    else:
        in_sentence = before.unknown > 1 or (len(line.amounts) > 0 and not company.after)
        score = (_LEGAL_FORM if company.is_sure else _POSSIBLE_FORM) + _IN_SENTENCE * in_sentence
        score += _REGISTERED * bool(_REGISTRATION.match(company.after.partition(")")[0]))
    return Name(text=company.name, spot=spot, score=score, company=company, details=[])


def _return_address(spot: Spot, printed: str) -> Name | None:
    """The small line above a letter's address: "Name - Street 1 - 12345 Town"."""
    name, *address = _LINE_SEPARATOR.split(printed[: 2 * LONGEST_NAME])
    if len(address) < 2 or not POSTCODE.search(" ".join(address[1:])):
        return None
    label = read_label(name)
    if not label.unknown or any(map(str.isdigit, name)) or not _may_be_name(name, label):
        return None
    return Name(text=name, spot=spot, score=_SENDER, company=None, details=[spot])


def _plain_name(page: Page, parts: list[Spot], printed: str) -> Name | None:
    """A name without a legal form, which only its place at the top makes one."""
    text = _WELCOME.sub("", _without_registration(printed))
    label = read_label(text)
    is_trade = Tag.TRADE in label.tags or "&" in text
    is_person = (Tag.ATTENTION in label.tags and parts[0].line > 0) or _PERSON.match(text)
    is_known_words = not label.unknown and not (
        is_trade and " " in text and label.tags.isdisjoint(_NO_TRADE)
    )
    if is_person or is_known_words or not _may_be_name(text, label):
        return None
    upper = page.above(parts[0])
    if not is_trade and upper and is_address(page.cell(upper), page.label(upper)):
        return None  # A town or a country.
    score = _TRADE_WORD * is_trade + _REGISTERED * bool(_REGISTRATION.search(printed[-60:]))
    lower = page.below(parts[-1])
    if lower and _is_company_number(page.cell(lower), page.label(lower)):
        score += _REGISTERED
    return Name(text=text, spot=parts[-1], score=score, company=None, details=[])


def _is_company_number(text: str, label: Label) -> bool:
    return bool(BARE_REGISTRATION.fullmatch(text)) or (
        Tag.REGISTRATION in label.tags and label.unknown <= 1
    )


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


def _may_be_name(text: str, label: Label) -> bool:
    letters = sum(map(str.isalpha, text)) + text.count("&")
    is_wordy = 3 <= letters >= len(text.replace(" ", "")) * 0.5 and len(text) <= LONGEST_NAME
    if not is_wordy or ":" in text or _EMAIL.search(text) or len(label.phrases) > 8:
        return False
    has_digits = any(map(str.isdigit, text))
    is_trade = Tag.TRADE in label.tags and "," not in text
    if not label.tags.isdisjoint(_NOT_IN_A_NAME):
        # "Fast Copy Centre" is a name; "Customer copy" and "Thank you for shopping" are not.
        is_greeting = Tag.GREETING in label.phrases[0] or Tag.INVOICE in label.tags
        if has_digits or is_greeting or not (is_trade and label.unknown):
            return False
    if has_digits and (not label.tags.isdisjoint((Tag.NUMBER, Tag.DATE)) or find_dates(text)):
        return False
    if not is_address(text, label):
        return True
    # A name may end in "Place" or "Square"; an address has a number, or starts with its street.
    return not has_digits and "," not in text and Tag.STREET not in label.phrases[0]


def is_address(text: str, label: Label) -> bool:
    has_digits = any(map(str.isdigit, text))
    if Tag.STREET in label.tags:
        return has_digits or Tag.TRADE not in label.tags
    return has_digits and bool(
        label.unknown
        and (Tag.TRADE not in label.tags or "," in text)
        and not find_dates(text)
        and (POSTCODE.search(text) or _STREET_ENDING.search(fold(text)) or "," in text)
    )


def identifies(page: Page, spot: Spot) -> bool:
    text, label = page.cell(spot), page.label(spot)
    is_registration = BARE_REGISTRATION.fullmatch(text) or Tag.REGISTRATION in label.tags
    return bool(is_registration) or Tag.TAX_ID in label.tags or is_address(text, label)
