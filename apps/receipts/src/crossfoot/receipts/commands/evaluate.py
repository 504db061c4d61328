"""`crossfoot-receipts eval`."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from .. import options


class Workflow(StrEnum):
    COLLABORATION = "collaboration"
    PAIRED = "paired"


def command(
    assignments: options.Assignments = None,
    baseline: options.Baseline = None,
    candidate: options.Candidate = None,
    cases: options.Cases = None,
    receipt_root: options.ReceiptRoot = None,
    catalog: options.Catalog = None,
    rules: options.Rules = None,
    queries: options.Queries = None,
    env_file: options.EnvFile = None,
    workflow: Annotated[Workflow | None, Option(help="paired needs no database or images.")] = None,
    text_only: options.TextOnly = False,
    crop: Annotated[bool, Option("--crop", help="Show models the line, not its page.")] = False,
    until_decided: options.UntilDecided = False,
    seed: Annotated[int | None, Option(help="Seeds --until-decided's order; 0 unless set.")] = None,
    margin: Annotated[
        float | None, Option(min=0, max=0.99, help="The margin of equivalence; 0.02 unless set.")
    ] = None,
    against: options.AgainstReport = None,
    replay: Annotated[
        str | None, Option(metavar="RUN", help="Score a run again, with no network.")
    ] = None,
    resume: Annotated[
        str | None, Option(metavar="RUN", help="Finish a run: its folder, its id or 'latest'.")
    ] = None,
    backend: options.Backend = None,
    context_size: Annotated[int | None, Option(min=256, help="In tokens; 4096 unless set.")] = None,
    output_limit: Annotated[int | None, Option(min=1, help="In tokens; 1024 unless set.")] = None,
    timeout: options.Timeout = 300,
    concurrency: options.Concurrency = 1,
    output: Annotated[Path, Option(help="Where runs are saved.")] = Path(".model-evals"),
    as_json: options.Json = False,
) -> None:
    """Compare two models on receipt lines. With no model or data, replay the bundled example."""
    from attrs import evolve

    from crossfoot import reports
    from crossfoot.runner import load_settings
    from crossfoot.scoring import PRODUCT_SCALE

    from ..comparison.choice import start_run

    settings = load_settings(
        os.environ,
        assignments=assignments or (),
        env_file=env_file,
        default_env_file=options.DEFAULT_ENV_FILE,
    )
    earlier = reports.load_earlier(against, "receipts") if against else None
    flags = {
        "baseline": baseline,
        "candidate": candidate,
        "cases": cases,
        "receipt_root": receipt_root,
        "catalog": catalog,
        "rules": rules,
        "queries": queries,
        "workflow": workflow and workflow.value,
        "text_only": text_only,
        "crop": crop,
        "until_decided": until_decided,
        "seed": seed,
        "margin": margin,
        "backend": backend,
        "context_tokens": context_size,
        "output_tokens": output_limit,
    }
    run = start_run(
        flags,
        settings,
        output,
        replay=replay,
        resume=resume,
        timeout=timeout,
        concurrency=concurrency,
    )
    summary = reports.summarise_receipts(run.report)
    if earlier:
        change = earlier.against(summary.cases, margin=run.margin, scale=PRODUCT_SCALE)
        summary = evolve(summary, against=change)
    page = reports.render_receipts_html(run.report, summary, run.folder)
    reports.save_report(run.folder, run.report, summary, page)
    reports.show_report(
        run.folder.name, run.report, summary, run.folder, as_json, sys.stdout, sys.stderr
    )
