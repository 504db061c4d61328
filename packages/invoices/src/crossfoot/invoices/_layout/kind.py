"""What a document calls itself."""

from enum import StrEnum, auto

from .._text.labels import Label, Tag
from .page import Page, Spot

_TITLE_LINES = 25
_TITLES = frozenset({Tag.CREDIT, Tag.PROVISIONAL, Tag.RECEIPT, Tag.INVOICE})
_BEFORE_A_TITLE = _TITLES | {Tag.PAID, Tag.CASH, Tag.FILLER, Tag.GREETING}


class Kind(StrEnum):
    INVOICE = auto()
    RECEIPT = auto()
    CREDIT_NOTE = auto()
    PROVISIONAL = auto()
    """A quotation, a reminder or a pro forma invoice."""


def find_kind(page: Page) -> Kind:
    lines = (line for line in page.lines[:_TITLE_LINES] if not line.amounts)
    spots = (
        s for line in lines if not line.label.tags.isdisjoint(_TITLES) for s in page.spots(line)
    )
    labels = [(_title_tags(page.label(spot)), spot) for spot in spots]
    named = {tag for tags, _ in labels for tag in tags}
    # "Quote no. 5" or "Invoice date" may only cite another document; a heading stands alone.
    headings = {
        tag
        for tags, spot in labels
        if not any(map(str.isdigit, page.cell(spot)))
        and Tag.NUMBER not in tags
        and Tag.DATE not in tags
        for tag in tags
    }
    # One form may serve for both, as "Invoice / credit note". Then only the sign can tell.
    if any(Tag.CREDIT in tags and not _names_both(page, spot) for tags, spot in labels):
        return Kind.CREDIT_NOTE
    is_pro_forma = any({Tag.PROVISIONAL, Tag.INVOICE} <= tags for tags, _ in labels)
    if is_pro_forma or Tag.PROVISIONAL in (headings if Tag.INVOICE in named else named):
        return Kind.PROVISIONAL
    return Kind.RECEIPT if Tag.RECEIPT in named and Tag.INVOICE not in headings else Kind.INVOICE


def _names_both(page: Page, spot: Spot) -> bool:
    return "/" in page.cell(spot) and Tag.INVOICE in page.label(spot).phrases[0]


def _title_tags(label: Label) -> frozenset[Tag]:
    if not label.phrases or label.unknown > (Tag.NUMBER in label.tags):
        return frozenset()
    first = label.phrases[0]
    return first if label.unknown or first.isdisjoint(_BEFORE_A_TITLE) else label.tags
