"""`crossfoot-extraction read`."""

import io
import json
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from crossfoot.commandline.options import (
    Backend,
    ContextSize,
    Csv,
    EnvFile,
    Json,
    Model,
    OutputLimit,
    Scheduler,
    Timeout,
)

from ..invoicing.options import Buyer, Known, Locale, Require, UseClairic


def command(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Documents and mail, or folders of them.")
    ],
    locale: Locale = None,
    known: Known = None,
    buyer: Buyer = None,
    require: Require = None,
    explain: Annotated[
        bool, Option("--explain", help="Show each value's clues, and the text as it was read.")
    ] = False,
    model: Model = None,
    clairic: UseClairic = False,
    backend: Backend = None,
    timeout: Timeout = 300,
    context_size: ContextSize = None,
    output_limit: OutputLimit = None,
    env_file: EnvFile = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Print the fields and the review decision of invoices and receipts."""
    from crossfoot.documents import PAGED_SUFFIXES, start_worker

    from ..invoicing.files import find_files

    paths, passed_over = find_files(files)
    if not scheduler and any(path.suffix.lower() in PAGED_SUFFIXES for path in paths):
        start_worker()  # It gets ready while the reader loads.

    from crossfoot.commandline.models import open_server, profile_from
    from crossfoot.core import InputError, printable
    from crossfoot.invoices import InvoiceReader, fields_named
    from crossfoot.runner import load_settings

    from ..invoicing import ledger
    from ..invoicing.reading import asking, open_clairic, read_files

    if as_csv and (as_json or explain):
        raise InputError("--csv goes with neither --json nor --explain.")
    profile = profile_from(
        model,
        context_size=context_size,
        output_limit=output_limit,
        locale=locale,
        buyer=buyer,
        require=None if require is None else list(fields_named(require)),
    )
    if sum(map(bool, (profile.model, clairic, scheduler))) > 1:
        raise InputError("Give only one of --model, --clairic and --scheduler.")
    with ExitStack() as stack:
        live = ask = sellers = None
        if known:
            from ..invoicing.known import load_known

            sellers = load_known(known, InvoiceReader(profile).options.buyer)
        if profile.model:
            settings = load_settings(os.environ, env_file=env_file)
            server = stack.enter_context(open_server(settings, backend=backend, timeout=timeout))
            live = server.open(profile)
        elif clairic:
            ask = asking(open_clairic(load_settings(os.environ, env_file=env_file), timeout))
        reader = InvoiceReader(profile, live, known=sellers)
        readings = read_files(paths, reader, ask=ask, scheduler=scheduler)

    notes = [reading.problem for reading in readings if reading.problem]
    failures = (reading.invoice.model_failure for reading in readings)
    notes += [f"The model failed ({c}). {c.remedy}" for c in dict.fromkeys(failures) if c]
    notes += live.notices if live else ()
    if passed_over:
        more = f" and {len(passed_over) - 1} more" if passed_over[1:] else ""
        notes.append(f"Passed over, as hidden or as a fixture's JSON: {passed_over[0]}{more}")
    if as_json:
        print(json.dumps([ledger.as_data(reading, explain=explain) for reading in readings]))
    elif as_csv:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        sys.stdout.write(ledger.as_csv(readings))
    else:
        print(*(ledger.as_text(one, explain=explain) for one in readings), sep="\n\n", end="\n\n")
    sys.stdout.flush()
    for note in notes:
        print(printable(note), file=sys.stderr)
    print(ledger.last_line(readings), file=sys.stderr if as_json or as_csv else sys.stdout)
    raise Exit(2 if any(reading.is_error for reading in readings) else 0)
