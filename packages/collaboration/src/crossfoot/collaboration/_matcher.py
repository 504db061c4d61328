"""Ranks search hits against the receipt's own text, and says whether that singles one out."""

import math
from collections.abc import Mapping, Sequence

from attrs import frozen

from crossfoot.core import Candidate

from ._abbreviation import Spelling, describe
from ._alignment import Alignment, Kind, Step, align_all
from ._title import Title
from ._tokens import Line

_KEPT = 8
_VERIFIED = 0.88
"""The least share of the odds that a verified product holds."""
_ABSENT, _ABSENT_PER_UNPRINTED = 3.0, 0.15
"""The score of "a product that was not found". The more of the best title went unprinted, the
likelier it is that the line means a relative of it."""
_PARTLY_EXPLAINED = 0.5
"""A token that the best title leaves over may name another product, however far ahead it is."""
_EQUAL_FIT = 1.5
_SUPPORTING = 3.0


@frozen(kw_only=True)
class Ranking:
    candidates: tuple[Candidate, ...] = ()
    ambiguous: tuple[Candidate, ...] = ()
    is_explained: bool = False
    """Whether the best title accounts for the whole line."""
    score: float = -math.inf

    @property
    def verified(self) -> Candidate | None:
        return next((best for best in self.candidates[:1] if best.verified), None)


def rank(lines: Mapping[Line, Sequence[str]], products: Sequence[Sequence[Title]]) -> Ranking:
    """Rank products, each with the titles seen for it, against readings, each with its ids."""
    titles = [title for product in products for title in product]
    by_reading = [align_all(line, titles) for line in lines]
    by_title = dict(zip(titles, zip(*by_reading, strict=True), strict=True))
    fits = [
        max((fit for title in product for fit in by_title[title]), key=lambda fit: fit.score)
        for product in products
    ]
    fits = [fit for fit in fits if any(step.gain > 0 for step in fit.steps)]
    if not fits:
        return Ranking()
    fits.sort(key=lambda fit: (-round(fit.score, 6), fit.title.hit.url, fit.title.hit.title))
    best = fits[0]
    absent = _ABSENT + _ABSENT_PER_UNPRINTED * best.unprinted
    top = max(best.score, absent)
    total = math.exp(absent - top) + sum(math.exp(fit.score - top) for fit in fits)
    is_explained = _explains(best) and not any(
        _outweighs(other.line, best.line, lines) and not _explains(other)
        for other in by_title[best.title]
    )
    close = [fit for fit in fits if is_explained and best.score - fit.score < _EQUAL_FIT]
    equals = [fit for fit in close if _explains(fit)]

    def candidate(fit: Alignment) -> Candidate:
        share = math.exp(fit.score - top) / total
        source_ids = tuple(
            source
            for other in by_title[fit.title]
            if fit.score - other.score < _SUPPORTING or _explains(other)
            for source in lines[other.line]
        )
        return Candidate(
            title=fit.title.hit.title,
            url=fit.title.hit.url,
            confidence=round(share if is_explained else share * _PARTLY_EXPLAINED, 3),
            verified=fit is best and is_explained and bool(source_ids) and share >= _VERIFIED,
            support=fit.support(),
            source_ids=source_ids,
        )

    return Ranking(
        candidates=tuple(map(candidate, fits[:_KEPT])),
        ambiguous=tuple(map(candidate, equals)) if len(equals) > 1 else (),
        is_explained=is_explained,
        score=best.score,
    )


def _outweighs(fuller: Line, line: Line, sources: Mapping[Line, Sequence[str]]) -> bool:
    """Whether a reading fits only because it lost a token that as many OCR passes saw."""
    return set(fuller.tokens) > set(line.tokens) and len(sources[fuller]) >= len(sources[line])


def _explains(fit: Alignment) -> bool:
    """Whether the title accounts for every token. A token left over may be another flavour."""
    if not fit.line.is_whole:
        return False
    spellings = [
        describe(step.token.text, fit.title.words[step.start : step.end])
        for step in fit.steps
        if step.kind is Kind.SPELT
    ]
    kinds = [step.kind for step in fit.steps]
    if Kind.BARCODE in kinds and Kind.OTHER_SIZE not in kinds:
        return bool(spellings) or not fit.line.words
    # One changed letter makes another word as easily as a misreading does, so it needs company.
    misread = spellings.count(Spelling.OCR_CONFUSION)
    if Spelling.STRAY_LETTERS in spellings or 2 * misread > len(spellings) - misread:
        return False
    left_over = (Kind.UNEXPLAINED, Kind.FAR_FETCHED, Kind.OTHER_SIZE)
    return all(step.kind not in left_over or _is_flag(step, fit) for step in fit.steps)


def _is_flag(step: Step, fit: Alignment) -> bool:
    """A lone character at either end is a flag or a quantity, unless the title has its own."""
    text = step.token.text
    if len(text) > 1 or not (step is fit.steps[0] or step is fit.steps[-1]):
        return False
    taken = {place for other in fit.steps for place in range(other.start, other.end)}
    taken.update(place for start, end, _ in fit.title.sizes for place in range(start, end))
    return not any(
        len(word) == 1 and word.isdigit() == text.isdigit() and place not in taken
        for place, word in enumerate(fit.title.words)
    )
