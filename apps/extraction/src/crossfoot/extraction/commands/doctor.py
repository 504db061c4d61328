"""`crossfoot-extraction doctor`."""

import os
import sys
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec

from typer import Exit

from crossfoot.commandline import flags, options

from .offers import Dataset, Fields


def command(
    assignments: options.Assignments = None,
    model: options.Model = None,
    baseline: flags.Baseline = None,
    candidates: flags.Candidates = None,
    dataset: Dataset = None,
    fields: Fields = None,
    queries: options.Queries = None,
    probe: flags.Probe = False,
    backend: options.Backend = None,
    env_file: options.EnvFile = None,
) -> None:
    """Check the settings, reviews, models and extras. Only --probe asks a model anything."""
    from crossfoot.commandline.evaluation import given
    from crossfoot.commandline.models import check_model
    from crossfoot.core import InputError, load_profile
    from crossfoot.runner import Checkup, Settings, load_settings

    from ..offers_suite.job import OffersJob

    job = OffersJob(**given(dataset=dataset, fields=fields, queries=queries))
    checkup = Checkup(sys.stdout)

    def count_reviews(settings: Settings) -> str:
        with ExitStack() as stack:
            reviews = job.open_reviews(settings, stack)
        holdouts = len(reviews.holdouts) + len(reviews.unlabelled_holdouts)
        counts = f"{holdouts} holdouts and {len(reviews.teaching)} teaching rows are eligible"
        if not (holdouts and (reviews.teaching or candidates)):
            raise InputError(f"{counts}; a comparison needs some of each.")
        return counts

    def find_model(settings: Settings, arm: str | None) -> str:
        if arm is None:
            raise InputError("Name it, with --model.")
        return check_model(load_profile(arm), settings, backend, probing=probe)[0]

    if settings := checkup.check(
        "settings",
        lambda: load_settings(os.environ, assignments=assignments or (), env_file=env_file),
        Settings.describe,
    ):
        checkup.check("reviews", partial(count_reviews, settings), str)
        for arm in [*filter(None, (model, baseline, *(candidates or ())))] or [model]:
            checkup.check("model", partial(find_model, settings, arm), str)
    checkup.check(
        "fields",
        job.declared_fields,
        lambda declared: f"{len(declared)} declared" if declared else "those of the teaching rows",
    )
    for extra, module in (("pdf", "pypdfium2"), ("ocr", "rapidocr")):
        if find_spec(module):
            checkup.confirm(f"{extra} extra", "installed")
        else:
            checkup.skip(f"{extra} extra", "not installed; only invoices need it")
    raise Exit(0 if checkup.healthy else 1)
