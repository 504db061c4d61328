"""Whether a line prints enough to claim one product, its brand and variety included."""

import math
from collections.abc import Sequence

from ._alignment import Alignment, Match, StepKind

VERIFIED = 0.88
"""The least share of the odds that a verified product holds."""
_CLEAR_LEAD = 2.4
"""How far its score must be ahead of another title that explains the line."""
_WHOLE_RANGE = 3000
"""A catalogue of this many products is taken for all that a shop sells."""
_OWN_WORD = 13
"""The rarity of a word that is as good as a product's name."""


def is_singled_out(near: Sequence[Match], absent: float) -> bool:
    """`near` is the best match and those close to it; `absent` scores a product not found."""
    fit = near[0].fit
    others = [other for other in near[1:] if not _line_would_say_so(other.fit, fit)]
    against = [absent, *(other.fit.score for other in others)]
    share = 1 / (1 + sum(math.exp(score - fit.score) for score in against))
    if not near[0].explains or share < VERIFIED:
        return False
    if any(step.kind in (StepKind.BARCODE, StepKind.ITEM_NUMBER) for step in fit.steps):
        return True
    if rivals := [other.fit for other in others if other.explains]:
        return not fit.unsupported and fit.score - rivals[0].score >= _CLEAR_LEAD
    return not fit.unsupported or _is_only_one_sold(fit)


def _line_would_say_so(other: Alignment, best: Alignment) -> bool:
    """Whether the other product would print "diet", or "organic" beside a wholly printed title."""
    is_wholly_printed = len(best.printed) == len(best.title.words)
    is_organic = any(other.title.words[place] == "organic" for place in other.unsupported)
    return other.omits_mark or (is_wholly_printed and is_organic)


def _is_only_one_sold(fit: Alignment) -> bool:
    """A shop's whole range would list the other brands and varieties, if there were any.

    The line must still say more than a brand and a kind, or print a word that few titles hold.
    """
    title, listing, printed = fit.title, fit.title.hit.listing, fit.printed
    if listing is None or listing.catalog_size < _WHOLE_RANGE:
        return False
    if fit.omits_mark or not fit.prints_kind or len(fit.line.words) < 2:
        return False
    has_own_word = any(title.rarity[place] >= _OWN_WORD for place in printed)
    return has_own_word or (0 in printed and bool(printed - title.brand_and_kind))
