"""`crossfoot-receipts doctor`."""

import os
import sys

from typer import Exit

from crossfoot.commandline import flags
from crossfoot.commandline import options as shared

from .. import options


def command(
    assignments: shared.Assignments = None,
    baseline: flags.Baseline = None,
    candidates: flags.Candidates = None,
    cases: options.Cases = None,
    receipt_root: options.ReceiptRoot = None,
    catalog: options.Catalog = None,
    search: options.Search = None,
    rules: options.Rules = None,
    queries: shared.Queries = None,
    env_file: shared.EnvFile = None,
    text_only: options.TextOnly = False,
    probe: flags.Probe = False,
    backend: shared.Backend = None,
) -> None:
    """Check everything that eval needs. It makes no search, and only --probe asks a model."""
    from crossfoot.commandline.evaluation import given
    from crossfoot.runner import Checkup, Settings, load_settings

    from ..comparison.checks import check_job
    from ..comparison.job import job_from, with_named_arms

    checkup = Checkup(sys.stdout)
    settings = checkup.check(
        "settings",
        lambda: load_settings(
            os.environ,
            assignments=assignments or (),
            env_file=env_file,
            default_env_file=options.DEFAULT_ENV_FILE,
        ),
        Settings.describe,
    )
    if settings:
        own = given(
            cases=cases,
            receipt_root=receipt_root,
            catalog=catalog,
            search=search,
            rules=rules,
            queries=queries,
            text_only=text_only,
        )
        arms = flags.Flags(baseline=baseline, candidates=candidates, backend=backend)
        job = job_from(settings, own)
        check_job(checkup, job, with_named_arms(arms, settings), settings, probing=probe)
    raise Exit(0 if checkup.healthy else 1)
