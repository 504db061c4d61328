"""PostgreSQL, read through psycopg."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg

from crossfoot.core import Cause, CrossfootError, InputError, ServiceError

from ._queries import Statement

_STATEMENT_SECONDS = 120
_BEGIN = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL statement_timeout = '{}s'"
# Quoted text, comments and casts come first, so that a colon in them is left alone.
_PARAMETER = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|::|:([A-Za-z_]\w*)""", re.DOTALL)
_BAD_PARAMETER = re.compile(r'query parameter: "(\w+)"|invalid (\w+) value: ')
_ESCAPING = "In a password, write @ as %40, / as %2F and % as %25."
# A refusal at connection comes with no code, only with libpq's message.
_REFUSALS = {
    "no password supplied": ("it asks for a password", Cause.DATABASE_LOGIN_REFUSED),
    "password authentication failed": ("wrong user or password", Cause.DATABASE_LOGIN_REFUSED),
    r"pg_hba\.conf|authentication failed": ("by pg_hba.conf", Cause.DATABASE_CLIENT_REFUSED),
    "server does not support SSL": ("it offers no SSL", Cause.DATABASE_CLIENT_REFUSED),
    'role ".*" does not exist': ("no such user", Cause.DATABASE_LOGIN_REFUSED),
    "not permitted to log in": ("the role may not log in", Cause.DATABASE_LOGIN_REFUSED),
    'database ".*" does not exist': ("no such database", Cause.DATABASE_MISSING),
    "permission denied for database": ("no CONNECT privilege", Cause.DATABASE_NOT_GRANTED),
    "too many c|connection slots": ("too many connections", Cause.DATABASE_BUSY),
    "the database system is": ("it is starting or stopping", Cause.DATABASE_BUSY),
}


class PostgreSQL:
    def __init__(self, url: str) -> None:
        # The rest of such a password would be looked up as a host's name.
        if url.partition("?")[0].count("@") > 1:
            raise InputError(f"The database URL has more than one @. {_ESCAPING}")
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
        except (psycopg.Error, UnicodeError) as error:
            raise _connection_error(error, url) from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with _reachable():
            self._connection.execute(_BEGIN.format(_STATEMENT_SECONDS))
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
        except psycopg.errors.QueryCanceled:
            raise ServiceError(
                f"The query '{statement.name}' was cancelled; its limit is {_STATEMENT_SECONDS} s.",
                Cause.QUERY_TOO_SLOW,
            ) from None
        except psycopg.Error as error:
            if isinstance(error, psycopg.OperationalError) or self._connection.broken:
                raise
            is_denied = isinstance(error, psycopg.errors.InsufficientPrivilege)
            problem = error.diag.message_primary or type(error).__name__
            raise InputError(
                f"The query '{statement.name}' failed as a read-only SELECT: {problem}",
                Cause.DATABASE_NOT_GRANTED if is_denied else Cause.QUERY_FAILED,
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


def _connection_error(error: Exception, url: str) -> CrossfootError:
    """In our own words, because libpq's quote parts of the URL."""
    message = str(error)
    if wrong := _BAD_PARAMETER.search(message):
        # A password that holds a bare ? or & looks like parameters.
        query = url.rpartition("@")[2].partition("?")[2]
        name = wrong[1] or wrong[2]
        is_safe = re.search(rf"(?:^|&){name}=", query.partition("password=")[0])
        which = f"the parameter '{name}'" if is_safe else "a parameter"
        return InputError(
            f"PostgreSQL does not accept {which} after the ? of the database URL. "
            "Correct or remove it."
        )
    if not isinstance(error, psycopg.OperationalError) or "invalid integer value" in message:
        return InputError(f"The database URL is not valid for PostgreSQL. {_ESCAPING}")
    for pattern, (problem, cause) in _REFUSALS.items():
        if re.search(pattern, message):
            return ServiceError(f"PostgreSQL refused the connection ({problem}).", cause)
    problem = "timeout" if "timeout" in message else "no answer"
    return ServiceError(
        f"Cannot connect to the PostgreSQL database ({problem}).", Cause.DATABASE_UNREACHABLE
    )


@contextmanager
def _reachable() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise ServiceError(
            f"PostgreSQL stopped answering ({type(error).__name__}).", Cause.DATABASE_UNREACHABLE
        ) from None
