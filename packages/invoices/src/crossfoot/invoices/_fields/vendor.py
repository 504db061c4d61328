"""Who issued the document: the name with the most evidence of being the seller's."""

import re
from collections import Counter

from attrs import frozen

from crossfoot.core import TextOrigin

from .._layout.page import Page, Spot
from .._layout.parties import Parties, block_under
from .._records import Finding, Standing
from .._text.companies import find_company
from .._text.labels import Tag, read_label
from .._text.misprints import repair_name
from .names import (
    BARE_REGISTRATION,
    POSTCODE,
    Name,
    headed_name,
    identifies,
    is_address,
    name_at,
    name_key,
    same_name,
)

_HEAD_LINES = 12
_FOOTER_LINES = 8
_TOP_LINES = 4
_LETTERHEAD_LINES = 7
"""More than a page's margin, and less than lies above an envelope's window."""
_MOST_NAMES = 60
_NEIGHBOURING_LINES = 3
_CLEAR_LEAD = 2.0
_ENOUGH = 2.0
_ENOUGH_FURTHER_DOWN = 6.5

_IN_HEAD = 1.0
_FIRST_NAME = 1.0
_ADDRESS_NEXT = 1.5
_SELLER_DETAILS = 2.5
_TAX_NUMBER = 1.0
_RETURN_ADDRESS = 2.0
_OWN_DOMAIN = 2.5
_REPEATED = 1.0
_SECOND_ADDRESS = -3.0
_ADRIFT = -3.0
_ADDRESSED = -4.0

_DOMAIN = re.compile(r"(?:@|www\.|://)(?:[a-z]{1,12}\.(?=[\w-]+\.[a-z]{2,3}\b))?([a-z\d-]{3,40})\.")


@frozen(kw_only=True)
class Seller:
    name: Finding[str]
    country: str | None
    """The one that its legal form implies."""
    details: list[str]
    """The cells that go with its name, wherever that is printed."""
    candidates: list[str]
    """The keys of its name and of the names that come close."""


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
    # Where the name is only a logo, some other line scores best.
    enough = _ENOUGH if best.company or best.spot.line < _TOP_LINES else _ENOUGH_FURTHER_DOWN
    own = [name for name, other in zip(names, keys, strict=True) if same_name(key, other)]
    is_doubtful = rivals or scores[winner] < enough
    if len(own) == 1 and not _owns(best.text, key, domains):
        is_doubtful = is_doubtful or _may_be_the_addressee(page, parties, best, names)
    standing = Standing.DOUBTFUL if is_doubtful else Standing.GIVEN
    return Seller(
        name=Finding(
            value=repair_name(best.text) if page.is_ocr else best.text,
            line=best.spot.line,
            standing=standing,
        ),
        country=best.company.country if best.company and best.company.is_sure else None,
        details=[page.cell(spot) for name in own for spot in name.details]
        + [name.company.after for name in own if name.company],
        candidates=[key, *rivals],
    )


def _may_be_the_addressee(page: Page, parties: Parties, best: Name, names: list[Name]) -> bool:
    """A text layer leaves a logo out, so a letter's only name and address may be the buyer's."""
    box = page.lines[best.spot.line].row.box
    is_under_a_logo = box is not None and box.y > _LETTERHEAD_LINES * box.height
    if page.origin is not TextOrigin.PDF or not is_under_a_logo or parties.buyer or best.is_headed:
        return False
    addressed = [name for name in names if any(identifies(page, s) for s in name.details[:2])]
    of_a_seller = (Tag.REGISTRATION, Tag.CONTACT, Tag.TAX_ID)
    details = [page.label(spot) for spot in best.details]
    is_bare = all(label.tags.isdisjoint(of_a_seller) for label in details)
    is_more_than_a_name = best.company is not None and bool(best.company.after.strip(" ."))
    return addressed == [best] and is_bare and not is_more_than_a_name


def _competes(name: Name, best: Name) -> bool:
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


def _names(page: Page, parties: Parties) -> list[Name]:
    names = [name for block in parties.seller_blocks if (name := headed_name(page, block, parties))]
    buyers = {name_key(c.name) for s in parties.buyer if (c := find_company(page.cell(s)))}
    head = _head_length(page)
    first_line: int | None = None
    seen: set[Spot] = set()
    addresses: set[Spot] = set()
    for line in page.lines:
        in_head = line.index < head
        if len(names) >= _MOST_NAMES:
            break
        may_be_name = (
            in_head and not line.amounts and (line.label.unknown or Tag.TRADE in line.label.tags)
        )
        if not (may_be_name or (line.label.unknown and find_company(line.text))):
            continue
        for spot in page.spots(line):
            is_detail = spot in addresses and not find_company(page.cell(spot))
            if (
                is_detail
                or spot in parties.buyer
                or not (name := name_at(page, line, spot, in_head))
            ):
                continue
            if name_key(name.text) not in buyers and name.spot not in seen:
                seen.add(name.spot)
                is_first = first_line is None or (first_line == line.index and bool(name.company))
                first_line = line.index if first_line is None else first_line
                bonus = _IN_HEAD * in_head + _FIRST_NAME * (is_first and in_head)
                names.append(_weighed(page, name, bonus, parties, names))
                addresses.update(names[-1].details if name.company and name.company.is_sure else ())
    return names


def _head_length(page: Page) -> int:
    """How many lines come before the items."""
    for line in page.lines[:_HEAD_LINES]:
        if line.index > 2 and Tag.COLUMN in line.label.tags and not line.label.unknown:
            return line.index
    return _HEAD_LINES


def _weighed(page: Page, name: Name, bonus: float, parties: Parties, earlier: list[Name]) -> Name:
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
        BARE_REGISTRATION.fullmatch(text.strip()) or "@" in text
        for text in (after, *map(page.cell, block))
    )
    score += _SELLER_DETAILS * has_details
    # A second address under a letterhead is the one that shows in the envelope's window.
    follows_letterhead = any(
        name.spot not in other.details
        and name.spot.line > other.spot.line
        and any(identifies(page, s) for s in other.details[:2])
        for other in earlier[:3]
    )
    score += _SECOND_ADDRESS * (follows_letterhead and not has_details and not is_footer)
    score += _TAX_NUMBER * (Tag.TAX_ID in tags)
    if (POSTCODE.search(after) or after.count(",") > 1) and is_address(after, read_label(after)):
        score += _RETURN_ADDRESS + _ADDRESS_NEXT
    else:
        steps = (n for n, spot in enumerate(block[:3], 1) if identifies(page, spot))
        step = next(steps, None)
        is_adrift = not name.company and name.spot.line >= _TOP_LINES
        score += _ADDRESS_NEXT / step if step else _ADRIFT * is_adrift
    upper = page.above(name.spot)
    around = [
        page.label(spot) for spot in (*block[:1], *([upper] if upper else [])) if spot.line > 1
    ]
    score += _ADDRESSED * any(
        label.phrases and Tag.ATTENTION in label.phrases[0] for label in around
    )
    return Name(
        text=name.text,
        spot=name.spot,
        score=score,
        company=name.company,
        details=[*name.details, *block],
    )
