"""The offers report. None of its fields can hold an excerpt, a label or a model's words."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any

from attrs import frozen

from crossfoot.core import Cause, CrossfootError, ModelIdentity, ModelLimits, ServiceError, Usage
from crossfoot.offers import Example
from crossfoot.reports import CaseView, Report, Run, Table, View, share, time_table
from crossfoot.runner import Attempt, Results, Session, how_to_resume
from crossfoot.scoring import (
    Action,
    Advice,
    CaseScore,
    Metrics,
    ValueMetrics,
    repair,
    total_metrics,
)

TITLE = "Supplier offers"


class OffersStatus(StrEnum):
    COMPLETED = "completed"
    COMPLETED_WITH_FAILURES = "completed_with_failures"
    NO_HOLDOUTS = "no_holdouts"
    NO_EXAMPLES = "no_examples"
    FAILED = "failed"


@frozen(kw_only=True)
class DatasetFacts:
    source: str
    digest: str
    examples_digest: str
    holdouts: int
    unlabelled_holdouts: int
    selected: int
    teaching_rows: int
    overlapping_rows: int
    """Teaching rows left out for sharing a conversation or their wording with a holdout."""
    examples: int
    """The teaching rows that remain and can be shown."""
    unusable_rows: dict[str, int]
    unscored_values: int
    """Labels of the selected holdouts for fields that are not declared."""


@frozen(kw_only=True)
class OffersKeys:
    status: OffersStatus
    reason: Cause | None = None
    arms: dict[str, Metrics] | None = None
    model: ModelIdentity | None = None
    limits: ModelLimits | None = None
    prompt_digest: str | None = None
    dataset: DatasetFacts | None = None
    replayed: bool = False
    reused_calls: int = 0
    cases_with_examples: int = 0
    cases_without_examples: int = 0
    timings: dict[str, Usage] | None = None
    cases: Any = ()


_NOTHING_TO_MEASURE = {
    OffersStatus.NO_HOLDOUTS: "no labelled holdout is eligible; add some, or pass --unlabelled.",
    OffersStatus.NO_EXAMPLES: "no selected holdout has an independent example; add teaching rows.",
}
_CHANGES = (Cause.DATA_CHANGED, Cause.MODEL_CHANGED)
_ROWS: Mapping[str, Callable[[Metrics], str]] = {
    "Right (recall)": lambda m: share(m.correct, _expected(m)),
    "Wrong": lambda m: share(m.wrong, _expected(m)),
    "Missing": lambda m: share(m.missing, _expected(m)),
    "Spurious": lambda m: share(m.spurious, _given(m)),
    "Unsupported": lambda m: share(m.unsupported, m.predicted_values),
    "  of those, withheld": lambda m: share(m.withheld, m.unsupported),
    "Precision": lambda m: share(m.correct, _given(m)),
    "F1": lambda m: f"{m.f1:.4f}",
    "Missing items": lambda m: share(m.missing_items, m.expected_items),
    "Extra items": lambda m: share(m.extra_items, m.predicted_items),
    "Items wholly right": lambda m: share(m.perfect_items, m.expected_items),
    "Cases wholly right": lambda m: share(m.perfect_cases, m.cases),
    "Failures": lambda m: share(m.failures, m.cases),
}


def report_on(
    run: Run,
    results: Results[Any, Any, Any, CaseScore],
    facts: DatasetFacts,
    shown: Mapping[str, Sequence[Example]],
    versions: Mapping[str, str],
    session: Session,
) -> Report:
    """`shown` has each case's examples for the arm under test, and `versions` its row's version."""
    lineup, rows = results.lineup, {row.id: row for row in run.cases}
    grades = {arm: [a.grade for a in results.measured(arm) if a.grade] for arm in lineup.arms}
    metrics = {arm: total_metrics(scores) for arm, scores in grades.items() if scores}
    firsts = {c: {arm: a[0] for arm, a in by.items()} for c, by in results.attempts.items()}
    has_failures = any(standing.failures for standing in run.standings.values())
    tested = run.setups[lineup.tested]
    keys = OffersKeys(
        status=OffersStatus.COMPLETED_WITH_FAILURES if has_failures else OffersStatus.COMPLETED,
        arms=metrics or None,
        model=tested.identity,
        limits=tested.limits,
        prompt_digest=tested.settings.get("prompt"),
        dataset=facts,
        replayed=bool(session.replay_of),
        reused_calls=sum(setup.reused_calls for setup in run.setups.values()),
        cases_with_examples=sum(map(bool, shown.values())),
        cases_without_examples=sum(not examples for examples in shown.values()),
        timings={arm: standing.usage for arm, standing in run.standings.items()},
        cases=[
            {
                "id": case.id,
                "version": versions[case.id],
                "fingerprint": case.fingerprint,
                "examples": {example.id: example.version for example in shown[case.id]},
                "attempts": {arm: _figures(attempt) for arm, attempt in firsts[case.id].items()},
                "disagreement": rows[case.id].disputed,
            }
            for case in results.taken
        ],
    )
    how_to_open = "To see the text, make the run with --record and --output, then use review."
    if session.folder and session.recording:
        how_to_open = f"To see the text: crossfoot-extraction review {shlex.quote(session.run_id)}"
    view = View(
        title=TITLE,
        keys=keys,
        notices=tuple(_notices(keys)),
        tables=(metrics_table(metrics),) if metrics else (),
        details=(
            *(field_table(f"Fields, {arm}", each) for arm, each in metrics.items()),
            time_table("Time", keys.timings or {}),
        ),
        cases={
            case: CaseView(
                notes={arm: _note(attempt) for arm, attempt in by_arm.items()},
                changes=_changed_fields(by_arm.get(lineup.baseline), by_arm.get(lineup.tested)),
                evidence=how_to_open,
            )
            for case, by_arm in firsts.items()
        },
        notes=tuple(_notes(keys)),
    )
    return Report(run=run, view=view)


def report_nothing(run_id: str, status: OffersStatus, facts: DatasetFacts) -> Report:
    keys = OffersKeys(status=status, dataset=facts)
    advice = Advice(action=Action.COLLECT, reason=_NOTHING_TO_MEASURE[status])
    view = View(title=TITLE, keys=keys, notices=(f"Status {status}.",), notes=(*_notes(keys),))
    return Report(run=Run(suite="offers", run_id=run_id, advice=advice), view=view)


def report_failure(run_id: str, error: CrossfootError, session: Session | None) -> Report:
    """An error's message may echo private text, so the report has only its code."""
    advice = repair(f"the run failed ({error.cause}), so no score is claimed", error.cause)
    can_go_on = session and isinstance(error, ServiceError) and error.cause not in _CHANGES
    notices = ("Status failed.", how_to_resume(session) if session and can_go_on else None)
    keys = OffersKeys(status=OffersStatus.FAILED, reason=error.cause)
    view = View(title=TITLE, keys=keys, notices=tuple(filter(None, notices)))
    return Report(run=Run(suite="offers", run_id=run_id, advice=advice), view=view)


def scores_without_trials(report: dict[str, Any]) -> object:
    """The scores in a report of format 1, which counted a call with no answer as 0."""
    failures = {case["id"]: case["attempts"]["assisted"]["failure"] for case in report["cases"]}
    unanswered = {case for case, cause in failures.items() if cause and Cause(cause).is_no_answer}
    lost = failures.keys() if all(failures.values()) else unanswered
    return [
        saved | {"score": None} if saved["case"] in lost else saved for saved in report["scores"]
    ]


def metrics_table(arms: Mapping[str, Metrics]) -> Table:
    rows = tuple((label, *map(cell, arms.values())) for label, cell in _ROWS.items())
    return Table(title="Values and items", columns=tuple(arms), rows=rows)


def field_table(title: str, metrics: Metrics) -> Table:
    errors = {name: f.wrong + f.missing + f.spurious for name, f in metrics.fields.items()}
    weakest = max(errors, key=errors.__getitem__) if any(errors.values()) else None
    return Table(
        title=title,
        columns=("Right", "Wrong", "Missing", "Spurious", "Unsupported"),
        rows=tuple(
            (
                f"{name} (weakest)" if name == weakest else name,
                share(field.correct, _expected(field)),
                f"{field.wrong}/{_expected(field)}",
                f"{field.missing}/{_expected(field)}",
                f"{field.spurious}/{_given(field)}",
                f"{field.unsupported}/{field.predicted_values}",
            )
            for name, field in metrics.fields.items()
        ),
    )


def _expected(metrics: ValueMetrics) -> int:
    return metrics.correct + metrics.wrong + metrics.missing


def _given(metrics: ValueMetrics) -> int:
    return metrics.correct + metrics.wrong + metrics.spurious


def _figures(attempt: Attempt[Any, CaseScore]) -> dict[str, object]:
    trial, grade = attempt.trial, attempt.grade
    return {
        "score": trial.score,
        "right": grade and grade.right,
        "scored": grade and grade.scored,
        "failure": trial.failure,
        "seconds": trial.usage.seconds,
    }


def _note(attempt: Attempt[Any, CaseScore]) -> str:
    trial, grade = attempt.trial, attempt.grade
    if trial.failure:
        return f"{trial.failure} after {trial.usage.seconds:.1f} s"
    return f"{grade.right}/{grade.scored} right" if grade else "no label"


def _changed_fields(*sides: Attempt[Any, CaseScore] | None) -> str:
    def state(grade: CaseScore, name: str) -> str:
        marks = grade.marks.get(name, {})
        counts = [(m, n) for m, n in marks.items() if m in ("wrong", "missing", "spurious")]
        several = sum(n for _, n in counts) + marks.get("correct", 0) > 1
        return ", ".join(f"{n} {mark}" if several else mark for mark, n in counts) or "right"

    before, after = (side.grade if side and not side.failure else None for side in sides)
    if before is None or after is None or before.marks == after.marks:
        return ""
    moves = ((n, state(before, n), state(after, n)) for n in before.marks | after.marks)
    return "; ".join(f"{name}: {old} → {new}" for name, old, new in moves if old != new)


def _notices(keys: OffersKeys) -> Iterator[str]:
    if keys.status is OffersStatus.COMPLETED_WITH_FAILURES:
        yield f"Status {keys.status}. The values of a failed answer count as missing."
    if keys.dataset and keys.dataset.unscored_values:
        yield f"{keys.dataset.unscored_values} labels are not scored: --fields lacks their fields."


def _notes(keys: OffersKeys) -> Iterator[str]:
    if (facts := keys.dataset) is None:
        return
    if keys.cases:
        yield (
            f"{len(keys.cases)}/{facts.holdouts + facts.unlabelled_holdouts} holdouts: "
            f"{keys.cases_with_examples} with examples, {keys.cases_without_examples} without."
        )
    unusable = "".join(f"; {n} {why.replace('_', ' ')}" for why, n in facts.unusable_rows.items())
    yield (
        f"{facts.examples}/{facts.teaching_rows} teaching rows can be examples; "
        f"{facts.overlapping_rows} overlap a holdout{unusable}."
    )
    if keys.status is OffersStatus.COMPLETED:
        yield "Status completed: every arm was measured. That approves nothing."
