"""Private run folders, and the versioned JSON in them."""

import json
import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TextIO

from attrs import frozen

from crossfoot.core import (
    MIB,
    InputError,
    make_private_folder,
    printable,
    read_json,
    structure,
    unstructure,
    write_private,
    writing,
)
from crossfoot.scoring import judge

from ._summary import Against, CaseSummary, Summary
from ._text import render_markdown, render_terminal

FORMAT = 1
_MAX_REPORT_BYTES = 1024 * MIB


@frozen(kw_only=True)
class _Score:
    case: str
    fingerprint: str
    score: float | None


@frozen(kw_only=True)
class EarlierRun:
    run_id: str
    scores: tuple[_Score, ...]

    def against(
        self, cases: Sequence[CaseSummary], *, margin: float, scale: tuple[float, float] = (0, 1)
    ) -> Against:
        """Compare the arm under test on the cases that are the same in both runs."""
        earlier = {(score.case, score.fingerprint): score.score for score in self.scores}
        pairs = {
            case.id: (earlier[case.id, case.fingerprint], case.scores[-1])
            for case in cases
            if (case.id, case.fingerprint) in earlier
        }
        moves = {case: b - a for case, (a, b) in pairs.items() if a is not None and b is not None}
        every_id = {score.case for score in self.scores} | {case.id for case in cases}
        return Against(
            run_id=self.run_id,
            verdict=judge(pairs.values(), margin=margin, scale=scale),
            fixed=tuple(case for case, move in moves.items() if move > 0),
            broke=tuple(case for case, move in moves.items() if move < 0),
            unmatched=len(every_id) - len(pairs),
        )


def load_earlier(path: Path, suite: str) -> EarlierRun:
    """Open a report, or its run's folder. Do it before the run, so that a typo costs nothing."""
    path = path / "report.json" if path.is_dir() else path
    data = read_json(path, limit=_MAX_REPORT_BYTES)
    if not isinstance(data, dict) or data.get("suite") != suite:
        raise InputError(f"{path}: not a report of the {suite} suite")
    if data.get("format") != FORMAT:
        raise InputError(f"{path}: not in report format {FORMAT}; a newer Crossfoot may read it")
    return structure(data, EarlierRun, str(path), extra_keys=True)


def new_run_id() -> str:
    """Sorts by time, and differs between two runs that start together."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{os.urandom(3).hex()}"


def new_run_folder(output: Path, run_id: str) -> Path:
    """Create it before the run, so that an unwritable folder costs nothing."""
    make_private_folder(output)
    with writing(output / run_id):
        (output / run_id).mkdir(mode=0o700)
    return output / run_id


def report_json(run_id: str, report: object, summary: Summary) -> str:
    """A suite's report record, inside the keys that every report has."""
    data: dict[str, Any] = {"format": FORMAT, "suite": summary.suite, "run_id": run_id}
    data |= unstructure(report)
    data["against"] = unstructure(summary.against)
    data["scores"] = [
        {"case": case.id, "fingerprint": case.fingerprint, "score": case.scores[-1]}
        for case in summary.cases
    ]
    return json.dumps(data, allow_nan=False)


def save_report(
    folder: Path, report: object, summary: Summary, page: Iterable[str] | None = None
) -> None:
    """Write `summary.md`, `report.html` and, last of all, `report.json`; or leave none of them."""
    from ._html import render_html

    contents = {
        "summary.md": render_markdown(summary),
        "report.html": render_html(summary) if page is None else page,
        "report.json": report_json(folder.name, report, summary),
    }
    try:
        for name, content in contents.items():
            write_private(folder / name, content)
    except BaseException:
        for name in contents:
            (folder / name).unlink(missing_ok=True)
        raise


def show_report(
    run_id: str,
    report: object,
    summary: Summary,
    folder: Path | None,
    as_json: bool,
    stdout: TextIO,
    stderr: TextIO,
) -> None:
    """Show one screen, or JSON and nothing else, and say where the report was saved."""
    saved = [f"Report: {printable(str(folder / 'report.html'))}"] if folder else []
    if as_json:
        stdout.write(report_json(run_id, report, summary) + "\n")
        stderr.writelines(f"{printable(line)}\n" for line in (*summary.notices, *saved))
    else:
        screen = render_terminal(summary, colour=stdout.isatty())
        stdout.write("\n\n".join([screen, *saved]) + "\n")
