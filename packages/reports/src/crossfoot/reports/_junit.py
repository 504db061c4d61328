"""A report as JUnit XML, which CI systems list case by case."""

from collections import Counter
from html import escape

from crossfoot.core import printable

from ._view import Report


def render_junit(report: Report) -> str:
    """A regression is a failure, and a case that an arm could not answer is an error."""
    run, regressions = report.run, report.regressions()
    counts: Counter[str] = Counter()
    lines = []

    def add(name: str, seconds: float, kind: str = "", message: str = "") -> None:
        counts[kind] += 1
        inside = f"<{kind} message={_quoted(message)}/>" if kind else ""
        attributes = f'classname="crossfoot.{run.suite}" name={_quoted(name)} time="{seconds:.3f}"'
        lines.append(f"<testcase {attributes}>{inside}</testcase>")

    for case in run.cases:
        trials = [trial for trials in case.by_arm.values() for trial in trials]
        seconds = sum(trial.usage.seconds for trial in trials)
        if case.id in regressions:
            add(case.id, seconds, "failure", regressions[case.id])
        elif failed := next((trial for trial in trials if trial.failure), None):
            add(case.id, seconds, "error", f"{failed.arm}: {failed.failure}")
        else:
            add(case.id, seconds, "" if case.labelled else "skipped", "no label")
    if not run.cases:
        add("run", 0, "error", str(run.advice))
    totals = (
        f'tests="{counts.total()}" failures="{counts["failure"]}" '
        f'errors="{counts["error"]}" skipped="{counts["skipped"]}"'
    )
    return "\n".join(
        [
            '<?xml version="1.0" encoding="UTF-8"?>',
            f'<testsuites><testsuite name="crossfoot.{run.suite}" {totals}>',
            f'<properties><property name="advice" value={_quoted(str(run.advice))}/></properties>',
            *lines,
            "</testsuite></testsuites>\n",
        ]
    )


def _quoted(text: str) -> str:
    return f'"{escape(printable(text))}"'
