"""A message as rows, each with the headings that govern it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import define, field

from crossfoot.core import FieldValue

from ._fields import Field
from ._prices import bare_price, count_details, marked_prices
from ._records import Span
from ._wording import Wording, stated_values

_LINE = re.compile(r"\S(?:[^\n\r\u2028]*\S)?")
_RULE = re.compile(r"[\W_]{3,}")
_WORD = re.compile(r"[^\W\d_]{2}")
_BETWEEN_OFFERS = re.compile(r"(?i)[,;|] | (?:/|&|and|aur) ")
_PROPERTY = re.compile(r"[^\W\d][\w ]{0,30}: ")
_FIRST_WORDS = re.compile(r"\W*(?:\d{1,3}[.)] ?)?(?:[^\W\d_]{2,} )+")
_NAMELESS = re.compile(r"(?i)\W*\d+(?:[ /+]|[gt]b)")
_DETAILS = re.compile(r"(?i)\b\d+ ?(?:[/+] ?\d|[gt]b\b)")
# These bounds keep the work for a row the same however long the message is.
_MOST_HEADINGS, _MOST_NEIGHBOURS = 8, 12
_SHORTEST_BARE_LIST = 4


@define(kw_only=True, eq=False)
class MessageLine:
    wording: Wording
    opens_paragraph: bool
    prices: list[Span] = field(factory=list)
    is_row: bool = False

    @property
    def style(self) -> tuple[str, bool]:
        """What sets a heading apart: the sign that opens it or its colon, and its capitals."""
        text = self.wording.text
        sign = ":" if text.endswith(":") else "" if text[0].isalnum() else text[0]
        return sign if sign.isascii() else "picture", text.isupper() and bool(_WORD.search(text))

    @property
    def is_marked(self) -> bool:
        return self.style[0] not in ("", "-", "(") or self.style[1]


@define(kw_only=True, eq=False)
class OfferRow:
    """One offer: a line, or a stretch of a line that holds several."""

    line: MessageLine
    headings: tuple[MessageLine, ...]
    """Outermost first. An offer of several lines has the earlier ones here."""
    above: tuple[MessageLine, ...]
    """The lines since the last row, and since its remarks."""
    remarks: list[MessageLine] = field(factory=list)
    """The lines that end the row's paragraph."""
    below: list[MessageLine] = field(factory=list)
    """Plain lines up to the next row, which may belong to either."""
    ditto: Wording | None = None
    """The name that an earlier row began with, where this one begins with none."""


@define(kw_only=True)
class Layout:
    message: str
    lines: list[MessageLine]
    rows: list[OfferRow]
    footers: list[MessageLine]
    """The lines after the last row, which may speak of every row."""

    def around(self, row: OfferRow) -> list[MessageLine]:
        """The other lines that may support a value of the row, nearest first."""
        near = [*row.remarks[:_MOST_NEIGHBOURS], *reversed(row.headings)]
        return [*near, *row.above[-_MOST_NEIGHBOURS:], *row.below, *self.footers[:_MOST_NEIGHBOURS]]


def read_layout(message: str, fields: Sequence[Field], *, every_line: bool = False) -> Layout:
    """`every_line` takes each plain line for a row, for a list whose rows show no numbers."""
    lines = list(_lines(message))
    if prices := [one for one in fields if one.is_price]:
        lines = [piece for line in _priced(lines, prices[0]) for piece in _offers_in(line)]
    if len(lines) == 1 and lines[0].prices:  # Most messages.
        lines[0].is_row = True
    else:
        _mark_rows(lines, every_line)
    rows: list[OfferRow] = []
    run: list[MessageLine] = []
    headings: list[MessageLine] = []
    for line in lines:
        if not line.is_row:
            run.append(line)
            continue
        plain = _plain_lines(run)
        if rows and (plain < len(run) or line.opens_paragraph):
            rows[-1].remarks, run = run[:plain], run[plain:]
        elif rows:
            rows[-1].below = run[:_MOST_NEIGHBOURS]
        headings = _governing(headings, run[-_MOST_HEADINGS:], fields)
        ditto = _ditto(rows[-1], line) if rows and not run else None
        rows.append(OfferRow(line=line, headings=tuple(headings), above=tuple(run), ditto=ditto))
        run = []
    if any(row.remarks or row.below for row in rows):
        plain = _plain_lines(run)
        rows[-1].remarks, run = run[:plain], run[plain:]
    return Layout(message=message, lines=lines, rows=rows, footers=run)


def _lines(message: str) -> Iterator[MessageLine]:
    """A ruled line counts as a blank one."""
    end = 0
    for found in _LINE.finditer(message):
        if not _RULE.fullmatch(found[0]):
            opens = not end or message.count("\n", end, found.start()) > 1
            end = found.end()
            yield MessageLine(wording=Wording(found[0], found.start()), opens_paragraph=opens)


def _priced(lines: list[MessageLine], price: Field) -> list[MessageLine]:
    for line in lines:
        line.prices = marked_prices(line.wording, price) or bare_price(line.wording, price)
    if len(lines) < _SHORTEST_BARE_LIST:
        return lines
    # `Rice 450` is a price only among many such lines, since `Honor 200` may be a heading.
    bare = {
        line: prices
        for line in lines
        if not line.prices and (prices := bare_price(line.wording, price, in_a_list=True))
    }
    for line, below in pairwise(lines):
        if below.prices and _NAMELESS.match(below.wording.text):
            bare.pop(line, None)
    priced = len(bare) + sum(bool(line.prices) for line in lines)
    if priced >= max(_SHORTEST_BARE_LIST, len(lines) / 2) and 2 * len(bare) >= priced:
        for line, prices in bare.items():
            line.prices = prices
    return lines


def _offers_in(line: MessageLine) -> Iterator[MessageLine]:
    """A line such as `a38 32k, a60 51k`, cut after each price that a separator follows."""
    text, origin = line.wording.text, line.wording.span.start
    start, prices = 0, line.prices[:1]
    for price, following in pairwise(line.prices):
        if cut := _BETWEEN_OFFERS.search(text, price.end - origin, following.start - origin):
            wording = Wording(text[start : cut.start()], origin + start)
            yield MessageLine(
                wording=wording, opens_paragraph=line.opens_paragraph and not start, prices=prices
            )
            start, prices = cut.end(), []
        prices.append(following)
    if start:
        line = MessageLine(wording=Wording(text[start:], origin + start), opens_paragraph=False)
    line.prices = prices
    yield line


def _mark_rows(lines: Sequence[MessageLine], every_line: bool) -> None:
    """A row has a price, or else has as many details as the rows around it."""
    details = {line: count_details(line.wording) - len(line.prices) for line in lines}
    priced = [line for line in lines if line.prices]
    signs = Counter(line.style[0] for line in priced or lines)
    usual = {sign for sign, count in signs.items() if 4 * count > signs.total()}
    shows_sizes = 2 * sum(bool(_DETAILS.search(one.wording.text)) for one in priced) > len(priced)
    detailed = {
        line
        for line in lines
        if details[line] >= 2 and not line.prices and not _PROPERTY.match(line.wording.text)
        if not shows_sizes or _DETAILS.search(line.wording.text)
        if line.style[0] in usual or line.style[0] not in ("*", "_", ":")
    }
    # Where prices stand nearly alone, or each follows details, an offer has several lines.
    stand_alone = 2 * sum(details[line] >= 2 for line in priced) < len(priced)
    following = sum(bool(line.prices) and above in detailed for above, line in pairwise(lines))
    if (stand_alone or 1 < following == len(priced)) and len(detailed) <= 3 * len(priced):
        detailed.clear()
    mostly_marked = 2 * sum(line.is_marked for line in lines) > len(lines)
    for line in lines:
        is_plain = line.style[0] in usual if mostly_marked else not line.is_marked
        line.is_row = bool(line.prices) or line in detailed or (every_line and is_plain)


def _plain_lines(run: Sequence[MessageLine]) -> int:
    """How many lines come before the first heading or new paragraph."""
    return next((n for n, one in enumerate(run) if one.is_marked or one.opens_paragraph), len(run))


def _governing(
    earlier: list[MessageLine], run: Sequence[MessageLine], fields: Sequence[Field]
) -> list[MessageLine]:
    """New headings end the last ones of their style, or on their subject, and all under those."""
    if not (run and earlier):
        return [*earlier, *run]
    keep = len(earlier)
    for line in reversed(run):
        alike = [n for n in range(keep) if earlier[n].style == line.style]
        same_sign = [n for n in range(keep) if earlier[n].style[0] == line.style[0] != ""]
        keep = (alike or same_sign * (len(run) == 1) or [keep])[-1]
    stated = [pair for line in run for pair in _subjects(line, fields)]
    for position, line in enumerate(earlier[:keep]):
        name, value = next(_subjects(line, fields), ("", ""))
        if any(name == other and value != new for other, new in stated):
            keep = position
            break
    return [*earlier[:keep], *run][-_MOST_HEADINGS:]


def _subjects(line: MessageLine, fields: Sequence[Field]) -> Iterator[tuple[str, FieldValue]]:
    return ((f.name, value) for f in fields for value in stated_values(line.wording, f))


def _ditto(previous: OfferRow, line: MessageLine) -> Wording | None:
    """`Samsung` for `A25 8/256` under `Samsung A15 6/128`, and `Samsung A15` for `8/256`."""
    earlier = previous.line.wording
    if _name_in(line.wording.text) == "":
        name = _name_in(earlier.text)
    elif _FIRST_WORDS.match(line.wording.text):
        return None
    else:
        name = found[0] if (found := _FIRST_WORDS.match(earlier.text)) else None
    return Wording(name, earlier.span.start) if name else previous.ditto


def _name_in(text: str) -> str | None:
    """What stands before details such as `8/256`, or None where there are none."""
    if not (details := _DETAILS.search(text)):
        return None
    name = text[: details.start()]
    return name if any(map(str.isalnum, name)) else ""
