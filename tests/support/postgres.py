import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path


def find_binaries():
    """The folder that holds initdb: on the path, or where Debian or Homebrew keeps it."""
    if found := shutil.which("initdb"):
        return Path(found).parent
    patterns = (
        "usr/lib/postgresql/*/bin",
        "opt/homebrew/opt/postgresql*/bin",
        "usr/local/opt/postgresql*/bin",
    )
    folders = (folder for pattern in patterns for folder in Path("/").glob(pattern))
    return max((folder for folder in folders if (folder / "initdb").exists()), default=None)


@contextmanager
def running_server(binaries):
    """A throwaway server on a Unix socket. Gives its URL, with `{}` for the database's name."""
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # A socket's path must be short.
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [binaries / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, capture_output=True, user=user, cwd=folder)

        run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-l", f"{folder}/log", "-o", f"-k {folder} -h '' -F", "-w", "start")
        try:
            yield f"postgresql://postgres@/{{}}?host={folder}"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def copy_evidence(sqlite_file, url):
    """Put what `ingest` wrote into PostgreSQL's default evidence schema."""
    import psycopg

    schema = (files("crossfoot.snapshots") / "sql" / "evidence_schema.sql").read_text()
    with closing(sqlite3.connect(sqlite_file)) as source, psycopg.connect(url) as target:
        target.execute(f"CREATE SCHEMA budget; {schema}")
        tables = source.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in tables:
            rows = source.execute(f"SELECT * FROM {table}")
            columns = ", ".join(column[0] for column in rows.description)
            with target.cursor().copy(f"COPY budget.{table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
