"""From a folder of scans to stored receipts."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from attrs import frozen

from crossfoot.core import Cause, CrossfootError, DocumentError, Failure, InputError
from crossfoot.documents import PAGED_SUFFIXES, read_document, sha256_of, verified_source
from crossfoot.invoices import names_a_product, read_receipt
from crossfoot.runner import open_executor, surviving_crashes
from crossfoot.snapshots import OcrLine, OcrPass, StoredItem, StoredReceipt


@frozen(kw_only=True)
class Source:
    root: Path
    name: str
    sha256: str


@frozen(kw_only=True)
class Ingested:
    receipt: StoredReceipt
    adds_up: bool


@frozen(kw_only=True)
class Skipped:
    name: str
    failure: Failure


def find_sources(folder: Path) -> Iterator[Source | Skipped]:
    """The PDFs and images under a folder, in order of name. Hidden files are passed over."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    root = folder.resolve()
    closed: list[OSError] = []
    for parent, folders, files in os.walk(root, onerror=closed.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        for path in paths:
            if path.suffix.lower() in PAGED_SUFFIXES:
                yield _source(root, path.relative_to(root).as_posix())
    for error in closed:
        name = Path(error.filename).relative_to(root).as_posix()
        yield _skipped(name, str(error.strerror), Cause.SOURCE_UNREADABLE)


def read_sources(
    sources: Sequence[Source], scheduler: str | None, jobs: int | None
) -> Iterator[Ingested | Skipped]:
    """One result for each source, in order, even if a file makes a decoder crash."""
    return surviving_crashes(
        partial(open_executor, scheduler, jobs=min(len(sources), jobs or len(sources))),
        read_source,
        sources,
        lambda source: _skipped(source.name, "it crashed its reader", Cause.SOURCE_UNREADABLE),
    )


def read_source(source: Source) -> Ingested | Skipped:
    try:
        data = verified_source(source.root, source.name, source.sha256)
        return _ingest(source, data)
    except DocumentError as error:
        return Skipped(name=source.name, failure=error.failure)
    except CrossfootError:
        raise
    except Exception as error:  # Hours of work must not end on one strange file.
        problem = f"reading it failed ({type(error).__name__})"
        return _skipped(source.name, problem, Cause.SOURCE_UNREADABLE)


def _ingest(source: Source, data: bytes) -> Ingested | Skipped:
    document = read_document(data, source.name)
    if not document.text.rows:
        return _skipped(source.name, "no text was found", Cause.SOURCE_UNREADABLE)
    receipt = read_receipt(document.text, reread=document.reread)
    named = [document.text.rows[item.row] for item in receipt.items if names_a_product(item.name)]
    passes = (
        OcrPass(
            engine=reading.engine,
            variant=reading.variant,
            page=reading.page,
            lines=tuple(
                OcrLine(text=row.text, box=place)
                for row, place in zip(reading.rows, reading.places, strict=True)
            ),
        )
        for reading in (*document.readings, *document.other_readings(named))
    )
    items = (
        StoredItem(
            name=item.name, quantity=item.quantity, unit_cost=item.unit_cost, line_total=item.total
        )
        for item in receipt.items
    )
    stored = StoredReceipt(
        filename=source.name,
        source_reference=source.name,
        source_sha256=source.sha256,
        merchant=receipt.merchant,
        subtotal=receipt.subtotal,
        taxes=receipt.taxes,
        total=receipt.total,
        items=tuple(items),
        passes=tuple(passes),
        artifact_error="The text was cut at the size limit." if document.text.truncated else None,
    )
    return Ingested(receipt=stored, adds_up=receipt.adds_up)


def _source(root: Path, name: str) -> Source | Skipped:
    if name != name.encode(errors="replace").decode():
        return _skipped(name, "its name is not valid Unicode", Cause.SOURCE_UNREADABLE)
    try:
        return Source(root=root, name=name, sha256=sha256_of(verified_source(root, name, None)))
    except DocumentError as error:
        return Skipped(name=name, failure=error.failure)


def _skipped(name: str, problem: str, cause: Cause) -> Skipped:
    return Skipped(name=name, failure=Failure(cause=cause, detail=f"{name}: {problem}"))
