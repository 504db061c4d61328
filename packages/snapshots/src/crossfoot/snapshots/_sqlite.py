"""SQLite, opened so that it can neither write nor create a file."""

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crossfoot.core import Cause, InputError, ServiceError

from ._queries import Statement

_QUERY_FAULTS = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_READONLY)
# SQLite has no schemas, so there the default tables have no prefix. Quoted text is left alone.
_DEFAULT_SCHEMA = re.compile(
    r"""('[^']*'|--[^\n]*)|\bbudget\.(?=expenses\b|expense_items\b|receipt_(?:evidence\b|ocr_))"""
)


def without_schema(sql: str) -> str:
    return _DEFAULT_SCHEMA.sub(r"\1", sql)


class SQLite:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._open()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._follow_replacement()
        with _reachable():
            self._connection.execute("BEGIN")
            try:
                yield
            finally:
                self._connection.rollback()

    def select(
        self, statement: Statement, parameters: Mapping[str, object]
    ) -> tuple[list[str], Sequence[Sequence[Any]]]:
        try:
            cursor = self._connection.execute(without_schema(statement.sql), parameters)
            return [column[0] for column in cursor.description or ()], cursor.fetchall()
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) not in _QUERY_FAULTS:
                raise
            raise InputError(
                f"The query '{statement.name}' failed: {error}", Cause.QUERY_FAILED
            ) from None

    def change_token(self) -> object:
        self._follow_replacement()
        with _reachable():
            return self._opened, self._connection.execute("PRAGMA data_version").fetchone()

    def close(self) -> None:
        self._connection.close()

    def _open(self) -> None:
        self._opened = self._file_state()
        with _reachable():
            self._connection = sqlite3.connect(
                f"{self._path.as_uri()}?mode=ro", uri=True, isolation_level=None
            )
            self._connection.execute("PRAGMA query_only = ON")

    def _follow_replacement(self) -> None:
        # An open connection would go on reading a file that was replaced or copied over.
        if self._file_state() != self._opened:
            self.close()
            self._open()

    def _file_state(self) -> tuple[int, ...]:
        try:
            state = self._path.stat()
        except OSError as error:
            raise ServiceError(
                f"Cannot open the SQLite file {self._path.name}: {error.strerror}.",
                Cause.DATABASE_UNREACHABLE,
            ) from None
        return state.st_ino, state.st_size, state.st_mtime_ns


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise ServiceError(
            f"Cannot read the SQLite file: {error}.", Cause.DATABASE_UNREACHABLE
        ) from None
