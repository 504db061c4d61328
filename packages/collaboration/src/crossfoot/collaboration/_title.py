"""A product's title, and how likely a till is to print each of its words."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from crossfoot.core import Hit, product_name, search_words

from ._abbreviation import initials, run_chances, word_chance
from ._categories import DRINKS, PRODUCE, Department, ProductKind, find_kind, ingredient_department
from ._data import word_list
from ._tokens import Size, Token, find_sizes, is_number

_MAX_WORDS = 48
_MAX_STARTS = 10
_BOTTLE_UNITS = ("l", "ml", "cl", "liter", "litre")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")

# Prominence is relative: a till picks among a title's words in proportion to it.
_BRAND = 1.0
_WORD = 0.7
_PER_RARITY = 0.06
_NOUN = 1.2
_LAST = 0.5
_HEAD = 3.5
_MARKED = 3.0
_FILLER = 0.2
_DETAIL = 0.25
_MINOR = 0.1
_BASE = 0.5

# How readily a till joins words: those of a brand, any others, and a brand with what follows.
_OPENING_RUN, _INNER_RUN, _PAST_BRAND = 0.5, 0.03, 0.2
_PLAUSIBLE_RUN = 1e-4
_TAUGHT = 0.3
"""The chance that a till prints words as it was once confirmed to."""


class Link(NamedTuple):
    """One way for the title's words from `start` to `end` to print a token."""

    start: int
    end: int
    chance: float
    prominence: float
    is_taught: bool = False


class Title:
    def __init__(self, hit: Hit) -> None:
        self.hit = hit
        name = product_name(hit.title)
        words = search_words(name)
        self.words = words[:_MAX_WORDS]
        if hit.listing and len(hit.listing.rarity) == len(hit.listing.nouns) == len(words):
            self.rarity: Sequence[int] = hit.listing.rarity
            self.brand_words = min(hit.listing.brand_words, len(self.words))
            nouns = [tenths / 10 for tenths in hit.listing.nouns]
        else:
            # With no catalogue to count in, longer words are rarer and titles open with a brand.
            self.rarity = [min(4 + len(word) // 2, 9) for word in self.words]
            self.brand_words = 1 if len(words) > 2 else 0
            nouns = [0.25] * len(words)
        self.sizes: list[tuple[int, int, Size]] = []
        if not all(map(str.isalpha, self.words)):
            self.sizes = [(a, b, size) for a, b, size in find_sizes(self.words) if size]
        self.prominence = self._prominence(name, nouns)
        self.total = _BASE + sum(self.prominence)
        self._links: dict[str, list[Link]] = {}

    @cached_property
    def kind(self) -> ProductKind | None:
        return find_kind(self.words)

    @property
    def department(self) -> Department | None:
        if self.kind is None:
            return None
        is_bottled = any(self.words[end - 1] in _BOTTLE_UNITS for _, end, _ in self.sizes)
        return DRINKS if is_bottled and self.kind.department == PRODUCE else self.kind.department

    @property
    def brand_and_kind(self) -> set[int]:
        """The places of both."""
        kind = range(self.kind.start, self.kind.end) if self.kind else ()
        return {*range(self.brand_words), *kind}

    @property
    def size_places(self) -> set[int]:
        return {place for start, end, _ in self.sizes for place in range(start, end)}

    @property
    def qualifiers(self) -> set[int]:
        """The places of the words that say more than the brand, the kind and the size."""
        return {
            place
            for place, word in enumerate(self.words)
            if self.prominence[place] > _FILLER and not find_kind([word])
        } - self.brand_and_kind

    @cached_property
    def varieties(self) -> frozenset[int]:
        """The places of the words that name a flavour, a diet or a fat content."""
        kind = range(self.kind.start, self.kind.end) if self.kind else ()
        # A lone fruit may be the product, or the flavour of a drink that only its brand names.
        if self.brand_words and self.kind and self.kind.department == PRODUCE and len(kind) == 1:
            kind = ()
        marked, first = word_list("marked"), min(self.brand_words, 1)
        places = {
            place
            for place, word in enumerate(self.words)
            if place not in kind and (word in marked or (place >= first and self._is_variety(word)))
        }
        places.update([place - 1 for place in places if self.words[place] == "free" and place])
        for start, end, size in self.sizes:
            if size.measure == "percent" and size.number < 100:
                places.update(range(start, end))
        return frozenset(places)

    def is_same_product(self, other: "Title") -> bool:
        """Whether two titles at one address differ only by words that name no size or variety."""
        shorter, longer = sorted((self, other), key=lambda title: len(title.words))
        added = [p for p, word in enumerate(longer.words) if word not in shorter.words]
        return set(shorter.words) <= set(longer.words) and not any(
            place in longer.varieties or not longer.words[place].isalpha() for place in added
        )

    def links(self, token: Token) -> list[Link]:
        if token.text not in self._links:
            self._links[token.text] = list(self._find_links(token.text))
        spelt = self._links[token.text]
        return [*spelt, *self._taught_links(token.meanings)] if token.meanings else spelt

    def _taught_links(self, meanings: Sequence[tuple[str, ...]]) -> Iterator[Link]:
        for words in meanings:
            for start, end in enumerate(range(len(words), len(self.words) + 1)):
                if tuple(self.words[start:end]) == words:
                    yield Link(start, end, _TAUGHT, sum(self.prominence[start:end]), is_taught=True)

    def places_of(self, number: float) -> list[int]:
        return [p for p, word in enumerate(self.words) if is_number(word) and float(word) == number]

    def _is_variety(self, word: str) -> bool:
        if department := ingredient_department(word):
            return word not in word_list("classes") or department != self.department
        return word in word_list("varieties")

    def _prominence(self, name: str, nouns: Sequence[float]) -> list[float]:
        filler, marked, details = map(word_list, ("filler", "marked", "details"))
        minor = {*_asides(name), *self.size_places}
        weights, seen, share, head = [], set(), 1.0, None
        for place, word in enumerate(self.words):
            if word in details and head is not None:
                share = _DETAIL
            if place < self.brand_words:
                weight = _BRAND / self.brand_words
            elif place in minor or len(word) < 3 or not word.isalpha() or word in seen:
                weight = _MINOR
            elif word in filler:
                weight = _FILLER
            elif word in marked:
                weight = _MARKED
            else:
                weight = share * (_WORD + _PER_RARITY * self.rarity[place] + _NOUN * nouns[place])
                head = place if share == 1 else head
            seen.add(word)
            weights.append(weight)
        if head is not None:
            weights[head] += _LAST + _HEAD * nouns[head]
        return weights

    def _find_links(self, token: str) -> Iterator[Link]:
        firsts = initials(token)
        starts = [start for start, word in enumerate(self.words) if word[0] in firsts]
        for start in starts[:_MAX_STARTS]:
            if chance := word_chance(token, self.words[start]):
                yield Link(start, start + 1, chance, self.prominence[start])
            if any(later[0] in token[1:] for later in self.words[start + 1 : start + 3]):
                is_brand = False
                for end, chance in run_chances(token, self.words, start):
                    if end > self.brand_words > 0 and is_brand:
                        break  # The brand alone spells the token, so what follows is by chance.
                    is_brand = start == 0 and end == self.brand_words and chance > _PLAUSIBLE_RUN
                    joining = _OPENING_RUN if start == 0 else _INNER_RUN
                    if start < self.brand_words < end - 1 or 0 < start < self.brand_words < end:
                        joining *= _PAST_BRAND
                    yield Link(start, end, chance * joining, sum(self.prominence[start:end]))


def _asides(title: str) -> Iterator[int]:
    """The places of the words in brackets."""
    place = end = 0
    for aside in _ASIDE.finditer(title):
        start = place + len(search_words(title[end : aside.start()]))
        place, end = start + len(search_words(aside[0])), aside.end()
        yield from range(start, place)
