"""Two numbers that are printed as a pair, as RAM and storage are in `8/256`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import frozen

from crossfoot.core import FieldValue

from ._conventions import ApprovedItem
from ._draft import Draft
from ._records import Span
from ._wording import Wording

_PAIR = re.compile(r"(?<![\w/+.,])(\d{1,6})[/+](\d{1,6})(?![\d/+]|[.,]\d)")
_FEWEST_PAIRS, _NEARLY_ALWAYS = 10, 0.9


@frozen(kw_only=True)
class Pairing:
    approved: dict[str, frozenset[FieldValue]]
    """The two fields in order, with the values that each has had, which rule out `10/10`."""

    def mend(self, draft: Draft, row: Wording) -> None:
        """Only where the row has one such pair, and the model has no value from elsewhere."""
        found = [
            dict(zip(self.approved, pair, strict=True))
            for pair in _pairs(row)
            if all(n in known for (n, _), known in zip(pair, self.approved.values(), strict=True))
        ]
        if len(found) != 1:
            return
        slots = [span for _, span in found[0].values()]
        given = [draft.spans[name] for name in self.approved if name in draft.spans]
        if all(any(map(span.overlaps, slots)) for span in given):
            for name, (number, span) in found[0].items():
                if draft.values.get(name) != number or name not in draft.spans:
                    draft.complete(name, number, span)


def learn_pairing(items: Sequence[ApprovedItem]) -> Pairing | None:
    pairs = [(item, pair) for item in items for row in item.scope[:1] for pair in _pairs(row)]
    counts = Counter(
        (first, second)
        for item, ((left, _), (right, _)) in pairs
        for first in item.values
        for second in item.values
        if first != second and (item.values[first], item.values[second]) == (left, right)
    )
    for names, count in counts.most_common(1):
        if count >= max(_FEWEST_PAIRS, _NEARLY_ALWAYS * len(pairs)):
            values = {
                n: frozenset(item.values[n] for item in items if n in item.values) for n in names
            }
            return Pairing(approved=values)
    return None


def _pairs(row: Wording) -> Iterator[list[tuple[int, Span]]]:
    for found in _PAIR.finditer(row.folded):
        yield [(int(found[side]), row.span_of(*found.span(side))) for side in (1, 2)]
