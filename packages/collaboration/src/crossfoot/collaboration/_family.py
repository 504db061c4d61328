"""Families: what can be said of a line that does not single out one product."""

import math
from collections.abc import Sequence

from attrs import frozen

from ._alignment import Alignment, Match, StepKind
from ._categories import could_name_kind
from ._naming import shared_places, spell_name
from ._title import Title

_FLATTENING = 0.5
"""People buy a variety with a long title almost as often as one with a short title."""
_ONE_KIND = 0.8
"""The least share of the near titles' odds that the members hold."""
_LEAST_ODDS = 0.25
"""The members' odds, against those of a product that was not found."""


@frozen(kw_only=True)
class Family:
    name: str
    members: tuple[Match, ...]
    titles: tuple[Title, ...]
    """What its category is read from."""


def find_family(near: Sequence[Match], absent: float) -> Family | None:
    """The family of the best match, if the titles that fit about as well are of its kind."""
    best = near[0]
    if best.fit.names_other_kind or not (best.explains or _prints_brand_and_kind(best.fit)):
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


def _nameable(members: Sequence[Match]) -> set[int]:
    """The places of the best title that a family's name may hold, if its members share them."""
    fit, title = members[0].fit, members[0].fit.title
    varieties = {frozenset(m.fit.title.words[p] for p in m.fit.title.varieties) for m in members}
    is_one_variety = len(varieties) == 1 and bool(fit.unsupported & title.varieties)
    if len(members) == 1 or is_one_variety or fit.omits_mark or not members[0].explains:
        # Nothing shows which of the other words belong to this variety alone.
        return fit.printed | (title.brand_and_kind - fit.unsupported)
    return fit.without_sizes - (fit.unsupported - title.varieties)


def _prints_brand_and_kind(fit: Alignment) -> bool:
    """Whether a token that the title leaves over can be no more than another size or variety."""
    if not (fit.line.is_whole and fit.title.brand_words and 0 in fit.printed and fit.prints_kind):
        return False
    left_over = [s for s in fit.steps if s.start == s.end and s.kind is not StepKind.TILL_WORD]
    # The last word says what a thing is: after PINEAPPLE, JCE is another kind of product.
    last = next((s for s in reversed(fit.steps) if s.token.is_word), None)
    is_other_kind = last is not None and last in left_over and could_name_kind(last.token.text)
    return len(left_over) <= 1 and not is_other_kind


def _is_relative(match: Match, best: Match) -> bool:
    explains = match.explains if best.explains else _prints_brand_and_kind(match.fit)
    return explains and match.fit.title.department == best.fit.title.department
