"""Rows from plain text and HTML."""

import re
from collections import Counter
from html.parser import HTMLParser

from crossfoot.core import (
    MIB,
    Cause,
    DocumentError,
    DocumentText,
    InputError,
    TextOrigin,
    decode_text,
)

from ._source import MAX_CHARACTERS

# Embedded pictures and styles make a page far longer than its text.
_MAX_MARKUP = 8 * MIB
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_UNSHOWN = {"script", "style", "title", "template", "svg", "del", "s", "strike"}
_VOID = {"br", "hr", "img", "input", "meta", "link", "col", "area", "base", "wbr", "source"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "br", "caption", "center", "div", "dl", "dt"),
    *("footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "ol", "p"),
    *("pre", "section", "ul"),
}
_MAX_TABLE_DEPTH = 32

Lines = list[str]


def plain_text(data: bytes) -> DocumentText:
    return _document_text(_decode(data), TextOrigin.PLAIN)


def html_text(data: bytes) -> DocumentText:
    markup = _decode(data)
    page = _Page()
    try:
        # Never closed: that rereads an unfinished tag once for each "<" in it.
        page.feed(markup[:_MAX_MARKUP] + "<br>")
    except (AssertionError, ValueError):
        raise DocumentError("not valid HTML", Cause.SOURCE_UNREADABLE) from None
    return _document_text("\n".join(page.finish()), TextOrigin.HTML, len(markup) > _MAX_MARKUP)


def _decode(data: bytes) -> str:
    try:
        text = decode_text(data)
    except InputError as error:
        raise DocumentError(str(error), Cause.SOURCE_UNSUPPORTED) from None
    if "\0" in text:
        raise DocumentError("not text, a PDF or an image", Cause.SOURCE_UNSUPPORTED)
    return text


def _document_text(text: str, origin: TextOrigin, truncated: bool = False) -> DocumentText:
    rows = DocumentText.from_plain(text[:MAX_CHARACTERS]).rows
    return DocumentText(rows=rows, origin=origin, truncated=truncated or len(text) > MAX_CHARACTERS)


class _Page(HTMLParser):
    """Lays a page out as lines of text, with a tab between the cells of a table's row."""

    def __init__(self) -> None:
        super().__init__()
        # The page, then each table that is open: its finished lines and its open row's cells.
        self._tables: list[tuple[Lines, list[Lines]]] = [([], [[]])]
        self._line: list[str] = []
        self._hidden_by: str | None = None
        self._open_unseen = Counter[str]()
        self._preformatted = False
        self._after_span = False

    def finish(self) -> Lines:
        while len(self._tables) > 1:
            self._end_table()
        self._end_row()
        return self._tables[0][0]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if self._hidden_by:
            self._open_unseen[tag] += 1
        elif tag in _UNSHOWN or "hidden" in given or _HIDING.search(given.get("style") or ""):
            self._hidden_by = None if tag in _VOID else tag
            self._open_unseen = Counter([tag])
        elif tag == "table" and len(self._tables) < _MAX_TABLE_DEPTH:
            self._end_line()
            self._tables.append(([], [[]]))
        elif tag == "tr":
            self._end_row()
        elif tag in ("td", "th"):
            self._end_line()
            self._tables[-1][1].append([])
        elif tag == "dd":
            self._line.append("\t")
        elif tag in _BLOCKS:
            self._end_line()
            self._preformatted |= tag == "pre"

    def handle_endtag(self, tag: str) -> None:
        if self._hidden_by:
            self._open_unseen[tag] -= 1
            ends_its_parent = self._open_unseen[tag] < 0 and tag in ("div", "td", "tr", "table")
            if ends_its_parent or not self._open_unseen[self._hidden_by]:
                self._hidden_by = None
            if not ends_its_parent:
                return
        if tag == "table" and len(self._tables) > 1:
            self._end_table()
        elif tag in _BLOCKS and tag != "dt":
            self._end_line()
            self._preformatted &= tag != "pre"
        self._after_span |= tag in ("span", "label")

    def handle_data(self, data: str) -> None:
        if self._hidden_by:
            return
        before = self._line[-1][-1] if self._line else " "
        if not self._preformatted:
            data = _WHITE_SPACE.sub(" ", data).removeprefix(" " if before == " " else "")
        # Styles usually push touching spans apart, as in <span>Total</span><span>9.00</span>.
        if self._after_span and before.isalpha() and data[:1].isdigit():
            data = f" {data}"
        self._after_span = False
        self._line += [data] if data else []

    def _end_line(self) -> None:
        self._tables[-1][1][-1].extend("".join(self._line).strip().splitlines())
        self._line = []

    def _end_row(self) -> None:
        self._end_line()
        lines, cells = self._tables[-1]
        filled = [cell for cell in cells if cell]
        heights = {len(cell) for cell in filled}
        if len(heights) == 1 or sum(len(cell) > 1 for cell in filled) == 1:
            rows: list[Lines] = [[] for _ in range(max(heights))]
            for cell in filled:
                for row, text in zip(rows, cell, strict=False):
                    row.append(text)
            lines.extend("\t".join(row) for row in rows)
        else:
            # Blocks that only stand side by side, such as two addresses.
            lines.extend(line for cell in filled for line in cell)
        cells[:] = [[]]

    def _end_table(self) -> None:
        self._end_row()
        lines, _ = self._tables.pop()
        self._tables[-1][1][-1].extend(lines)
