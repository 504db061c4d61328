"""How likely a till is to print a token for a word, or for a run of words.

A till keeps a word whole, cuts its end off, or drops letters: vowels and doubled letters readily,
other consonants reluctantly, and the first letter almost never. OCR may then misread a letter.
"""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import groupby

from crossfoot.core import LOOKALIKES

PLAUSIBLE = 2e-3
"""The chance of a spelling that a person would accept."""
_MAX_RUN = 4
_JOINERS = ("and", "n", "of", "the")
_RESPELT_ENDINGS = {"y": re.compile("(?<=.)ies?$"), "x": re.compile("(?<=..)ck(?:s|en)$")}
_VOWELS = "aeiouy"
_MAX_LETTERS = 24
_KEEP_VOWEL, _KEEP_DOUBLE, _KEEP_CONSONANT = 0.22, 0.3, 0.72
_CUT_SHARE = 0.35
"""Of shortened words, the share that is simply cut off."""
# The chance of each length, from no letters up, for a word alone and for one part of a run.
_LENGTHS_ALONE = (0.0, 0.02, 0.05, 0.16, 0.16, 0.09, 0.06, 0.04)
_LENGTHS_IN_RUN = (0.0, 0.4, 0.35, 0.15, 0.06, 0.03, 0.02, 0.01)
_WHOLE_ALONE, _WHOLE_IN_RUN, _OTHER_NUMBER = 0.5, 0.15, 0.3
_MISREAD_LETTER, _MISREAD_DIGIT = 0.004, 0.05
_NEGLIGIBLE = 1e-7
_CLIPPED_COMPOUND = 0.005
_STRAY_LETTER = 0.01
"""A flag or a plural that is printed hard against the token's end."""


@lru_cache(maxsize=65536)
def singular(word: str) -> str:
    """A stem that a word shares with its English plural."""
    if len(word) < 4:
        return word
    stem = word if word.endswith("ss") else word.removesuffix("s")
    if stem.endswith(("che", "ie", "oe", "she", "sse", "xe")):
        return stem[:-1]
    return stem[:-1] + "i" if stem.endswith("y") else stem


def initials(token: str) -> str:
    """The letters with which a word that the token stands for may start."""
    return token[0] + LOOKALIKES.get(token[0], "") + ("e" if token[0] == "x" else "")


@lru_cache(maxsize=65536)
def word_chance(token: str, word: str) -> float:
    if token == word:
        return _WHOLE_ALONE + (0.3 if len(word) <= 4 else 0)
    if not word.isalpha() or len(set(word)) == 1:  # AA is no abbreviation of AAA.
        return 0.0
    if singular(token) == singular(word):
        return _OTHER_NUMBER
    if _is_clipped_compound(token, word):
        return _CLIPPED_COMPOUND
    word = _as_printed(word, token)
    if token[0] != word[0] and not (len(token) > 2 and _holds(word, token[1:])):
        return 0.0  # With its first letter misread, the rest must be right.
    chances = _prefix_chances(token, word, in_run=False)
    missing = len(token) - (len(chances) - 1)
    if missing == 0:
        return chances[-1]
    if missing == 1 and token[-1] == "s" and len(token) > 3:
        return chances[-1] * _OTHER_NUMBER
    return chances[-1] * _STRAY_LETTER**missing if missing <= 2 and len(chances) > 3 else 0.0


def run_chances(token: str, words: Sequence[str], start: int) -> list[tuple[int, float]]:
    """For each run from `start` that could print the token: where it ends, and the chance."""
    found = []
    unspelt = {token: 1.0}
    for end in range(start + 1, min(start + _MAX_RUN, len(words)) + 1):
        word, rests = words[end - 1], dict[str, float]()
        if end == start + 1 and token[0] == "x" and word.startswith("ex"):
            word = word[1:]
        for rest, so_far in unspelt.items():
            if end > start + 1 and word in _JOINERS:
                rests[rest] = rests.get(rest, 0.0) + so_far
            if rest[0] == word[0] or end == start + 1 or rest[0].isdigit():
                for length, chance in enumerate(_prefix_chances(rest, word, in_run=True)):
                    if so_far * chance > _NEGLIGIBLE:
                        rests[rest[length:]] = rests.get(rest[length:], 0.0) + so_far * chance
        if (chance := rests.pop("", 0.0)) and end > start + 1:
            found.append((end, chance))
        if not (unspelt := rests):
            break
    return found


class Spelling(StrEnum):
    WORD = "word"
    PREFIX = "prefix"
    DROPPED_VOWELS = "dropped_vowels"
    DROPPED_LETTERS = "dropped_letters"
    INITIALS = "initials"
    JOINED_WORDS = "joined_words"
    OCR_DIGIT = "ocr_digit"
    OCR_CONFUSION = "ocr_confusion"
    STRAY_LETTERS = "stray_letters"


def describe(token: str, words: Sequence[str]) -> Spelling:
    """The way in which a token stands for words that could print it."""
    joined = _as_printed("".join(words), token)
    if singular(token) == singular(joined):
        return Spelling.WORD
    if not _holds(joined, token):
        if _holds(joined, token.removesuffix("s")):
            return Spelling.DROPPED_LETTERS
        if len(words) == 1 and len(_spellings(token, joined[:_MAX_LETTERS])) < len(token):
            return Spelling.STRAY_LETTERS
        letters = "".join(filter(str.isalpha, token))
        return Spelling.OCR_DIGIT if _holds(joined, letters) else Spelling.OCR_CONFUSION
    if len(words) > 1:
        return Spelling.INITIALS if len(token) == len(words) else Spelling.JOINED_WORDS
    if joined.startswith(token):
        return Spelling.PREFIX
    kept, whole = ([c for c, _ in groupby(text) if c not in _VOWELS] for text in (token, joined))
    return Spelling.DROPPED_VOWELS if kept == whole else Spelling.DROPPED_LETTERS


def _as_printed(word: str, token: str) -> str:
    """The form of the word that the token's own letters point to: XTRA, STIX, BRY for berries."""
    if token[0] == "x" and word.startswith("ex"):
        return word[1:]
    ending = _RESPELT_ENDINGS.get(token[-1])
    return ending.sub(token[-1], word) if ending else word


def _is_clipped_compound(token: str, word: str) -> bool:
    """Whether a word is cut to its initial and its second half, as in WMELON."""
    tail = singular(token[1:])
    is_long = len(tail) >= 4 and len(word) >= len(tail) + 4
    return is_long and token[0] == word[0] and singular(word).endswith(tail)


def _holds(text: str, letters: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


@lru_cache(maxsize=65536)
def _prefix_chances(token: str, word: str, *, in_run: bool) -> tuple[float, ...]:
    """At n, the chance that the word is printed as the token's first n letters, while any is."""
    if not word.isalpha():
        return (*[0.0] * len(word), 1.0) if token.startswith(word) else (0.0,)
    lengths = _LENGTHS_IN_RUN if in_run else _LENGTHS_ALONE
    whole = _WHOLE_IN_RUN if in_run else _WHOLE_ALONE
    chances = [0.0]
    for length, (cut, thinned) in enumerate(_spellings(token, word[:_MAX_LETTERS]), 1):
        if length == len(word):
            chances.append(whole * cut)
        else:
            shape = _CUT_SHARE * cut + (1 - _CUT_SHARE) * thinned
            chances.append(lengths[min(length, len(lengths) - 1)] * shape)
    return tuple(chances)


@lru_cache(maxsize=65536)
def _spellings(token: str, word: str) -> list[tuple[float, float]]:
    """For each prefix of the token: its chance from cutting the word, and from thinning it."""
    cut = _read_as(word[0], token[0])
    if not cut:
        return []
    keeps = _keep_chances(word)
    found = [(cut, cut)]
    ends = [(0, cut)]
    for length, printed in enumerate(token[1:], 1):
        cut *= _read_as(word[length], printed) if length < len(word) else 0.0
        similar = printed + LOOKALIKES.get(printed, "")
        reached, waiting, ends = dict(ends), 0.0, []
        for place in range(next(iter(reached)), len(word)):
            if waiting and word[place] in similar:
                ends.append((place, waiting * keeps[place] * _read_as(word[place], printed)))
            waiting = waiting * (1 - keeps[place]) + reached.get(place, 0.0)
        if not ends:
            break
        found.append((cut, sum(chance for _, chance in ends)))
    return found


@lru_cache(maxsize=65536)
def _keep_chances(word: str) -> list[float]:
    return [
        _KEEP_VOWEL if letter in _VOWELS else _KEEP_DOUBLE if letter == before else _KEEP_CONSONANT
        for before, letter in zip(f" {word}", word, strict=False)
    ]


def _read_as(letter: str, printed: str) -> float:
    if letter == printed:
        return 1.0
    if letter not in LOOKALIKES.get(printed, ""):
        return 0.0
    return _MISREAD_DIGIT if printed.isdigit() else _MISREAD_LETTER
