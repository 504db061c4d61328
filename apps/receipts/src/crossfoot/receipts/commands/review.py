"""`crossfoot-receipts review`."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crossfoot.commandline.flags import DEFAULT_OUTPUT

from .. import options

_DEFAULT_KNOWN = Path(".receipt-test/known.csv")


def command(
    target: Annotated[
        str,
        Argument(metavar="[RUN | FOLDER]", help="A run, a folder of scans or an evidence file."),
    ] = "latest",
    cases: options.Cases = None,
    known: Annotated[Path, Option(help="The CSV of confirmed lines to add to.")] = _DEFAULT_KNOWN,
    catalog: Annotated[Path | None, Option(help="A CSV of titles and URLs, to search.")] = None,
    rules: options.Rules = None,
    receipt_root: options.ReceiptRoot = None,
    output: Annotated[Path, Option(metavar="FOLDER", help="Where the runs are.")] = DEFAULT_OUTPUT,
    port: Annotated[int, Option(min=0, max=65535, help="On loopback; 0 takes a free one.")] = 0,
) -> None:
    """Label a run's lines, or settle a folder's doubtful ones, on a page in your browser."""
    from crossfoot.core import InputError, require_extra

    require_extra("crossfoot.review", package="receipts", extra="review")
    from crossfoot.commandline.evaluation import given
    from crossfoot.review import ReviewServer, named_run
    from crossfoot.runner import load_settings

    from ..comparison.job import job_from
    from ..reviewing.opening import open_folder, open_run

    if run := named_run(target, output, ["receipts"]):
        if rules or receipt_root:
            raise InputError("--rules and --receipt-root are for a folder; a run keeps its own.")
        labelling = open_run(run.path, cases, known, catalog)
    else:
        settings = load_settings(os.environ, default_env_file=options.DEFAULT_ENV_FILE)
        own = given(cases=cases, catalog=catalog, rules=rules, receipt_root=receipt_root)
        labelling = open_folder(target, job_from(settings, own), known)
    ReviewServer(labelling, port).serve(sys.stdout)
