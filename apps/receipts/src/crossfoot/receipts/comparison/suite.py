"""The comparison itself. A failure makes a case incomplete, never a loss."""

import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from attrs import evolve

from crossfoot.collaboration import collaborate_item, paired_item
from crossfoot.core import Cause, Failure, Identification, Journal, Model, Search, ServiceError
from crossfoot.reports import ArmResult, CaseInput, CaseResult, ModelRun, ReceiptsReport
from crossfoot.runner import progress, run_arms, shuffled
from crossfoot.scoring import PRODUCT_SCALE, Grade, Judge, Outcome, ProductReference
from crossfoot.search import CapturedSearch
from crossfoot.transport import RecordedModel

from .inputs import load_image
from .plan import Plan

SEARCHES_FILE = "searches.jsonl"
# Swapping models is slow, so one that may stop early still keeps each for this many cases.
_CASES_BETWEEN_LOOKS = 10


def compare_models(
    plan: Plan,
    folder: Path,
    models: Mapping[str, RecordedModel | Failure],
    search: Search | None,
    *,
    concurrency: int = 1,
    replay_of: str | None = None,
    block: int | None = None,
) -> ReceiptsReport:
    """Run search alone, then each model alone. Without `search`, only captures are used."""
    job = plan.job
    identify = paired_item if job.workflow == "paired" else collaborate_item
    journal = Journal(folder / SEARCHES_FILE)
    searches = {case.id: CapturedSearch(search, journal, case.id) for case in plan.inputs}
    names = job.baseline, job.candidate
    ready = [model for name in names if isinstance(model := models.get(name), RecordedModel)]
    gpu_shares: dict[str, float | None] = {}

    def arm(panel: Sequence[Model], case: CaseInput) -> Identification | None:
        # With a model missing there can be no verdict, so no search or call can matter.
        if case.evidence is None or case.failure or len(ready) < len(names):
            return None
        images = [load_image(image, folder) for image in case.images if panel]
        pictures = {"images": images} if images else {}
        return identify(
            case.evidence, search=searches[case.id], models=panel, rules=plan.rules, **pictures
        )

    def note_gpu_shares() -> None:
        for model in ready:
            if (loaded := model.gpu_share()) is not None:
                gpu_shares[model.name] = loaded

    panels = [[], ready[:1], ready[1:]]
    cases = shuffled(plan.inputs, job.seed) if job.until_decided else plan.inputs
    results = []
    running = Judge(margin=job.margin, scale=PRODUCT_SCALE, anytime=True)
    with progress("Identifying", len(cases) * len(panels), sys.stderr) as advance:
        for case, trials in run_arms(
            cases,
            [partial(arm, panel) for panel in panels],
            block=block or (_CASES_BETWEEN_LOOKS if job.until_decided else len(cases)),
            concurrency=concurrency,
            check=note_gpu_shares,
            advance=advance,
        ):
            reference = plan.references[case.id]
            control, baseline, candidate = (
                _result(reference, trial.result, case.failure or trial.failure) for trial in trials
            )
            results.append(
                CaseResult(
                    input=case,
                    reference=reference,
                    control=control,
                    baseline=baseline,
                    candidate=candidate,
                    captured_searches=tuple(searches.pop(case.id).captures),
                )
            )
            _count(running, results[-1])
            if job.until_decided and running.outcome is not Outcome.INCONCLUSIVE:
                break
    first, second = (_model_run(name, models.get(name), gpu_shares.get(name)) for name in names)
    results = [
        evolve(
            case,
            baseline=_unless_void(case.baseline, case.reference, first),
            candidate=_unless_void(case.candidate, case.reference, second),
        )
        for case in results
    ]
    final = Judge(margin=job.margin, scale=PRODUCT_SCALE, anytime=job.until_decided)
    for result in results:
        _count(final, result)
    grades = {r.graded.grade for c in results for r in (c.control, c.baseline, c.candidate)}
    return ReceiptsReport(
        status="incomplete" if Grade.INCOMPLETE in grades else "completed",
        workflow=job.workflow,
        text_only=not job.sends_images,
        replay_of=replay_of,
        search=plan.search,
        prompt_digest=plan.prompt_digest,
        reference_note=plan.reference_note,
        planned_cases=len(plan.inputs),
        baseline=first,
        candidate=second,
        verdict=final.verdict(),
        cases=tuple(results),
    )


def _count(judge: Judge, case: CaseResult) -> None:
    if case.reference.labelled:
        judge.add(case.baseline.graded.score, case.candidate.graded.score)


def _result(
    reference: ProductReference, found: Identification | None, failure: Failure | None
) -> ArmResult:
    failures = (failure,) if failure else found.failures if found else ()
    return ArmResult(identification=found, failures=failures, graded=reference.grade(found))


def _model_run(
    name: str, model: RecordedModel | Failure | None, gpu_share: float | None
) -> ModelRun:
    if not isinstance(model, RecordedModel):
        return ModelRun(name=name, failure=model)
    failure = None
    try:
        model.recheck()
    except ServiceError as error:
        # Each answer's digest was checked as it arrived, so a server lost since then voids none.
        if error.cause in (Cause.MODEL_CHANGED, Cause.MODEL_NOT_INSTALLED):
            failure = error.failure
    return ModelRun(
        name=name,
        identity=model.identity,
        limits=model.limits,
        gpu_share=gpu_share,
        reused_calls=model.reused_calls,
        failure=failure,
    )


def _unless_void(result: ArmResult, reference: ProductReference, model: ModelRun) -> ArmResult:
    if model.failure is None:
        return result
    return evolve(result, failures=(model.failure,), graded=reference.grade(None))
