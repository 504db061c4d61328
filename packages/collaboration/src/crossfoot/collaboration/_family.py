"""Families: what can be said of a line that does not single out one product."""

import math
import re
from collections.abc import Collection, Hashable, Mapping, Sequence

from attrs import frozen

from crossfoot.core import product_name, search_words

from ._alignment import Alignment, Kind, Match
from ._categories import could_name_kind
from ._data import word_list
from ._title import Title

FAMILY_REACH = 4.0
"""How far behind the best title's score a member's may be."""
_FLATTENING = 0.5
"""People buy a variety with a long title almost as often as one with a short title."""
_SHARED = 0.9
"""The least share of a family's weight whose titles hold every word of its name."""
_CLEAR_LEAD = 2.4
"""How far a product's score must be ahead of another title that explains the line."""
_WHOLE_RANGE = 3000
_OWN_WORD = 13
"""The rarity of a word that is as good as a product's name."""
_ONE_KIND = 0.8
_LEAST_ODDS = 0.25
"""The family's, against those of a product that was not found."""
_JOINERS = ("a", "and", "by", "for", "in", "n", "of", "on", "the", "with")
_PIECE = re.compile(r"([^\s/–—-]+)([/-](?=\w))?")
_DECORATION = re.compile(r"[®™©()\[\]\"“”*]|[,;:]$")


@frozen(kw_only=True)
class Family:
    name: str
    members: tuple[Match, ...]
    titles: tuple[Title, ...]
    """What its category is read from."""


def is_singled_out(near: Sequence[Match]) -> bool:
    """Whether the line prints enough to claim the best title, brand and variety included."""
    best, *others = near
    fit, rivals = best.fit, [other.fit for other in others if other.explains]
    if any(step.kind in (Kind.BARCODE, Kind.ITEM_NUMBER) for step in fit.steps):
        return True
    if rivals and fit.score - rivals[0].score < _CLEAR_LEAD:
        return False
    if not (unprinted := _unprinted(fit)):
        return True
    if rivals or _is_marked(fit.title, unprinted) or not _prints_kind(fit):
        return False
    # A shop's whole range would list the other brands and varieties, if there were any.
    title, listing = fit.title, fit.title.hit.listing
    if listing is None or listing.catalog_size < _WHOLE_RANGE or len(fit.line.words) < 2:
        return False
    has_own_word = any(title.rarity[place] >= _OWN_WORD for place in fit.printed)
    return has_own_word or (0 in fit.printed and bool(fit.printed - _brand_and_kind(title)))


def find_family(near: Sequence[Match], absent: float) -> Family | None:
    """The family of the best match, if the titles that fit about as well are of its kind."""
    best = near[0]
    if not best.explains and not _prints_brand_and_kind(best.fit):
        return None
    members = [m for m in near if _is_relative(m, best)]
    odds = {m.fit.title: math.exp(m.fit.score - best.fit.score) for m in near}
    held = sum(odds[m.fit.title] for m in members)
    if held < _ONE_KIND * sum(odds.values()):
        return None
    if best.fit.score + math.log(held) - absent < math.log(_LEAST_ODDS):
        return None
    weights = {m.fit.title: odds[m.fit.title] ** _FLATTENING for m in members}
    # Another member may spell a joined token with other words, so those must be shared too.
    spelt = {step.start for step in best.fit.steps if step.end == step.start + 1}
    places, holders = shared_places(best.fit.title, _nameable(members) - spelt, weights)
    members = [m for m in members if m.fit.title in holders]
    if not (name := spell_name(best.fit.title, places | spelt)):
        return None
    return Family(name=name, members=tuple(members), titles=tuple(m.fit.title for m in members))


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
        is_joiner = piece == "&" or (start > 0 and "".join(words) in _JOINERS)
        if is_joiner:
            is_kept = kept.issuperset(range(start - 1, place + 1))
        else:
            is_kept = bool(words) and kept.issuperset(range(start, place))
            is_kept = is_kept and (title.words[place : place + 1] != ["free"] or place in kept)
        if is_kept:
            name += _DECORATION.sub("", piece) + (separator if separator and place in kept else " ")
    return name.rstrip(" /-")


def _nameable(members: Sequence[Match]) -> set[int]:
    """The places of the best title that a family's name may hold, if its members share them."""
    fit, title = members[0].fit, members[0].fit.title
    unprinted = _unprinted(fit)
    varieties = {frozenset(m.fit.title.words[p] for p in m.fit.title.varieties) for m in members}
    is_one_variety = len(varieties) == 1 and unprinted & title.varieties
    if not members[0].explains or is_one_variety or _is_marked(title, unprinted):
        # Nothing shows which of the other words belong to this variety alone.
        return fit.printed | (_brand_and_kind(title) - unprinted)
    return set(range(len(title.words))) - (unprinted - title.varieties)


def _unprinted(fit: Alignment) -> set[int]:
    """The places of the varieties that went unprinted, and of the brand if all of it did."""
    printed, brand = fit.printed, set(range(fit.title.brand_words))
    spelt = {fit.title.words[place] for place in printed}
    varieties = {place for place in fit.title.varieties if fit.title.words[place] not in spelt}
    return varieties | (set() if brand & printed else brand)


def _is_marked(title: Title, places: Collection[int]) -> bool:
    """Whether one of the words is such as "diet". Some brands sell nothing that is not organic."""
    return any(title.words[place] in word_list("marked") - {"organic"} for place in places)


def _brand_and_kind(title: Title) -> set[int]:
    kind = range(title.kind.start, title.kind.end) if title.kind else ()
    return {*range(title.brand_words), *kind}


def _prints_kind(fit: Alignment) -> bool:
    return fit.title.kind is not None and fit.title.kind.end - 1 in fit.printed


def _prints_brand_and_kind(fit: Alignment) -> bool:
    """Whether a token that the title leaves over can be no more than another size or variety."""
    if not (fit.line.is_whole and fit.title.brand_words and 0 in fit.printed and _prints_kind(fit)):
        return False
    left_over = [s for s in fit.steps if s.start == s.end and s.kind is not Kind.TILL_WORD]
    # The last word says what a thing is: after PINEAPPLE, JCE is another kind of product.
    last = next((s for s in reversed(fit.steps) if s.token.is_word), None)
    is_other_kind = last is not None and last in left_over and could_name_kind(last.token.text)
    return len(left_over) <= 1 and not is_other_kind


def _is_relative(match: Match, best: Match) -> bool:
    explains = match.explains if best.explains else _prints_brand_and_kind(match.fit)
    return explains and match.fit.title.department == best.fit.title.department


def _terms(title: Title) -> list[Hashable]:
    """What each place holds: its word, or the whole size that the word is a part of."""
    terms: list[Hashable] = list(title.words)
    for start, end, size in title.sizes:
        terms[start:end] = [size] * (end - start)
    return terms
