"""`crossfoot-receipts doctor`."""

import os
import sys

from typer import Exit

from .. import options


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
    text_only: options.TextOnly = False,
    backend: options.Backend = None,
) -> None:
    """Check everything that eval needs, with no inference and no search."""
    from crossfoot.runner import Checkup, load_settings

    from ..comparison.checks import check_job
    from ..comparison.choice import job_from

    checkup = Checkup(sys.stdout)
    settings = checkup.check(
        "settings",
        lambda: load_settings(
            os.environ,
            assignments=assignments or (),
            env_file=env_file,
            default_env_file=options.DEFAULT_ENV_FILE,
        ),
        lambda found: found.describe(),
    )
    if settings:
        flags = {
            "baseline": baseline,
            "candidate": candidate,
            "cases": cases,
            "receipt_root": receipt_root,
            "catalog": catalog,
            "rules": rules,
            "queries": queries,
            "text_only": text_only,
            "backend": backend,
        }
        check_job(checkup, job_from(settings, flags), settings)
    raise Exit(0 if checkup.healthy else 1)
