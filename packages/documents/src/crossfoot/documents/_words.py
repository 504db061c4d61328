"""The words of a PDF page, from its characters and where they lie."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from ctypes import addressof, c_double
from functools import cached_property
from itertools import pairwise
from statistics import median_low
from typing import Any, Self

import pypdfium2.raw as pdfium
from attrs import define, field

from ._layout import BASELINE, CELL_GAP, WORD_GAP, are_cents

Bounds = tuple[float, float, float, float]

_LIGATURES = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# PDFium marks a hyphen at the end of a line with one of the last two.
_SPELT = _LIGATURES | {"\u00ad": "-", "\x02": "-", "\ufffe": "-"}
_ON_THE_LINE = re.compile("[A-Za-z0-9]")
# All in heights of the text.
_SAME_PLACE = 0.25
_NARROWEST_SPACE = 0.24
_FEWEST_SPACED_LETTERS = 4


@define(eq=False)
class Snippet:
    """Characters that touch and that one of the page's objects draws.

    It is measured along and across its own direction of writing.
    """

    text: str
    owner: int
    """The address of that object."""
    characters: list[int]
    turns: int
    left: float
    right: float
    baseline: float
    size: float
    height: float
    """Of its font's box, which is a check on the size that the font states."""

    @cached_property
    def letters(self) -> int:
        """How many of its characters are sure to stand on the line, as "_" or "²" do not."""
        return len(_ON_THE_LINE.findall(self.text))

    @cached_property
    def body(self) -> Bounds:
        """The PDF rectangle of its ink, less the fringes that peep out from under a patch."""
        size = min(self.size, self.height)
        # A lone C or L has its only stroke at the very edge.
        inset = min(0.1 * size, 0.2 * (self.right - self.left)) if len(self.text) > 1 else 0
        rise, drop = (0.5, -0.1) if self.letters else (0.85, 0.3)
        foot, head = -self.baseline - drop * size, -self.baseline + rise * size
        upright = (self.left + inset, foot, self.right - inset, head)
        left, top, right, bottom = turn_box(upright, -self.turns % 4)
        return left, -bottom, right, -top


@define(eq=False)
class Word:
    text: str
    turns: int
    left: float
    right: float
    baseline: float
    size: float
    snippets: list[Snippet] = field(factory=list)
    before_space: bool = False

    @classmethod
    def starting_with(cls, first: Snippet) -> Self:
        return cls("", first.turns, first.left, first.right, first.baseline, first.size)


@define
class Lettering:
    words: list[Word] = field(factory=list)
    slanting: dict[int, str] = field(factory=dict)
    """By the object that draws it. It is a stamp or a watermark, and would land among the rows."""

    @property
    def stamps(self) -> tuple[str, ...]:
        # Some programs draw each letter as an object of its own.
        pieces = (
            text if len(text.strip()) < 2 else f"\n{text}\n" for text in self.slanting.values()
        )
        return tuple(filter(None, map(str.strip, "".join(pieces).split("\n"))))


def read_lettering(layer: Any, characters: Iterable[int]) -> Lettering:
    lettering = Lettering()
    word: Word | None = None
    edges = pdfium.FS_RECTF()
    space = ""
    for index in characters:
        code = pdfium.FPDFText_GetUnicode(layer, index)
        letter = chr(code) if code <= 0x10FFFF else "\ufffd"
        if letter.isspace():
            space = " "
            # PDFium's guessed spaces are left to the geometry.
            if word and not pdfium.FPDFText_IsGenerated(layer, index):
                word.before_space = True
            continue
        letter = _SPELT.get(letter, letter if letter.isprintable() else "\ufffd")
        pdfium.FPDFText_GetLooseCharBox(layer, index, edges)
        bounds = (edges.left, edges.bottom, edges.right, edges.top)
        drawn_by = pdfium.FPDFText_GetTextObject(layer, index)
        owner = addressof(drawn_by.contents) if drawn_by else 0
        follows = False
        if word and not word.before_space:
            left, top, right, bottom = turn_box(bounds, word.turns)
            follows = -0.7 * word.size < left - word.right < WORD_GAP * word.size
            follows = follows and top < word.baseline - BASELINE * word.size < bottom
        if word and follows and word.snippets[-1].owner == owner:
            snippet = word.snippets[-1]
            snippet.text += letter
            snippet.characters.append(index)
            snippet.right = max(snippet.right, right)
        elif pdfium.FPDFTextObj_GetTextRenderMode(drawn_by) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE:
            word = None
        elif started := _start_snippet(layer, index, letter, owner, bounds):
            snippet = started
            if not (word and follows) or _is_set_apart(snippet, word):
                word = Word.starting_with(snippet)
                lettering.words.append(word)
            word.snippets.append(snippet)
        else:
            lettering.slanting[owner] = lettering.slanting.get(owner, "") + space + letter
            word = None
        if word:
            word.text += letter
            word.right = max(word.right, snippet.right)
        space = ""
    return lettering


def as_printed(words: Sequence[Word]) -> list[Word]:
    """Words as a person reads them: each once, and whole despite letter spacing."""
    return _once_each(_without_letter_spacing(words))


def turn_box(bounds: Bounds, turns: int) -> Bounds:
    """A PDF rectangle as left, top, right and bottom, for text turned anticlockwise."""
    left, bottom, right, top = bounds
    if turns == 0:
        return left, -top, right, -bottom
    if turns == 1:
        return bottom, left, top, right
    if turns == 2:
        return -right, bottom, -left, top
    return -top, -right, -bottom, -left


def _start_snippet(
    layer: Any, index: int, letter: str, owner: int, bounds: Bounds
) -> Snippet | None:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(layer, index, matrix)
    font_size = pdfium.FPDFText_GetFontSize(layer, index)
    sign = -1 if font_size < 0 else 1
    quarters = math.atan2(sign * matrix.b, sign * matrix.a) / (math.pi / 2)
    if not math.isfinite(quarters + sum(bounds)) or abs(quarters - round(quarters)) > 0.15:
        return None
    turns = round(quarters) % 4
    left, top, right, bottom = turn_box(bounds, turns)
    x, y = c_double(), c_double()
    pdfium.FPDFText_GetCharOrigin(layer, index, x, y)
    size = abs(font_size) * math.hypot(matrix.c, matrix.d)
    # Bitmap fonts state a size in units of their own.
    if not (bottom - top) / 6 < size < (bottom - top) * 12:
        size = 1.4 * (bottom - top)
    if size <= 0:
        return None
    baseline = turn_box((x.value, y.value, x.value, y.value), turns)[1]
    return Snippet(letter, owner, [index], turns, left, right, baseline, size, bottom - top)


def _is_set_apart(digit: Snippet, word: Word) -> bool:
    last = word.snippets[-1]
    is_figure = last.text[-1].isdecimal() and digit.text.isdecimal()
    return is_figure and are_cents(
        digit.size / last.size, (last.baseline - digit.baseline) / last.size
    )


def _without_letter_spacing(words: Sequence[Word]) -> Iterator[Word]:
    """Letters that are set evenly apart, with no space typed between them, are one word."""
    chains = list(_chains(words))
    spacings = {
        round(median_low(map(_gap, chain, chain[1:])), 2)
        for chain in chains
        if len(chain) >= _FEWEST_SPACED_LETTERS and _is_spaced_out(chain)
    }
    for chain in chains:
        spacing = median_low(map(_gap, chain, chain[1:])) if len(chain) > 1 else 0
        # A short word, such as "20%", is known by the spacing of longer ones.
        is_spaced_out = (
            len(chain) > 1
            and _is_spaced_out(chain)
            and (len(chain) >= _FEWEST_SPACED_LETTERS or round(spacing, 2) in spacings)
        )
        word = chain[0]
        for after in chain[1:]:
            if is_spaced_out and _gap(word, after) < spacing + WORD_GAP:
                word.text, word.right = word.text + after.text, after.right
            else:
                yield word
                word = after
        if is_spaced_out and chain[-1].before_space:
            # The spacing on both sides of a typed space must not pass for a gap between columns.
            word.right += 2 * spacing * word.size
        yield word


def _chains(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Words that follow each other closely along one line, with no typed space between them."""
    start = 0
    for end, (word, after) in enumerate(pairwise(words), 1):
        is_level = word.turns == after.turns and abs(word.baseline - after.baseline) < 0.1
        if word.before_space or not is_level or not 0 < _gap(word, after) < CELL_GAP:
            yield words[start:end]
            start = end
    if words:
        yield words[start:]


def _is_spaced_out(chain: Sequence[Word]) -> bool:
    if sum(word.text.isalnum() for word in chain) < len(chain) / 2:  # Dots that lead to a figure.
        return False
    if all(len(word.text) == 1 for word in chain):
        return True
    # Kerning closes some of the gaps when they are narrow.
    is_narrow = median_low(map(_gap, chain, chain[1:])) < _NARROWEST_SPACE
    return is_narrow and sum(len(word.text) == 1 for word in chain) > len(chain) / 2


def _gap(word: Word, after: Word) -> float:
    return (after.left - word.right) / word.size


def _once_each(words: Iterable[Word]) -> list[Word]:
    """Bold is often faked by printing a word twice, and some programs draw a whole page twice."""
    kept: dict[tuple[str, int, int, int], Word] = {}
    for word in words:
        reach = _SAME_PLACE * word.size
        x, y = round(word.left / reach), round(word.baseline / reach)
        nearby = ((word.text, word.turns, x + i, y + j) for i in (-1, 0, 1) for j in (-1, 0, 1))
        twins = (
            place
            for place in nearby
            if (twin := kept.get(place))
            and math.hypot(twin.left - word.left, twin.baseline - word.baseline) < reach
        )
        kept[next(twins, (word.text, word.turns, x, y))] = word
    return list(kept.values())
