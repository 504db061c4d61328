"""A text cut into pieces, so that a page can mark some of them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from crossfoot.offers import Span

Pieces = list[tuple[str, str]]
"""Each piece of a text, with the captions of its marks or with none."""


def marked_pieces(text: str, marks: Iterable[tuple[Span, str]]) -> Pieces:
    """Marks may overlap, and may repeat."""
    starting, cuts = defaultdict(set), {0, len(text)}
    for span, caption in marks:
        starting[span.start].add((span.end, caption))
        cuts |= {span.start, span.end}
    pieces, current = [], set[tuple[int, str]]()
    for start, end in pairwise(sorted(cuts)):
        current = {mark for mark in current | starting[start] if mark[0] > start}
        pieces.append((text[start:end], ", ".join(sorted({caption for _, caption in current}))))
    return pieces


def first_span(text: str, printed: str) -> Span | None:
    found = printed and re.search(rf"(?<!\w){re.escape(printed)}(?!\w)", text, re.IGNORECASE)
    return Span(start=found.start(), end=found.end()) if found else None
