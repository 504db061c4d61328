import json
import sqlite3
from contextlib import closing
from importlib.resources import files


def review(name, partition, excerpt, *items, conversation=None):
    return {
        "id": name,
        "conversation": conversation or f"talk-{name}",
        "partition": partition,
        "excerpt": excerpt,
        "items": list(items),
    }


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def execute(url, *statements):
    """Write to a test's database, as the user's own application would."""
    if url.startswith("sqlite"):
        with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection:
            connection.executescript(";".join(statements))
        return
    import psycopg

    with psycopg.connect(url) as connection:
        connection.execute(";".join(statements))


def store_reviews(url, rows):
    """Create the default schema. A row's reviewer is `ada` unless it says; `gone` is inactive."""

    def insert(row):
        cells = [row[key] for key in ("id", "conversation", "partition", "excerpt")]
        cells += [json.dumps(row["items"]), row.get("reviewed_by", "ada")]
        quoted = ["NULL" if c is None else "'" + c.replace("'", "''") + "'" for c in cells]
        return f"INSERT INTO supplier_reviews VALUES ({quoted[0]}, 1, {', '.join(quoted[1:])})"

    schema = (files("crossfoot.snapshots") / "sql" / "review_schema.sql").read_text()
    people = "INSERT INTO administrators VALUES ('ada', true), ('gone', false)"
    execute(url, schema, people, *map(insert, rows))
    return url
