"""PostgreSQL, read through psycopg."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg

from crossfoot.core import Cause, InputError, ServiceError

from ._queries import Statement

_BEGIN = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL statement_timeout = '120s'"
# Quoted text, comments and casts come first, so that a colon in them is left alone.
_PARAMETER = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|::|:([A-Za-z_]\w*)""", re.DOTALL)
_CONNECT_PROBLEMS = ("authentication failed", "no password supplied", "does not exist", "timeout")


class PostgreSQL:
    def __init__(self, url: str) -> None:
        try:
            self._connection = psycopg.connect(
                url,
                autocommit=True,
                prepare_threshold=None,
                connect_timeout=10,
                keepalives_idle=30,
                tcp_user_timeout=60_000,
                fallback_application_name="crossfoot",
            )
        except (psycopg.ProgrammingError, UnicodeError):
            raise InputError("DATABASE_URL is not a valid PostgreSQL URL.") from None
        except psycopg.Error as error:
            # libpq's own message quotes parts of the URL.
            problem = next((text for text in _CONNECT_PROBLEMS if text in str(error)), "no answer")
            raise ServiceError(
                f"Cannot connect to the PostgreSQL database ({problem}).",
                Cause.DATABASE_UNREACHABLE,
            ) from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with _reachable():
            self._connection.execute(_BEGIN)
            try:
                yield
            finally:
                with suppress(psycopg.OperationalError):  # A lost connection rolls back by itself.
                    self._connection.rollback()

    def select(
        self, statement: Statement, parameters: Mapping[str, object]
    ) -> tuple[list[str], Sequence[Sequence[Any]]]:
        sql = _PARAMETER.sub(
            lambda found: f"%({found[1]})s" if found[1] in parameters else found[0],
            statement.sql.replace("%", "%%"),
        )
        try:
            # A server-side cursor takes exactly one SELECT, so no "COMMIT; DELETE" can slip out.
            with self._connection.cursor(name="crossfoot") as cursor:
                cursor.execute(sql, parameters)
                return [column.name for column in cursor.description or ()], cursor.fetchall()
        except psycopg.Error as error:
            if isinstance(error, psycopg.OperationalError) or self._connection.broken:
                raise
            problem = error.diag.message_primary or type(error).__name__
            raise InputError(
                f"The query '{statement.name}' failed as a read-only SELECT: {problem}",
                Cause.QUERY_FAILED,
            ) from None

    def change_token(self) -> object:
        with _reachable():
            cursor = self._connection.execute(
                "BEGIN READ ONLY; SELECT txid_current_snapshot()::text; ROLLBACK"
            )
            cursor.nextset()
            return cursor.fetchone()

    def close(self) -> None:
        self._connection.close()


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise ServiceError(
            f"PostgreSQL stopped answering ({type(error).__name__}).", Cause.DATABASE_UNREACHABLE
        ) from None
