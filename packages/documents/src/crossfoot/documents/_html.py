"""Rows from HTML, as a browser shows it."""

import re

from selectolax.lexbor import LexborHTMLParser

from crossfoot.core import MIB, DocumentText, TextOrigin

from ._charsets import decoded_markup
from ._layout import are_cents, raised
from ._limits import TEXT
from ._plain import from_lines
from ._styles import Look, Styles
from ._workers import in_worker

# Embedded pictures and styles make a page far longer than its text.
_MAX_MARKUP = 8 * MIB
_FEW_TAGS = 1000
_MAX_TABLE_DEPTH = 32
_WHITE_SPACE = re.compile(r"[ \t\r\n\f]+")
_CENTS = re.compile(r"[0-9]{1,3}(?=\s*(?:[^\w\s]|[A-Z]{3}|[a-zł]{2}|Kč)?\s*$)")
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "br", "caption", "center", "div", "dl", "dt"),
    *("footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "ol", "p"),
    *("pre", "section", "ul"),
}

Lines = list[str]


def html_text(data: bytes) -> DocumentText:
    markup = decoded_markup(data)
    kept = markup[:_MAX_MARKUP].encode()
    # Many tags, or one crafted selector, can take far longer than a page's size suggests.
    is_plain = kept.count(b"<") <= _FEW_TAGS and b"<style" not in kept.lower()
    lines = _lines(kept) if is_plain else in_worker(TEXT, _lines, kept)
    return from_lines(lines, TextOrigin.HTML, truncated=len(markup) > _MAX_MARKUP)


def _lines(markup: bytes) -> str:
    tree = LexborHTMLParser(_with_table(markup.decode()))
    styles, page = Styles(tree), _Page()
    # Not by recursion, since pages nest deeper than Python does.
    path = [("", Look(), iter([tree.root] if tree.root else []))]
    while path:
        tag, look, children = path[-1]
        node = next(children, None)
        if node is None:
            page.close(tag)
            path.pop()
        elif node.tag == "-text":
            page.write(node.text_content or "", look)
        elif node.tag and node.tag[0].isalpha() and (inner := styles.look_of(node, look)):
            page.open(node.tag)
            path.append((node.tag, inner, iter(node.iter(include_text=True))))
    return "\n".join(page.finish())


def _with_table(markup: str) -> str:
    """Rows that were copied out of their table, which HTML would run together."""
    first = re.search(r"(?i)<t(?:able|r|d|h)[\s>]", markup)
    if first is None or first[0][:3].lower() == "<ta":
        return markup
    end = max((tag.end() for tag in re.finditer(r"(?i)</t[rdh]>", markup)), default=0)
    end = end if end > first.start() else len(markup)
    return f"{markup[: first.start()]}<table>{markup[first.start() : end]}</table>{markup[end:]}"


class _Page:
    """Lays a page out as lines of text, with a tab between the cells of a table's row."""

    def __init__(self) -> None:
        # The page, then each table that is open: its finished lines and its open row's cells.
        self._tables: list[tuple[Lines, list[Lines]]] = [([], [[]])]
        self._line: list[str] = []
        self._last_look = Look()
        self._preformatted = False
        self._after_span = False

    def finish(self) -> Lines:
        self._end_row()
        return self._tables[0][0]

    def open(self, tag: str) -> None:
        if tag == "table" and len(self._tables) < _MAX_TABLE_DEPTH:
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

    def close(self, tag: str) -> None:
        if tag == "table" and len(self._tables) > 1:
            self._end_table()
        elif tag in _BLOCKS and tag != "dt":
            self._end_line()
            self._preformatted &= tag != "pre"
        self._after_span |= tag in ("span", "label")

    def write(self, text: str, look: Look) -> None:
        if not look.is_seen:
            # A layout sets its gaps to no size, and the words on either side stay apart.
            text = " " if _WHITE_SPACE.fullmatch(text) else ""
        before = self._line[-1][-1] if self._line else " "
        if not self._preformatted:
            text = _WHITE_SPACE.sub(" ", text).removeprefix(" " if before == " " else "")
        # Styles usually push touching spans apart, as in <span>Total</span><span>9.00</span>.
        if self._after_span and before.isalpha() and text[:1].isdigit():
            text = f" {text}"
        self._after_span = False
        if text.strip():
            text, self._last_look = self._with_raised_digits(text, look), look
        self._line += [text] if text else []

    def _with_raised_digits(self, text: str, look: Look) -> str:
        last = self._last_look
        is_set_apart = look.raised > last.raised or are_cents(look.size / last.size)
        figure = "".join(self._line[-3:]).rstrip(" ") if is_set_apart else ""
        if not (figure[-1:].isdecimal() and _CENTS.match(text.lstrip())):
            return text
        self._line[-3:] = [figure]
        return raised(text.lstrip())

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
