"""How the receipts report reads."""

from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from crossfoot.core import Usage, digest
from crossfoot.scoring import Grade

from ._html import render_html
from ._receipts import (
    CATEGORY_NOTE,
    CONFIDENCE_NOTE,
    ArmResult,
    CaseResult,
    ReceiptsReport,
    StoredImage,
)
from ._summary import (
    CaseSummary,
    Summary,
    Table,
    describe_failures,
    describe_model,
    share,
    time_table,
)

_CONTROL = "search alone"
_GRADE_LABELS = {
    Grade.RIGHT: "Right recommendations",
    Grade.WRONG: "Wrong recommendations",
    Grade.UNCHECKED: "Recommended, no reference",
    Grade.REVIEW: "Reviews",
    Grade.INCOMPLETE: "Incomplete",
}

_Arms = Mapping[str, Sequence[ArmResult]]


def summarise_receipts(report: ReceiptsReport) -> Summary:
    first, second = report.baseline.name, report.candidate.name
    if first == second:
        first, second = f"{first} (baseline)", f"{second} (candidate)"
    models = {
        first: [case.baseline for case in report.cases],
        second: [case.candidate for case in report.cases],
    }
    arms = {_CONTROL: [case.control for case in report.cases], **models}
    return Summary(
        suite="receipts",
        title=f"Receipts: {second} against {first}",
        arms=(first, second),
        verdict=report.verdict,
        notices=tuple(_notices(report, models)),
        headline=_headline(arms),
        details=(_by_field(arms), _by_reason(arms), _by_stage(models)),
        cases=tuple(map(_case_summary, report.cases)),
        notes=tuple(_notes(report)),
    )


def render_receipts_html(report: ReceiptsReport, summary: Summary, folder: Path) -> Iterator[str]:
    def data_url(image: StoredImage) -> str:
        return f"data:image/jpeg;base64,{b64encode((folder / image.file).read_bytes()).decode()}"

    return render_html(summary, "receipts.html", report=report, data_url=data_url, note=_note)


def _notices(report: ReceiptsReport, models: _Arms) -> Iterator[str]:
    if report.replay_of:
        yield f"This is a replay of {report.replay_of}: recorded answers, and no network."
    if report.baseline.name == report.candidate.name and report.candidate.reused_calls:
        yield "Both arms are one model, so each answer was asked for once and they must tie."
    if report.text_only:
        yield "Text only: neither model saw an image."
    if len(report.cases) < report.planned_cases:
        yield f"Stopped once decided, after {len(report.cases)} of {report.planned_cases} cases."
    if unlabelled := sum(not case.reference.labelled for case in report.cases):
        yield f"Left out of the verdict, for want of an expected product: {unlabelled}."
    blocking = [report.baseline.failure, report.candidate.failure]
    blocking += [case.input.failure for case in report.cases]
    first_of_each = {failure.cause: failure for failure in reversed(blocking) if failure}
    yield from (f"Incomplete: {failure.detail}" for failure in first_of_each.values())
    for name, results in models.items():
        causes = (cause for r in results for cause in dict.fromkeys(f.cause for f in r.failures))
        yield from describe_failures(f"Incomplete for {name}", causes)


def _notes(report: ReceiptsReport) -> Iterator[str]:
    for model in (report.baseline, report.candidate):
        if model.identity:
            gpu = "" if model.gpu_share is None else f" {model.gpu_share:.0%} in GPU memory."
            yield describe_model(model.identity) + gpu
    yield "Before promoting, check each case's URL, title, package variant, citations and reasons."
    yield f"{CONFIDENCE_NOTE} Live searches can differ between runs."
    yield CATEGORY_NOTE


def _row(label: str, arms: _Arms, cell: Callable[[Sequence[ArmResult]], str]) -> tuple[str, ...]:
    return label, *map(cell, arms.values())


def _headline(arms: _Arms) -> Table:
    counts = [Counter(result.graded.grade for result in results) for results in arms.values()]
    rows = [
        (label, *(share(count[grade], count.total()) for count in counts))
        for grade, label in _GRADE_LABELS.items()
        if grade is not Grade.UNCHECKED or any(count[grade] for count in counts)
    ]
    usage = [sum(_stages(results).values(), Usage()) for results in arms.values()]
    rows += [
        ("Model calls", *(str(used.calls) for used in usage)),
        ("Model time, less loading", *(f"{u.seconds - u.load_seconds:.1f} s" for u in usage)),
        _row("Searches", arms, lambda results: str(sum(map(_search_count, results)))),
    ]
    return Table(title="Outcomes", columns=tuple(arms), rows=tuple(rows))


def _by_field(arms: _Arms) -> Table:
    rows = []
    for label in ("URL", "Title", "Category"):
        marks = [
            Counter(getattr(result.graded, f"{label.lower()}_right") for result in results)
            for results in arms.values()
        ]
        rows.append((label, *(share(mark[True], mark[True] + mark[False]) for mark in marks)))
    title = "Accuracy by field, over complete cases with that reference"
    return Table(title=title, columns=tuple(arms), rows=tuple(rows))


def _by_reason(arms: _Arms) -> Table:
    counts = [
        Counter(reason for r in results if r.identification for reason in r.identification.reasons)
        for results in arms.values()
    ]
    reasons = sum(counts, Counter()).most_common()
    rows = tuple((reason.value, *(str(count[reason]) for count in counts)) for reason, _ in reasons)
    return Table(title="Reasons for review", columns=tuple(arms), rows=rows)


def _by_stage(models: _Arms) -> Table:
    usage = {
        f"{name}, {stage.replace('_', ' ')}": used
        for name, results in models.items()
        for stage, used in _stages(results).items()
    }
    return time_table("Time by stage", usage)


def _stages(results: Sequence[ArmResult]) -> dict[str, Usage]:
    stages: dict[str, Usage] = {}
    for result in results:
        for attempt in result.identification.attempts if result.identification else ():
            stages[attempt.stage] = stages.get(attempt.stage, Usage()) + attempt.usage
    return stages


def _search_count(result: ArmResult) -> int:
    return len(result.identification.searches) if result.identification else 0


def _case_summary(case: CaseResult) -> CaseSummary:
    results = (case.baseline, case.candidate)
    evidence = case.input.evidence
    incomplete = any(result.graded.grade is Grade.INCOMPLETE for result in results)
    products = {r.identification and r.identification.product for r in results}
    return CaseSummary(
        id=case.input.id,
        # Not the OCR: whether better OCR helps on the same receipt is a fair question.
        fingerprint=digest(
            [evidence and (evidence.source_sha256 or evidence.name), case.reference]
        ),
        scores=tuple(result.graded.score for result in results),
        notes=tuple(map(_note, results)),
        disagreement=not incomplete and len({p.url if p else None for p in products}) > 1,
        incomplete=incomplete,
    )


def _note(result: ArmResult) -> str:
    found, grade = result.identification, result.graded.grade
    if found is None or grade is Grade.INCOMPLETE:
        causes = dict.fromkeys(failure.cause for failure in result.failures)
        return f"incomplete ({', '.join(causes) or 'not run'})"
    if found.product is None:
        return f"review ({', '.join(found.reasons)})"
    return f"{grade} ({found.product.title})"
