"""`crossfoot-receipts ingest`"""

import json
import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from crossfoot.commandline.options import Json, Scheduler

from ..options import Jobs, Locale


def command(
    folder: Annotated[Path, Argument(help="PDFs and photos of receipts, in subfolders too.")],
    into: Annotated[Path, Option(help="The SQLite file to add to.")] = Path("evidence.sqlite"),
    locale: Locale = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Build an evidence database from scans. Running it again adds only new files."""
    from attrs import evolve

    from crossfoot.core import Cause, CheckResult, printable
    from crossfoot.runner import progress
    from crossfoot.snapshots import EvidenceStore

    from ..ingestion import Skipped, distinct_scans, find_scans, read_scans, with_free_name

    scans, unread = find_scans(folder)
    files = len(scans) + len(unread)
    added = items = adding_up = reaching_total = 0
    with EvidenceStore(into) as store:
        new = [scan for scan in distinct_scans(scans) if not store.has(scan.sha256)]
        with progress("Reading", len(new), sys.stderr) as advance:
            results = read_scans(new, locale=locale, scheduler=scheduler, jobs=jobs)
            for scan, result in zip(new, results, strict=True):
                if isinstance(result, Skipped):
                    unread += (
                        evolve(result, name=s.name) for s in scans if s.sha256 == scan.sha256
                    )
                elif store.add(with_free_name(result.receipt, store, folder)):
                    added += 1
                    items += len(result.receipt.items)
                    adding_up += result.adds_up
                    reaching_total += result.receipt.check() is CheckResult.PASS
                advance()
    known = files - added - len(unread)
    skipped = [entry for entry in unread if not entry.is_no_receipt]
    for entry in unread:
        print(printable(entry.notice), file=sys.stderr)
    if as_json:
        summary = {
            "added": added,
            "already_stored": known,
            "items": items,
            "items_add_up": adding_up,
            "total_adds_up": reaching_total,
            "skipped": [{"file": entry.name, "cause": entry.cause} for entry in skipped],
        }
        print(json.dumps(summary, indent=2))
    else:
        print(f"Receipts: {added} added, {known} already stored, {len(skipped)} skipped.")
        if added:
            print(f"Line items: {items}.")
            print(f"The items add up to the printed subtotal on {adding_up}/{added}.")
            print(f"With taxes and adjustments, they make the total on {reaching_total}/{added}.")
            database = printable(shlex.quote(str(into)))
            print(f"Next: crossfoot-receipts purchases {database}, or cases {database}")
    if any(entry.cause is Cause.MISSING_EXTRA for entry in skipped):
        raise Exit(2)
    if not added + known:
        raise Exit(1)
