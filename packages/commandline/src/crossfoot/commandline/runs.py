"""`runs`, in either app."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from .flags import DEFAULT_OUTPUT
from .options import Json


def command(
    output: Annotated[Path, Option(metavar="FOLDER", help="Where the runs are.")] = DEFAULT_OUTPUT,
    as_json: Json = False,
) -> None:
    """List past runs of every suite, newest first, each with its advice."""
    from crossfoot.core import printable
    from crossfoot.reports import REPORT_FILE, read_report, started_at, summarise_saved
    from crossfoot.runner import past_runs

    rows = [
        {"run_id": folder.name, "suite": suite, "started": started_at(folder.name)}
        | {"folder": str(folder), "advice": None, "summary": "Not finished; --resume goes on."}
        | (summarise_saved(read_report(folder)) if (folder / REPORT_FILE).exists() else {})
        for folder, suite in past_runs(output)
    ]
    lines = [f"{row['run_id']}  {row['suite']:8}  {row['summary']}" for row in rows]
    text = "\n".join(map(printable, lines or [f"There is no run in {output}."]))
    print(json.dumps(rows) if as_json else text)
