"""Whether a line prints enough to claim one product, its brand and variety included."""

import math
from collections.abc import Sequence

from ._alignment import Alignment, Match, StepKind

VERIFIED = 0.85
"""The least share of the odds that a verified product holds."""
_CLEAR_LEAD = 2.4
"""How far its score must be ahead of another title that explains the line."""
_WHOLE_RANGE = 3000
"""A catalogue of this many products is taken for all that a shop sells."""
_OWN_WORD = 12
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
    if fit.names_other_kind:
        return False
    rivals = [other.fit for other in others if other.explains]
    if rivals and fit.score - rivals[0].score < _CLEAR_LEAD:
        return False
    listing = fit.title.hit.listing
    if listing and listing.catalog_size >= _WHOLE_RANGE:
        # A shop's whole range would list the other brands and varieties, if there were any.
        return not fit.unsupported or (not rivals and _is_specific(fit))
    # No list holds every variety's name, so two more words beside a bare brand and kind are one.
    return not fit.unsupported and (_prints_more_than_kind(fit) or len(fit.title.qualifiers) < 2)


def _line_would_say_so(other: Alignment, best: Alignment) -> bool:
    """Whether the other product would print "diet", or "organic" beside a wholly printed title."""
    is_wholly_printed = len(best.printed) == len(best.title.words)
    is_organic = any(other.title.words[place] == "organic" for place in other.unsupported)
    return other.omits_mark or (is_wholly_printed and is_organic)


def _is_specific(fit: Alignment) -> bool:
    """Whether the line prints the kind, and a word that few titles hold or a brand and more."""
    if fit.omits_mark or not fit.prints_kind or len(fit.line.words) < 2:
        return False
    has_own_word = any(fit.title.rarity[place] >= _OWN_WORD for place in fit.printed)
    return has_own_word or (0 in fit.printed and _prints_more_than_kind(fit))


def _prints_more_than_kind(fit: Alignment) -> bool:
    return bool(fit.printed - fit.title.brand_and_kind - fit.title.size_places)
