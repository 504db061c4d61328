"""The time of `crossfoot-extraction invoices` on 1,000 and 10,000 different text fixtures."""

import argparse
import json
import random
import resource
import string
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path


def write_fixture(folder, number, draw):
    def word():
        return "".join(draw.choices(string.ascii_lowercase, k=draw.randint(5, 9))).capitalize()

    prices = [draw.randint(100, 99_999) for _ in range(draw.randint(1, 6))]
    net = sum(prices)
    vat = round(net / 5)
    lines = [
        f"{word()} {word()} Ltd",
        f"{draw.randint(1, 200)} {word()} Road, {word()}",
        "United Kingdom",
        f"Invoice number {number}-{draw.randint(1000, 9999)}",
        f"Invoice date {date(2026, 1, 1) + timedelta(draw.randint(0, 700)):%d/%m/%Y}",
        "Bill to",
        f"{word()} {word()} GmbH",
        "Description  Qty  Amount",
        *(f"{word()} {word()}  1  £{price / 100:.2f}" for price in prices),
        f"Subtotal  £{net / 100:.2f}",
        f"VAT 20%  £{vat / 100:.2f}",
        f"Total  £{(net + vat) / 100:.2f}",
    ]
    expected = {"currency": "GBP", "total_minor": net + vat, "net_minor": net, "vat_minor": vat}
    (folder / f"{number}.txt").write_text("\n".join(lines), encoding="utf-8")
    (folder / f"{number}.json").write_text(json.dumps({"expected": expected}))


def processor_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 10_000])
    program = Path(sys.executable).with_name("crossfoot-extraction")
    for count in parser.parse_args().counts:
        with tempfile.TemporaryDirectory() as folder:
            draw = random.Random(count)
            for number in range(count):
                write_fixture(Path(folder), number, draw)
            started, used = time.perf_counter(), processor_seconds()
            subprocess.run(
                [program, "invoices", "--dir", folder], stdout=subprocess.DEVNULL, check=True
            )
            seconds, used = time.perf_counter() - started, processor_seconds() - used
        print(f"{count} fixtures: {seconds:.2f} s, and {used:.2f} s of processor time")


if __name__ == "__main__":
    main()
