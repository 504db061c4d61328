"""`crossfoot-extraction invoices`."""

import os
import sys
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from crossfoot.commandline import options
from crossfoot.commandline.flags import DEFAULT_OUTPUT, Flags, with_flags

from ..invoicing.options import Locale


class Witnesses(StrEnum):
    BOTH = auto()
    RULES = auto()
    MODEL = auto()


@with_flags
def command(
    flags: Flags,
    assignments: options.Assignments = None,
    folder: Annotated[
        Path | None, Option("--dir", help="A folder of fixtures, in place of the bundled ones.")
    ] = None,
    src: Annotated[
        Path | None, Option(help="Compare this checkout with another, whose rows are shown.")
    ] = None,
    reader: Annotated[
        Witnesses | None, Option(case_sensitive=False, help="Score one witness alone, beside both.")
    ] = None,
    locale: Locale = None,
    require: Annotated[
        str | None, Option(metavar="FIELD,...", help="Fields that even a till receipt must print.")
    ] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Score the invoice reader on fixtures, offline unless arms are named. A regression exits 1."""
    from crossfoot.commandline import evaluation
    from crossfoot.core import printable
    from crossfoot.runner import load_settings

    from ..invoices_suite.suite import InvoicesJob, InvoicesSuite
    from ..invoices_suite.tables import InvoicesKeys, scores_without_trials

    settings = load_settings(os.environ, assignments=assignments or (), env_file=flags.env_file)
    if flags.unlabelled:
        # Labels come later, so the answers must be kept for them.
        flags = flags._replace(output=flags.output or DEFAULT_OUTPUT)
    own = evaluation.given(
        folder=folder, src=src, reader=reader and reader.value, locale=locale, require=require
    )
    session = evaluation.continued_session(
        "invoices", flags, InvoicesJob, own, labels=["folder"]
    ) or evaluation.new_session("invoices", flags, InvoicesJob(**own))
    assert isinstance(session.job, InvoicesJob)
    earlier = evaluation.earlier_run("invoices", flags, scores_without_trials)
    suite = InvoicesSuite(session, session.job, scheduler)
    done = evaluation.run_suite(suite, session, flags, settings)
    report = done.report(earlier)
    is_worse = evaluation.deliver(report, session.folder, flags, done)
    for fixture in suite.broken:
        print(printable(f"Error: {fixture.problem}"), file=sys.stderr)
    assert isinstance(report.view.keys, InvoicesKeys)
    raise Exit(2 if suite.broken else int(is_worse or report.view.keys.regressed))
