"""CPU time against a fake server that answers at once: beside pydantic-evals, and as data grows."""

import argparse
import json
import random
import sqlite3
import statistics
import string
import sys
import tempfile
from contextlib import closing
from importlib.resources import files
from pathlib import Path

from offers_tools import BUNDLED, crossfoot, install_peer, peer, write_rows

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.fake_ollama import FakeOllama

MODEL = "fake:1b"
REPEATS = 3
ITEM = {"brand": "Samsung", "model": "Galaxy A55", "storage": 256, "colour": "navy"}
ANSWER = json.dumps({"items": [ITEM | {"quantity": 15, "price": 118000}]})


def synthetic(holdouts, teaching):
    """Short bundled rows, each made distinct by a made-up word."""
    draw = random.Random(0)
    bundled = map(json.loads, BUNDLED.read_text().splitlines())
    seeds = [row for row in bundled if len(row["items"]) <= 3]
    rows = []
    for number in range(holdouts + teaching):
        seed = draw.choice(seeds)
        word = "".join(draw.choices(string.ascii_lowercase, k=7))
        rows.append(
            {
                "id": f"r{number}",
                "conversation": f"k{number}",
                "partition": "holdout" if number < holdouts else "teaching",
                "excerpt": f"{seed['excerpt']} {word}",
                "items": seed["items"],
            }
        )
    return rows


def database(path, rows):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(
            (files("crossfoot.snapshots") / "sql/review_schema.sql").read_text()
        )
        connection.execute("INSERT INTO administrators VALUES ('a', true)")
        connection.executemany(
            "INSERT INTO supplier_reviews VALUES "
            "(:id, 1, :conversation, :partition, :excerpt, :items, 'a')",
            [row | {"items": json.dumps(row["items"])} for row in rows],
        )
    return f"sqlite:///{path}"


def main(folder, server):
    server.answer = lambda body: ANSWER

    def ours(*arguments, **settings):
        return crossfoot(MODEL, folder, "--all", *arguments, OLLAMA_HOST=server.host, **settings)

    def from_file(rows, *arguments):
        return ours("--dataset", write_rows(folder / "dataset.jsonl", rows), *arguments)

    python, profiles = install_peer(folder), [folder / "baseline.toml", folder / "assisted.toml"]
    for profile, examples in zip(profiles, (0, 2), strict=True):
        profile.write_text(f'model = "{MODEL}"\nexamples = {examples}')
    for cases in (20, 1000):
        rows, pairs = synthetic(cases, 100), []
        for _ in range(1 + REPEATS):
            run = from_file(rows)
            other = peer(python, folder, rows, profiles, f"http://{server.host}", "phones")
            assert all(other.report.values()), "the peer scored nothing"
            pairs.append((run.cpu, other.cpu))
        mine, theirs = map(statistics.median, zip(*pairs[1:], strict=True))
        print(f"{cases} cases: {mine:.2f} s, pydantic-evals {theirs:.2f} s ({mine / theirs:.2f})")

    def from_database(rows):
        return ours(DATABASE_URL=database(folder / f"{len(rows)}.sqlite", rows))

    for label, run, sizes in (
        ("cases", from_file, [(500, 100), (5000, 100)]),
        ("examples", from_file, [(200, 2000), (200, 20000)]),
        ("database rows, a tenth of them cases", from_database, [(200, 1800), (2000, 18000)]),
    ):
        small, large = (run(synthetic(*size)).cpu for size in sizes)
        print(f"Ten times the {label}: {small:.2f} s to {large:.2f} s ({large / small:.1f} times)")

    rows = synthetic(40, 100)
    from_file(rows, "--record", folder / "recording")
    server.requests.clear()
    from_file(rows[:-50], "--record", folder / "recording")
    baseline = sum(len(chat["messages"]) == 2 for chat in server.chats)
    print(f"Half the examples gone: {len(server.chats)}/80 requests, {baseline} for the baseline")


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch, FakeOllama() as fake:
        main(Path(scratch), fake)
