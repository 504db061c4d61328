"""Which of a title's words explain which printed tokens, and how much that is worth.

A score is a natural logarithm: how much likelier this product is to be printed as this line than
a product picked at random. So explaining a rare token is worth much, a common one little, and
each prominent word of the title that went unprinted counts against it.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crossfoot.core import Hit, TokenSupport, search_words

from ._abbreviation import describe, initials, run_chances, word_chance
from ._tokens import Line, Size, Token, find_sizes, is_number

_MAX_WORDS = 48
_BEAM = 4
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")

# How prominent each part of a title is: a till is likelier to print the more prominent.
_BRAND = 3.0
_COMMON_WORD = 0.5
_PER_RARITY = 0.06
_MINOR = 0.1
_BASE = 0.5
_OMISSION = 0.25

_BRAND_RUN, _INNER_RUN = 0.8, 0.05
_PART_OF_BRAND = 0.3
_OUT_OF_ORDER = -0.7
_UNEXPLAINED = 0.03
_UNPRINTED_BRAND = -1.0
_PER_LETTER = 1 / 14
_SIZE_MATCH, _NUMBER_MATCH, _SIZE_CONFLICT = 4.0, 3.0, -5.0
_BARCODE, _ITEM_NUMBER = 25.0, 6.0
_BARCODE_DIGITS = 8


class Link(NamedTuple):
    """One way for the title's words from `start` to `end` to print a token."""

    start: int
    end: int
    chance: float
    prominence: float


class Title:
    """A hit's words, with how rare and how prominent each is."""

    def __init__(self, hit: Hit) -> None:
        self.hit = hit
        words = search_words(hit.title)
        self.words = words[:_MAX_WORDS]
        if hit.listing and len(hit.listing.rarity) == len(words):
            self.rarity: Sequence[int] = hit.listing.rarity
            self.brand_words = hit.listing.brand_words
        else:
            # With no catalogue to count in, longer words are rarer and titles open with a brand.
            self.rarity = [min(4 + len(word) // 2, 9) for word in self.words]
            self.brand_words = 1 if len(words) > 2 else 0
        self.prominence = [
            _COMMON_WORD + _PER_RARITY * rarity if len(word) > 2 and word.isalpha() else _MINOR
            for word, rarity in zip(self.words, self.rarity, strict=False)
        ]
        for place in _asides(hit.title):
            self.prominence[place : place + 1] = [_MINOR] * (place < len(self.words))
        self.sizes: list[tuple[int, int, Size]] = []
        if not all(map(str.isalpha, self.words)):
            self.sizes = [(a, b, size) for a, b, size in find_sizes(self.words) if size]
        for start, end, _ in self.sizes:
            self.prominence[start:end] = [_MINOR] * (end - start)
        for place in range(min(self.brand_words, len(self.words))):
            self.prominence[place] = _BRAND / self.brand_words
        self.total = _BASE + sum(self.prominence)
        self._links: dict[str, list[Link]] = {}

    def links(self, token: str) -> list[Link]:
        if token not in self._links:
            self._links[token] = list(self._find_links(token))
        return self._links[token]

    def _find_links(self, token: str) -> Iterator[Link]:
        firsts = initials(token)
        for start, word in enumerate(self.words):
            if word[0] not in firsts:
                continue
            if chance := word_chance(token, word):
                yield Link(start, start + 1, chance, self.prominence[start])
            if start + 1 < len(self.words) and self.words[start + 1][0] in token[1:]:
                for end, chance in run_chances(token, self.words, start):
                    joining = _BRAND_RUN if start == 0 else _INNER_RUN
                    yield Link(start, end, chance * joining, sum(self.prominence[start:end]))


class Step(NamedTuple):
    """What became of one token. With no words, it is unexplained."""

    token: Token
    gain: float
    start: int = 0
    end: int = 0
    kind: str = ""


class Alignment(NamedTuple):
    score: float
    steps: tuple[Step, ...]
    title: Title
    unprinted: float

    def support(self) -> tuple[TokenSupport, ...]:
        found = []
        for step in self.steps:
            words = tuple(self.title.words[step.start : step.end])
            kind = step.kind or (describe(step.token.text, words) if words else "unexplained")
            found.append(TokenSupport(token=step.token.text, words=words, kind=kind))
        return tuple(found)


def align_all(line: Line, titles: Sequence[Title]) -> list[Alignment]:
    backgrounds = {word: _background(word, titles) for word in line.words}
    return [_align(line, title, backgrounds) for title in titles]


def _background(token: str, titles: Sequence[Title]) -> float:
    """The chance that a random product prints the token, judged by the words that were found."""
    sources = {
        tuple(title.words[link.start : link.end]): link.chance
        * 2.0 ** -max(title.rarity[link.start : link.end])
        for title in titles
        for link in title.links(token)
    }
    return (sum(sources.values()) + _PER_LETTER ** min(len(token), 5)) / 5


def _align(line: Line, title: Title, backgrounds: dict[str, float]) -> Alignment:
    """A beam search in which each word explains at most one token."""
    beam: list[tuple[float, int, int, tuple[Step, ...]]] = [(0.0, 0, 0, ())]
    for token in line.tokens:
        if token.text in backgrounds:
            steps = _word_steps(token, title, backgrounds[token.text])
        else:
            steps = _number_steps(token, title)
        grown = []
        for step in steps:
            words = (1 << step.end) - (1 << step.start)
            for score, used, last, taken in beam:
                if not used & words:
                    order = _OUT_OF_ORDER if words and step.start < last else 0.0
                    grown.append(
                        (score + step.gain + order, used | words, step.end or last, (*taken, step))
                    )
        grown.sort(key=lambda path: -path[0])
        beam = grown[:_BEAM]
    return max(
        (_finish(title, score, used, taken) for score, used, _, taken in beam),
        key=lambda a: a.score,
    )


def _finish(title: Title, score: float, used: int, steps: tuple[Step, ...]) -> Alignment:
    brand = title.brand_words
    unprinted = sum(
        p for place, p in enumerate(title.prominence) if not used >> place & 1 and place >= brand
    )
    if brand and not used & ((1 << brand) - 1):
        score += _UNPRINTED_BRAND
    return Alignment(score - _OMISSION * unprinted, steps, title, unprinted)


def _word_steps(token: Token, title: Title, background: float) -> list[Step]:
    steps = [Step(token, math.log(_UNEXPLAINED))]
    for link in title.links(token.text):
        ratio = link.chance * link.prominence / title.total / background
        if ratio > _UNEXPLAINED:
            steps.append(Step(token, math.log(ratio), link.start, link.end))
    return steps


def _number_steps(token: Token, title: Title) -> list[Step]:
    if token.size:
        return _size_steps(token, token.size, title)
    if token.is_code and title.hit.listing and title.hit.listing.has_code:
        is_barcode = len(token.text.lstrip("0")) >= _BARCODE_DIGITS
        return [Step(token, _BARCODE if is_barcode else _ITEM_NUMBER, kind="code")]
    return [
        Step(token, 0.0, kind="unlisted" if token.is_code else ""),
        *(
            Step(token, _NUMBER_MATCH, place, place + 1, "number")
            for place, word in enumerate(title.words)
            if is_number(word) and float(word) == float(token.text)
        ),
    ]


def _size_steps(token: Token, size: Size, title: Title) -> list[Step]:
    if matches := [(start, end) for start, end, other in title.sizes if size.equals(other)]:
        return [Step(token, 0.0), *(Step(token, _SIZE_MATCH, *at, "size") for at in matches)]
    if any(other.measure == size.measure for _, _, other in title.sizes):
        return [Step(token, _SIZE_CONFLICT, kind="other_size")]
    # Many titles leave their size out, but a percentage is part of a product's name.
    return [Step(token, 0.0, kind="" if size.measure == "percent" else "unlisted")]


def _asides(title: str) -> Iterator[int]:
    """The places of the words in brackets."""
    for aside in _ASIDE.finditer(title):
        before = len(search_words(title[: aside.start()]))
        yield from range(before, before + len(search_words(aside[0])))
