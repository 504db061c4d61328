"""The SQLite file that `ingest` builds. Nothing else in this package writes."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Self

from attrs import asdict

from crossfoot.core import Cause, InputError, make_private_folder, writing

from ._queries import bundled_sql
from ._receipts import OcrPass, StoredReceipt
from ._sqlite import without_schema

_APPLICATION_ID = int.from_bytes(b"Xfoo")
_FORMAT = 2
_FROM_FORMAT_1 = (
    "ALTER TABLE expenses ADD COLUMN purchase_date DATE",
    "ALTER TABLE expenses ADD COLUMN currency TEXT",
)


class EvidenceStore:
    """Adds whole receipts to a private file of its own making, and changes none."""

    def __init__(self, path: Path) -> None:
        self.path = path
        make_private_folder(path.parent)
        with writing(path):
            os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
        self._connection = sqlite3.connect(path, timeout=60, isolation_level=None)
        try:
            with self._transaction():
                self._prepare()
        except InputError:
            self._connection.close()
            raise

    def has(self, source_sha256: str) -> bool:
        query = "SELECT 1 FROM receipt_evidence WHERE source_sha256 = ?"
        return self._connection.execute(query, [source_sha256]).fetchone() is not None

    def has_filename(self, filename: str) -> bool:
        query = "SELECT 1 FROM expenses WHERE lower(receipt_filename) = lower(?)"
        return self._connection.execute(query, [filename]).fetchone() is not None

    def add(self, receipt: StoredReceipt) -> bool:
        """Store a receipt, unless a file with the same content is there already."""
        with self._transaction():
            if receipt.source_sha256 and self.has(receipt.source_sha256):
                return False
            expense = self._insert(
                "expenses",
                store_name=receipt.merchant,
                receipt_filename=receipt.filename,
                subtotal=receipt.subtotal,
                taxes=receipt.taxes,
                total=receipt.total,
                purchase_date=receipt.purchase_date,
                currency=receipt.currency,
            )
            for item in receipt.items:
                self._insert(
                    "expense_items",
                    expense_id=expense,
                    item_name=item.name,
                    quantity=item.quantity,
                    unit_cost=item.unit_cost,
                    line_total=item.line_total,
                )
            evidence = self._insert(
                "receipt_evidence",
                expense_id=expense,
                source_reference=receipt.source_reference,
                source_sha256=receipt.source_sha256,
            )
            run = self._insert(
                "receipt_ocr_runs", evidence_id=evidence, artifact_error=receipt.artifact_error
            )
            for ocr_pass in receipt.passes:
                self._add_pass(run, ocr_pass)
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def _prepare(self) -> None:
        execute = self._connection.execute
        if execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,):
            # One at a time, because `executescript` would commit before it starts.
            for statement in without_schema(bundled_sql("evidence_schema.sql")).split(";\n"):
                execute(statement)
            execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            execute(f"PRAGMA user_version = {_FORMAT}")
        if execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
            raise InputError(f"{self.path} was not made by ingest, so it is left alone.")
        if execute("PRAGMA user_version").fetchone() == (1,):
            for statement in (*_FROM_FORMAT_1, f"PRAGMA user_version = {_FORMAT}"):
                execute(statement)
        if execute("PRAGMA user_version").fetchone() != (_FORMAT,):
            raise InputError(f"{self.path} was made by a newer Crossfoot.")

    def _add_pass(self, run: int | None, ocr_pass: OcrPass) -> None:
        pass_id = self._insert(
            "receipt_ocr_passes",
            run_id=run,
            engine=ocr_pass.engine,
            variant=ocr_pass.variant,
            page_number=ocr_pass.page,
            extracted_text="\n".join(line.text for line in ocr_pass.lines),
        )
        for number, line in enumerate(ocr_pass.lines, 1):
            self._insert(
                "receipt_ocr_lines",
                pass_id=pass_id,
                page_number=ocr_pass.page,
                line_number=number,
                text=line.text,
                **(asdict(line.box) if line.box else {}),
            )

    def _insert(self, table: str, **row: object) -> int | None:
        query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        values = [str(v) if isinstance(v, Decimal | date) else v for v in row.values()]
        return self._connection.execute(query, values).lastrowid

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.Error as error:
            raise InputError(f"Cannot write {self.path}: {error}", Cause.UNWRITABLE) from None
