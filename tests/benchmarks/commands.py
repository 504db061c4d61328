"""Start-up, the bundled examples, and how commands and functions grow with ten times the input."""

import contextlib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from crossfoot.core import digest, parse_json, parse_table
from crossfoot.documents import read_document, render_pages, text_pdf
from crossfoot.invoices import read_invoice, read_receipt
from crossfoot.offers import extract_offers, phone_fields
from crossfoot.runner import compare
from crossfoot.scoring import judge
from crossfoot.snapshots import ItemSelector, load_evidence

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.fake_model import FakeModel
from support.fake_ollama import FakeOllama
from support.receipts import fake_receipt, store
from support.shop import Shop

BIN = Path(sys.executable).parent
RSS_PER_MIB = 2**20 if sys.platform == "darwin" else 2**10


def measure(app, *arguments):
    """Wall seconds and peak MiB of one command."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [BIN / f"crossfoot-{app}", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0, process.stderr.read().decode()
    return time.perf_counter() - started, usage.ru_maxrss / RSS_PER_MIB


def start_up():
    for command in (
        *("receipts --help", "extraction --help", "receipts eval --help"),
        *("receipts eval", "extraction offers", "extraction invoices", "extraction samples"),
    ):
        seconds = statistics.median(measure(*command.split())[0] for _ in range(5))
        print(f"crossfoot-{command}: {seconds:.2f} s", flush=True)


def receipt_commands(receipts):
    with FakeOllama() as fake:
        shop = Shop(fake, copies=receipts)
        live = (
            *("BASELINE=fake:1b", "CANDIDATE=fake:2b", "RECEIPT_ROOT=in box"),
            *(f"OLLAMA_HOST={fake.host}", f"DATABASE_URL={shop.database_url}"),
            *("--cases", "cases.json", "--catalog", "catalog.csv"),
        )
        for name, arguments in (
            ("eval with images", ("eval", *live)),
            ("eval --replay", ("eval", "--replay", "latest")),
            ("doctor", ("doctor", *live)),
            ("cases", ("cases", "evidence.sqlite", "--output", "starter.json")),
        ):
            seconds, memory = measure("receipts", *arguments)
            print(f"{name}, {len(shop.cases)} cases: {seconds:.2f} s, {memory:.0f} MiB", flush=True)


def till_rows(count):
    rows = [f"ITEM NUMBER {number}  1.00" for number in range(count)]
    return ["Example Shop Ltd", "2026-01-15", *rows, f"TOTAL  EUR {count}.00"]


def with_evidence(count):
    receipts = (fake_receipt({"MILK": "1"}, filename=f"{n}.pdf") for n in range(count))
    url = store(Path(f"{count}.sqlite"), *receipts)
    wanted = [ItemSelector(receipt_filename=f"{n}.pdf", names=("MILK",)) for n in range(count)]
    return partial(load_evidence, url, wanted)


def with_offers(count):
    items = [{"brand": "Acme", "price": f"{n + 1}k"} for n in range(count)]
    message = "\n".join(f"acme @ {item['price']}" for item in items)
    model = FakeModel(lambda request: json.dumps({"items": items}))
    return partial(extract_offers, message, model=model, fields=phone_fields())


def with_pairs(count):
    draw = random.Random(0)
    return [(draw.randrange(11) / 10, draw.randrange(11) / 10) for _ in range(count)]


def with_pages(count):
    return text_pdf(*[till_rows(30)] * count)


FUNCTIONS = {
    "load_evidence, receipts": (100, with_evidence),
    "read_document, PDF pages": (10, lambda n: partial(read_document, with_pages(n))),
    "render_pages, pages": (2, lambda n: partial(render_pages, with_pages(n), range(1, n + 1))),
    "read_invoice, rows": (200, lambda n: partial(read_invoice, "\n".join(till_rows(n)))),
    "read_receipt, rows": (
        100,
        lambda n: partial(read_receipt, read_document("\n".join(till_rows(n)).encode()).text),
    ),
    "extract_offers, items": (25, with_offers),
    "judge, cases": (10_000, lambda n: partial(judge, with_pairs(n))),
    "compare until decided, cases": (
        500,
        lambda n: partial(
            compare,
            with_pairs(n),
            baseline=lambda pair: pair[0],
            candidate=lambda pair: pair[1],
            score=lambda pair, score: score,
            margin=0,
            until_decided=True,
        ),
    ),
    "parse_table, rows": (
        10_000,
        lambda n: lambda: list(parse_table("a;b\n" + "x;y\n" * n, "", required=["a"]).rows),
    ),
    "parse_json and digest, rows": (
        10_000,
        lambda n: lambda: digest(parse_json(json.dumps([{"a": [1]}] * n), "")),
    ),
}


def best_milliseconds(call):
    def once():
        started = time.perf_counter()
        call()
        return (time.perf_counter() - started) * 1000

    return min(once() for _ in range(3))


if __name__ == "__main__":
    for step in (start_up, partial(receipt_commands, 17), partial(receipt_commands, 170)):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            step()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, (size, prepare) in FUNCTIONS.items():
            small, large = (best_milliseconds(prepare(count)) for count in (size, size * 10))
            print(f"{name} {size} to {size * 10}: {small:.1f} to {large:.1f} ms", flush=True)
