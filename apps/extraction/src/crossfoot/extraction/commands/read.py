"""`crossfoot-extraction read`."""

import json
import os
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from ..invoicing.options import Locale, ModelName, UseClairic
from ..options import Backend, ContextSize, EnvFile, Json, Scheduler, Timeout


def command(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Documents, or folders.")],
    locale: Locale = None,
    model: ModelName = None,
    clairic: UseClairic = False,
    backend: Backend = None,
    timeout: Timeout = 300,
    context_size: ContextSize = 4096,
    env_file: EnvFile = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Print the fields and the review decision of invoices and receipts."""
    from crossfoot.core import InputError, ModelLimits, printable
    from crossfoot.invoices import ask_model, date_order_of
    from crossfoot.runner import load_settings, progress

    from ..invoicing.files import map_documents
    from ..invoicing.reading import (
        Reading,
        as_data,
        as_lines,
        asking,
        crashed,
        expand,
        open_clairic,
        read_file,
    )
    from ..wiring import open_server

    if sum(map(bool, (model, clairic, scheduler))) > 1:
        raise InputError("Give only one of --model, --clairic and --scheduler.")
    if locale:
        date_order_of(locale)
    paths = expand(files)
    readings: list[Reading] = []
    if model or clairic:
        settings = load_settings(os.environ, env_file=env_file)
        with ExitStack() as stack:
            if model:
                server = stack.enter_context(
                    open_server(settings, backend=backend, timeout=timeout)
                )
                live = server.model(model, ModelLimits(context_tokens=context_size))
            ask = partial(ask_model, live) if model else asking(open_clairic(settings, timeout))
            advance = stack.enter_context(progress("Reading", len(paths), sys.stderr))
            for path in paths:
                readings.append(read_file(path, locale, ask))
                advance()
    else:
        # A cluster's workers have their own working directory.
        jobs = [path.absolute() for path in paths] if scheduler else paths
        readings += map_documents(
            partial(read_file, locale=locale), jobs, paths, scheduler, crashed
        )

    pairs = list(zip(paths, readings, strict=True))
    if as_json:
        print(json.dumps([as_data(*pair) for pair in pairs]))
    else:
        print("\n\n".join("\n".join(as_lines(*pair)) for pair in pairs))
    for reading in readings:
        if reading.problem:
            print(printable(reading.problem), file=sys.stderr)
    raise Exit(2 if any(reading.is_error for reading in readings) else 0)
