"""`crossfoot-receipts purchases`"""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from crossfoot.commandline import options as shared

from .. import options


def command(
    source: options.Source = None,
    catalog: options.Catalog = None,
    search: options.Search = None,
    known: options.Known = None,
    rules: options.Rules = None,
    model: shared.Model = None,
    text_only: Annotated[bool, Option("--text-only", help="Show the model no images.")] = False,
    receipt_root: options.ReceiptRoot = None,
    locale: options.Locale = None,
    queries: shared.Queries = None,
    jobs: options.Jobs = None,
    env_file: shared.EnvFile = None,
    backend: shared.Backend = None,
    timeout: shared.Timeout = 300,
    context_size: shared.ContextSize = None,
    output_limit: shared.OutputLimit = None,
    as_json: shared.Json = False,
    as_csv: shared.Csv = False,
) -> None:
    """List what was bought, with totals by month and category."""
    from contextlib import ExitStack
    from functools import partial

    from crossfoot.collaboration import ProductIdentifier
    from crossfoot.commandline.models import open_server, profile_from
    from crossfoot.core import Cause, InputError, csv_text, printable
    from crossfoot.runner import load_settings, progress

    from .. import budget
    from ..archive import default_source, open_archive
    from ..providers import chosen_catalog, open_provider
    from ..purchases import identify_purchases, list_purchases
    from ..scans import DEFAULT_ROOT, ScanFolder

    if as_json and as_csv:
        raise InputError("Give --json or --csv, not both.")
    settings = load_settings(
        os.environ, env_file=env_file, default_env_file=options.DEFAULT_ENV_FILE
    )
    source = source or default_source(settings.database_url)
    profile = profile_from(
        model,
        context_size=context_size,
        output_limit=output_limit,
        known=known and str(known.absolute()),
        rules=rules and str(rules.absolute()),
        text_only=text_only or None,
    )
    provider, provider_line = open_provider(
        chosen_catalog(catalog, search), settings, timeout, search
    )
    print(printable(provider_line), file=sys.stderr if as_json or as_csv else sys.stdout)
    steps = partial(progress, stream=sys.stderr)
    with ExitStack() as stack:
        live = None
        if profile.model:
            server = stack.enter_context(open_server(settings, backend=backend, timeout=timeout))
            live = server.open(profile)
        identifier = ProductIdentifier(profile, live)
        archive = open_archive(source, queries=queries, locale=locale, jobs=jobs, progress=steps)
        purchases = list_purchases(archive)
        scans = None
        if live and live.identity.vision and identifier.options.sends_images:
            root = receipt_root or settings.receipt_root or DEFAULT_ROOT
            scans = ScanFolder(archive.folder or Path(root))
        found = identify_purchases(purchases, identifier, provider, scans=scans, progress=steps)
    rows = list(zip(purchases, found, strict=True))
    if as_json:
        print(json.dumps([budget.as_data(*row) for row in rows], indent=2))
    elif as_csv:
        sys.stdout.write(csv_text(budget.COLUMNS, (budget.as_cells(*row) for row in rows)))
    else:
        print("", *budget.as_table(rows, archive), sep="\n")
    for notice in budget.notices(archive, rows):
        print(printable(notice), file=sys.stderr)
    if any(entry.cause is Cause.MISSING_EXTRA for entry in archive.unread):
        raise Exit(2)
    if not archive.receipts:
        raise Exit(1)
