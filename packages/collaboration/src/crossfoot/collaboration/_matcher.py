"""Ranks search hits against the receipt's own text, and says whether that singles one out."""

import math
from collections.abc import Mapping, Sequence

from attrs import frozen

from crossfoot.core import Candidate

from ._alignment import Alignment, Title, align_all
from ._tokens import Line

_KEPT = 8
_ABSENT = 4.0
_VERIFIED = 0.85
_EQUAL_FIT = 1.5
_SUPPORTING = 3.0


@frozen(kw_only=True)
class Ranking:
    candidates: tuple[Candidate, ...] = ()
    ambiguous: tuple[Candidate, ...] = ()
    is_explained: bool = False
    """Whether the best title accounts for the whole line, so that searching on cannot help."""
    score: float = -math.inf

    @property
    def verified(self) -> Candidate | None:
        return next((c for c in self.candidates[:1] if c.verified), None)


@frozen(kw_only=True)
class _Fit:
    alignment: Alignment
    line: Line
    source_ids: tuple[str, ...]


def rank(lines: Mapping[Line, Sequence[str]], products: Sequence[Sequence[Title]]) -> Ranking:
    """Rank products, each with the titles seen for it, against readings, each with its ids."""
    titles = [title for product in products for title in product]
    aligned = {line: dict(zip(titles, align_all(line, titles), strict=True)) for line in lines}
    fits = [fit for product in products if (fit := _best_fit(product, lines, aligned))]
    if not fits:
        return Ranking()
    fits.sort(key=lambda fit: (-round(fit.alignment.score, 6), fit.alignment.title.hit.url))
    best = fits[0]
    top = best.alignment.score
    odds = [math.exp(fit.alignment.score - top) for fit in fits]
    total = sum(odds) + math.exp(_ABSENT - top)
    is_explained = _explains(best)
    equals = [
        place
        for place, fit in enumerate(fits)
        if is_explained and top - fit.alignment.score < _EQUAL_FIT and _explains(fit)
    ]
    is_verified = (
        is_explained and len(equals) == 1 and bool(best.source_ids) and 1 / total >= _VERIFIED
    )
    candidates = [
        Candidate(
            title=fit.alignment.title.hit.title,
            url=fit.alignment.title.hit.url,
            confidence=round(odds[place] / total, 3),
            verified=is_verified and place == 0,
            support=fit.alignment.support(),
            source_ids=fit.source_ids,
        )
        for place, fit in enumerate(fits[: max([_KEPT - 1, *equals]) + 1])
    ]
    return Ranking(
        candidates=tuple(candidates[:_KEPT]),
        ambiguous=tuple(candidates[place] for place in equals) if len(equals) > 1 else (),
        is_explained=is_explained,
        score=top,
    )


def _best_fit(
    titles: Sequence[Title],
    lines: Mapping[Line, Sequence[str]],
    aligned: Mapping[Line, Mapping[Title, Alignment]],
) -> _Fit | None:
    line, best = max(
        ((line, aligned[line][title]) for line in lines for title in titles),
        key=lambda pair: pair[1].score,
    )
    if not any(step.gain > 0 for step in best.steps):
        return None
    source_ids = tuple(
        source
        for other, sources in lines.items()
        if best.score - aligned[other][best.title].score < _SUPPORTING
        for source in sources
    )
    return _Fit(alignment=best, line=line, source_ids=source_ids)


def _explains(fit: _Fit) -> bool:
    steps = fit.alignment.steps
    return fit.line.is_whole and all(
        step.end or step.kind in ("code", "unlisted") or len(step.token.text) == 1 for step in steps
    )
