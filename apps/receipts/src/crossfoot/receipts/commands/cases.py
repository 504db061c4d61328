"""`crossfoot-receipts cases`"""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from crossfoot.commandline.options import EnvFile, Queries

from .. import options


def command(
    source: options.Source = None,
    output: Annotated[
        Path | None,
        Option(help="A .json or .csv to make or add to; .receipt-test/cases.json unless set."),
    ] = None,
    catalog: Annotated[Path | None, Option(help="Fill in suggestions from this CSV.")] = None,
    known: options.Known = None,
    queries: Queries = None,
    env_file: EnvFile = None,
    as_csv: Annotated[bool, Option("--csv", help="Print a sheet, and write no file.")] = False,
) -> None:
    """Draft a case for each new product line. You fill in or confirm the expected products."""
    from attrs import evolve

    from crossfoot.collaboration import ProductIdentifier
    from crossfoot.commandline.models import profile_from
    from crossfoot.core import InputError, printable
    from crossfoot.runner import load_settings
    from crossfoot.search import Catalog

    from ..archive import default_source, open_archive
    from ..comparison.case_file import add_cases, is_sheet, sheet_text, written_cases
    from ..providers import chosen_catalog
    from ..purchases import identify_purchases
    from ..starter import starter_cases, with_suggestion

    if as_csv and output and not is_sheet(output):
        raise InputError("With --csv, --output must end in .csv.")
    if output and output.suffix.lower() == ".xlsx":
        raise InputError("A sheet is written as CSV, which Excel opens. Name a .csv as --output.")
    path = output or (None if as_csv else Path(".receipt-test/cases.json"))
    drafts_a_sheet = path is None or is_sheet(path)
    existing = written_cases(path) if path and os.path.lexists(path) else []
    settings = load_settings(
        os.environ, env_file=env_file, default_env_file=options.DEFAULT_ENV_FILE
    )
    archive = open_archive(source or default_source(settings.database_url), queries=queries)
    drafts = starter_cases(archive, existing)
    if not drafts and not existing:
        raise InputError("The receipts have no products.")
    cases = [evolve(case, reviewed=not drafts_a_sheet) for case, _ in drafts]
    if catalog := chosen_catalog(catalog, None) if drafts_a_sheet else catalog:
        print(printable(f"Suggestions: the catalogue {catalog}."), file=sys.stderr)
        identifier = ProductIdentifier(profile_from(None, known=known and str(known.absolute())))
        found = identify_purchases([p for _, p in drafts], identifier, Catalog.read(catalog))
        cases = list(map(with_suggestion, cases, found))
    for notice in archive.notices():
        print(printable(notice), file=sys.stderr)
    if path is None:
        sys.stdout.write(sheet_text(cases))
        return
    if cases:
        add_cases(path, cases)
    kept = f", after the {len(existing)} that it had" if existing else ""
    print(f"Cases written to {printable(str(path))}: {len(cases)}{kept}.")
    if cases and cases[0].reviewed:
        print("Fill in expected_product_url or expected_product_name; delete what you don't need.")
    elif cases:
        mark = "put yes in its reviewed column" if drafts_a_sheet else "set reviewed to true"
        print(f"Check each case, and {mark}. Until then it is unlabelled.")
