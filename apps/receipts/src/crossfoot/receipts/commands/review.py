"""`crossfoot-receipts review`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crossfoot.commandline.flags import DEFAULT_OUTPUT

from .. import options


def command(
    target: Annotated[
        str,
        Argument(metavar="[RUN | FOLDER]", help="A run, a folder of scans or an evidence file."),
    ] = "latest",
    cases: options.Cases = None,
    known: Annotated[
        Path | None, Option(help="The confirmed lines; .receipt-test/known.csv unless set.")
    ] = None,
    catalog: Annotated[Path | None, Option(help="A CSV of titles and URLs, to search.")] = None,
    rules: options.Rules = None,
    receipt_root: options.ReceiptRoot = None,
    output: Annotated[Path, Option(metavar="FOLDER", help="Where the runs are.")] = DEFAULT_OUTPUT,
    port: Annotated[int, Option(min=0, max=65535, help="On loopback; 0 takes a free one.")] = 0,
) -> None:
    """Label a run's lines, or settle a folder's doubtful ones, on a page in your browser."""
    from crossfoot.core import require_extra

    require_extra("crossfoot.review", package="receipts", extra="review")
    from crossfoot.review import ReviewServer, named_run

    from ..reviewing.opening import ReviewFiles, open_folder, open_run

    files = ReviewFiles(
        cases=cases, known=known, catalog=catalog, rules=rules, receipt_root=receipt_root
    )
    run = named_run(target, output, ["receipts"])
    labelling = open_run(run.path, files) if run else open_folder(target, files)
    ReviewServer(labelling, port).serve(sys.stdout)
