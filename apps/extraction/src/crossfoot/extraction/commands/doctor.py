"""`crossfoot-extraction doctor`."""

import os
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from .. import options

_LOOKUP_SECONDS = 10


def command(
    assignments: options.Assignments = None,
    model: Annotated[str | None, Option(help="The model to look for.")] = None,
    dataset: Annotated[Path | None, Option(help="JSONL or CSV, in place of DATABASE_URL.")] = None,
    fields: Annotated[Path | None, Option(help="A TOML file of fields, or 'phones'.")] = None,
    queries: options.Queries = None,
    backend: options.Backend = None,
    env_file: options.EnvFile = None,
) -> None:
    """Check the settings, reviews, model and extras, with no inference."""
    from crossfoot.core import InputError, ModelIdentity
    from crossfoot.reports import describe_model
    from crossfoot.runner import Checkup, Settings, load_settings

    from ..offers_suite.sources import Sources
    from ..wiring import open_server

    sources = Sources(model=model, dataset=dataset, fields=fields, queries=queries)
    checkup = Checkup(sys.stdout)

    def count_reviews(settings: Settings) -> str:
        if not (dataset or settings.database_url):
            raise InputError("Name them, with --dataset or DATABASE_URL.")
        with ExitStack() as stack:
            reviews = sources.open_reviews(settings, stack)
        counts = f"{len(reviews.holdouts)} holdouts and {len(reviews.teaching)} teaching rows"
        if not (reviews.holdouts and reviews.teaching):
            raise InputError(f"{counts} are eligible; a comparison needs some of each.")
        return f"{counts} are eligible"

    def find_model(settings: Settings) -> ModelIdentity:
        if model is None:
            raise InputError("Name it, with --model.")
        with open_server(settings, backend=backend, timeout=_LOOKUP_SECONDS) as server:
            return server.model(model).identity

    if settings := checkup.check(
        "settings",
        lambda: load_settings(os.environ, assignments=assignments or (), env_file=env_file),
        Settings.describe,
    ):
        checkup.check("reviews", lambda: count_reviews(settings), str)
        checkup.check("model", lambda: find_model(settings), describe_model)
    checkup.check(
        "fields",
        sources.declared_fields,
        lambda declared: f"{len(declared)} declared" if declared else "those of the teaching rows",
    )
    for extra, module in (("pdf", "pypdfium2"), ("ocr", "rapidocr")):
        if find_spec(module):
            checkup.confirm(f"{extra} extra", "installed")
        else:
            checkup.skip(f"{extra} extra", "not installed; only invoices need it")
    raise Exit(0 if checkup.healthy else 1)
