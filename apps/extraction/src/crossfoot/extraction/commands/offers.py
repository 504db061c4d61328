"""`crossfoot-extraction offers`."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Exit, Option

from crossfoot.commandline import options
from crossfoot.commandline.flags import Flags, with_flags

Dataset = Annotated[Path | None, Option(help="JSONL, CSV or .xlsx, in place of DATABASE_URL.")]
Fields = Annotated[str | None, Option(help="A TOML file of fields, or 'phones'.")]


@with_flags
def command(
    flags: Flags,
    assignments: options.Assignments = None,
    run: Annotated[bool, Option("--run", help="Allow requests to the model.")] = False,
    model: Annotated[
        str | None, Option(metavar="ARM", help="Compare this arm without and with examples.")
    ] = None,
    dataset: Dataset = None,
    fields: Fields = None,
    queries: options.Queries = None,
    limit: Annotated[
        int | None, Option(min=1, max=20, help="Holdouts to take; 5 unless set.")
    ] = None,
    take_all: Annotated[bool, Option("--all", help="Take every holdout.")] = False,
    examples: Annotated[
        int | None, Option(min=1, max=50, help="The most examples in a prompt; 2 unless set.")
    ] = None,
    example_size: Annotated[
        int | None, Option(min=1, help="Their most characters, together; 4000 unless set.")
    ] = None,
    record: Annotated[
        Path | None, Option(help="Keep answers, which are private, here; reuse those kept.")
    ] = None,
) -> None:
    """Compare arms on suppliers' offers. With no data or model, replay the bundled example."""
    from crossfoot.commandline import evaluation
    from crossfoot.core import CrossfootError, InputError
    from crossfoot.reports import new_run_id
    from crossfoot.runner import load_settings, report_error

    from ..offers_suite import tables
    from ..offers_suite.job import PHONES, OffersJob
    from ..offers_suite.sessions import offers_session
    from ..offers_suite.suite import OffersSuite

    if limit and take_all:
        raise BadParameter("give --limit or --all, not both")
    settings = load_settings(os.environ, assignments=assignments or (), env_file=flags.env_file)
    own = evaluation.given(
        model=evaluation.arm_named(model),
        dataset=dataset,
        fields=fields if fields in (None, PHONES) else Path(str(fields)),
        queries=queries,
        limit=limit,
        take_all=take_all,
        examples=examples,
        example_size=example_size,
    )
    session = done = folder = mistake = None
    try:
        with ExitStack() as stack:
            session = offers_session(flags, own, settings, record=record, run=run)
            assert isinstance(session.job, OffersJob)
            earlier = evaluation.earlier_run("offers", flags, tables.scores_without_trials)
            suite = OffersSuite(session, session.job, session.job.open_reviews(settings, stack))
            if emptiness := suite.emptiness():
                report = tables.report_nothing(session.run_id, emptiness, suite.facts())
            else:
                done = evaluation.run_suite(suite, session, flags, settings)
                report, folder = done.report(earlier), session.folder
    except CrossfootError as error:
        report = tables.report_failure(session.run_id if session else new_run_id(), error, session)
        if isinstance(error, InputError):
            mistake = error
        elif session and not session.earlier:
            folder = session.folder
    is_worse = evaluation.deliver(report, folder, flags, done)
    if mistake:
        raise Exit(report_error(mistake, sys.stderr))
    assert isinstance(report.view.keys, tables.OffersKeys)
    raise Exit(int(is_worse or report.view.keys.status is not tables.OffersStatus.COMPLETED))
