"""The review page's CPU time to start and to take an answer. Its runs are of a scripted fake."""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.cli import run_cli
from support.fake_ollama import FakeOllama
from support.review_page import RunningReview
from support.reviews import review, write_lines
from support.shop import Shop, fake_answer

ANSWERS = 3


def offers_run(size, ollama):
    def answer(chat):
        number = int(chat["messages"][-1]["content"].split()[1])
        slips = number % 25 < 2 and "1b" in chat["model"]
        return json.dumps({"items": [{"model": "A15", "price": f"{number + slips}k"}]})

    ollama.answer = answer
    texts = (f"lot {n} a15 8/256 black {n}k was {n + 1}k" for n in range(1, size + 1))
    rows = (review(f"h{n}", "holdout", text) | {"items": None} for n, text in enumerate(texts))
    flags = "--run", "--unlabelled", "--baseline", "fake:1b", "--candidate", "fake:2b"
    dataset = write_lines(Path("offers.jsonl"), rows)
    run_cli("extraction", "offers", *flags, "--dataset", dataset, OLLAMA_HOST=ollama.host)
    return "extraction", [], {"item-1.8": "5"}


def receipts_run(size, ollama):
    shop = Shop(ollama, copies=size // 3)
    for case in shop.cases:
        case |= {"expected_product_url": None, "merchant": f"Sobeys {case['receipt_filename']}"}
    shop.save_cases()
    ollama.answer = lambda body: fake_answer(body, abstain="2b" in body["model"])
    shop.report("--text-only")
    return "receipts", [], {"answer": "not_in_catalogue"}


def invoices_folder(size, ollama):
    for n in range(1, size + 1):
        rows = "Example Supplies Ltd", f"Invoice number: A-{n}", "Invoice date: 14 March 2026"
        sums = f"Net  EUR {n}00.00", f"VAT 20%  EUR {n * 20}.00", f"Total  EUR {n * 120}.00"
        Path(f"{n}.txt").write_text("\n".join([*rows, *sums]))
    return "extraction", ["."], {}


def measure(make, size):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), FakeOllama() as ollama:
        app, arguments, typed = make(size, ollama)
        running = RunningReview(app, arguments)
        try:
            process, page = psutil.Process(running.process.pid), running.get()
            started = sum(process.cpu_times()[:4])
            for _ in range(ANSWERS):
                page = running.answer(page, typed).raise_for_status()
            each = (sum(process.cpu_times()[:4]) - started) / ANSWERS
        finally:
            running.stop()
    print(f"{make.__name__:16}{size:6}  start {started:.1f} s  answer {each * 1000:.0f} ms")


if __name__ == "__main__":
    for make, sizes in (
        (offers_run, (300, 3000)),
        (receipts_run, (300,)),
        (invoices_folder, (1000,)),
    ):
        for size in sizes:
            measure(make, size)
