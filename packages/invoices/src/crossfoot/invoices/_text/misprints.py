"""Undoing OCR's slips in a name, where the printed letters are beyond doubt."""

import re
from itertools import pairwise

from .companies import paired_forms
from .labels import trade_words

_LOOK_ALIKE = ("hmn", "fpe", "il1tj", "o0dq", "vyu", "gc6", "s5", "b83r", "rn", "ec", "ao")
_SHORTEST_WORD = 6
_LETTERS_A_SLIP = 4
_WORD = re.compile(r"[A-Za-z\d]+")
_CAPITAL_IN_WORD = re.compile(r"(?<=[a-z])I(?=[b-df-km-qv-z]|\b)")
_SLASH_IN_FORM = re.compile(r"(?<= )([AS])[71]([BS])$")
_ZERO_IN_WORD = re.compile(r"(?<=[A-Za-z])0(?=[A-Za-z])")


def repair_name(name: str) -> str:
    name = _SLASH_IN_FORM.sub(r"\1/\2", name)
    name = _CAPITAL_IN_WORD.sub("l", name)
    name = _ZERO_IN_WORD.sub(lambda zero: "O" if name[zero.end()].isupper() else "o", name)
    return _legal_form(_WORD.sub(lambda word: _trade_word(word[0]), name))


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
    slips = [pair for pair in zip(read, word, strict=True) if pair[0] != pair[1]]
    return len(slips) == 1 or all(_alike(*pair) for pair in slips)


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
