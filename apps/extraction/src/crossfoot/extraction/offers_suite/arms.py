"""The offers suite's policy: a failed answer is scored, and a failed check voids every score."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from attrs import evolve, frozen

from crossfoot.core import (
    Cause,
    ChatReply,
    ChatRequest,
    FieldValue,
    Model,
    ServiceError,
    Usage,
    digest,
)
from crossfoot.offers import Field, extract_offers, prompt_digest
from crossfoot.reports import OFFERS_ARMS, OffersAttempt, OffersCase, OffersReport, OffersStatus
from crossfoot.runner import run_arms, shuffled
from crossfoot.scoring import CaseScore, Judge, Outcome, score_case, total_metrics
from crossfoot.snapshots import Reviews
from crossfoot.transport import LiveModel, RecordedModel

from .plan import Case, Plan, paired_by_examples

_IDENTITY_LOST = (Cause.MODEL_CHANGED, Cause.MODEL_NOT_INSTALLED)


@frozen(kw_only=True)
class _Attempt:
    values: Sequence[Mapping[str, FieldValue]] | None
    score: CaseScore
    failure: Cause | None
    usage: Usage


def compare_arms(
    plan: Plan,
    reviews: Reviews,
    model: LiveModel | RecordedModel,
    *,
    margin: float,
    until_decided: bool,
    seed: int,
    concurrency: int,
    advance: Callable[[], None],
) -> OffersReport:
    """Raises `ServiceError` when the data or the model cannot be shown to have stayed the same."""

    def check(full: bool = False) -> None:
        reviews.recheck(full)
        model.recheck()

    order = shuffled(plan.cases, seed) if until_decided else paired_by_examples(plan.cases)
    arms = [partial(_attempt, model, plan.fields, assisted) for assisted in (False, True)]
    judge = Judge(margin=margin, anytime=until_decided)
    done: dict[str, list[_Attempt]] = {}
    for case, trials in run_arms(
        order, arms, concurrency=concurrency, check=check, advance=advance
    ):
        attempts = done[case.holdout.id] = [trial.result for trial in trials if trial.result]
        for attempt in attempts:
            if attempt.failure in _IDENTITY_LOST:
                raise ServiceError("Another model, or none, answered.", attempt.failure)
        judge.add(*(attempt.score.score for attempt in attempts))
        if until_decided and judge.outcome is not Outcome.INCONCLUSIVE:
            break
    check(full=True)

    by_arm = dict(zip(OFFERS_ARMS, zip(*done.values(), strict=True), strict=True))
    cases = [_case(case, done[case.holdout.id]) for case in plan.cases if case.holdout.id in done]
    failed = any(attempt.failure for attempts in done.values() for attempt in attempts)
    return OffersReport(
        status=OffersStatus.COMPLETED_WITH_FAILURES if failed else OffersStatus.COMPLETED,
        arms={arm: total_metrics([a.score for a in each]) for arm, each in by_arm.items()},
        verdict=judge.verdict(),
        model=model.identity,
        limits=model.limits,
        prompt_digest=prompt_digest(plan.fields),
        dataset=plan.dataset,
        reused_calls=model.reused_calls if isinstance(model, RecordedModel) else 0,
        cases_with_examples=sum(bool(case.examples) for case in cases),
        cases_without_examples=sum(not case.examples for case in cases),
        timings={arm: sum((a.usage for a in each), Usage()) for arm, each in by_arm.items()},
        cases=tuple(cases),
    )


class _Meter:
    """Keeps what one call cost, which an invalid answer would otherwise take with it."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._since = time.perf_counter()
        self._usage = Usage(calls=1)
        self.name, self.limits = model.name, model.limits

    def chat(self, request: ChatRequest) -> ChatReply:
        started = time.perf_counter()
        reply = self._model.chat(request)
        # The reply's own time holds no recheck, and is the recorded one in a replay.
        self._since += time.perf_counter() - started
        self._usage = reply.usage
        return reply

    def usage(self) -> Usage:
        return evolve(self._usage, seconds=self._usage.seconds + time.perf_counter() - self._since)


def _attempt(model: Model, fields: Sequence[Field], assisted: bool, case: Case) -> _Attempt:
    meter = _Meter(model)
    examples = case.examples if assisted else ()
    try:
        found = extract_offers(case.holdout.text, model=meter, fields=fields, examples=examples)
    except ServiceError as error:
        score = score_case(case.holdout.items, None)
        return _Attempt(values=None, score=score, failure=error.cause, usage=meter.usage())
    values = [item.values for item in found.items]
    unsupported = [name for item in found.items for name in item.unsupported]
    score = score_case(case.holdout.items, values, unsupported=unsupported)
    return _Attempt(values=values, score=score, failure=None, usage=meter.usage())


def _case(case: Case, attempts: Sequence[_Attempt]) -> OffersCase:
    return OffersCase(
        id=case.holdout.id,
        version=case.holdout.version,
        fingerprint=digest([case.holdout.text, case.holdout.items]),
        examples={example.id: example.version for example in case.examples},
        attempts={
            arm: OffersAttempt(
                score=attempt.score.score,
                right=attempt.score.right,
                scored=attempt.score.scored,
                failure=attempt.failure,
                seconds=attempt.usage.seconds,
            )
            for arm, attempt in zip(OFFERS_ARMS, attempts, strict=True)
        },
        disagreement=attempts[0].values != attempts[1].values,
    )
