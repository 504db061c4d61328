"""The receipts report, which holds all the evidence."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from attrs import frozen

from crossfoot.collaboration import Identification, LineStatus, ReviewReason
from crossfoot.core import Capture, Failure, Usage, unstructure
from crossfoot.reports import (
    CaseView,
    Report,
    Run,
    Table,
    View,
    charged_time,
    share,
    time_table,
    verdict_figures,
    verdict_sentence,
)
from crossfoot.runner import Attempt, Results, Session
from crossfoot.scoring import Grade, ProductGrade, ProductReference

from .inputs import CaseInput, KeptInputs
from .previews import preview_of
from .suggestions import Suggestions, weigh_suggestions

CATEGORY_NOTE = "The category is the catalogue's or the built-in one, and never a model's."
CONFIDENCE_NOTE = "Confidence is a lexical heuristic, not a probability."
_GRADE_LABELS = {
    Grade.RIGHT: "Right recommendations",
    Grade.RIGHT_FAMILY: "Right families",
    Grade.RIGHT_REVIEW: "Rightly sent to review",
    Grade.WRONG: "Wrong recommendations",
    Grade.UNCHECKED: "Named, but not checked",
    Grade.REVIEW: "Reviews",
    Grade.INCOMPLETE: "Incomplete",
}
_ALWAYS_SHOWN = (Grade.RIGHT, Grade.WRONG, Grade.REVIEW, Grade.INCOMPLETE)

LineResults = Results[CaseInput, ProductReference, Identification, ProductGrade]


@frozen(kw_only=True)
class ArmResult:
    identification: Identification | None
    failures: tuple[Failure, ...]
    graded: ProductGrade
    category_note: str = CATEGORY_NOTE
    confidence_note: str = CONFIDENCE_NOTE


_Arms = Mapping[str, Sequence[ArmResult]]


def report_on(
    run: Run,
    results: LineResults,
    kept: KeptInputs,
    captures: Mapping[str, Sequence[Capture]],
    session: Session,
    folder: Path,
) -> Report:
    lineup, taken = results.lineup, results.taken
    roles = dict(zip(("control", "baseline", "candidate"), lineup.arms, strict=False))
    by_case: dict[str, dict[str, ArmResult]] = {case.id: {} for case in taken}
    arms: dict[str, list[ArmResult]] = {arm: [] for arm in lineup.arms}
    for case in taken:
        for arm, attempts in results.attempts[case.id].items():
            by_case[case.id][arm] = _result(attempts[0], attempts[0].grade)
            # Labels that were asked for where the arms differ must not pass for accuracy.
            arms[arm] += (
                _result(a, None if case.id in results.walked else a.grade) for a in attempts
            )
    suggestions = weigh_suggestions(results)
    settings = run.setups[lineup.tested].settings
    is_text_only = all(run.setups[arm].settings.get("text_only") for arm in lineup.contestants)
    keys: dict[str, Any] = {
        "status": "incomplete" if any(s.failures for s in run.standings.values()) else "completed",
        "workflow": settings.get("workflow", "collaboration"),
        "text_only": is_text_only or "workflow" in settings,
        "replay_of": session.replay_of,
        "search": kept.search,
        "prompt_digest": settings.get("prompt"),
        "reference_note": kept.reference_note,
        "planned_cases": len(results.cases),
        **{
            role: {"name": arm, **unstructure(run.setups[arm])}
            for role, arm in roles.items()
            if role != "control"
        },
        "suggestions": suggestions,
        "cases": [
            {
                "input": case.input,
                "reference": kept.references[case.id],
                **{role: by_case[case.id].get(arm) for role, arm in roles.items()},
                "other_candidates": {
                    arm: by_case[case.id].get(arm) for arm in lineup.candidates[1:]
                },
                "captured_searches": captures[case.id],
            }
            for case in taken
        ],
    }
    has_suggestions = any(sum(marks.values()) for marks in suggestions.arms.values())
    view = View(
        title="Products on receipts",
        keys=keys,
        notices=(
            kept.search,
            *["Text only: no model saw an image."] * is_text_only,
            *[f"To label: crossfoot-receipts review {shlex.quote(run.run_id)}"]
            * bool(run.to_label),
        ),
        tables=(_outcomes(arms, run), *[suggestions.table] * has_suggestions),
        details=(_by_field(arms), _by_reason(run), _by_stage(arms)),
        cases={
            case.id: CaseView(
                notes={arm: note_on(result) for arm, result in by_case[case.id].items()},
                evidence={
                    "input": case.input,
                    "reference": kept.references[case.id],
                    "arms": by_case[case.id],
                    "preview": partial(preview_of, case.input, folder, len(taken)),
                },
            )
            for case in taken
        },
        reasons={reason.value: reason.explanation for reason in ReviewReason},
        notes=(
            *(_suggestion_verdicts(suggestions, lineup.baseline) if has_suggestions else ()),
            *([f"On the references: {kept.reference_note}"] if kept.reference_note else ()),
            "Before promoting, check each case's URL, title, package variant and reasons.",
            f"{CONFIDENCE_NOTE} {CATEGORY_NOTE}",
        ),
        template=Path(__file__).with_name("page.html"),
    )
    return Report(run=run, view=view)


def note_on(result: ArmResult) -> str:
    found, grade = result.identification, result.graded.grade
    if found is None or grade is Grade.INCOMPLETE:
        return f"incomplete ({', '.join(dict.fromkeys(f.cause for f in result.failures))})"
    if found.status is LineStatus.REVIEW:
        rightly = "rightly " * (grade is Grade.RIGHT_REVIEW)
        return f"{rightly}sent to review ({', '.join(found.reasons)})"
    family = " family" * (found.status is LineStatus.FAMILY)
    return f"{grade.removesuffix('_family')}{family} ({found.name})"


def _result(
    attempt: Attempt[Identification, ProductGrade], grade: ProductGrade | None
) -> ArmResult:
    found = attempt.result
    failures = found.failures if found else (attempt.failure,) if attempt.failure else ()
    graded = grade or ProductReference().grade(found)
    return ArmResult(identification=found, failures=failures, graded=graded)


def _suggestion_verdicts(suggestions: Suggestions, baseline: str) -> Iterator[str]:
    for arm, verdict in suggestions.verdicts.items():
        sentence = verdict_sentence(verdict, baseline, arm)
        yield f"On suggestions alone. {sentence} {verdict_figures(verdict)}"


def _outcomes(arms: _Arms, run: Run) -> Table:
    counts = [Counter(result.graded.grade for result in results) for results in arms.values()]
    rows = [
        (label, *(share(count[grade], count.total()) for count in counts))
        for grade, label in _GRADE_LABELS.items()
        if grade in _ALWAYS_SHOWN or any(count[grade] for count in counts)
    ]
    standings = run.standings.values()
    searches = (sum(len(found.searches) for found in _found(results)) for results in arms.values())
    rows += [
        ("Mean score", *("-" if s.score is None else f"{s.score:.3f}" for s in standings)),
        ("Model calls", *(str(standing.usage.calls) for standing in standings)),
        ("Model time, less loading", *(charged_time(standing.usage) for standing in standings)),
        ("Searches", *map(str, searches)),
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


def _by_reason(run: Run) -> Table:
    counts = [Counter(standing.reasons) for standing in run.standings.values()]
    rows = (
        (ReviewReason(reason).explanation, *(str(count[reason]) for count in counts))
        for reason, _ in sum(counts, Counter()).most_common()
    )
    return Table(title="Reasons for review", columns=tuple(run.standings), rows=tuple(rows))


def _by_stage(arms: _Arms) -> Table:
    usage: dict[str, Usage] = {}
    for arm, results in arms.items():
        for attempt in (attempt for found in _found(results) for attempt in found.attempts):
            row = f"{arm}, {attempt.stage.replace('_', ' ')}"
            usage[row] = usage.get(row, Usage()) + attempt.usage
    return time_table("Time by stage", usage)


def _found(results: Sequence[ArmResult]) -> Iterator[Identification]:
    return (result.identification for result in results if result.identification)
