"""A family's name: the words that its titles share, as one of them spells them."""

import math
import re
from collections.abc import Collection, Hashable, Mapping

from crossfoot.core import product_name, search_words

from ._data import word_list
from ._title import Title

_SHARED = 0.9
"""The least share of a family's weight whose titles hold every word of its name."""
_PIECE = re.compile(r"([^\s/–—-]+)([/-](?=\w))?")
_DECORATION = re.compile(r"[®™©()\[\]\"“”*]|[,;:]$")


def shared_places(
    title: Title, places: Collection[int], weights: Mapping[Title, float]
) -> tuple[set[int], set[Title]]:
    """The places whose words nearly all of the weighted titles hold, and the titles that do."""
    terms = {other: set(_terms(other)) for other in weights}
    own = _terms(title)
    holders = {place: {t for t in weights if own[place] in terms[t]} for place in places}

    def weight(titles: Collection[Title]) -> float:
        return math.fsum(weights[other] for other in titles)

    shared, kept = set(), set(weights)
    for place in sorted(places, key=lambda place: (-weight(holders[place]), place)):
        if weight(kept & holders[place]) >= _SHARED * weight(weights):
            shared.add(place)
            kept &= holders[place]
    return shared, kept


def spell_name(title: Title, places: Collection[int]) -> str:
    """The title's words at these places, as it spells them."""
    kept = set(places)
    for place in sorted(places, reverse=True):
        is_stranded = place > 0 and place - 1 not in places
        if is_stranded and any(title.words[p] == title.words[place] for p in kept - {place}):
            kept.remove(place)
    name, place = "", 0
    for piece, separator in _PIECE.findall(product_name(title.hit.title)):
        words = search_words(piece)
        start, place = place, place + len(words)
        # "With" needs a word on each side, and "Dairy-Free" without "Free" is its opposite.
        is_joiner = piece == "&" or (start > 0 and "".join(words) in word_list("joiners"))
        if is_joiner:
            is_kept = kept.issuperset(range(start - 1, place + 1))
        else:
            is_kept = bool(words) and kept.issuperset(range(start, place))
            is_kept = is_kept and (title.words[place : place + 1] != ["free"] or place in kept)
        if is_kept:
            name += _DECORATION.sub("", piece) + (separator if separator and place in kept else " ")
    return name.rstrip(" /-")


def _terms(title: Title) -> list[Hashable]:
    """What each place holds: its word, or the whole size that the word is a part of."""
    terms: list[Hashable] = list(title.words)
    for start, end, size in title.sizes:
        terms[start:end] = [size] * (end - start)
    return terms
