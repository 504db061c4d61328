"""`crossfoot-receipts ingest`"""

import json
import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..options import Json, Scheduler


def command(
    folder: Annotated[Path, Argument(help="PDFs and photos of receipts, in subfolders too.")],
    into: Annotated[Path, Option(help="The SQLite file to add to.")] = Path("evidence.sqlite"),
    jobs: Annotated[int | None, Option(min=1, help="Processes; one a core unless set.")] = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Build an evidence database from scans, by OCR. Running it again adds only new files."""
    from crossfoot.core import CheckResult, InputError, printable, require_extra
    from crossfoot.runner import progress
    from crossfoot.snapshots import EvidenceStore

    from ..ingestion import Skipped, Source, find_sources, read_sources

    if scheduler is None:
        require_extra("rapidocr", package="documents", extra="ocr")
    found = list(find_sources(folder))
    if not found:
        raise InputError(f"{folder}: there is no PDF, JPEG, PNG, WebP, HEIC or TIFF file in it")
    skipped = [entry for entry in found if isinstance(entry, Skipped)]
    added = items = adding_up = reaching_total = 0
    with EvidenceStore(into) as store:
        new: dict[str, Source] = {}
        for entry in found:
            if isinstance(entry, Source) and not store.has(entry.sha256):
                new.setdefault(entry.sha256, entry)
        with progress("Reading", len(new), sys.stderr) as advance:
            for result in read_sources(list(new.values()), scheduler, jobs):
                if isinstance(result, Skipped):
                    skipped.append(result)
                elif store.add(result.receipt):
                    added += 1
                    items += len(result.receipt.items)
                    adding_up += result.adds_up
                    reaching_total += result.receipt.check() is CheckResult.PASS
                advance()
    known = len(found) - added - len(skipped)
    for entry in skipped:
        print(f"skipped {printable(entry.failure.detail)}", file=sys.stderr)
    if as_json:
        summary = {
            "added": added,
            "already_stored": known,
            "items": items,
            "items_add_up": adding_up,
            "total_adds_up": reaching_total,
            "skipped": [{"file": entry.name, "cause": entry.failure.cause} for entry in skipped],
        }
        print(json.dumps(summary, indent=2))
    else:
        print(f"Receipts: {added} added, {known} already stored, {len(skipped)} skipped.")
        if added:
            print(f"Line items: {items}.")
            print(f"The items add up to the printed subtotal on {adding_up}/{added}.")
            print(f"With taxes and adjustments, they make the total on {reaching_total}/{added}.")
            print(f"Next: crossfoot-receipts cases {printable(shlex.quote(str(into)))}")
    if not added + known:
        raise Exit(1)
