"""The stages in order, and the decision that they lead to."""

from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import define, frozen

from crossfoot.core import CheckResult, Failure, Image, ItemEvidence, Model, Reading, Search

from ._alignment import Match
from ._arguments import require_arguments
from ._asking import Interview
from ._expansion import expand, suggest_queries
from ._identification import CitationReview, Decision, Identification, LineStatus, ReviewReason
from ._known import KnownLines
from ._matcher import Ranking
from ._pool import Pool
from ._review import UNCITED, Shortlist, pack, review
from ._rules import Rules, load_rules
from ._title import Title


def collaborate_item(
    evidence: ItemEvidence,
    *,
    search: Search,
    models: Sequence[Model],
    images: Sequence[Image] = (),
    rules: Rules | None = None,
    known: KnownLines | None = None,
    decides: bool = False,
    suggests: bool = True,
    prompt: str | None = None,
) -> Identification:
    """Name the product or the family that a receipt line stands for, or say why it needs review.

    A product is recommended only when the receipt's text singles it out, the evidence passes its
    checks, and every model chooses it. A model's pick for any other line is only a suggestion,
    unless it `decides`. A failed model call or search is not raised: it is in `failures`, and the
    line goes to review.
    """
    require_arguments(evidence, search, models, images, rules, known)
    rules = rules or load_rules()
    inquiry = _Inquiry(
        evidence=evidence,
        rules=rules,
        doubts=tuple(_doubts(evidence)),
        images=tuple(images),
        decides=decides,
        suggests=suggests,
        prompt=prompt,
    )
    return _collaborate(inquiry, Pool(evidence, search, rules, known), models)


def identify_line(
    line: str,
    *,
    search: Search,
    models: Sequence[Model] = (),
    rules: Rules | None = None,
    known: KnownLines | None = None,
    decides: bool = False,
    suggests: bool = True,
    prompt: str | None = None,
) -> Identification:
    """`collaborate_item` for bare text and a catalogue, with no merchant or receipt to check."""
    evidence = ItemEvidence(
        merchant="",
        name=line,
        readings=(Reading(id="line", text=line),),
        receipt_check=CheckResult.PASS,
        source_verified=True,
    )
    return collaborate_item(
        evidence,
        search=search,
        models=models,
        rules=rules,
        known=known,
        decides=decides,
        suggests=suggests,
        prompt=prompt,
    )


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
    require_arguments(evidence, search, models, (), rules, known)
    inquiry = _Inquiry(evidence=evidence, rules=rules or load_rules())
    first = Pool(evidence, search, inquiry.rules, known)
    first.search_readings()
    asked = () if first.is_confirmed else models
    turns = [_Turn(first.copy(), Interview(model, prompt)) for model in asked]
    for turn in turns:
        suggest_queries(turn.pool, turn.interview, evidence.merchant)
    return _reconcile(inquiry, first, turns)


@frozen(kw_only=True)
class _Inquiry:
    """One line, and how it is to be decided."""

    evidence: ItemEvidence
    rules: Rules
    doubts: tuple[ReviewReason, ...] = ()
    """Faults of the evidence, which no search or model can mend."""
    images: tuple[Image, ...] = ()
    decides: bool = False
    suggests: bool = True
    prompt: str | None = None


@define
class _Turn:
    """One model's own pool, calls and pick."""

    pool: Pool
    interview: Interview
    shortlist: Shortlist | None = None
    review: CitationReview | None = None

    @property
    def pick(self) -> Match | None:
        if self.shortlist is None or self.review is None or self.review.title is None:
            return None
        return self.shortlist.matches[self.review.title]


def _collaborate(inquiry: _Inquiry, first: Pool, models: Sequence[Model]) -> Identification:
    first.search_readings()
    if first.is_confirmed or not first.knows_shop:
        return _reconcile(inquiry, first, [])
    first.search_suffixes()
    first.search_full_words()
    turns: list[_Turn] = []
    for model in () if inquiry.doubts else models:
        turns.append(turn := _Turn(first.copy(), Interview(model, inquiry.prompt)))
        _take_turn(inquiry, turn)
        if _common_pick(turns) is None:
            break  # A panel must be unanimous, so the rest cannot matter.
    return _reconcile(inquiry, first, turns)


def _take_turn(inquiry: _Inquiry, turn: _Turn) -> None:
    pool, interview = turn.pool, turn.interview
    expand(pool, interview, inquiry.evidence.merchant)
    is_asked = inquiry.suggests or inquiry.decides or pool.ranking.verified
    if is_asked and pool.ranking.matches and not pool.failure and not interview.failure:
        turn.shortlist = pack(inquiry.evidence, pool.ranking.matches, inquiry.images, interview)
        if turn.shortlist.is_whole:
            turn.review = review(turn.shortlist, interview)


def _common_pick(turns: Sequence[_Turn]) -> Match | None:
    picks = {turn.review and (turn.review.title, turn.review.url) for turn in turns}
    return turns[0].pick if len(picks) == 1 else None


def _reconcile(inquiry: _Inquiry, first: Pool, turns: Sequence[_Turn]) -> Identification:
    ranking = max([turn.pool.ranking for turn in turns] or [first.ranking], key=lambda r: r.score)
    searches = first.searches + [s for t in turns for s in t.pool.searches[len(first.searches) :]]
    outcomes = [*(search.failure for search in searches), *(t.interview.failure for t in turns)]
    failures = tuple(failure for failure in outcomes if failure)
    shortlists = [turn.shortlist for turn in turns if turn.shortlist]
    pick = _common_pick(turns)

    faults = {*inquiry.doubts, *_faults(first, shortlists, failures)}
    if inquiry.decides and pick and pick.explains:
        product, reasons = pick, faults
    elif ranking.verified:
        product, reasons = ranking.verified, faults | set(_dissent(ranking.verified, turns))
    else:
        product, reasons = None, faults | {_weakness(ranking)}
    if reasons:
        product = None
    family = None if product or faults else ranking.family

    status, name, titles = LineStatus.REVIEW, None, tuple[Title, ...]()
    if product:
        status, name, titles = LineStatus.PRODUCT, product.candidate.title, (product.fit.title,)
    elif family:
        status, name, titles = LineStatus.FAMILY, family.name, family.titles
    departments = Counter(filter(None, map(inquiry.rules.department, titles)))
    category, subcategory = max(departments, key=departments.__getitem__, default=(None, None))
    return Identification(
        decision=Decision.RECOMMENDED if product else Decision.REVIEW,
        reasons=tuple(reason for reason in ReviewReason if reason in reasons),
        product=product.candidate if product else None,
        status=status,
        name=name,
        members=tuple(match.candidate for match in family.members) if family else (),
        category=category,
        subcategory=subcategory,
        suggestion=pick.candidate if pick else None,
        readings=tuple(dict.fromkeys(reading.text for reading in inquiry.evidence.readings)),
        candidates=ranking.candidates,
        ambiguous=ranking.ambiguous,
        searches=tuple(searches),
        attempts=tuple(attempt for turn in turns for attempt in turn.interview.attempts),
        reviews=tuple(turn.review for turn in turns if turn.review),
        omitted_sources=sum(shortlist.omitted_sources for shortlist in shortlists),
        omitted_candidates=sum(shortlist.omitted_candidates for shortlist in shortlists),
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


def _faults(
    pool: Pool, shortlists: Sequence[Shortlist], failures: Sequence[Failure]
) -> Iterator[ReviewReason]:
    """What kept the searches or the models from doing their work."""
    if not pool.knows_shop:
        yield ReviewReason.UNKNOWN_RETAILER
    if not all(shortlist.is_whole for shortlist in shortlists):
        yield ReviewReason.EVIDENCE_TRUNCATED
    for failure in failures:
        yield ReviewReason.INCOMPLETE_CALLS
        if failure.detail == UNCITED:
            yield ReviewReason.MISSING_CITATION


def _dissent(verified: Match, turns: Sequence[_Turn]) -> Iterator[ReviewReason]:
    """How the models withheld their consent to the matcher's product."""
    chosen = (verified.candidate.title, verified.candidate.url)
    for turn in turns:
        if turn.review and turn.review.title is None:
            yield ReviewReason.ABSTAINED
        elif turn.review and (turn.review.title, turn.review.url) != chosen:
            yield ReviewReason.DISAGREEMENT
        elif not turn.pool.ranking.verified:
            yield _weakness(turn.pool.ranking)


def _weakness(ranking: Ranking) -> ReviewReason:
    if ranking.ambiguous or (ranking.family and (ranking.is_explained or not ranking.matches)):
        return ReviewReason.AMBIGUOUS
    return ReviewReason.WEAK_EVIDENCE if ranking.matches else ReviewReason.NO_CANDIDATE
