"""Ranks search hits against the receipt's own text, and says whether that singles one out."""

import math
from collections.abc import Mapping, Sequence

from attrs import frozen

from ._abbreviation import Spelling, describe
from ._alignment import TILL_WIDTH, Alignment, Match, Step, StepKind, align_all
from ._certainty import is_singled_out
from ._family import Family, find_family
from ._identification import Candidate
from ._title import Title
from ._tokens import PrintedLine

_KEPT = 8
_ABSENT, _ABSENT_PER_UNPRINTED = 3.0, 0.15
"""The score of "a product that was not found". The more of the best title went unprinted, the
likelier it is that the line means a relative of it."""
_PARTLY_EXPLAINED = 0.5
"""A token that the best title leaves over may name another product, however far ahead it is."""
_EQUAL_FIT = 1.5
_NEAR = 4.0
"""A title that is further behind the best one is neither its rival nor in its family."""
_SUPPORTING = 3.0


@frozen(kw_only=True)
class Ranking:
    matches: tuple[Match, ...] = ()
    """Best first."""
    ambiguous: tuple[Candidate, ...] = ()
    family: Family | None = None
    """Set only when no product is verified."""

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return tuple(match.candidate for match in self.matches[:_KEPT])

    @property
    def is_explained(self) -> bool:
        return bool(self.matches) and self.matches[0].explains

    @property
    def score(self) -> float:
        return self.matches[0].fit.score if self.matches else -math.inf

    @property
    def verified(self) -> Match | None:
        return next((best for best in self.matches[:1] if best.candidate.verified), None)


def rank(
    lines: Mapping[PrintedLine, Sequence[str]], products: Sequence[Sequence[Title]]
) -> Ranking:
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

    def explains(fit: Alignment) -> bool:
        return _explains(fit) and not any(
            _outweighs(other.line, fit.line, lines) and not _explains(other)
            for other in by_title[fit.title]
        )

    is_explained = explains(best)

    def match(fit: Alignment) -> Match:
        share = math.exp(fit.score - top) / total
        source_ids = tuple(
            source
            for other in by_title[fit.title]
            if fit.score - other.score < _SUPPORTING or _explains(other)
            for source in lines[other.line]
        )
        candidate = fit.candidate(share if is_explained else share * _PARTLY_EXPLAINED, source_ids)
        return Match(candidate=candidate, fit=fit, explains=explains(fit))

    near = sum(best.score - fit.score < _NEAR for fit in fits)
    matches = tuple(map(match, fits[: max(near, _KEPT)]))
    has_source = bool(matches[0].candidate.source_ids)
    if has_source and is_singled_out(matches[:near], absent):
        return Ranking(matches=(matches[0].as_verified(), *matches[1:]))
    close = [m for m in matches if is_explained and best.score - m.fit.score < _EQUAL_FIT]
    equals = tuple(m.candidate for m in close if m.explains)
    return Ranking(
        matches=matches,
        ambiguous=equals if len(equals) > 1 else (),
        family=find_family(matches[:near], absent) if has_source else None,
    )


def _outweighs(
    fuller: PrintedLine, line: PrintedLine, sources: Mapping[PrintedLine, Sequence[str]]
) -> bool:
    """Whether a reading fits only because it lost a token that as many OCR passes saw."""
    return set(fuller.tokens) > set(line.tokens) and len(sources[fuller]) >= len(sources[line])


def _explains(fit: Alignment) -> bool:
    """Whether the title accounts for every token. A token left over may be another flavour."""
    if not fit.line.is_whole:
        return False
    spellings = [
        describe(step.token.text, fit.title.words[step.start : step.end])
        for step in fit.steps
        if step.kind is StepKind.SPELT
    ]
    kinds = [step.kind for step in fit.steps]
    if StepKind.BARCODE in kinds and StepKind.OTHER_SIZE not in kinds:
        return bool(spellings) or StepKind.TAUGHT in kinds or not fit.line.words
    # One changed letter makes another word as easily as a misreading does, so it needs company.
    misread = spellings.count(Spelling.OCR_CONFUSION)
    # Only a name that overflows its column runs into the flags that follow it.
    is_crowded = len(" ".join(fit.line.words)) > TILL_WIDTH and fit.steps[-1].kind is StepKind.SPELT
    has_stray = Spelling.STRAY_LETTERS in (spellings[:-1] if is_crowded else spellings)
    if has_stray or 2 * misread > len(spellings) - misread:
        return False
    left_over = (StepKind.UNEXPLAINED, StepKind.FAR_FETCHED, StepKind.OTHER_SIZE)
    return all(step.kind not in left_over or _is_flag(step, fit) for step in fit.steps)


def _is_flag(step: Step, fit: Alignment) -> bool:
    """A lone character at either end is a flag or a quantity, unless the title has its own."""
    text = step.token.text
    if len(text) > 1 or not (step is fit.steps[0] or step is fit.steps[-1]):
        return False
    taken = fit.printed | fit.title.size_places
    return not any(
        len(word) == 1 and word.isdigit() == text.isdigit() and place not in taken
        for place, word in enumerate(fit.title.words)
    )
