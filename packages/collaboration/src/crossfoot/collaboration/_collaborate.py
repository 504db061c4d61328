"""The stages in order, and the decision that they lead to."""

from collections.abc import Iterator, Sequence

from attrs import define, frozen

from crossfoot.core import (
    CheckResult,
    CitationReview,
    Decision,
    Identification,
    Image,
    ItemEvidence,
    Model,
    Reading,
    ReviewReason,
    Search,
)

from ._asking import Interview
from ._expansion import expand, suggest_queries
from ._known import KnownLines
from ._matcher import Ranking
from ._pool import Pool
from ._review import UNCITED, Dossier, pack, review
from ._rules import Rules, load_rules


def collaborate_item(
    evidence: ItemEvidence,
    *,
    search: Search,
    models: Sequence[Model],
    images: Sequence[Image] = (),
    rules: Rules | None = None,
    known: KnownLines | None = None,
    decides: bool = False,
    prompt: str | None = None,
) -> Identification:
    """Recommend the product that a receipt line stands for, or say why a person must review it.

    A product is recommended only when the receipt's text singles it out, the evidence passes its
    checks, and every model chooses it. With no models, the first two decide. A failed model call
    or search is not raised: it is in `failures`, and the line goes to review.
    """
    case = _Case(
        evidence=evidence,
        rules=rules or load_rules(),
        doubts=tuple(_doubts(evidence)),
        prompt=prompt,
    )
    return _collaborate(case, search, models, images)


def identify_line(
    line: str,
    *,
    search: Search,
    models: Sequence[Model] = (),
    rules: Rules | None = None,
    known: KnownLines | None = None,
    decides: bool = False,
    prompt: str | None = None,
) -> Identification:
    """`collaborate_item` for bare text and a catalogue, with no merchant or receipt to check."""
    evidence = ItemEvidence(merchant="", name=line, readings=(Reading(id="line", text=line),))
    case = _Case(
        evidence=evidence, rules=rules or load_rules(), needs_merchant=False, prompt=prompt
    )
    return _collaborate(case, search, models, ())


def paired_item(
    evidence: ItemEvidence,
    *,
    search: Search,
    models: Sequence[Model],
    rules: Rules | None = None,
    known: KnownLines | None = None,
    prompt: str | None = None,
) -> Identification:
    """The simpler experiment: a model sees the first results and suggests up to three queries.

    The best lexical score wins. There is no review, and no check of arithmetic or source.
    """
    case = _Case(evidence=evidence, rules=rules or load_rules())
    first = case.new_pool(search)
    first.search_readings()
    turns = [_Turn(first.copy(), Interview(model, prompt)) for model in models]
    for turn in turns:
        suggest_queries(turn.pool, turn.interview, evidence.merchant)
    best = max([turn.pool for turn in turns] or [first], key=lambda pool: pool.ranking.score)
    return _reconcile(case, first, turns, best, set(case.objections(best)))


@frozen(kw_only=True)
class _Case:
    evidence: ItemEvidence
    rules: Rules
    doubts: tuple[ReviewReason, ...] = ()
    """Faults of the evidence, which no search or model can mend."""
    needs_merchant: bool = True
    prompt: str | None = None

    def new_pool(self, search: Search) -> Pool:
        return Pool(self.evidence, search, self.rules.retailer(self.evidence.merchant))

    def knows_merchant(self, pool: Pool) -> bool:
        best = pool.ranking.candidates[:1]
        return not self.needs_merchant or pool.is_merchants(best[0].url if best else "")

    def objections(self, pool: Pool) -> Iterator[ReviewReason]:
        """The reasons for review that hold whatever a reviewing model says."""
        yield from self.doubts
        yield from _weaknesses(pool.ranking)
        if not self.knows_merchant(pool):
            yield ReviewReason.UNKNOWN_RETAILER
        if pool.failure:
            yield ReviewReason.INCOMPLETE_CALLS


@define
class _Turn:
    """One model's own pool, calls and review."""

    pool: Pool
    interview: Interview
    dossier: Dossier | None = None
    review: CitationReview | None = None


def _collaborate(
    case: _Case, search: Search, models: Sequence[Model], images: Sequence[Image]
) -> Identification:
    first = case.new_pool(search)
    first.search_readings()
    if case.knows_merchant(first):
        first.search_suffixes()
        first.search_full_words()
    if not models or case.doubts or not case.knows_merchant(first):
        return _reconcile(case, first, [], first, set(case.objections(first)))

    turns: list[_Turn] = []
    reasons: set[ReviewReason] = set()
    for model in models:
        turns.append(turn := _Turn(first.copy(), Interview(model, case.prompt)))
        reasons.update(_take_turn(case, turn, images))
        if len({t.review.url for t in turns if t.review and t.review.url is not None}) > 1:
            reasons.add(ReviewReason.DISAGREEMENT)
        if reasons:
            break  # A recommendation needs every model, so the rest cannot matter.
    best = max((turn.pool for turn in turns), key=lambda pool: pool.ranking.score)
    return _reconcile(case, first, turns, best, reasons)


def _take_turn(case: _Case, turn: _Turn, images: Sequence[Image]) -> list[ReviewReason]:
    pool, interview = turn.pool, turn.interview
    expand(pool, interview, case.evidence.merchant)
    if (reasons := list(case.objections(pool))) or interview.failure:
        return reasons or [ReviewReason.INCOMPLETE_CALLS]
    turn.dossier = pack(case.evidence, pool.ranking.candidates, images, interview.model.limits)
    if turn.dossier.omitted_sources or turn.dossier.omitted_candidates:
        return [ReviewReason.EVIDENCE_TRUNCATED]
    turn.review = review(turn.dossier, interview)
    if turn.review is None:
        is_uncited = interview.failure and interview.failure.detail == UNCITED
        return [ReviewReason.MISSING_CITATION if is_uncited else ReviewReason.INCOMPLETE_CALLS]
    if turn.review.url is None:
        return [ReviewReason.ABSTAINED]
    if turn.review.url != pool.ranking.candidates[0].url:
        return [ReviewReason.DISAGREEMENT]
    return []


def _reconcile(
    case: _Case, first: Pool, turns: Sequence[_Turn], best: Pool, reasons: set[ReviewReason]
) -> Identification:
    searches = first.searches + [s for t in turns for s in t.pool.searches[len(first.searches) :]]
    outcomes = [*(search.failure for search in searches), *(t.interview.failure for t in turns)]
    failures = tuple(failure for failure in outcomes if failure)
    if failures:
        reasons = reasons | {ReviewReason.INCOMPLETE_CALLS}
    product = None if reasons else best.ranking.verified
    dossiers = [turn.dossier for turn in turns if turn.dossier]
    return Identification(
        decision=Decision.RECOMMENDED if product else Decision.REVIEW,
        reasons=tuple(reason for reason in ReviewReason if reason in reasons),
        product=product,
        category=case.rules.category(product.title) if product else None,
        readings=tuple(dict.fromkeys(reading.text for reading in case.evidence.readings)),
        candidates=best.ranking.candidates,
        ambiguous=best.ranking.ambiguous,
        searches=tuple(searches),
        attempts=tuple(attempt for turn in turns for attempt in turn.interview.attempts),
        reviews=tuple(turn.review for turn in turns if turn.review),
        omitted_sources=sum(dossier.omitted_sources for dossier in dossiers),
        omitted_candidates=sum(dossier.omitted_candidates for dossier in dossiers),
        failures=failures,
    )


def _doubts(evidence: ItemEvidence) -> Iterator[ReviewReason]:
    checks = (evidence.line_check, evidence.receipt_check)
    if CheckResult.FAIL in checks:
        yield ReviewReason.ARITHMETIC_FAILED
    # A line with no unit price cannot be checked alone, but the receipt's sum covers it.
    if evidence.receipt_check is CheckResult.NOT_CHECKABLE:
        yield ReviewReason.ARITHMETIC_MISSING
    if not evidence.source_verified:
        yield ReviewReason.SOURCE_UNVERIFIED
    if evidence.artifact_error:
        yield ReviewReason.OCR_ARTIFACT_ERROR
    if not any(reading.text.strip() for reading in evidence.readings):
        yield ReviewReason.MISSING_CITATION


def _weaknesses(ranking: Ranking) -> Iterator[ReviewReason]:
    if not ranking.candidates:
        yield ReviewReason.NO_CANDIDATE
    elif ranking.ambiguous:
        yield ReviewReason.AMBIGUOUS
    elif not ranking.verified:
        yield ReviewReason.WEAK_EVIDENCE
