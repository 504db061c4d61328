"""From a folder of scans to stored receipts."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, groupby
from pathlib import Path, PurePosixPath
from typing import Self

from attrs import evolve, frozen

from crossfoot.core import Cause, CrossfootError, DocumentError, InputError
from crossfoot.documents import Document, read_document, sha256_of, verified_source
from crossfoot.invoices import Receipt, names_a_product, read_receipt
from crossfoot.runner import in_order, open_executor, surviving_crashes
from crossfoot.snapshots import (
    TEXT_LAYER,
    EvidenceStore,
    OcrLine,
    OcrPass,
    StoredItem,
    StoredReceipt,
    is_same_purchase,
    load_receipts,
)

from .scans import RECEIPT_SUFFIXES, names_under

_FILES_AHEAD = 64


@frozen(kw_only=True)
class Scan:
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
    problem: str
    cause: Cause = Cause.SOURCE_UNREADABLE

    @classmethod
    def after(cls, name: str, error: CrossfootError) -> Self:
        return cls(name=name, problem=str(error).removeprefix(f"{name}: "), cause=error.cause)

    @property
    def notice(self) -> str:
        return f"{'passed over' if self.is_no_receipt else 'skipped'} {self.name}: {self.problem}"

    @property
    def is_no_receipt(self) -> bool:
        """Whether the file is something else, rather than a receipt that cannot be read."""
        return self.cause is Cause.SOURCE_UNSUPPORTED


def find_scans(folder: Path) -> tuple[list[Scan], list[Skipped]]:
    """The documents under a folder in order of name, and its other files, but for hidden ones."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    root = folder.resolve()
    found = [_scan(root, name) for name in names_under(root)]
    scans = [entry for entry in found if isinstance(entry, Scan)]
    skipped = [entry for entry in found if isinstance(entry, Skipped)]
    if not scans and all(entry.is_no_receipt for entry in skipped):
        raise InputError(f"{folder}: there is no PDF, image or text of a receipt in it")
    return scans, skipped


def distinct_scans(scans: Sequence[Scan]) -> list[Scan]:
    """The first of the files that hold the same bytes."""
    firsts = {scan.sha256: scan for scan in reversed(scans)}
    return [scan for scan in scans if firsts[scan.sha256] is scan]


def read_scans(
    scans: Sequence[Scan],
    *,
    locale: str | None = None,
    scheduler: str | None = None,
    jobs: int | None = None,
) -> Iterator[Ingested | Skipped]:
    """One result for each scan, in order, even if a file makes a decoder crash."""
    work = partial(_read_scan, locale=locale)
    if scheduler:
        yield from surviving_crashes(
            partial(open_executor, scheduler),
            work,
            scans,
            lambda scan: _skipped(scan.name, "it crashed its reader"),
        )
        return
    # Threads are enough, because each document is decoded in a worker process.
    threads = ThreadPoolExecutor(jobs or os.cpu_count())
    try:
        yield from in_order(threads, work, scans, ahead=_FILES_AHEAD)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def with_free_name(receipt: StoredReceipt, store: EvidenceStore, folder: Path) -> StoredReceipt:
    """A receipt under a filename that no other purchase in the store has."""
    if not store.has_filename(receipt.filename):
        return receipt
    namesakes = load_receipts(f"sqlite:///{store.path}", filename=receipt.filename)
    if is_same_purchase(namesakes[-1], receipt):
        return receipt
    base = f"{folder.resolve().name}/{receipt.filename}"
    names = (f"{base} ({n})" if n > 1 else base for n in count(1))
    return evolve(receipt, filename=next(name for name in names if not store.has_filename(name)))


def _scan(root: Path, name: str | OSError) -> Scan | Skipped:
    if isinstance(name, OSError):
        return _skipped(Path(name.filename).relative_to(root).as_posix(), str(name.strerror))
    if (root / name).is_dir():
        return _skipped(name, "a link to a folder is not followed", Cause.SOURCE_UNSUPPORTED)
    if PurePosixPath(name).suffix.lower() not in RECEIPT_SUFFIXES:
        return _skipped(name, "not a PDF, an image or text", Cause.SOURCE_UNSUPPORTED)
    if name != name.encode(errors="replace").decode():
        return _skipped(name, "its name is not valid Unicode")
    try:
        return Scan(root=root, name=name, sha256=sha256_of(verified_source(root, name, None)))
    except DocumentError as error:
        return Skipped.after(name, error)


def _read_scan(scan: Scan, locale: str | None) -> Ingested | Skipped:
    try:
        document = read_document(verified_source(scan.root, scan.name, scan.sha256), scan.name)
        receipt = read_receipt(document.text, reread=document.reread, locale=locale)
        if not document.readings and not receipt.items:
            return _skipped(scan.name, "it lists no purchases", Cause.SOURCE_UNSUPPORTED)
        if not document.text.rows:
            return _skipped(scan.name, "no text was found")
        return Ingested(receipt=_stored(scan, document, receipt), adds_up=receipt.adds_up)
    except CrossfootError as error:
        if not isinstance(error, DocumentError) and error.cause is not Cause.MISSING_EXTRA:
            raise
        return Skipped.after(scan.name, error)
    except Exception as error:  # Hours of work must not end on one strange file.
        return _skipped(scan.name, f"reading it failed ({type(error).__name__})")


def _stored(scan: Scan, document: Document, receipt: Receipt) -> StoredReceipt:
    return StoredReceipt(
        filename=scan.name,
        source_reference=scan.name,
        source_sha256=scan.sha256,
        merchant=receipt.merchant,
        purchase_date=None if receipt.date_is_ambiguous else receipt.purchase_date,
        currency=receipt.currency,
        subtotal=receipt.subtotal,
        taxes=receipt.taxes,
        total=receipt.total,
        items=tuple(
            StoredItem(name=i.name, quantity=i.quantity, unit_cost=i.unit_cost, line_total=i.total)
            for i in receipt.items
        ),
        passes=tuple(_passes(document, receipt)),
        artifact_error="The text was cut at the size limit." if document.text.truncated else None,
    )


def _passes(document: Document, receipt: Receipt) -> Iterator[OcrPass]:
    """The whole text, and then each product's row again if it came from OCR."""
    rows = document.text.rows
    for page, printed in groupby(() if document.readings else rows, lambda row: row.page):
        lines = tuple(OcrLine(text=row.text) for row in printed)
        yield OcrPass(engine=document.text.origin, variant=TEXT_LAYER, page=page, lines=lines)
    products = [rows[item.row] for item in receipt.items if names_a_product(item.name)]
    for reading in (*document.readings, *document.other_readings(products)):
        lines = tuple(
            OcrLine(text=row.text, box=place)
            for row, place in zip(reading.rows, reading.places, strict=True)
        )
        yield OcrPass(
            engine=reading.engine, variant=reading.variant, page=reading.page, lines=lines
        )


def _skipped(name: str, problem: str, cause: Cause = Cause.SOURCE_UNREADABLE) -> Skipped:
    return Skipped(name=name, problem=problem, cause=cause)
