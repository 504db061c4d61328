"""Receipts and their items' evidence, read from a database."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from crossfoot.core import Box, Cause, InputError, ItemEvidence, column_key

from ._database import Database, Snapshot
from ._queries import Statement, bundled_sql, parse_queries, replace_queries
from ._readings import readings_of
from ._receipts import OcrLine, OcrPass, StoredItem, StoredReceipt

_BOX = ("x", "y", "width", "height")
_COLUMNS = {
    "receipts": ("receipt_id", "receipt_filename"),
    "receipt": (
        *("receipt_id", "store_name", "receipt_filename", "subtotal", "taxes", "total"),
        *("source_reference", "source_sha256"),
    ),
    "items": ("item_name", "quantity", "unit_cost", "line_total"),
    "ocr_run": ("run_id", "artifact_error"),
    "ocr_lines": ("pass_id", "engine", "variant", "page_number", "text", *_BOX),
}
_HASH_DIGITS = 8


@frozen(kw_only=True)
class ItemSelector:
    receipt_filename: str
    names: tuple[str, ...]
    """Spellings of the item. Case, spaces and punctuation do not count."""


def load_evidence(
    url: str, selectors: Sequence[ItemSelector], *, queries: Path | None = None
) -> list[ItemEvidence]:
    """Each item's evidence, from one snapshot that is closed when this returns."""
    positions: dict[str, list[int]] = {}
    for position, selector in enumerate(selectors):
        positions.setdefault(selector.receipt_filename, []).append(position)
    evidence: dict[int, ItemEvidence] = {}
    with _reading(url, queries) as reader:
        for filename, wanted in positions.items():
            receipts = reader.named(filename)
            evidence |= {position: _select(receipts, selectors[position]) for position in wanted}
    return [evidence[position] for position in range(len(selectors))]


def load_receipts(
    url: str, *, queries: Path | None = None, filename: str | None = None
) -> list[StoredReceipt]:
    """Every receipt, oldest first, or only those stored under `filename`.

    Where files share a name, all but the newest have `#` and the start of their hash after it.
    """
    with _reading(url, queries) as reader:
        return reader.every() if filename is None else reader.named(filename)[::-1]


def item_evidence(
    receipt: StoredReceipt, position: int, aliases: Collection[str] = ()
) -> ItemEvidence:
    """The evidence for one of a receipt's items. `aliases` are other spellings of its name."""
    item = receipt.items[position]
    return ItemEvidence(
        merchant=receipt.merchant or "",
        name=item.name,
        quantity=_amount_text(item.quantity),
        unit_cost=_amount_text(item.unit_cost),
        line_total=_amount_text(item.line_total),
        readings=readings_of(receipt, position, aliases),
        line_check=item.check(),
        receipt_check=receipt.check(),
        source_reference=receipt.source_reference,
        source_sha256=receipt.source_sha256,
        artifact_error=receipt.artifact_error,
    )


@contextmanager
def _reading(url: str, queries: Path | None) -> Iterator["_Reader"]:
    defaults = parse_queries(bundled_sql("evidence_queries.sql"), "The default queries")
    statements = replace_queries(defaults, queries)
    with Database(url) as database, database.snapshot() as snapshot:
        yield _Reader(snapshot, statements)


def _select(receipts: Sequence[StoredReceipt], selector: ItemSelector) -> ItemEvidence:
    where = f"{' / '.join(selector.names)} on {selector.receipt_filename}"
    if not receipts:
        raise InputError(f"No item matches {where}: the database has no such receipt.")
    wanted = {column_key(name) for name in selector.names}
    matches = [(r, at) for r in receipts for at, key in enumerate(r.item_keys) if key in wanted]
    if not matches:
        printed = ", ".join(item.name for item in receipts[0].items[:30]) or "none"
        raise InputError(f"No item matches {where}. Its items are: {printed}.")
    # The same line twice is one product bought twice, and the same source twice was read again.
    if len({(r.source_reference, r.item_keys[at]) for r, at in matches}) > 1:
        found = ", ".join(f"{r.items[at].name} ({r.source_reference})" for r, at in matches[:10])
        raise InputError(f"Several different items match {where}: {found}.")
    return item_evidence(*matches[0], selector.names)


class _Reader:
    def __init__(self, snapshot: Snapshot, statements: Mapping[str, Statement]) -> None:
        self._snapshot = snapshot
        self._statements = statements

    def every(self) -> list[StoredReceipt]:
        listed = {row["receipt_id"]: row for row in self._listing()}
        found = {}
        for filename in dict.fromkeys(row["receipt_filename"] for row in listed.values()):
            rows = self._rows_named(filename)
            for row in rows:
                if row["receipt_id"] not in listed:
                    continue
                receipt = self._receipt(listed[row["receipt_id"]] | row)
                if receipt.source_sha256 and row["source_sha256"] != rows[0]["source_sha256"]:
                    mark = receipt.source_sha256[:_HASH_DIGITS]
                    receipt = evolve(receipt, filename=f"{receipt.filename}#{mark}")
                found[row["receipt_id"]] = receipt
        if lost := [row for key, row in listed.items() if key not in found]:
            raise InputError(
                f"The query 'receipts' lists {lost[0]['receipt_filename']} with the receipt_id "
                f"{lost[0]['receipt_id']}, which the query 'receipt' does not give for that name."
            )
        return [found[key] for key in listed]

    def named(self, filename: str) -> list[StoredReceipt]:
        """The receipts of one name, newest first."""
        rows = self._rows_named(filename)
        name, _, mark = filename.rpartition("#")
        if not rows and len(mark) == _HASH_DIGITS:
            rows = [r for r in self._rows_named(name) if str(r["source_sha256"]).startswith(mark)]
        return [self._receipt(row) for row in rows]

    def _listing(self) -> list[dict[str, Any]]:
        try:
            return self._rows("receipts", "purchase_date", "currency")
        except InputError as error:
            if error.cause is not Cause.QUERY_FAILED:
                raise
            raise InputError(
                f"{str(error).rstrip('.')}. For your own tables, pass --queries with a statement "
                "'-- name: receipts' that selects receipt_id and receipt_filename of every receipt."
            ) from None

    def _rows_named(self, filename: object) -> list[dict[str, Any]]:
        rows = self._rows("receipt", receipt_filename=filename)
        return [row for row in rows if row["receipt_filename"] == filename] or rows

    def _receipt(self, row: Mapping[str, Any]) -> StoredReceipt:
        run = next(iter(self._rows("ocr_run", receipt_id=row["receipt_id"])), None)
        items = (
            StoredItem(
                name=_text(item["item_name"]) or "",
                quantity=_number(item, "quantity"),
                unit_cost=_number(item, "unit_cost"),
                line_total=_number(item, "line_total"),
            )
            for item in self._rows("items", receipt_id=row["receipt_id"])
        )
        return StoredReceipt(
            filename=str(row["receipt_filename"]),
            source_reference=_text(row["source_reference"]),
            source_sha256=_text(row["source_sha256"]),
            merchant=_text(row["store_name"]),
            purchase_date=_date(row.get("purchase_date")),
            currency=(_text(row.get("currency")) or "").upper() or None,
            subtotal=_number(row, "subtotal"),
            taxes=_number(row, "taxes"),
            total=_number(row, "total"),
            items=tuple(items),
            passes=self._passes(run["run_id"], row["receipt_id"]) if run else (),
            artifact_error=_text(run["artifact_error"]) if run else None,
        )

    def _passes(self, run_id: object, receipt_id: object) -> tuple[OcrPass, ...]:
        lines: dict[tuple[object, str, str, int], list[OcrLine]] = {}
        for row in self._rows("ocr_lines", run_id=run_id, receipt_id=receipt_id):
            page = int(_number(row, "page_number") or 1)
            key = row["pass_id"], _text(row["engine"]) or "", _text(row["variant"]) or "", page
            # Rounded, so that PostgreSQL's REAL and SQLite's give the same box.
            sides = {s: round(float(n), 4) for s in _BOX if (n := _number(row, s)) is not None}
            box = Box(**sides) if len(sides) == len(_BOX) else None
            lines.setdefault(key, []).append(OcrLine(text=_text(row["text"]) or "", box=box))
        return tuple(
            OcrPass(engine=engine, variant=variant, page=page, lines=tuple(found))
            for (_, engine, variant, page), found in lines.items()
        )

    def _rows(self, name: str, *optional: str, **parameters: object) -> list[dict[str, Any]]:
        return self._snapshot.rows(self._statements[name], _COLUMNS[name], optional, **parameters)


def _text(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


def _date(value: object) -> date | None:
    if (text := _text(value)) is None:
        return None
    try:
        return datetime.fromisoformat(text).date()
    except ValueError:
        problem = f"The column purchase_date holds {text!r}, not a date such as 2026-03-14."
        raise InputError(problem, Cause.QUERY_FAILED) from None


def _number(row: Mapping[str, Any], column: str) -> Decimal | None:
    if (text := _text(row[column])) is None:
        return None
    try:
        if (number := Decimal(text)).is_finite():
            return number
    except InvalidOperation:
        pass
    raise InputError(f"The column {column} holds {text!r}, not a number.", Cause.QUERY_FAILED)


def _amount_text(amount: Decimal | None) -> str | None:
    """The same text whichever engine or scale stored it, since it enters prompts."""
    return None if amount is None else f"{amount.normalize():f}"
