"""The receipts of a folder or a database, each purchase once, with what their text tells."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from attrs import evolve, frozen

from crossfoot.commandline.urls import is_url
from crossfoot.core import DocumentText, InputError, column_key
from crossfoot.invoices import Receipt, find_dates, names_a_shop, read_receipt
from crossfoot.snapshots import StoredItem, StoredReceipt, find_copies, load_receipts

from .ingestion import Skipped, distinct_scans, find_scans, read_scans

Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]
"""Takes a label and a number of steps, and gives what to call after each."""

_DEFAULT_FILE = "evidence.sqlite"
_LONGEST_FLAGS = 8


@frozen(kw_only=True)
class ArchivedReceipt:
    stored: StoredReceipt
    """With the date, currency and shop that its text tells, where the database has none."""
    lines: tuple[str, ...]
    """Each item's name without flags."""
    date_is_ambiguous: bool = False


@frozen(kw_only=True)
class Archive:
    receipts: tuple[ArchivedReceipt, ...]
    copies: tuple[tuple[str, str], ...] = ()
    """Each file that is not counted, and the file that it repeats."""
    unread: tuple[Skipped, ...] = ()
    folder: Path | None = None
    """The folder that was read, if the source was one."""

    def notices(self) -> Iterator[str]:
        """A line for each file that gave no receipt of its own."""
        yield from (entry.notice for entry in self.unread)
        yield from (f"{copy}: counted once, as {kept}" for copy, kept in self.copies)


def no_progress(label: str, steps: int) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)


def default_source(database_url: str | None) -> str:
    """The file that `ingest` makes unless told otherwise, or failing that DATABASE_URL."""
    return database_url if database_url and not Path(_DEFAULT_FILE).exists() else _DEFAULT_FILE


def open_archive(
    source: str | Path,
    *,
    queries: Path | None = None,
    locale: str | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Archive:
    """Read a folder of scans, an evidence file or a database URL. Nothing is written."""
    source = str(source)
    unread: list[Skipped] = []
    folder = Path(source) if not is_url(source) and Path(source).is_dir() else None
    if is_url(source):
        stored = load_receipts(source, queries=queries)
    elif folder:
        stored, unread = _read_folder(folder, locale, jobs, progress)
    else:
        stored = load_receipts(_evidence_url(Path(source)), queries=queries)
    receipts = _completed(stored, locale)
    copies = find_copies([receipt.stored for receipt in receipts])
    return Archive(
        receipts=tuple(receipt for at, receipt in enumerate(receipts) if at not in copies),
        copies=tuple((stored[at].filename, stored[of].filename) for at, of in copies.items()),
        unread=tuple(unread),
        folder=folder,
    )


def _evidence_url(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder. crossfoot-receipts ingest makes one.")
    with path.open("rb") as file:
        if file.read(15) != b"SQLite format 3":
            raise InputError(f"{path} is not an evidence file. For a receipt, name its folder.")
    return f"sqlite:///{path}"


def _read_folder(
    folder: Path, locale: str | None, jobs: int | None, progress: Progress
) -> tuple[list[StoredReceipt], list[Skipped]]:
    scans, unread = find_scans(folder)
    distinct = distinct_scans(scans)
    results = {}
    with progress("Reading", len(distinct)) as advance:
        read = read_scans(distinct, locale=locale, jobs=jobs)
        for scan, result in zip(distinct, read, strict=True):
            results[scan.sha256] = result
            advance()
    receipts = []
    for scan in scans:
        if isinstance(result := results[scan.sha256], Skipped):
            unread.append(evolve(result, name=scan.name))
        else:
            receipts.append(evolve(result.receipt, filename=scan.name, source_reference=scan.name))
    return receipts, unread


def _completed(stored: Sequence[StoredReceipt], locale: str | None) -> list[ArchivedReceipt]:
    """What one receipt leaves open, the other receipts of its shop may settle."""
    receipts = [_from_its_text(receipt, locale) for receipt in stored]
    shops = defaultdict(list)
    for at, receipt in enumerate(receipts):
        if shop := column_key(receipt.stored.merchant or ""):
            shops[shop].append(at)
    for positions in shops.values():
        sure = (receipts[at].stored for at in positions if not receipts[at].date_is_ambiguous)
        is_open = any(receipts[at].date_is_ambiguous for at in positions)
        custom = _the_only(map(_locale_shown, sure)) if is_open else None
        currency = _the_only(receipts[at].stored.currency for at in positions)
        for at in positions:
            receipt = receipts[at]
            if receipt.date_is_ambiguous and custom:
                receipt = _from_its_text(stored[at], custom)
            known = receipt.stored.currency or currency
            receipts[at] = evolve(receipt, stored=evolve(receipt.stored, currency=known))
    return receipts


def _from_its_text(stored: StoredReceipt, locale: str | None) -> ArchivedReceipt:
    """A receipt that was stored without a date is read again, from its stored text."""
    if stored.purchase_date or not stored.passes:
        return ArchivedReceipt(stored=stored, lines=tuple(item.name for item in stored.items))
    read = read_receipt(DocumentText.from_plain("\n".join(stored.printed_lines)), locale=locale)
    return ArchivedReceipt(
        stored=evolve(
            stored,
            merchant=stored.merchant if names_a_shop(stored.merchant or "") else read.merchant,
            purchase_date=read.purchase_date,
            currency=stored.currency or read.currency,
        ),
        lines=tuple(_without_flags(item, read) for item in stored.items),
        date_is_ambiguous=read.date_is_ambiguous,
    )


def _without_flags(item: StoredItem, read: Receipt) -> str:
    names = (found.name for found in read.items if found.total == item.line_total)
    bare = (n for n in names if n in item.name and len(item.name) - len(n) <= _LONGEST_FLAGS)
    return max(bare, key=len, default=item.name)


def _locale_shown(receipt: StoredReceipt) -> str | None:
    """A locale that orders day and month as this receipt's date does, if that shows an order."""
    for line in receipt.printed_lines:
        for printed in find_dates(line):
            if printed.separator and printed.day_first != printed.month_first:
                if receipt.purchase_date == printed.month_first:
                    return "en-US"
                if receipt.purchase_date == printed.day_first:
                    return "en-GB"
    return None


def _the_only(values: Iterable[str | None]) -> str | None:
    found = set(filter(None, values))
    return found.pop() if len(found) == 1 else None
