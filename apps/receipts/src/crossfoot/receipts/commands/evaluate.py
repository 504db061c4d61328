"""`crossfoot-receipts eval`."""

import os
from enum import StrEnum
from typing import Annotated

from typer import Exit, Option

from crossfoot.commandline import options as shared
from crossfoot.commandline.flags import DEFAULT_OUTPUT, Flags, with_flags

from .. import options


class WorkflowName(StrEnum):
    COLLABORATION = "collaboration"
    PAIRED = "paired"


@with_flags
def command(
    flags: Flags,
    assignments: shared.Assignments = None,
    cases: options.Cases = None,
    receipt_root: options.ReceiptRoot = None,
    catalog: options.Catalog = None,
    search: options.Search = None,
    rules: options.Rules = None,
    queries: shared.Queries = None,
    workflow: Annotated[
        WorkflowName | None, Option(help="paired needs no database or images.")
    ] = None,
    text_only: options.TextOnly = False,
    crop: Annotated[bool, Option("--crop", help="Show models the line, not its page.")] = False,
) -> None:
    """Compare arms on receipt lines. With no model or data, replay the bundled example."""
    from crossfoot.commandline import evaluation
    from crossfoot.runner import load_settings

    from ..comparison.job import ReceiptsJob, receipts_session
    from ..comparison.suite import ReceiptsSuite

    settings = load_settings(
        os.environ,
        assignments=assignments or (),
        env_file=flags.env_file,
        default_env_file=options.DEFAULT_ENV_FILE,
    )
    # This suite always keeps its run, and always takes the cases that have no label.
    flags = flags._replace(output=flags.output or DEFAULT_OUTPUT, unlabelled=False)
    own = evaluation.given(
        cases=cases,
        receipt_root=receipt_root,
        catalog=catalog,
        search=search,
        rules=rules,
        queries=queries,
        workflow=workflow and workflow.value,
        text_only=text_only,
        crop=crop,
    )
    earlier = evaluation.earlier_run("receipts", flags)
    session, settings = receipts_session(flags, own, settings)
    assert isinstance(session.job, ReceiptsJob)
    suite = ReceiptsSuite(session, session.job, settings, relabels=bool(cases))
    done = evaluation.run_suite(suite, session, flags, settings)
    raise Exit(int(evaluation.deliver(done.report(earlier), session.folder, flags, done)))
