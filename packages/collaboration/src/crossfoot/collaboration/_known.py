"""The lines that a person confirmed, and the file that holds them."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from attrs import astuple, evolve, fields_dict, frozen

from crossfoot.core import MIB, Hit, InputError, csv_text, read_table

from ._alignment import Alignment, StepKind, align_all
from ._categories import find_kind
from ._title import Title
from ._tokens import PrintedLine, parse_line

MAX_BYTES = 16 * MIB
_LATEST = 20
_LONGEST_BRAND, _LONGEST_MEANING = 2, 3
_MISREADING = 0.85
"""Lines this alike may be two readings of one."""
_AS_LETTERS = str.maketrans("0158", "oisb")

_parsed = lru_cache(maxsize=65536)(parse_line)


@frozen(kw_only=True)
class Confirmation:
    """What a person says that a line stood for, on one purchase."""

    line: str
    title: str
    url: str = ""
    """Empty for a family, whose name is then the title."""
    shop: str = ""
    """Empty when it holds for every shop."""


class KnownLines:
    """Confirmations, oldest first. They teach their own lines, and their abbreviations."""

    def __init__(self, confirmations: Iterable[Confirmation] = ()) -> None:
        self.confirmations = tuple(confirmations)
        if not all(isinstance(row, Confirmation) for row in self.confirmations):
            raise InputError("KnownLines takes Confirmation records; for a file, use read_known.")
        self._by_line: dict[str, list[Confirmation]] = {}
        self._by_token: dict[str, list[Confirmation]] = {}
        for row in self.confirmations:
            line = _parsed(row.line)
            self._by_line.setdefault(_key(line), []).append(row)
            for word in set(line.words):
                self._by_token.setdefault(word, []).append(row)

    def __len__(self) -> int:
        return len(self.confirmations)

    def without(self, lines: Iterable[str]) -> "KnownLines":
        """All but the confirmations of these lines, and of what may be misreadings of them."""
        left_out = {
            key
            for line in set(map(_parsed, lines))
            for text in {_key(line), "".join(line.words)}
            for key in get_close_matches(text, self._by_line, len(self) or 1, _MISREADING)
        }
        return KnownLines(c for c in self.confirmations if _key(_parsed(c.line)) not in left_out)

    def of_line(self, line: PrintedLine, is_here: Callable[[str], bool]) -> list[Confirmation]:
        """The confirmations of this very line, in the shops that `is_here` accepts."""
        rows = self._by_line.get(_key(line), []) if line.tokens and line.is_whole else []
        return [row for row in rows if is_here(row.shop)]

    def annotate(self, line: PrintedLine, is_here: Callable[[str], bool]) -> PrintedLine:
        """The line, with the words that each of its tokens has stood for."""
        tokens = []
        for token in line.tokens:
            rows = [row for row in self._by_token.get(token.text, ()) if is_here(row.shop)]
            taught = (pair for row in reversed(rows[-_LATEST:]) for pair in _abbreviations(row))
            meanings = dict.fromkeys(words for text, words in taught if text == token.text)
            tokens.append(evolve(token, meanings=tuple(meanings)))
        return evolve(line, tokens=tuple(tokens))

    def to_csv(self) -> str:
        """The text of a file that `read_known` reads."""
        return csv_text(list(fields_dict(Confirmation)), map(astuple, self.confirmations))


def read_known(path: Path) -> KnownLines:
    """Read a table with the columns `line`, `title`, `url` and optionally `shop`."""
    table = read_table(path, required=("line", "title", "url"), limit=MAX_BYTES)
    places = {name: table.position(name) for name in fields_dict(Confirmation)}
    confirmations = []
    for number, cells in table.rows:
        row = Confirmation(**{name: cells[at] for name, at in places.items() if at is not None})
        if not row.line or not row.title:
            raise InputError(f"{path}, line {number}: a confirmation needs a line and a title")
        confirmations.append(row)
    return KnownLines(confirmations)


def _key(line: PrintedLine) -> str:
    """A line without what OCR most often changes: its spaces, and digits inside words."""
    return "".join(t.text.translate(_AS_LETTERS) if t.is_word else t.text for t in line.tokens)


@lru_cache(maxsize=4096)
def _abbreviations(row: Confirmation) -> list[tuple[str, tuple[str, ...]]]:
    """Each token that is no whole word of the title, with the words that it may have stood for."""
    [fit] = align_all(_parsed(row.line), [Title(Hit(title=row.title, url=row.url))])
    return [
        (step.token.text, words)
        for index, step in enumerate(fit.steps)
        if step.token.is_word and len(step.token.text) > 1
        for start, end in _spans(fit, index)
        if (words := tuple(fit.title.words[start:end])) != (step.token.text,)
    ]


def _spans(fit: Alignment, index: int) -> list[tuple[int, int]]:
    """A token that spells nothing, between others that do, takes the words left in its place."""
    step, words, printed = fit.steps[index], fit.title.words, fit.printed
    if step.kind in (StepKind.SPELT, StepKind.FAR_FETCHED):
        return [(step.start, step.end)]
    neighbours = [*fit.steps[:index][-1:], *fit.steps[index + 1 :][:1]]
    is_placed = neighbours and all(other.end > other.start for other in neighbours)
    # A plain word such as FROZEN means what it says, even if the title leaves it out.
    if step.kind is not StepKind.UNEXPLAINED or not is_placed or find_kind([step.token.text]):
        return []
    start = end = fit.steps[index - 1].end if index else 0
    while end < len(words) and end not in printed and words[end].isalpha():
        end += 1
    if index == 0:
        # It is the brand, and nothing shows where that ends.
        return [(0, length) for length in range(min(end, _LONGEST_BRAND), 0, -1)]
    return [(start, end)] if 0 < end - start <= _LONGEST_MEANING else []
