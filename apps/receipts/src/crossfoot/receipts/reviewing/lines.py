"""A line under review, and the products that a person is offered for it."""

from collections.abc import Callable, Iterator, Sequence

from attrs import frozen

from crossfoot.collaboration import Identification, LineStatus, ReviewReason
from crossfoot.core import Box, ItemEvidence
from crossfoot.review import Mistake, shuffled
from crossfoot.scoring import ProductReference

from ..comparison.case_file import LineCase

WHOLE_PAGE = Box(x=0, y=0, width=1, height=1)
MOST_CHOICES = 9
"""One for each digit on the keyboard."""
_OF_THE_RECEIPT = (ReviewReason.ARITHMETIC_FAILED, ReviewReason.OCR_ARTIFACT_ERROR)


@frozen(kw_only=True)
class ProductChoice:
    title: str
    url: str = ""
    is_family: bool = False


@frozen(kw_only=True)
class LineScan:
    """A strip of a receipt. Both boxes are in fractions of one page."""

    render: Callable[[], bytes]
    strip: Box
    line: Box | None


@frozen(kw_only=True)
class LineToReview:
    evidence: ItemEvidence
    found: tuple[Identification, ...]
    """Every arm's answer, or the only one."""
    scan: LineScan | None = None
    purchases: int = 1
    """How often its shop printed it."""
    drafts: tuple[LineCase, ...] = ()
    """The cases that its answer adds to the case file, if they are not there."""

    @property
    def suggestion(self) -> ProductChoice | None:
        """The best guess, unless the arms have different ones."""
        first, *others = {next(_ranked(found), None) for found in self.found} or {None}
        return None if others else first

    @property
    def choices(self) -> list[ProductChoice]:
        """Best first. With several arms, in an order that shows none of their rankings."""
        places: dict[ProductChoice, int] = {}
        for found in self.found:
            for place, choice in enumerate(_ranked(found)):
                places[choice] = min(place, places.get(choice, place))
        mixed = shuffled(places, self.evidence.name)
        best = sorted(mixed, key=places.__getitem__)[:MOST_CHOICES]
        return best if len(self.found) == 1 else [choice for choice in mixed if choice in best]

    @property
    def reasons(self) -> Sequence[ReviewReason]:
        """Why it needs a person. With several arms, only what is not about an arm's answer."""
        reasons = dict.fromkeys(reason for found in self.found for reason in found.reasons)
        return [reason for reason in reasons if len(self.found) == 1 or reason in _OF_THE_RECEIPT]


def line_mistakes(label: ProductReference, found: Identification) -> Iterator[Mistake]:
    expected = label.name or label.family or " or ".join(label.urls) or "a review"
    if found.status is LineStatus.REVIEW:
        reasons = ", ".join(reason.replace("_", " ") for reason in found.reasons)
        yield Mistake(what="sent to review", expected=expected, got=reasons)
    else:
        yield Mistake(what=found.status, expected=expected, got=found.name or "")


def _ranked(found: Identification) -> Iterator[ProductChoice]:
    if found.status is LineStatus.FAMILY and found.name:
        yield ProductChoice(title=found.name, is_family=True)
    for one in filter(None, (found.product, found.suggestion, *found.members, *found.candidates)):
        yield ProductChoice(title=one.title, url=one.url)
