"""A long message in parts that fit, each with the headings that govern it."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from ._fields import Field
from ._rows import Layout, MessageLine, OfferRow

SHORT_ROWS = 3
"""A message with no more rows than this is one request, whatever comes of it."""

_MOST_ROWS = 12
# A phone's ten fields take about 45 tokens. Most items fill only some of a longer list of fields.
_TOKENS_A_FIELD, _MOST_TOKENS_AN_ITEM = 6, 160
_MOST_FOOTERS, _LONGEST_REPEATED = 3, 300


@frozen(kw_only=True)
class Part:
    """The text of one request, and the rows that it asks about."""

    text: str
    rows: Sequence[OfferRow]


def rows_in_a_part(fields: Sequence[Field], output_tokens: int) -> int:
    an_item = min(_TOKENS_A_FIELD * (len(fields) + 1), _MOST_TOKENS_AN_ITEM)
    return max(1, min(_MOST_ROWS, output_tokens // an_item))


def split_message(layout: Layout, size: int | None) -> list[Part]:
    """Parts of at most `size` rows, cut at headings where those allow."""
    if size is None or len(layout.rows) <= max(size, SHORT_ROWS):
        return [Part(text=layout.message, rows=layout.rows)]
    groups: list[list[OfferRow]] = [[]]
    for section in _sections(layout.rows, size):
        if len(groups[-1]) + len(section) > size:
            groups.append([])
        groups[-1] += section
    return [part_of(layout, rows) for rows in groups]


def halves(layout: Layout, rows: Sequence[OfferRow]) -> list[Part]:
    middle = (len(rows) + 1) // 2
    return [part_of(layout, half) for half in (rows[:middle], rows[middle:]) if half]


def part_of(layout: Layout, rows: Sequence[OfferRow]) -> Part:
    """The rows' own lines, under their headings and above the message's footers."""
    lines: list[MessageLine] = []
    for row in rows:
        repeated = [line for line in row.headings if line not in row.above]
        lines += [*filter(_is_brief, repeated), *row.above, row.line, *row.remarks]
    footers = layout.footers
    if rows[-1] is not layout.rows[-1]:
        footers = list(filter(_is_brief, footers[:_MOST_FOOTERS]))
    texts = {line: "\n" * line.opens_paragraph + line.wording.text for line in lines + footers}
    if rows[0].ditto:
        texts[rows[0].line] = f"{rows[0].ditto.text.strip()} {rows[0].line.wording.text}"
    return Part(text="\n".join(texts.values()).strip(), rows=rows)


def _is_brief(line: MessageLine) -> bool:
    return len(line.wording.text) <= _LONGEST_REPEATED


def _sections(rows: Sequence[OfferRow], size: int) -> Iterator[Sequence[OfferRow]]:
    """The runs of rows between headings, with a long run cut into equal pieces."""
    starts = [n for n, row in enumerate(rows) if not n or row.above]
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
        length = end - start
        count = -(-length // size)
        for piece in range(count):
            yield rows[start + length * piece // count : start + length * (piece + 1) // count]
