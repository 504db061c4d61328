"""Real receipt lines, printed and ingested, then compared live from PostgreSQL.

Needs an Ollama at OLLAMA_HOST. Arguments that it does not know go to `just eval-receipts`.
It then hides the labels, and counts how many a verdict needs when only disputes get one.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

from attrs import evolve

from crossfoot.commandline.evaluation import continued_session
from crossfoot.commandline.flags import Flags
from crossfoot.documents import render_pages, text_pdf
from crossfoot.receipts.comparison.job import ReceiptsJob
from crossfoot.receipts.comparison.suite import ReceiptsSuite
from crossfoot.runner import Results, Settings, evaluate
from crossfoot.snapshots import load_receipts

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import postgres

JUSTFILE = Path(__file__).parents[2] / "justfile"
LINES_A_RECEIPT = 4
ORDERS = 50


def print_and_ingest(lines, work):
    """Writes the cases, and gives how many printed lines did not come back as items."""
    (work / "inbox").mkdir(parents=True)
    batches = [lines[at : at + LINES_A_RECEIPT] for at in range(0, len(lines), LINES_A_RECEIPT)]
    for number, batch in enumerate(batches):
        rows = [(line["line"], 1.29 + row + number / 100) for row, line in enumerate(batch)]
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


def labels_needed(done, seed):
    """Label the disputes in their order until an arm is advised. Gives the count and the advice."""
    labels = {case.id: case.label for case in done.cases}
    hidden = [evolve(case, label=None) for case in done.cases]
    keys = {case.key for case in hidden}
    results = Results(done.suite, evolve(done.design, seed=seed), done.lineup, hidden, keys)
    results.attempts = done.attempts
    count = 0
    while (run := results.conclude("receipts", "", {})).to_label and not run.advice.arm:
        results.relabel(run.to_label[0], labels[run.to_label[0]])
        count += 1
    return count, run.advice.arm or "none"


def count_labels(runs):
    flags = Flags(replay="latest", output=runs)
    session = evolve(continued_session("receipts", flags, ReceiptsJob, {}, labels=()), folder=None)
    done = evaluate(ReceiptsSuite(session, session.job, Settings()), session).results
    disputes = sum(row.disputed for row in done.table())
    counts, advised = zip(*(labels_needed(done, seed) for seed in range(ORDERS)), strict=True)
    print(
        f"The arms differ on {disputes}/{len(done.cases)} lines. Over {ORDERS} orders, labelling "
        f"ends after a median of {statistics.median(counts)} ({min(counts)} to {max(counts)}), "
        f"advising { ({arm: advised.count(arm) for arm in set(advised)}) }"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with lines.jsonl and catalog.csv")
    parser.add_argument("work", type=Path, help="a folder for the receipts and the runs")
    parser.add_argument("--lines", type=int, default=40)
    arguments, for_eval = parser.parse_known_args()
    work = arguments.work.absolute()
    if not (work / "cases.json").exists():
        every_line = (arguments.data / "lines.jsonl").read_text(encoding="utf-8").splitlines()
        lines = [json.loads(line) for line in random.Random(0).sample(every_line, arguments.lines)]
        print(f"{print_and_ingest(lines, work)} of {len(lines)} lines were lost to OCR", flush=True)
    with postgres.running_server(postgres.find_binaries()) as server:
        url = server.format("postgres")
        postgres.copy_evidence(work / "evidence.sqlite", url)
        started = time.perf_counter()
        command = [
            *("just", "--justfile", JUSTFILE, "eval-receipts", "--cases", work / "cases.json"),
            *("--receipt-root", work / "inbox", "--catalog", arguments.data / "catalog.csv"),
            *("--output", work / "runs", *for_eval),
        ]
        subprocess.run(command, env=os.environ | {"DATABASE_URL": url}, check=True)
    print(f"\nWall time: {time.perf_counter() - started:.0f} s")
    count_labels(work / "runs")


if __name__ == "__main__":
    main()
