"""OCR's slips in a name: how to see them, and what the name probably is."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from .companies import paired_forms
from .labels import trade_words

_LOOK_ALIKE = ("hmn", "fpe", "il1tj", "o0dq", "vyu", "gc6", "s5", "b83r", "rn", "ec", "ao")
_SHORTEST_WORD = 6
_LETTERS_A_SLIP = 4
_WORD = re.compile(r"[A-Za-z\d]+")
_CAPITAL_IN_WORD = re.compile(r"(?<=[a-z])(?<!Mc)(?<!Mac)I(?=[b-df-kmo-qv-z]|\b)")
_SLASH_IN_FORM = re.compile(r"(?<= )([AS])[71]([BS])$")
_ONES_IN_WORD = re.compile(r"(?<=[a-z])(?:1+(?=[a-z])|(?<=[a-z]{3})11\b)")
_ZERO_IN_WORD = re.compile(r"(?<=[A-Za-z])0(?=[A-Za-z])")
_GARBLED = re.compile(
    r"[~^{}<>\\;?\ufffd]|[a-z][01]+[a-z]|[a-z]{3}11\b|[A-Z]{2}0[A-Z]|[.,]{2}\w"
    r"|[A-Z]{2}[a-z]+[A-Z]|([A-Za-z])\1{3}|^[.,&]|\"\""
)
_NEARLY_THE_SAME = 0.88


def is_garbled(name: str) -> bool:
    """Whether a name has signs, or digits inside its words, that no business would print."""
    return bool(_GARBLED.search(name))


@lru_cache(maxsize=4096)
def is_misprint_of(key: str, other: str) -> bool:
    """Whether the keys of two names differ in no more than about one letter in ten."""
    return SequenceMatcher(None, key, other, autojunk=False).ratio() >= _NEARLY_THE_SAME


def mended(name: str, *, is_blurred: bool) -> str:
    """A name with the letters that OCR confuses put right. Whole words change only if blurred."""
    name = _SLASH_IN_FORM.sub(r"\1/\2", name)
    name = _CAPITAL_IN_WORD.sub("l", name)
    name = _ONES_IN_WORD.sub(lambda ones: "l" * len(ones[0]), name)
    name = _ZERO_IN_WORD.sub(lambda zero: "O" if name[zero.end()].isupper() else "o", name)
    return _legal_form(_WORD.sub(lambda word: _trade_word(word[0]), name)) if is_blurred else name


def _legal_form(name: str) -> str:
    """In a form of two words, such as "Pty Ltd", one that is read rightly tells the other."""
    words = list(_WORD.finditer(name))
    for pair in pairwise(words[-4:]):
        read = [word[0].lower() for word in pair]
        if tuple(read) in paired_forms():
            return name
        for form in paired_forms():
            wrong = [n for n in (0, 1) if read[n] != form[n]]
            if len(wrong) == 1 and _is_slip_of(read[wrong[0]], form[wrong[0]]):
                word = pair[wrong[0]]
                return (
                    name[: word.start()] + _cased_like(form[wrong[0]], word[0]) + name[word.end() :]
                )
    return name


def _is_slip_of(read: str, word: str) -> bool:
    if len(read) != len(word):
        return any(word[:n] + word[n + 1 :] == read for n in range(len(word)))
    return all(a == b or _alike(a, b) for a, b in zip(read, word, strict=True))


def _trade_word(word: str) -> str:
    lower = word.lower()
    if len(word) < _SHORTEST_WORD or lower in trade_words():
        return word
    for known in trade_words():
        if len(known) == len(word):
            slips = [pair for pair in zip(lower, known, strict=True) if pair[0] != pair[1]]
            if len(slips) <= len(word) // _LETTERS_A_SLIP and all(_alike(*pair) for pair in slips):
                return _cased_like(known, word)
    return word


def _alike(first: str, second: str) -> bool:
    return any(first in group and second in group for group in _LOOK_ALIKE)


def _cased_like(word: str, model: str) -> str:
    return word.upper() if model.upper() == model else word.capitalize()
