"""Real receipt lines, printed and ingested, then compared live from PostgreSQL.

Needs an Ollama at OLLAMA_HOST. Start it with OLLAMA_MAX_LOADED_MODELS=1 for `--alternating`.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
from attrs import evolve

from crossfoot.documents import render_pages, text_pdf
from crossfoot.receipts.comparison.plan import Job
from crossfoot.receipts.comparison.runs import run_live
from crossfoot.reports import render_terminal, summarise_receipts
from crossfoot.runner import load_settings
from crossfoot.snapshots import load_receipts

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import postgres

LINES_A_RECEIPT = 6
LOAD_SECONDS = 0.25  # A model that is already in memory reports far less.


def print_and_ingest(lines, work):
    """Writes the cases, and gives how many printed lines did not come back as items."""
    (work / "inbox").mkdir()
    batches = [lines[at : at + LINES_A_RECEIPT] for at in range(0, len(lines), LINES_A_RECEIPT)]
    for number, batch in enumerate(batches):
        rows = [(line["line"], 1.29 + row) for row, line in enumerate(batch)]
        total = sum(price for _, price in rows)
        rows += [("SUBTOTAL", total), ("TAX", 0), ("TOTAL", total)]
        pdf = text_pdf(["Ralphs", "2026-01-15", "", *(f"{n:<26}{p:>8.2f}" for n, p in rows)])
        [page] = render_pages(pdf, [1], max_pixels=900)
        (work / "inbox" / f"{number}.jpg").write_bytes(page.data)
    database = work / "evidence.sqlite"
    subprocess.run(["crossfoot-receipts", "ingest", work / "inbox", "--into", database], check=True)
    cases = []
    for receipt in load_receipts(f"sqlite:///{database}"):
        batch = batches[int(Path(receipt.filename).stem)]
        if len(receipt.items) == len(batch):
            cases += [
                {
                    "id": f"{receipt.filename} {row}",
                    "merchant": "Ralphs",
                    "receipt_filename": receipt.filename,
                    "receipt_item": item.name,
                    "expected_product_url": line["urls"],
                }
                for row, (item, line) in enumerate(zip(receipt.items, batch, strict=True))
            ]
    (work / "cases.json").write_text(json.dumps({"cases": cases}))
    return len(lines) - len(cases)


def unload(job, host):
    """So that every timed run starts cold."""
    base = host if "://" in host else f"http://{host}"
    for name in (job.baseline, job.candidate):
        httpx.post(f"{base}/api/chat", json={"model": name, "keep_alive": 0}, trust_env=False)
    time.sleep(1)


def timed(label, job, settings, work, block=None):
    unload(job, settings.ollama_host or "127.0.0.1:11434")
    started = time.perf_counter()
    report = run_live(job, settings, work / "runs", timeout=600, block=block).report
    seconds = time.perf_counter() - started
    found = [
        arm.identification
        for case in report.cases
        for arm in (case.baseline, case.candidate)
        if arm.identification
    ]
    loads = [
        a.usage.load_seconds
        for f in found
        for a in f.attempts
        if a.usage.load_seconds > LOAD_SECONDS
    ]
    print(f"\n== {label}: {seconds:.1f} s, with {len(loads)} model loads in {sum(loads):.1f} s")
    for what, counts in (
        ("model calls", [len(f.attempts) for f in found]),
        ("searches", [len(f.searches) for f in found]),
    ):
        print(f"{what} a line and model: median {statistics.median(counts)}, most {max(counts)}")
    print(render_terminal(summarise_receipts(report)), flush=True)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with lines.jsonl and catalog.csv")
    parser.add_argument("--lines", type=int, default=24)
    parser.add_argument("--baseline", default="smollm2:360m")
    parser.add_argument("--candidate", default="smollm2:1.7b")
    parser.add_argument("--alternating", action="store_true", help="also swap models at each case")
    parser.add_argument("--images", action="store_true", help="send pages, and then crops")
    arguments = parser.parse_args()
    every_line = (arguments.data / "lines.jsonl").read_text(encoding="utf-8").splitlines()
    lines = [json.loads(line) for line in random.Random(0).sample(every_line, arguments.lines)]
    with (
        tempfile.TemporaryDirectory() as temporary,
        postgres.running_server(postgres.find_binaries()) as server,
    ):
        work, url = Path(temporary), server.format("postgres")
        print(f"{print_and_ingest(lines, work)} of {len(lines)} lines were lost to OCR")
        postgres.copy_evidence(work / "evidence.sqlite", url)
        settings = evolve(load_settings(os.environ), database_url=url)
        job = Job(
            baseline=arguments.baseline,
            candidate=arguments.candidate,
            cases=str(work / "cases.json"),
            receipt_root=str(work / "inbox"),
            catalog=str(arguments.data / "catalog.csv"),
            text_only=not arguments.images,
        )
        usual = timed("One model at a time", job, settings, work)
        if arguments.alternating:
            seconds = timed("Alternating", job, settings, work, block=1)
            print(f"One model at a time is {seconds / usual:.2f}× sooner")
        if arguments.images:
            seconds = timed("Crops", evolve(job, crop=True), settings, work)
            print(f"Crops are {usual / seconds:.2f}× sooner")


if __name__ == "__main__":
    main()
