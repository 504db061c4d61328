"""The offers report. None of its fields can hold an excerpt, a label or a model's words."""

from collections.abc import Callable, Mapping
from enum import StrEnum

from attrs import frozen

from crossfoot.core import Cause, ModelIdentity, ModelLimits, Usage
from crossfoot.scoring import Metrics, ValueMetrics, Verdict

from ._summary import (
    CaseSummary,
    Summary,
    Table,
    describe_failures,
    describe_model,
    share,
    time_table,
)
from ._text import render_terminal

OFFERS_ARMS = ("baseline", "assisted")


class OffersStatus(StrEnum):
    COMPLETED = "completed"
    COMPLETED_WITH_FAILURES = "completed_with_failures"
    NO_HOLDOUTS = "no_holdouts"
    NO_EXAMPLES = "no_examples"
    FAILED = "failed"


@frozen(kw_only=True)
class OffersDataset:
    source: str
    digest: str
    examples_digest: str
    holdouts: int
    selected: int
    teaching_rows: int
    overlapping_rows: int
    """Teaching rows left out for sharing a conversation or their wording with a holdout."""
    examples: int
    """The distinct teaching rows that remain and fit in a prompt."""
    unscored_values: int
    """Labels of the selected holdouts for fields that are not declared."""


@frozen(kw_only=True)
class OffersAttempt:
    score: float
    right: int
    scored: int
    failure: Cause | None
    seconds: float


@frozen(kw_only=True)
class OffersCase:
    id: str
    version: str
    fingerprint: str
    examples: dict[str, str]
    """The version of each example shown, by its id."""
    attempts: dict[str, OffersAttempt]
    disagreement: bool


@frozen(kw_only=True)
class OffersReport:
    status: OffersStatus
    reason: Cause | None = None
    arms: dict[str, Metrics] | None = None
    verdict: Verdict | None = None
    model: ModelIdentity | None = None
    limits: ModelLimits | None = None
    prompt_digest: str | None = None
    dataset: OffersDataset | None = None
    replayed: bool = False
    reused_calls: int = 0
    cases_with_examples: int = 0
    cases_without_examples: int = 0
    timings: dict[str, Usage] | None = None
    """`seconds` covers extraction and scoring, and no recheck."""
    cases: tuple[OffersCase, ...] = ()


_STATUS_NOTICES = {
    OffersStatus.COMPLETED_WITH_FAILURES: "Some answers failed; their values count as missing.",
    OffersStatus.NO_HOLDOUTS: "No holdout is eligible, so nothing was sent or measured.",
    OffersStatus.NO_EXAMPLES: (
        "No selected holdout has an independent example, so nothing was sent or measured."
    ),
    OffersStatus.FAILED: "No score is claimed.",
}

_ROWS: Mapping[str, Callable[[Metrics], str]] = {
    "Right (recall)": lambda m: share(m.correct, _expected(m)),
    "Wrong": lambda m: share(m.wrong, _expected(m)),
    "Missing": lambda m: share(m.missing, _expected(m)),
    "Spurious": lambda m: share(m.spurious, _given(m)),
    "Unsupported": lambda m: share(m.unsupported, m.predicted_values),
    "Precision": lambda m: share(m.correct, _given(m)),
    "F1": lambda m: f"{m.f1:.4f}",
    "Missing items": lambda m: share(m.missing_items, m.expected_items),
    "Extra items": lambda m: share(m.extra_items, m.predicted_items),
    "Cases wholly right": lambda m: share(m.perfect_cases, m.cases),
    "Failures": lambda m: share(m.failures, m.cases),
}


def summarise_offers(report: OffersReport) -> Summary:
    arms = report.arms or {}
    fields = tuple(_field_table(f"Fields, {arm}", metrics) for arm, metrics in arms.items())
    return Summary(
        suite="offers",
        title="Do approved examples improve supplier extraction?",
        arms=OFFERS_ARMS,
        verdict=report.verdict,
        notices=tuple(_notices(report)),
        headline=_headline(arms) if arms else None,
        details=(*fields, time_table("Time", report.timings)) if report.timings else (),
        cases=tuple(map(_case_summary, report.cases)),
        notes=tuple(_notes(report)),
    )


def render_metrics(metrics: Metrics) -> str:
    """Anyone's predictions for the terminal, overall and then by field."""
    tables = (_headline({"predicted": metrics}), _field_table("Fields", metrics))
    return "\n\n".join(
        render_terminal(Summary(suite="offers", title="", arms=(), verdict=None, headline=table))
        for table in tables
    )


def _expected(metrics: ValueMetrics) -> int:
    return metrics.correct + metrics.wrong + metrics.missing


def _given(metrics: ValueMetrics) -> int:
    return metrics.correct + metrics.wrong + metrics.spurious


def _headline(arms: Mapping[str, Metrics]) -> Table:
    rows = tuple((label, *map(cell, arms.values())) for label, cell in _ROWS.items())
    return Table(title="Values and items", columns=tuple(arms), rows=rows)


def _field_table(title: str, metrics: Metrics) -> Table:
    return Table(
        title=title,
        columns=("Right", "Wrong", "Missing", "Spurious", "Unsupported"),
        rows=tuple(
            (
                name,
                share(field.correct, _expected(field)),
                f"{field.wrong}/{_expected(field)}",
                f"{field.missing}/{_expected(field)}",
                f"{field.spurious}/{_given(field)}",
                f"{field.unsupported}/{field.predicted_values}",
            )
            for name, field in metrics.fields.items()
        ),
    )


def _case_summary(case: OffersCase) -> CaseSummary:
    attempts = [case.attempts[arm] for arm in OFFERS_ARMS]
    return CaseSummary(
        id=case.id,
        fingerprint=case.fingerprint,
        scores=tuple(attempt.score for attempt in attempts),
        notes=tuple(str(a.failure or f"{a.right}/{a.scored} right") for a in attempts),
        disagreement=case.disagreement,
        incomplete=any(attempt.failure for attempt in attempts),
    )


def _notices(report: OffersReport) -> list[str]:
    notices = []
    if report.replayed:
        notices.append("This is a replay of recorded answers; no model was called.")
    elif report.reused_calls:
        notices.append(f"{report.reused_calls} answers and their times come from the recording.")
    if report.status in _STATUS_NOTICES:
        reason = f" Reason: {report.reason}. {report.reason.remedy}" if report.reason else ""
        notices.append(f"Status {report.status}. {_STATUS_NOTICES[report.status]}{reason}")
    for arm in OFFERS_ARMS:
        causes = (case.attempts[arm].failure for case in report.cases)
        notices += describe_failures(arm, filter(None, causes))
    if report.dataset and report.dataset.unscored_values:
        count = report.dataset.unscored_values
        notices.append(f"{count} labels are not scored, since --fields lacks their fields.")
    return notices


def _notes(report: OffersReport) -> list[str]:
    notes = []
    if (data := report.dataset) and report.cases:
        early = ", stopped once decided" if len(report.cases) < data.selected else ""
        notes.append(
            f"{len(report.cases)}/{data.holdouts} holdouts{early}: {report.cases_with_examples} "
            f"with examples, {report.cases_without_examples} without."
        )
    if data:
        notes.append(
            f"{data.examples}/{data.teaching_rows} teaching rows can be examples; "
            f"{data.overlapping_rows} overlap a holdout."
        )
    if report.model:
        notes.append(describe_model(report.model))
    if report.status is OffersStatus.COMPLETED:
        notes.append("Status completed: both arms were measured. That approves nothing.")
    return notes
