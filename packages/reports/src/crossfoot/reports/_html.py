"""A report as one page that runs no script and makes no request."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from crossfoot.scoring import CaseTrials, Verdict

from ._run import started_at
from ._sentences import against_lines, closing_notes, verdict_figures, verdict_sentence
from ._view import Report, charged_time

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).with_name("templates")


def render_html(report: Report) -> Iterator[str]:
    """The page in pieces, so that its images are never all in memory."""
    run, own = report.run, report.view.template
    environment = page_environment(*[own.parent] if own else [])
    regressions = report.regressions()
    reasons = list(
        dict.fromkeys(r for standing in run.standings.values() for r in standing.reasons)
    )
    kinds = {case.id: _kinds(case, case.id in regressions, reasons) for case in run.cases}
    return environment.get_template(own.name if own else "report.html").generate(
        report=report,
        run=run,
        view=report.view,
        regressions=regressions,
        reasons=reasons,
        kinds=kinds,
        count=lambda kind: sum(kind in found for found in kinds.values()),
        started=started_at(run.run_id),
        sentence=verdict_sentence,
        figures=verdict_figures,
        plot=_plot_positions,
        against_lines=against_lines,
        closing_notes=closing_notes,
        charged_time=charged_time,
    )


def page_environment(*folders: Path) -> "Environment":
    """Templates that escape all text, from `folders` and then the report's own."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )
    environment.tests["web_address"] = lambda url: url.lower().startswith(("http://", "https://"))
    return environment


def _kinds(case: CaseTrials, is_regression: bool, reasons: list[str]) -> list[str]:
    """The filters that show a case."""
    trials = [trial for trials in case.by_arm.values() for trial in trials]
    own = {reason for trial in trials for reason in trial.reasons}
    flags = {
        "regression": is_regression,
        "disagreement": len({trial.answer for trial in trials if not trial.failure}) > 1,
        "incomplete": any(trial.failure for trial in trials),
        "review": own,
    }
    by_reason = (f"reason{number}" for number, reason in enumerate(reasons) if reason in own)
    return [*(kind for kind, applies in flags.items() if applies), *by_reason]


def _plot_positions(verdict: Verdict) -> dict[str, float]:
    """Percentages along an axis that has zero in its middle."""
    reach = max(abs(verdict.low), abs(verdict.high), 2 * verdict.margin, 0.01) * 1.35
    marks = {
        "low": verdict.low,
        "high": verdict.high,
        "difference": verdict.difference or 0,
        "margin": -verdict.margin,
    }
    return {name: round(50 + 50 * value / reach, 2) for name, value in marks.items()}
