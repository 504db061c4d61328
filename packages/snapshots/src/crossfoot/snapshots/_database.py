"""Read-only transactions on PostgreSQL and SQLite."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol, Self

from crossfoot.core import Cause, InputError, require_extra

from ._queries import Statement


class _Engine(Protocol):
    def transaction(self) -> AbstractContextManager[None]: ...

    def select(
        self, statement: Statement, parameters: Mapping[str, object]
    ) -> tuple[list[str], Sequence[Sequence[Any]]]:
        """The result's column names and rows."""

    def change_token(self) -> object: ...

    def close(self) -> None: ...


class Snapshot:
    """One unchanging view of a database."""

    def __init__(self, engine: _Engine) -> None:
        self._engine = engine

    def rows(
        self,
        statement: Statement,
        columns: Collection[str],
        optional: Collection[str] = (),
        /,
        **parameters: object,
    ) -> list[dict[str, Any]]:
        """Run one SELECT, which must give `columns` and may give `optional`. No other is kept."""
        names, rows = self._engine.select(statement, parameters)
        names = [name.lower() for name in names]
        if missing := [column for column in columns if column not in names]:
            raise InputError(
                f"The query '{statement.name}' must select the column {', '.join(missing)}.",
                Cause.QUERY_FAILED,
            )
        positions = {
            column: names.index(column) for column in (*columns, *optional) if column in names
        }
        return [{column: row[at] for column, at in positions.items()} for row in rows]


class Database:
    """A connection that cannot write. No error of its own quotes the URL.

    Raises `ServiceError` when the database is out of reach, and `InputError` for a bad query.
    """

    def __init__(self, url: str) -> None:
        self._engine: _Engine
        if found := re.fullmatch(r"(?is)sqlite(?:\+\w+)?:///(.+)", url.strip()):
            from ._sqlite import SQLite

            self._engine = SQLite(Path(found[1]))
            self.dialect = "sqlite"
        elif found := re.fullmatch(r"(?is)postgres(?:ql)?(?:\+\w+)?://(.*)", url.strip()):
            require_extra("psycopg", package="snapshots", extra="postgres")
            from ._postgres import PostgreSQL

            self._engine = PostgreSQL(f"postgresql://{found[1]}")
            self.dialect = "postgresql"
        else:
            raise InputError("A database URL must start with postgresql:// or sqlite:///.")

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """A repeatable-read, read-only transaction, which is always rolled back."""
        with self._engine.transaction():
            yield Snapshot(self._engine)

    def change_token(self) -> object:
        """A cheap value that moves with any commit. Take it before the read that it vouches for."""
        return self._engine.change_token()

    def close(self) -> None:
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
