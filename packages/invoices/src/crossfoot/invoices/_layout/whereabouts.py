"""The countries of a document's seller and buyer."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from attrs import frozen

from .._records import Clue, score_of
from .._text.labels import Tag
from .._text.places import are_only_hints, country_clues, leading, usual_rates
from .page import Line, Page, Spot

_LETTERHEAD_LINES = 12
_MOST_LINES = 120
_AN_ADDRESS = 3
"""The score of clues that only an address gives."""


@frozen(kw_only=True, slots=False)
class Whereabouts:
    """Each answer is worked out when it is first asked for. Many documents need none."""

    page: Page
    buyer: frozenset[Spot]
    details: Sequence[str]
    """The seller's address, and how to reach it."""
    country_of_form: str | None
    """The country that the seller's legal form belongs to."""
    is_till: bool

    @cached_property
    def seller(self) -> set[str]:
        """The countries that the seller may be in."""
        return leading(self.clues) or ({self.country_of_form} if self.country_of_form else set())

    @cached_property
    def clues(self) -> dict[str, list[Clue]]:
        lines = self._lines
        taxes = [line.text for line in lines if line.amounts and Tag.TAX in line.label.tags]
        if self.is_till:  # It has no recipient, so all but its items is about the seller.
            priced = [line.index for line in lines if any(a.point for a in line.amounts)] or [0]
            start = max(priced[0], _LETTERHEAD_LINES)
            ends = (line for line in lines if not start <= line.index <= priced[-1])
            between = (line for line in lines if start <= line.index <= priced[-1])
            return self._clues([*self.details, *self._texts(ends)], [*taxes, *self._texts(between)])
        own = self._clues(self.details, taxes)
        if leading(own) or not (self._of_buyer or self._is_domestic_by_addresses):
            return own
        return self._clues(self._texts(lines), taxes)

    @cached_property
    def abroad(self) -> set[str]:
        """The other countries that an address on the page is in."""
        clues = self._clues(line.text for line in self._lines if not line.amounts)
        found = {country for country, each in clues.items() if score_of(each) >= _AN_ADDRESS}
        return (found | self._of_buyer) - self.seller

    @property
    def is_only_hinted(self) -> bool:
        """Whether the seller's country rests on habits of print, and on no address or name."""
        clues = [clue for country in self.seller for clue in self.clues.get(country, ())]
        return bool(clues) and are_only_hints(clues)

    @property
    def is_domestic(self) -> bool:
        """Whether the page shows that the buyer is in the seller's country."""
        return not self.abroad and bool(self._of_buyer or self._is_domestic_by_addresses)

    @property
    def charges_local_tax(self) -> bool:
        rates = usual_rates(self.seller)
        taxes = (line for line in self._lines if Tag.TAX in line.label.tags and line.amounts)
        return any(
            line.amounts[-1].value and (rates.intersection(line.rates) or not self.abroad)
            for line in taxes
        )

    @cached_property
    def _of_buyer(self) -> set[str]:
        texts = [self.page.cell(spot) for spot in sorted(self.buyer)]
        return leading(country_clues(texts, self.page.languages))

    @cached_property
    def _is_domestic_by_addresses(self) -> bool:
        """With two addresses in one country and none elsewhere, it is the seller's either way."""
        texts = {line.text for line in self._lines[: 3 * _LETTERHEAD_LINES] if not line.amounts}
        each = (self._clues([text]).items() for text in texts)
        found = [c for clues in each for c, its in clues if score_of(its) > _AN_ADDRESS]
        return len(found) > 1 and len(set(found)) == 1

    @cached_property
    def _lines(self) -> list[Line]:
        lines = self.page.lines
        return lines[: _MOST_LINES // 2] + lines[_MOST_LINES // 2 :][-_MOST_LINES // 2 :]

    def _texts(self, lines: Iterable[Line]) -> list[str]:
        """The lines without the buyer's cells, the prices, or a waiter who is called Jordan."""
        unpriced = (line for line in lines if not any(a.point for a in line.amounts))
        unpriced = (line for line in unpriced if not _opens_with_staff(line))
        cells = ([s for s in self.page.spots(line) if s not in self.buyer] for line in unpriced)
        return ["  ".join(map(self.page.cell, spots)) for spots in cells]

    def _clues(self, texts: Iterable[str], elsewhere: Iterable[str] = ()) -> dict[str, list[Clue]]:
        return country_clues(texts, self.page.languages, elsewhere=elsewhere)


def _opens_with_staff(line: Line) -> bool:
    return (
        Tag.TILL in line.label.tags and line.label.position(Tag.TILL) == 0 and not line.has_digits
    )
