"""The rows of a PDF page's own text."""

from collections import Counter
from typing import Any

from crossfoot.core import Box

from ._layout import BASELINE, Fragment, box_around, group_rows, make_row
from ._page import PageReading
from ._visibility import hidden_snippets
from ._words import Lettering, as_printed, read_lettering, turn_box


def read_text_layer(page: Any, layer: Any, number: int, limit: int) -> PageReading:
    """The visible text among the first `limit` characters of a page's layer of text."""
    count = layer.count_chars()
    lettering = _visible_lettering(page, layer.raw, range(min(count, limit)))
    words = as_printed(lettering.words)
    written = Counter[int]()
    for word in words:
        written[word.turns] += len(word.text)
    rows, places = [], []
    # Text in another direction, such as a note up the margin, follows the main text.
    for turns, _ in written.most_common():
        left, top, right, bottom = turn_box(page.get_bbox(), turns)
        fragments = [
            Fragment(
                text=word.text,
                left=word.left - left,
                right=word.right - left,
                middle=word.baseline - BASELINE * word.size - top,
                height=word.size,
            )
            for word in words
            if word.turns == turns
            and left <= word.right
            and word.left <= right
            and top <= word.baseline <= bottom
        ]
        for members in group_rows(fragments):
            row = make_row([fragments[at] for at in members], number, (right - left, bottom - top))
            assert row.box is not None
            rows.append(row)
            places.append(_as_shown(row.box, (page.get_rotation() // 90 - turns) % 4))
    return PageReading(
        page=number,
        engine="pdfium",
        variant="text-layer",
        rows=tuple(rows),
        places=tuple(places),
        truncated=count > limit,
        stamps=lettering.stamps,
    )


def _visible_lettering(page: Any, layer: Any, characters: range) -> Lettering:
    lettering = read_lettering(layer, characters)
    snippets = hidden_snippets(page, lettering.words, lettering.slanting)
    hidden = {at for snippet in snippets for at in snippet.characters}
    if not hidden:
        return lettering
    return read_lettering(layer, (at for at in characters if at not in hidden))


def _as_shown(box: Box, clockwise_turns: int) -> Box:
    xs, ys = [box.x, box.x + box.width], [box.y, box.y + box.height]
    for _ in range(clockwise_turns):
        xs, ys = [1 - y for y in ys], xs
    return box_around(xs, ys, (1, 1))
