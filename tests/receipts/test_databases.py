import shutil
import sqlite3
import time
import uuid
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import psycopg
import pytest

from crossfoot.snapshots import _postgres
from support.cli import ROOT, run_cli
from support.postgres import copy_evidence
from support.receipts import save_pdf, till_slip

CANARY = "canary7pw"
QUERIES = (files("crossfoot.snapshots") / "sql/evidence_queries.sql").read_text()


@pytest.fixture(autouse=True)
def evidence():
    Path("catalog.csv").write_text("title,url\nRye Bread,https://acme.example/p/1\n")
    shutil.copy(ROOT / "tests/stored/evidence-format-1.sqlite", "evidence.sqlite")


def purchases(*arguments, **settings):
    options = ("--catalog", "catalog.csv", "--json")
    return run_cli("receipts", "purchases", *arguments, *options, **settings)


def leaks(result):
    paths = list(Path().rglob("*"))
    texts = [result.stdout, result.stderr, *map(str, paths)]
    texts += [path.read_text(errors="replace") for path in paths if path.is_file()]
    return [text for text in texts if CANARY in text]


def as_user(url, user):
    return url.replace("postgres@", f"{user}:{CANARY}@")


def run_sql(url, sql):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(sql)


@pytest.mark.parametrize(
    "spelling",
    [
        "postgresql://me:{pw}@/db?host={nowhere}",
        "postgresql:/me:{pw}@/db?host={nowhere}",
        "postgres+psycopg://me@/db?host={nowhere}&password={pw}",
        "postgresql://me:x@{pw}@/db?host={nowhere}",
        "postgresql://me@/db?host={nowhere}&password=a&{pw}=b",
        "DATABASE_URL=postgresql://me:{pw}@/db?host={nowhere}",
        "mysql://me:{pw}@db.invalid/db",
        "host=db.invalid password={pw}",
        "me:{pw}@db.invalid/db",
    ],
)
def test_a_password_is_never_shown_or_made_into_a_folder(spelling, tmp_path):
    url = spelling.format(pw=CANARY, nowhere=tmp_path)
    save_pdf("in/a.pdf", till_slip("RYE BREAD  4.00"))
    before = set(Path().iterdir())
    for arguments in (
        [url],
        ["cases", url],
        ["cases", "evidence.sqlite", url],
        ["cases", "--output", url],
        ["ingest", url],
        ["ingest", "in", "--into", url],
        ["ingest", "in", f"--into={url}"],
        ["ingest", "in", "--jobs", url],
        ["purchases", url, "--catalog", "catalog.csv"],
        ["purchases", "in", "--catalog", url],
        ["identify", url, "--catalog", "catalog.csv"],
        ["eval", "--output", url],
        ["doctor", "--cases", url],
    ):
        result = run_cli("receipts", *arguments)
        assert result.status in (1, 2), arguments
        assert (leaks(result), set(Path().iterdir())) == ([], before), arguments


def test_postgresql_in_format_1_gives_the_rows_and_cases_of_the_file(postgres_url):
    save_pdf("in/a.pdf", till_slip("KALE  1.00", when="05/30/26 10:00am"))
    run_cli("receipts", "ingest", "in")
    copy_evidence("evidence.sqlite", postgres_url)
    url, expected = as_user(postgres_url, "postgres"), purchases("evidence.sqlite").json
    assert purchases(url).json == expected
    run_sql(url, "ALTER TABLE budget.expenses DROP purchase_date, DROP currency")
    Path("evidence.sqlite").unlink()
    assert purchases(DATABASE_URL=url).json == expected
    result = run_cli("receipts", "cases", url)
    assert (result.stdout.splitlines()[0][-4:], leaks(result)) == (": 4.", [])


def test_the_default_queries_work_on_sqlite_as_they_are_copied():
    Path("own.sql").write_text(QUERIES)
    assert len(purchases("evidence.sqlite", "--queries", "own.sql").json) == 4


def test_own_tables_need_a_statement_that_lists_their_receipts():
    with closing(sqlite3.connect("evidence.sqlite")) as database:
        database.execute("ALTER TABLE expenses RENAME TO bills")
    own = QUERIES.replace("budget.expenses", "bills")
    Path("own.sql").write_text(own[own.index("-- name: receipt\n") :])
    assert "'-- name: receipts'" in purchases("evidence.sqlite", "--queries", "own.sql").stderr
    Path("own.sql").write_text(
        own.replace("e.*", "receipt_filename, '2020-01-31' AS purchase_date")
    )
    rows = purchases("evidence.sqlite", "--queries", "own.sql").json
    assert {row["date"] for row in rows} == {"2020-01-31"}


@pytest.fixture
def role(postgres_url):
    """A new user, and a function that gives it a rule in pg_hba.conf."""
    name = f"user_{uuid.uuid4().hex}"
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'another'")

        def authenticate(method):
            rules = Path(admin.execute("SHOW hba_file").fetchone()[0])
            loaded = admin.execute("SELECT pg_conf_load_time()").fetchone()
            rules.write_text(f"local all {name} {method}\n{rules.read_text()}")
            admin.execute("SELECT pg_reload_conf()")
            while admin.execute("SELECT pg_conf_load_time()").fetchone() == loaded:
                time.sleep(0.01)

        yield name, authenticate


def test_each_refusal_has_its_own_remedy(postgres_url, role):
    name, authenticate = role
    copy_evidence("evidence.sqlite", postgres_url)
    url = as_user(postgres_url, name)

    def says(url, words):
        result = purchases(url)
        assert words in result.stderr
        assert "Start the database" not in result.stderr
        assert not leaks(result)

    says(url, "SELECT on the tables")
    says(as_user(postgres_url, "nobody_at_all"), "(no such user). Correct the user")
    says(url.replace("/test_", "/absent_"), "(no such database)")
    says(f"{url}&schema=public", "the parameter 'schema'")
    says(f"{url}&sslmode=always", "the parameter 'sslmode'")
    database = postgres_url.partition("@/")[2].partition("?")[0]
    run_sql(postgres_url, f"REVOKE CONNECT ON DATABASE {database} FROM PUBLIC")
    says(url, "Grant the user CONNECT")
    authenticate("scram-sha-256")
    says(url, "(wrong user or password)")
    says(url.replace(f":{CANARY}", ""), "(it asks for a password)")
    authenticate("reject")
    says(url, "in pg_hba.conf")


def test_our_own_timeout_is_not_blamed_on_the_server(postgres_url, monkeypatch):
    monkeypatch.setattr(_postgres, "_STATEMENT_SECONDS", 0.05)
    Path("own.sql").write_text("-- name: receipts\nSELECT pg_sleep(5)")
    result = purchases(postgres_url, "--queries", "own.sql")
    assert "'receipts' was cancelled; its limit is 0.05 s. Add an index" in result.stderr
