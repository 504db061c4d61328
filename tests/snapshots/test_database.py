import sqlite3
from contextlib import closing

import psycopg
import pytest

from crossfoot.core import Cause, CrossfootError, InputError, ServiceError
from crossfoot.snapshots import Database, Statement


@pytest.fixture(params=["sqlite", "postgresql"])
def engine(request, tmp_path):
    """A database's URL, and another client's connection, which may write."""
    if request.param == "sqlite":
        path = tmp_path / "odd ?#% name.sqlite"
        url, writer = f"sqlite:///{path}", sqlite3.connect(path, isolation_level=None)
        writer.execute("PRAGMA journal_mode = WAL")
    else:
        url = request.getfixturevalue("postgres_url")
        writer = psycopg.connect(url, autocommit=True)
    with closing(writer):
        writer.execute("CREATE TABLE t (n INTEGER)")
        writer.execute("INSERT INTO t VALUES (1)")
        yield url, writer


def select(snapshot, sql, **parameters):
    return [row["n"] for row in snapshot.rows(Statement(name="q", sql=sql), ["n"], **parameters)]


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM t RETURNING n",
        "WITH gone AS (DELETE FROM t RETURNING n) SELECT n FROM gone",
        "SELECT n FROM t; COMMIT; DELETE FROM t",
        "COMMIT",
        "DROP TABLE t",
    ],
)
def test_a_write_is_refused(engine, sql):
    url, writer = engine
    with Database(url) as database, pytest.raises(InputError), database.snapshot() as snapshot:
        select(snapshot, sql)
    assert writer.execute("SELECT n FROM t").fetchall() == [(1,)]


def test_a_select_cannot_write_through_a_function(postgres_url):
    with psycopg.connect(postgres_url, autocommit=True) as writer:
        writer.execute("CREATE SEQUENCE s")
    with (
        Database(postgres_url) as database,
        pytest.raises(InputError, match="read-only transaction"),
        database.snapshot() as snapshot,
    ):
        select(snapshot, "SELECT nextval('s') AS n")


def test_a_snapshot_holds_still_and_the_token_moves(engine):
    url, writer = engine
    with Database(url) as database:
        token = database.change_token()
        with database.snapshot() as snapshot:
            assert select(snapshot, "SELECT n FROM t") == [1]
        assert database.change_token() == token
        with database.snapshot() as snapshot:
            select(snapshot, "SELECT n FROM t")
            writer.execute("UPDATE t SET n = 2")
            assert select(snapshot, "SELECT n FROM t") == [1]
        assert database.change_token() != token
        with database.snapshot() as snapshot:
            assert select(snapshot, "SELECT n FROM t") == [2]


def test_parameters_stay_data_and_literals_stay_as_written(engine):
    sql = "SELECT ':a 5% ' || :a AS N -- :b's\n;\n-- the end"
    with Database(engine[0]) as database, database.snapshot() as snapshot:
        assert select(snapshot, sql, a="'; --%s") == [":a 5% '; --%s"]


def test_a_missing_column_is_named_even_with_no_rows(engine):
    with (
        Database(engine[0]) as database,
        pytest.raises(InputError, match="'q' must select the column n"),
        database.snapshot() as snapshot,
    ):
        select(snapshot, "SELECT n AS m FROM t WHERE n = 0")


def test_a_missing_sqlite_file_is_not_created(tmp_path):
    with pytest.raises(ServiceError, match="Cannot open"):
        Database("sqlite:///absent.sqlite")
    assert list(tmp_path.iterdir()) == []


def test_a_connection_that_drops_is_unreachable(postgres_url):
    with Database(postgres_url) as database, psycopg.connect(postgres_url) as other:
        other.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
            " WHERE application_name = 'crossfoot'"
        )
        with pytest.raises(ServiceError) as raised:
            database.change_token()
    assert raised.value.cause is Cause.DATABASE_UNREACHABLE


@pytest.mark.parametrize(
    "url",
    ["postgresql://me:hunter2@/db?host={}", "postgresql://me:hunter2%zz@/", "mysql://hunter2"],
)
def test_no_error_quotes_the_url(url, tmp_path):
    with pytest.raises(CrossfootError) as raised:
        Database(url.format(tmp_path))
    assert "hunter2" not in str(raised.value)
