"""Who issued the document: the name with the most evidence of being the seller's."""

from collections.abc import Iterator

from attrs import frozen

from crossfoot.core import TextOrigin

from .._layout.page import Page, Spot
from .._layout.parties import Parties
from .._records import Certainty, Clue, Finding, score_of
from .._text.companies import name_key, resembles, same_name, stem_key
from .._text.misprints import is_garbled, mended
from .._text.phrases import phrase
from .name_clues import (
    ADDRESSED,
    CALLED_SELLER,
    HEADS_PAGE,
    OTHER_WRITER,
    Support,
    WeighedName,
    weigh_names,
)
from .name_parts import only_describes
from .names import Mention, Name

_CLEAR_LEAD = 2.0
_NEIGHBOURING_LINES = 3
_LETTERHEAD_LINES = 7
"""More than a page's margin, and less than lies above an envelope's window."""
_SALUTATION_LINES = 30
_GO_BETWEENS = (Mention.AS_PAYEE, Mention.IN_A_MAIL_HEADER)
_LEGIBLE = 0.97
_CRISP = 0.99
"""OCR's confidence from which a name is taken as it was read, however odd."""


@frozen(kw_only=True)
class Seller:
    name: Finding[str]
    country: str | None
    """The one that its legal form implies."""
    block: list[Spot]
    """The cells that go with its name, wherever that is printed."""
    details: list[str]
    """Their text, and what follows the name in its own cell."""
    rivals: list[str]
    """The names that come close."""
    others: dict[Spot, str]
    """The cells that go with another company's name, and that name."""
    is_entity: bool
    """It has a legal form or is called the seller, where another name may be a brand's."""
    is_bare: bool
    """It has no more than an address, as an addressee has."""

    def may_be(self, name: str) -> bool:
        """Whether a name is the whole of the seller's or of a rival's. A part confirms nothing."""
        return any(same_name(name, other) for other in (self.name.value, *self.rivals))


def find_seller(page: Page, parties: Parties, *, is_till: bool) -> Seller | None:
    candidates = weigh_names(page, parties, is_till=is_till)
    if not candidates:
        return None
    # A factor is paid, and a processor sends the mail, for the seller in the letterhead.
    has_letterhead = any(one.is_letterhead and not one.is_bare for one in candidates)
    sellers = (one for one in candidates if not (has_letterhead and _is_go_between(one)))
    winner = max(sellers, key=lambda candidate: score_of(candidate.clues))
    own = [other for other in candidates if _is_same_seller(winner.name, other.name)]
    rivals = [other for other in candidates if other not in own]
    rivals = [other for other in rivals if _competes(other, winner, is_till=is_till)]
    name = _fullest(page, winner, own)
    is_blurred = _confidence(page, name.parts) < _CRISP
    text = mended(name.text, is_blurred=is_blurred) if page.is_ocr else name.text
    disputes = list(_disputes(page, parties, winner, candidates, text != name.text))
    doubts = list(_doubts(winner, rivals))
    certainty = (
        Certainty.DISPUTED if disputes else Certainty.DOUBTFUL if doubts else Certainty.GIVEN
    )
    block = sorted({spot for candidate in own for spot in candidate.block})
    others = (other for other in candidates if other not in own and other.name.company)
    return Seller(
        name=Finding(
            value=text,
            line=name.spot.line,
            certainty=certainty,
            clues=(*winner.clues, *(Clue(doubt, -1) for doubt in disputes + doubts)),
        ),
        country=name.company.country if name.company and name.company.is_sure else None,
        block=block,
        details=[*map(page.cell, block), *(one.name.after for one in own if one.name.after)],
        rivals=[rival.name.text for rival in rivals],
        others={
            s: one.name.text for one in others for s in {*one.name.parts, *one.block} - {*block}
        },
        is_entity=name.company is not None or winner.name.mention is Mention.AS_SELLER,
        is_bare=all(candidate.is_bare for candidate in own),
    )


def _is_same_seller(name: Name, other: Name) -> bool:
    """A brand is part of its company's name. One company's name inside another's is chance."""
    if name.company and other.company:
        return stem_key(name.text) == stem_key(other.text)
    return resembles(name.text, other.text)


def _is_go_between(candidate: WeighedName) -> bool:
    return candidate.name.mention in _GO_BETWEENS and not candidate.has(HEADS_PAGE)


def _fullest(page: Page, winner: WeighedName, own: list[WeighedName]) -> Name:
    """The logo names the brand, and the small print adds its trade or its legal form."""
    if winner.name.company or winner.name.mention is Mention.AS_SELLER:
        return winner.name
    key, length = name_key(winner.name.text), len(winner.name.text)
    longer = [one.name for one in own if name_key(one.name.text).startswith(key)]
    described = (name for name in longer if only_describes(name.text[length:], page.languages))
    return next((name for name in longer if name.company), None) or next(described, winner.name)


def _competes(other: WeighedName, winner: WeighedName, *, is_till: bool) -> bool:
    if other.has(OTHER_WRITER):  # Unless two things show that the winner wrote the letter.
        return Support.ECHO not in winner.supports
    if other.has(CALLED_SELLER) and not winner.has(CALLED_SELLER):
        return True
    if _is_go_between(winner):
        return other.has(HEADS_PAGE) or other.name.company is not None
    if _is_go_between(other) and winner.has(HEADS_PAGE) and winner.has_address:
        return False
    # Under an invoice's letterhead comes its addressee, however much is printed about it.
    is_passed_over = other.is_letterhead and not other.has(ADDRESSED)
    if is_passed_over and not is_till and winner.supports.isdisjoint((Support.PLACE, Support.ECHO)):
        return True
    if score_of(winner.clues) - score_of(other.clues) >= _CLEAR_LEAD:
        return False
    is_beside = abs(other.name.spot.line - winner.name.spot.line) <= _NEIGHBOURING_LINES
    is_brand = is_beside and not (other.name.company and winner.name.company)
    return not is_brand and len(other.supports) > 1


def _doubts(winner: WeighedName, rivals: list[WeighedName]) -> Iterator[str]:
    """What a second witness could settle."""
    if rivals:
        yield "another name has as good a claim"
    is_introduced = winner.name.mention is Mention.AS_SELLER
    if len(winner.supports) < 2 and not is_introduced:
        yield "no second clue shows that it is the seller's"
    elif not winner.stands_by_itself and winner.supports.isdisjoint((Support.PLACE, Support.ECHO)):
        yield "another name stands before it"


def _disputes(
    page: Page, parties: Parties, winner: WeighedName, every: list[WeighedName], is_mended: bool
) -> Iterator[str]:
    """What no second witness can settle, since it would read the same text."""
    is_echoed = Support.ECHO in winner.supports
    if is_mended:
        yield "letters that OCR confuses were changed"
    elif is_garbled(winner.name.text):
        yield "some letters are garbled"
    elif _confidence(page, winner.name.parts) < _LEGIBLE and not is_echoed:
        yield "OCR is not sure of its letters"
    is_only_address = not any(one.has_address for one in every if one is not winner)
    is_lone = winner.is_bare and winner.has_address and is_only_address and not is_echoed
    if winner.has(ADDRESSED, OTHER_WRITER) or (
        is_lone and not parties.buyer and _is_in_a_window(page, winner)
    ):
        yield "it may be the addressee"
    if not is_echoed and any(_may_be_first_half(other.name, winner.name) for other in every):
        yield "the line above may be part of it"


def _may_be_first_half(upper: Name, name: Name) -> bool:
    """Whether a company of one word stands right under a longer name in the same style."""
    if upper.company or not name.company or upper.spot.line + 1 != name.parts[0].line:
        return False
    stem = name.company.stem
    is_same_style = upper.text.isupper() == stem.isupper() and not resembles(upper.text, stem)
    return stem.isalpha() and " " in upper.text and is_same_style


def _is_in_a_window(page: Page, candidate: WeighedName) -> bool:
    """A text layer leaves a logo out, so a letter's only name and address may be the buyer's."""
    if candidate.name.mention is not Mention.ALONE or candidate.name.after.strip(" ."):
        return False
    box = page.lines[candidate.name.spot.line].row.box
    if page.origin is TextOrigin.PDF and box and box.y > _LETTERHEAD_LINES * box.height:
        return True
    return any(phrase("salutation").match(line.text) for line in page.lines[:_SALUTATION_LINES])


def _confidence(page: Page, parts: tuple[Spot, ...]) -> float:
    cells = (page.lines[spot.line].row.cells[spot.column] for spot in parts)
    return min(1.0 if cell.confidence is None else cell.confidence for cell in cells)
