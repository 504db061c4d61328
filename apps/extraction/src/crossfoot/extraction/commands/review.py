"""`crossfoot-extraction review`."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from crossfoot.commandline.flags import DEFAULT_OUTPUT
from crossfoot.commandline.options import EnvFile

from ..invoicing.options import Buyer, Locale


def command(
    target: Annotated[
        str,
        Argument(metavar="[RUN | FOLDER]", help="An offers or invoices run, or some invoices."),
    ] = "latest",
    known: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Keep a folder's fixtures here, not beside its documents."),
    ] = None,
    locale: Locale = None,
    buyer: Buyer = None,
    dataset: Annotated[
        Path | None, Option(help="An offers run's dataset, if it has moved.")
    ] = None,
    env_file: EnvFile = None,
    output: Annotated[Path, Option(metavar="FOLDER", help="Where the runs are.")] = DEFAULT_OUTPUT,
    port: Annotated[int, Option(min=0, max=65535, help="On loopback; 0 takes a free one.")] = 0,
) -> None:
    """Label a run's cases, or confirm a folder's invoices, on a page in your browser."""
    from crossfoot.core import InputError, require_extra

    require_extra("crossfoot.review", package="extraction", extra="review")
    from crossfoot.review import ReviewServer, named_run
    from crossfoot.runner import load_settings, profile_from

    from ..reviewing import opening

    run = named_run(target, output, ["offers", "invoices"])
    if run and (known or locale or buyer):
        raise InputError("--known, --locale and --buyer are for a folder; a run keeps its own.")
    if dataset and not (run and run.suite == "offers"):
        raise InputError("--dataset is for an offers run.")
    if run is None:
        profile = profile_from(None, locale=locale, buyer=buyer)
        labelling = opening.open_folder(Path(target), known, profile)
    elif run.suite == "offers":
        settings = load_settings(os.environ, env_file=env_file)
        labelling = opening.open_offers_run(run.path, dataset, settings)
    else:
        labelling = opening.open_invoices_run(run.path)
    ReviewServer(labelling, port).serve(sys.stdout)
