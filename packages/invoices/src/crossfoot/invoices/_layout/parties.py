"""The blocks of a page that belong to the buyer or to the seller."""

import re
from collections.abc import Iterator
from itertools import takewhile

from attrs import frozen

from .._text.companies import find_company, name_key, stem_key
from .._text.dates import find_dates
from .._text.labels import Label, Tag
from .._text.letterheads import is_address
from .._text.misprints import is_misprint_of
from .mail import MailHeader, covering_note, find_mail_headers
from .page import Page, Spot

_LONGEST_BLOCK = 8
_MOST_BLOCKS = 200
_WIDE_GAP = 2.5
_HEADING_TAGS = frozenset({Tag.NAME, Tag.FILLER, Tag.OTHER, Tag.STREET, Tag.DATE})
_ENDS_BLOCK = frozenset(
    {Tag.SELLER, Tag.BUYER, Tag.INVOICE, Tag.RECEIPT, Tag.CREDIT, Tag.DATE, Tag.COLUMN, Tag.TOTAL}
)
_POSTCODE = re.compile(r"\d{4}|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]\b")
_BETWEEN_PARTS = re.compile(r"[,:<(|·•]|\s[-–—]\s")


@frozen(kw_only=True)
class Parties:
    buyer: frozenset[Spot]
    """With the header and the note of a mail that forwards the document."""
    buyer_names: frozenset[str]
    """Their keys, without a legal form."""
    seller_blocks: list[list[Spot]]
    """Each begins with its heading."""
    mail: list[MailHeader]

    def is_buyer(self, name: str) -> bool:
        return stem_key(name) in self.buyer_names


def find_parties(page: Page, buyer: str | None = None) -> Parties:
    """`buyer` is the name of whoever the user buys for."""
    mail = find_mail_headers(page)
    in_header = {index for header in mail for index in header.lines}
    headed = (
        line
        for line in page.lines
        if line.index not in in_header and not line.label.tags.isdisjoint((Tag.BUYER, Tag.SELLER))
    )
    buyers, sellers = list(_blocks_named(page, buyer)) if buyer else [], []
    for _, line in zip(range(_MOST_BLOCKS), headed, strict=False):
        for spot in page.spots(line):
            if _is_heading(page, spot, Tag.BUYER):
                buyers.append(_block(page, spot))
            elif _is_heading(page, spot, Tag.SELLER) and not line.amounts:
                sellers.append(_block(page, spot))
    spots = {spot for block in buyers for spot in block}
    names = [company.name for spot in spots if (company := find_company(page.cell(spot)))]
    names += [buyer or "", *(header.sender for header in mail if header.is_forward)]
    forwards = [index for header in mail if header.is_forward for index in header.lines]
    forwards += covering_note(page, mail)
    return Parties(
        buyer=frozenset(spots.union(*(page.spots(page.lines[index]) for index in forwards))),
        buyer_names=frozenset(map(stem_key, names)) - {""},
        seller_blocks=sellers,
        mail=mail,
    )


def block_under(page: Page, spot: Spot, limit: int = _LONGEST_BLOCK) -> list[Spot]:
    """The cells that go on from a name or heading: an address, and how to reach it."""
    block: list[Spot] = []
    upper = spot
    has_postcode = False
    for lower in page.column_under(spot, limit):
        text, label = page.cell(lower), page.label(lower)
        is_priced = page.lines[lower.line].amounts and len(page.lines[lower.line].row.cells) == 1
        if _starts_something_else(text, label) or (has_postcode and _is_new_name(page, lower)):
            break
        if (is_priced and label.tags.isdisjoint((Tag.CONTACT, Tag.REGISTRATION, Tag.ASIDE))) or (
            block and _is_far(page, upper, lower)
        ):
            break
        has_postcode = has_postcode or bool(label.unknown and _POSTCODE.search(text))
        has_postcode = has_postcode and Tag.NUMBER not in label.tags
        block.append(upper := lower)
    return block


def _is_new_name(page: Page, spot: Spot) -> bool:
    """Whether a cell after one address is a company, or a name with a street of its own."""
    text = page.cell(spot)
    if company := find_company(text):
        return company.is_sure
    if " " not in text or page.label(spot).tags - {Tag.TRADE} or any(map(str.isdigit, text)):
        return False
    lower = page.below(spot)
    return lower is not None and Tag.STREET in page.label(lower).tags


def _blocks_named(page: Page, name: str) -> Iterator[list[Spot]]:
    """The cells that print a name, even misread by a letter, each with the address under it."""
    key = stem_key(name)
    ends = (key[: len(key) // 2], key[len(key) // 2 :])
    lines = (line for line in page.lines if any(end in name_key(line.text) for end in ends))
    for _, line in zip(range(_MOST_BLOCKS), lines, strict=False):
        for spot in page.spots(line):
            parts = map(stem_key, _BETWEEN_PARTS.split(page.cell(spot))[:2])
            if any(part == key or (page.is_ocr and is_misprint_of(part, key)) for part in parts):
                under = block_under(page, spot)
                yield [spot, *takewhile(lambda lower: not _names_a_business(page, lower), under)]


def _names_a_business(page: Page, spot: Spot) -> bool:
    text, label = page.cell(spot), page.label(spot)
    return bool(find_company(text)) or (Tag.TRADE in label.tags and not is_address(text, label))


def _is_heading(page: Page, spot: Spot, party: Tag) -> bool:
    heading, colon, _ = page.cell(spot).partition(":")
    label = page.read_label(heading)
    if party in label.tags and not label.unknown and label.tags <= _HEADING_TAGS | {party}:
        return bool(colon) or any(party in p and Tag.FILLER not in p for p in label.phrases)
    opening = heading.split(maxsplit=2)
    if colon or len(opening) < 3:
        return False
    # "Bill to Acme Ltd" is a heading, where "Customer parking" is not.
    label = page.read_label(" ".join(opening[:2]))
    return len(label.phrases) == 1 and party in label.tags and all(map(str.isalpha, opening[:2]))


def _block(page: Page, heading: Spot) -> list[Spot]:
    text = page.cell(heading)
    if not page.label(heading).unknown and any(map(str.isdigit, text)):
        return [heading]  # A customer's number, or the start of a period.
    block = [heading, *block_under(page, heading)]
    beside = page.right(heading)
    if beside and not page.label(heading).unknown and _is_value(page, heading, beside, block):
        block[1:1] = [beside, *block_under(page, beside)]
    # In a form, "Name:" stands under the heading, and its value to the right.
    fields = [spot for spot in block[1:] if not page.label(spot).unknown and _is_field(page, spot)]
    values = [value for spot in fields if (value := page.right(spot)) and value not in block]
    return sorted({*block, *values}, key=lambda spot: (spot != heading, spot))


def _is_value(page: Page, heading: Spot, beside: Spot, block: list[Spot]) -> bool:
    """Whether the cell to the right of a heading is its value, rather than another column."""
    if _starts_something_else(page.cell(beside), page.label(beside)):
        return False
    return len(block) == 1 or block[1].line > heading.line + 1 or page.below(beside) == block[1]


def _is_field(page: Page, spot: Spot) -> bool:
    return page.cell(spot).endswith(":") or Tag.NAME in page.label(spot).tags


def _starts_something_else(text: str, label: Label) -> bool:
    if not label.phrases or label.phrases[0].isdisjoint(_ENDS_BLOCK):
        return Tag.DATE in label.tags and not label.unknown
    if Tag.FILLER in label.phrases[0] or label.unknown:
        return ":" in text or Tag.NUMBER in label.tags or bool(find_dates(text))
    return True


def _is_far(page: Page, upper: Spot, lower: Spot) -> bool:
    first, second = (page.lines[spot.line].row.cells[spot.column].box for spot in (upper, lower))
    if first is None or second is None:
        return False
    return second.y - first.y - first.height > _WIDE_GAP * max(first.height, second.height)
