"""A report's files: the versioned JSON, and what is written beside it."""

import json
from pathlib import Path
from typing import Any

from attrs import asdict

from crossfoot.core import MIB, InputError, read_json, structure, unstructure, write_private
from crossfoot.scoring import Advice

from ._html import render_html
from ._junit import render_junit
from ._run import tested_settings
from ._text import render_markdown
from ._view import Report

FORMAT = 1
REPORT_FILE = "report.json"
PAGE_FILE = "report.html"
REPORT_FILES = ("summary.md", "junit.xml", PAGE_FILE, REPORT_FILE)
_MAX_REPORT_BYTES = 1024 * MIB


def report_json(report: Report) -> str:
    """The keys that every report has, and then the suite's own."""
    run = report.run
    data = {
        "format": FORMAT,
        "suite": run.suite,
        "run_id": run.run_id,
        "advice": run.advice,
        "verdict": run.verdict,
        "verdicts": run.verdicts,
        "to_label": run.to_label,
        "unstable": run.unstable,
        "against": run.against,
        "notices": report.notices,
        "lineup": run.lineup,
        "setups": run.setups,
        "standings": run.standings,
        "differences": run.differences,
        "tested": tested_settings(run),
        **(unstructure(report.view.keys) or {}),
        "trials": [t for case in run.cases for trials in case.by_arm.values() for t in trials],
        "scores": [
            asdict(saved, filter=lambda key, value: value is not None or key.name == "score")
            for saved in run.scores
        ],
    }
    return json.dumps(data, allow_nan=False, default=unstructure)


def save_report(folder: Path, report: Report, as_json: str) -> None:
    """Write all of `REPORT_FILES`, with the JSON last, or leave none of them."""
    contents = render_markdown(report), render_junit(report), render_html(report), as_json
    try:
        for name, content in zip(REPORT_FILES, contents, strict=True):
            write_private(folder / name, content)
    except BaseException:
        for name in REPORT_FILES:
            (folder / name).unlink(missing_ok=True)
        raise


def read_report(path: Path, suite: str | None = None) -> dict[str, Any]:
    """The JSON of a report, from its file or its run's folder."""
    path = path / REPORT_FILE if path.is_dir() else path
    data = read_json(path, limit=_MAX_REPORT_BYTES)
    if not isinstance(data, dict) or "suite" not in data or suite not in (None, data["suite"]):
        raise InputError(f"{path}: not a report{f' of the {suite} suite' if suite else ''}")
    if data.get("format") != FORMAT:
        raise InputError(f"{path}: not in report format {FORMAT}; a newer Crossfoot may read it")
    return data


def summarise_saved(data: dict[str, Any]) -> dict[str, Any]:
    """A saved report's advice and its one line. One that has no advice gives its verdict."""
    if advice := data.get("advice"):
        return {"advice": advice, "summary": str(structure(advice, Advice, REPORT_FILE))}
    outcome = (data.get("verdict") or {}).get("outcome")
    return {"summary": f"Verdict: {outcome or 'none'}."}
