"""One spelling for what looks or means the same: spaces, accents, look-alikes and markup."""

import re
import unicodedata

from attrs import evolve

from crossfoot.core import Row

_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_ODD_HYPHEN = re.compile("[\u2010-\u2012\u2212]")
_EMPHASIS = re.compile(r"([*_=~]{2,4}) ?[^*_=~](?:.*[^*_=~])?\1")
_GREEK_OR_CYRILLIC = re.compile("[\u0370-\u04ff]")
_AS_LATIN = str.maketrans(
    "аеорсухіјѕАВЕКМНОРСТУХІЈЅοΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "aeopcyxijsABEKMHOPCTYXIJSoABEZHIKMNOPTYX"
)


def respelled(rows: list[Row]) -> tuple[list[Row], frozenset[int]]:
    """The rows in their plain spelling, and which of them had letters that only look Latin.

    On a page that has other Greek or Cyrillic letters too, they are what they seem.
    """
    texts = [row.text for row in rows]
    foreign = [
        n for n, text in enumerate(texts) if not text.isascii() and _GREEK_OR_CYRILLIC.search(text)
    ]
    is_latin = not any(_GREEK_OR_CYRILLIC.search(texts[n].translate(_AS_LATIN)) for n in foreign)
    disguised = frozenset(foreign if is_latin else ())
    plain = [
        row if text.isascii() and text[:1].isalnum() else _plain(row, n in disguised)
        for n, (row, text) in enumerate(zip(rows, texts, strict=True))
    ]
    return plain, disguised


def is_quoted(row: Row) -> bool:
    """Whether it begins as the lines do that a mail quotes."""
    return row.cells[0].text.partition(" ")[0] == ">"


def _plain(row: Row, is_disguised: bool) -> Row:
    texts = [unicodedata.normalize("NFC", cell.text) for cell in row.cells]
    texts = [_ODD_HYPHEN.sub("-", _ODD_SPACE.sub(" ", text)) for text in texts]
    if is_quoted(row):
        texts[0] = texts[0].lstrip("> ")
    if is_disguised:
        texts = [text.translate(_AS_LATIN) for text in texts]
    if emphasis := _EMPHASIS.fullmatch("  ".join(texts)):
        texts[0] = texts[0].removeprefix(emphasis[1]).lstrip()
        texts[-1] = texts[-1].removesuffix(emphasis[1]).rstrip()
    if texts == [cell.text for cell in row.cells] or not any(texts):
        return row
    cells = (evolve(cell, text=text) for cell, text in zip(row.cells, texts, strict=True) if text)
    return evolve(row, cells=tuple(cells))
