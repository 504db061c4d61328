"""Who issued the document: the name with the most evidence of being the seller's."""

import re
from collections import Counter

from attrs import frozen

from ._companies import LONGEST_NAME, Company, find_company
from ._labels import Label, Tag, fold, read_label
from ._page import Line, Page, Spot
from ._parties import Parties, block_under
from ._records import Finding, Standing

_HEAD_LINES = 12
_FOOTER_LINES = 8
_MOST_NAMES = 60
_NEIGHBOURING_LINES = 3
_CLEAR_LEAD = 2.0
_ENOUGH = 2.0

_LEGAL_FORM = 4.0
_POSSIBLE_FORM = 2.5
_TRADE_WORD = 2.0
_SELLER_HEADING = 8.0
_IN_HEAD = 1.0
_FIRST_NAME = 1.0
_ADDRESS_NEXT = 1.5
_SELLER_DETAILS = 2.5
_TAX_NUMBER = 1.0
_RETURN_ADDRESS = 2.0
_OWN_DOMAIN = 2.5
_REPEATED = 1.0
_IN_SENTENCE = -2.0
_SECOND_ADDRESS = -3.0
_ADDRESSED = -4.0

_DOMAIN = re.compile(r"(?:@|www\.|://)(?:[a-z]{1,12}\.(?=[\w-]+\.[a-z]{2,3}\b))?([a-z\d-]{3,40})\.")
_REGISTRATION = re.compile(r"\s*\(\s*[^()]{0,16}\d{4}[^()]{0,8}\)?\s*$|\s+\d{5,}-?[A-Z]?$")
_BARE_REGISTRATION = re.compile(r"\(?\s*[A-Z]{0,3}\s?\d{5,}\s?-?\s?[A-Z]?\s*\)?")
_BANK = re.compile(r"(?i)ban(?:k|que|c[ao])\b|sparkasse")
_PERSON = re.compile(r"M\. \w")
_POSTCODE = re.compile(r"\b\d{4,6}\b")
_NOT_IN_A_NAME = frozenset(
    {Tag.INVOICE, Tag.RECEIPT, Tag.CREDIT, Tag.CONTACT, Tag.REGISTRATION, Tag.TAX_ID, Tag.GREETING}
    | {Tag.PROVISIONAL}
)


@frozen(kw_only=True)
class Seller:
    name: Finding[str]
    country: str | None
    """The one that its legal form implies."""
    details: list[str]
    """The cells that go with its name, wherever that is printed."""
    candidates: list[str]
    """The keys of its name and of the names that come close."""


@frozen(kw_only=True)
class _Name:
    text: str
    spot: Spot
    score: float
    company: Company | None
    details: list[Spot]
    is_headed: bool = False


def name_key(name: str) -> str:
    """A name without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, fold(name)))


def find_seller(page: Page, parties: Parties) -> Seller | None:
    names = _names(page, parties)
    if not names:
        return None
    keys = [name_key(name.text) for name in names]
    counts = Counter(keys)
    domains = [name_key(domain) for domain in set(_DOMAIN.findall(_outside(page, parties)))][:20]
    scores = [
        name.score + _REPEATED * (counts[key] > 1) + _OWN_DOMAIN * _owns(name.text, key, domains)
        for name, key in zip(names, keys, strict=True)
    ]
    winner = scores.index(max(scores))
    best, key = names[winner], keys[winner]
    rivals = [
        other
        for name, other, score in zip(names, keys, scores, strict=True)
        if scores[winner] - score < _CLEAR_LEAD
        and _competes(name, best)
        and not same_name(key, other)
    ]
    if (
        not best.company and not best.is_headed
    ):  # The logo names the brand; the small print has the company.
        fuller = (n for n, k in zip(names, keys, strict=True) if n.company and k.startswith(key))
        best = next(fuller, best)
    standing = Standing.DOUBTFUL if rivals or scores[winner] < _ENOUGH else Standing.GIVEN
    own = [name for name, other in zip(names, keys, strict=True) if same_name(key, other)]
    return Seller(
        name=Finding(value=best.text, line=best.spot.line, standing=standing),
        country=best.company.country if best.company and best.company.is_sure else None,
        details=[page.cell(spot) for name in own for spot in name.details]
        + [name.company.after for name in own if name.company],
        candidates=[key, *rivals],
    )


def same_name(key: str, other: str) -> bool:
    return bool(key and other) and (key in other or other in key)


def _competes(name: _Name, best: _Name) -> bool:
    is_beside = abs(name.spot.line - best.spot.line) <= _NEIGHBOURING_LINES
    is_brand = is_beside and not (name.company and best.company)
    return not is_brand and (name.company is not None or bool(name.details))


def _outside(page: Page, parties: Parties) -> str:
    lines = (line for line in page.lines if "@" in line.text or Tag.CONTACT in line.label.tags)
    spots = (spot for line in lines for spot in page.spots(line) if spot not in parties.buyer)
    return "\n".join(page.cell(spot) for spot in spots).lower()


def _owns(name: str, key: str, domains: list[str]) -> bool:
    first = name_key(name.split()[0])
    return any(key.startswith(d) or (len(first) > 3 and d.startswith(first)) for d in domains)


def _names(page: Page, parties: Parties) -> list[_Name]:
    names = [name for block in parties.seller_blocks if (name := _headed(page, block, parties))]
    buyers = {name_key(c.name) for s in parties.buyer if (c := find_company(page.cell(s)))}
    head = _head_length(page)
    is_first = True
    for line in page.lines:
        in_head = line.index < head
        if len(names) >= _MOST_NAMES:
            break
        if not (line.label.unknown or in_head or Tag.TRADE in line.label.tags):
            continue
        if not in_head and not find_company(line.text):
            continue
        for spot in page.spots(line):
            if spot in parties.buyer or not (name := _name_at(page, line, spot, in_head)):
                continue
            if name_key(name.text) not in buyers:
                bonus = _IN_HEAD * in_head + _FIRST_NAME * (is_first and in_head)
                names.append(_weighed(page, name, bonus, parties, names))
                is_first = False
    return names


def _head_length(page: Page) -> int:
    """How many lines come before the items."""
    for line in page.lines[:_HEAD_LINES]:
        if line.index > 2 and Tag.COLUMN in line.label.tags and not line.label.unknown:
            return line.index
    return _HEAD_LINES


def _headed(page: Page, block: list[Spot], parties: Parties) -> _Name | None:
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
        return _Name(
            text=text, spot=spot, score=score, company=company, details=block[1:], is_headed=True
        )
    return None


def _name_at(page: Page, line: Line, spot: Spot, in_head: bool) -> _Name | None:
    text, label = page.cell(spot), page.label(spot)
    upper = page.above(spot)
    follows_third_party = (
        upper and Tag.THIRD_PARTY in page.label(upper).tags and page.label(upper).unknown < 3
    ) and not find_company(page.cell(upper))
    company = find_company(text)
    if company and not company.is_sure and (line.amounts or not in_head):
        company = None
    if company:
        before = read_label(company.before)
        is_bank = _BANK.search(company.name) and spot.line > 2
        if Tag.THIRD_PARTY in before.tags or follows_third_party or is_bank:
            return None
        score = _LEGAL_FORM if company.is_sure else _POSSIBLE_FORM
        in_sentence = before.unknown > 1 or (len(line.amounts) > 0 and not company.after)
        name = _with_first_half(page, spot, company)
        if name is None:
            return None
        score += _IN_SENTENCE * in_sentence
        return _Name(text=name, spot=spot, score=score, company=company, details=[])
    text = _REGISTRATION.sub("", text[: LONGEST_NAME + 30]).strip(" *-=~#")
    label = read_label(text)
    if not in_head or line.amounts or follows_third_party or not _may_be_name(text, label):
        return None
    if (Tag.ATTENTION in label.tags and spot.line > 1) or _PERSON.match(text):
        return None
    is_trade = Tag.TRADE in label.tags or "&" in text
    if not label.unknown and upper and _may_be_name(page.cell(upper), page.label(upper)):
        text = f"{page.cell(upper)} {text}"
    elif not label.unknown and (not is_trade or len(label.phrases) < 2):
        return None
    if not is_trade and upper and _is_address(page.cell(upper), page.label(upper)):
        return None  # A town or a country.
    return _Name(text=text, spot=spot, score=_TRADE_WORD * is_trade, company=None, details=[])


def _with_first_half(page: Page, spot: Spot, company: Company) -> str | None:
    """Join a name that begins in the cell before. None if it is only a legal form."""
    stem = read_label(company.stem)
    is_form_only = not stem.phrases or company.stem.startswith(("(", "&"))
    earlier = Spot(spot.line, spot.column - 1) if spot.column and is_form_only else page.above(spot)
    if earlier and not company.before and _may_be_name(page.cell(earlier), page.label(earlier)):
        first = page.cell(earlier)
        is_generic = not stem.unknown and name_key(company.stem)[:4] not in name_key(first)
        if is_form_only or is_generic or first.lower().endswith(("&", " and")):
            return f"{first} {company.name}"
    return company.name if company.stem else None


def _may_be_name(text: str, label: Label) -> bool:
    letters = sum(map(str.isalpha, text))
    is_wordy = 3 <= letters >= len(text.replace(" ", "")) * 0.6 and len(text) <= LONGEST_NAME
    if not is_wordy or ":" in text or "@" in text or len(label.phrases) > 8:
        return False
    is_field = not label.tags.isdisjoint((Tag.NUMBER, Tag.DATE)) and any(map(str.isdigit, text))
    return not is_field and label.tags.isdisjoint(_NOT_IN_A_NAME) and not _is_address(text, label)


def _is_address(text: str, label: Label) -> bool:
    has_digits = any(map(str.isdigit, text))
    if Tag.STREET in label.tags:
        return has_digits or Tag.TRADE not in label.tags
    return has_digits and bool(
        label.unknown
        and (_POSTCODE.search(text) or _STREET_ENDING.search(fold(text)) or "," in text)
    )


_STREET_ENDING = re.compile(
    r"(?:strasse|str\.?|weg|platz|allee|gasse|straat|laan|plein|gracht|kade|katu|tie|gatan|vagen) \d"
)


def _weighed(
    page: Page, name: _Name, bonus: float, parties: Parties, earlier: list[_Name]
) -> _Name:
    """Add the evidence that stands around a name."""
    block = [spot for spot in block_under(page, name.spot) if spot not in parties.buyer]
    after = name.company.after if name.company else ""
    beside = [spot for spot in page.spots(page.lines[name.spot.line]) if spot > name.spot]
    ahead = page.lines[name.spot.line : name.spot.line + _FOOTER_LINES + 1]
    ends_page = len(ahead) <= _FOOTER_LINES or ahead[-1].row.page != ahead[0].row.page
    is_footer = ends_page and any(line.amounts for line in page.lines[: name.spot.line])
    near = [page.label(spot) for spot in block]
    if is_footer:  # Its columns are all the seller's.
        near += [line.label for line in page.lines[name.spot.line : name.spot.line + 5]]
        block += beside
    tags = read_label(after).tags.union(*(label.tags for label in near))
    score = name.score + bonus
    has_details = not tags.isdisjoint((Tag.REGISTRATION, Tag.CONTACT)) or any(
        _BARE_REGISTRATION.fullmatch(text.strip()) or "@" in text
        for text in (after, *map(page.cell, block))
    )
    score += _SELLER_DETAILS * has_details
    # A second address under a letterhead is the one that shows in the envelope's window.
    follows_letterhead = any(
        name.spot not in other.details and any(_identifies(page, s) for s in other.details[:2])
        for other in earlier[:3]
    )
    score += _SECOND_ADDRESS * (follows_letterhead and not has_details and not is_footer)
    score += _TAX_NUMBER * (Tag.TAX_ID in tags)
    if _POSTCODE.search(after) and _is_address(after, read_label(after)):
        score += _RETURN_ADDRESS + _ADDRESS_NEXT
    else:
        steps = (n for n, spot in enumerate(block[:3], 1) if _identifies(page, spot))
        score += _ADDRESS_NEXT / next(steps, float("inf"))
    upper = page.above(name.spot)
    around = [
        page.label(spot) for spot in (*block[:1], *([upper] if upper else [])) if spot.line > 1
    ]
    score += _ADDRESSED * any(
        label.phrases and Tag.ATTENTION in label.phrases[0] for label in around
    )
    return _Name(text=name.text, spot=name.spot, score=score, company=name.company, details=block)


def _identifies(page: Page, spot: Spot) -> bool:
    text, label = page.cell(spot), page.label(spot)
    is_registration = _BARE_REGISTRATION.fullmatch(text) or Tag.REGISTRATION in label.tags
    return bool(is_registration) or Tag.TAX_ID in label.tags or _is_address(text, label)
