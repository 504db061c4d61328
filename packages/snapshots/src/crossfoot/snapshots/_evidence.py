"""The evidence loader."""

from collections.abc import Mapping, Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from attrs import frozen

from crossfoot.core import Box, Cause, InputError, ItemEvidence, column_key

from ._database import Database, Snapshot
from ._queries import Statement, parse_queries, replace_queries
from ._readings import readings_of
from ._receipts import OcrLine, OcrPass, StoredItem, StoredReceipt, bundled_sql, in_dialect

_BOX = ("x", "y", "width", "height")
_COLUMNS = {
    "receipt": (
        *("receipt_id", "store_name", "receipt_filename", "subtotal", "taxes", "total"),
        *("source_reference", "source_sha256"),
    ),
    "items": ("item_name", "quantity", "unit_cost", "line_total"),
    "ocr_run": ("run_id", "artifact_error"),
    "ocr_lines": ("pass_id", "engine", "variant", "page_number", "text", *_BOX),
}
_ALL_FILENAMES = "SELECT DISTINCT receipt_filename FROM budget.expenses ORDER BY 1"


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
    with Database(url) as database, database.snapshot() as snapshot:
        reader = _Reader(snapshot, _statements(database.dialect, queries))
        for filename, wanted in positions.items():
            receipts = reader.receipts(filename)
            evidence |= {position: _select(receipts, selectors[position]) for position in wanted}
    return [evidence[position] for position in range(len(selectors))]


def load_receipts(url: str) -> list[StoredReceipt]:
    """The newest receipt of each filename, in a database with the default schema."""
    with Database(url) as database, database.snapshot() as snapshot:
        sql = in_dialect(_ALL_FILENAMES, database.dialect)
        rows = snapshot.rows(Statement(name="filenames", sql=sql), ["receipt_filename"])
        reader = _Reader(snapshot, _statements(database.dialect, None))
        return [reader.receipts(row["receipt_filename"])[0] for row in rows]


def _statements(dialect: str, queries: Path | None) -> dict[str, Statement]:
    defaults = parse_queries(bundled_sql("evidence_queries.sql", dialect), "The default queries")
    return replace_queries(defaults, queries)


def _select(receipts: Sequence[StoredReceipt], selector: ItemSelector) -> ItemEvidence:
    where = f"{' / '.join(selector.names)} on {selector.receipt_filename}"
    if not receipts:
        raise InputError(f"No item matches {where}: the database has no such receipt.")
    wanted = {column_key(name) for name in selector.names}
    matches = [(r, item) for r in receipts for item in r.items if column_key(item.name) in wanted]
    if not matches:
        printed = ", ".join(item.name for item in receipts[0].items[:30]) or "none"
        raise InputError(f"No item matches {where}. Its items are: {printed}.")
    # The same line twice is one product bought twice, and the same source twice was read again.
    if len({(r.source_reference, column_key(item.name)) for r, item in matches}) > 1:
        found = ", ".join(f"{item.name} ({r.source_reference})" for r, item in matches[:10])
        raise InputError(f"Several different items match {where}: {found}.")
    receipt, item = matches[0]
    return ItemEvidence(
        merchant=receipt.merchant or "",
        name=item.name,
        quantity=_amount_text(item.quantity),
        unit_cost=_amount_text(item.unit_cost),
        line_total=_amount_text(item.line_total),
        readings=readings_of(receipt, item.name, selector.names),
        line_check=item.check(),
        receipt_check=receipt.check(),
        source_reference=receipt.source_reference,
        source_sha256=receipt.source_sha256,
        artifact_error=receipt.artifact_error,
    )


class _Reader:
    def __init__(self, snapshot: Snapshot, statements: Mapping[str, Statement]) -> None:
        self._snapshot = snapshot
        self._statements = statements

    def receipts(self, filename: str) -> list[StoredReceipt]:
        rows = self._rows("receipt", receipt_filename=filename)
        exact = [row for row in rows if row["receipt_filename"] == filename]
        return [self._receipt(row) for row in exact or rows]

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

    def _rows(self, name: str, **parameters: object) -> list[dict[str, Any]]:
        return self._snapshot.rows(self._statements[name], _COLUMNS[name], **parameters)


def _text(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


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
