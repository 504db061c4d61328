"""`crossfoot-extraction offers`."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Exit, Option

from .. import options

_DEFAULT_LIMIT = 5


def command(
    assignments: options.Assignments = None,
    run: Annotated[bool, Option("--run", help="Allow requests to the model.")] = False,
    model: Annotated[str | None, Option(help="The model that both arms use.")] = None,
    dataset: Annotated[Path | None, Option(help="JSONL or CSV, in place of DATABASE_URL.")] = None,
    fields: Annotated[Path | None, Option(help="A TOML file of fields, or 'phones'.")] = None,
    queries: options.Queries = None,
    limit: Annotated[
        int | None, Option(min=1, max=20, help=f"Holdouts to take; {_DEFAULT_LIMIT} unless set.")
    ] = None,
    take_all: Annotated[bool, Option("--all", help="Take every holdout.")] = False,
    examples: Annotated[int, Option(min=1, max=50, help="The most examples in a prompt.")] = 2,
    example_size: Annotated[int, Option(min=1, help="Their most characters, together.")] = 4000,
    until_decided: options.UntilDecided = False,
    seed: options.Seed = 0,
    margin: options.Margin = 0.02,
    against: options.AgainstReport = None,
    record: Annotated[
        Path | None, Option(help="Keep answers, which are private, here; reuse those kept.")
    ] = None,
    replay: Annotated[Path | None, Option(help="Score recorded answers, offline.")] = None,
    backend: options.Backend = None,
    concurrency: options.Concurrency = 1,
    timeout: options.Timeout = 300,
    context_size: options.ContextSize = 4096,
    output_limit: options.OutputLimit = 1024,
    env_file: options.EnvFile = None,
    output: Annotated[Path | None, Option(help="Save the report under this folder.")] = None,
    as_json: options.Json = False,
) -> None:
    """Measure whether approved examples improve the extraction of suppliers' offers.

    With no data and no model named, replay the bundled example.
    """
    from attrs import evolve

    from crossfoot import reports
    from crossfoot.core import CrossfootError, InputError, ModelLimits
    from crossfoot.reports import OffersReport, OffersStatus
    from crossfoot.runner import load_settings, progress, report_error

    from ..offers_suite.arms import compare_arms
    from ..offers_suite.plan import plan_comparison
    from ..offers_suite.sources import Sources

    if limit and take_all:
        raise BadParameter("give --limit or --all, not both")
    settings = load_settings(os.environ, assignments=assignments or (), env_file=env_file)
    sources = Sources(
        model=model, dataset=dataset, fields=fields, queries=queries, record=record, replay=replay
    )
    if sources == Sources() and not (
        settings.database_url or settings.baseline or settings.candidate
    ):
        print("No data or model is named, so this is the bundled example.", file=sys.stderr)
        sources, take_all = Sources.bundled(), True
    if not (run or sources.replay):
        raise InputError("Nothing was done: add --run, with --model, to send excerpts to a model.")

    run_id, folder, earlier, status = reports.new_run_id(), None, None, 1
    try:
        with ExitStack() as stack:
            sources.check(settings)
            earlier = reports.load_earlier(against, "offers") if against else None
            declared = sources.declared_fields()
            reviews = sources.open_reviews(settings, stack)
            plan = plan_comparison(
                reviews,
                declared,
                limit=limit or (None if take_all or until_decided else _DEFAULT_LIMIT),
                example_count=examples,
                example_characters=example_size,
            )
            if not any(case.examples for case in plan.cases):
                empty = OffersStatus.NO_EXAMPLES if plan.cases else OffersStatus.NO_HOLDOUTS
                report, output = OffersReport(status=empty, dataset=plan.dataset), None
            else:
                folder = reports.new_run_folder(output, run_id) if output else None
                limits = ModelLimits(context_tokens=context_size, output_tokens=output_limit)
                report = compare_arms(
                    plan,
                    reviews,
                    sources.open_model(
                        settings, stack, backend=backend, timeout=timeout, limits=limits
                    ),
                    margin=margin,
                    until_decided=until_decided,
                    seed=seed,
                    concurrency=concurrency,
                    advance=stack.enter_context(
                        progress("Extractions", 2 * len(plan.cases), sys.stderr)
                    ),
                )
                report = evolve(report, replayed=bool(sources.replay))
    except KeyboardInterrupt:
        if folder:
            folder.rmdir()
        raise
    except CrossfootError as error:
        report = OffersReport(status=OffersStatus.FAILED, reason=error.cause)
        # A service's message may echo private text, so there the reason must do.
        if isinstance(error, InputError):
            status = report_error(error, sys.stderr)
            output = output if folder else None

    summary = reports.summarise_offers(report)
    if earlier and report.cases:
        summary = evolve(summary, against=earlier.against(summary.cases, margin=margin))
    saved = None
    try:
        if output:
            folder = folder or reports.new_run_folder(output, run_id)
            reports.save_report(folder, report, summary)
            saved = folder
    finally:
        # A full disk must not take the paid-for figures with it.
        reports.show_report(run_id, report, summary, saved, as_json, sys.stdout, sys.stderr)
    raise Exit(0 if report.status is OffersStatus.COMPLETED else status)
