"""The blocks of a page that a heading gives to the buyer or to the seller."""

import re

from attrs import frozen

from .._text.companies import find_company
from .._text.dates import find_dates
from .._text.labels import Label, Tag, read_label
from .page import Page, Spot

_LONGEST_BLOCK = 8
_MOST_BLOCKS = 200
_WIDE_GAP = 2.5
_HEADING_TAGS = frozenset({Tag.NAME, Tag.FILLER, Tag.OTHER, Tag.STREET, Tag.DATE})
_ENDS_BLOCK = frozenset(
    {Tag.SELLER, Tag.BUYER, Tag.INVOICE, Tag.RECEIPT, Tag.CREDIT, Tag.DATE, Tag.COLUMN, Tag.TOTAL}
)
_NUMBER_IN_ADDRESS = re.compile(r"\d{4}")


@frozen(kw_only=True)
class Parties:
    buyer: frozenset[Spot]
    seller_blocks: list[list[Spot]]
    """Each begins with its heading."""


def find_parties(page: Page) -> Parties:
    buyer: set[Spot] = set()
    sellers = []
    headed = (
        line for line in page.lines if not line.label.tags.isdisjoint((Tag.BUYER, Tag.SELLER))
    )
    for _, line in zip(range(_MOST_BLOCKS), headed, strict=False):
        for spot in page.spots(line):
            text = page.cell(spot)
            if _is_heading(text, Tag.BUYER):
                buyer.update(_block(page, spot))
            elif _is_heading(text, Tag.SELLER) and not line.amounts:
                sellers.append(_block(page, spot))
    return Parties(buyer=frozenset(buyer), seller_blocks=sellers)


def block_under(page: Page, spot: Spot, limit: int = _LONGEST_BLOCK) -> list[Spot]:
    """The cells that go on from a name or heading: an address, and how to reach it."""
    block: list[Spot] = []
    upper = spot
    has_postcode = False
    for lower in page.column_under(spot, limit):
        text, label = page.cell(lower), page.label(lower)
        is_new_name = has_postcode and (company := find_company(text)) and company.is_sure
        is_priced = page.lines[lower.line].amounts and len(page.lines[lower.line].row.cells) == 1
        if _starts_something_else(text, label) or is_new_name:
            break
        if (is_priced and label.tags.isdisjoint((Tag.CONTACT, Tag.REGISTRATION, Tag.ASIDE))) or (
            block and _is_far(page, upper, lower)
        ):
            break
        has_postcode = has_postcode or bool(label.unknown and _NUMBER_IN_ADDRESS.search(text))
        has_postcode = has_postcode and Tag.NUMBER not in label.tags
        block.append(upper := lower)
    return block


def _is_heading(text: str, party: Tag) -> bool:
    heading, colon, _ = text.partition(":")
    label = read_label(heading)
    if party in label.tags and not label.unknown and label.tags <= _HEADING_TAGS | {party}:
        return bool(colon) or any(party in p and Tag.FILLER not in p for p in label.phrases)
    opening = heading.split(maxsplit=2)
    if colon or len(opening) < 3:
        return False
    # "Bill to Acme Ltd" is a heading, where "Customer parking" is not.
    label = read_label(" ".join(opening[:2]))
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
