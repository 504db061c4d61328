"""Accuracy and speed of `crossfoot-receipts identify` with no model."""

import argparse
import csv
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from identify_data import read_lines, read_products, share

from crossfoot.collaboration import identify_line
from crossfoot.search import Catalog, Product

COMMAND = Path(sys.executable).with_name("crossfoot-receipts")


def accuracy(folder, lines):
    print("| Catalogue | Lines | Top-1 | Verified | Right, of verified |\n|---|---|---|---|---|")
    for name in ("purchased.csv", "catalog.csv"):
        catalog = Catalog.read(folder / name)
        found = {item: identify_line(item.line, search=catalog) for item in lines}
        for part, items in parts(lines):
            right = {item for item in items if item.is_right(found[item].candidates)}
            verified = {item for item in items if found[item].product}
            print(
                f"| {len(catalog):,} | {part} | {share(len(right), len(items))} "
                f"| {share(len(verified), len(items))} "
                f"| {share(len(right & verified), len(verified))} |"
            )


def neighbours(folder, lines):
    """Each line gets a catalogue built without its own products, so no statistic knows them."""
    print("\n| Lines | Another product is verified once the right ones are removed |\n|---|---|")
    products = [Product(title=t, url=u) for t, u in read_products(folder / "catalog.csv")]
    misled = set()
    for item in lines:
        rest = Catalog(product for product in products if product.url not in item.urls)
        if identify_line(item.line, search=rest).product:
            misled.add(item)
    for part, items in parts(lines):
        print(f"| {part} | {share(len(misled.intersection(items)), len(items))} |")


def parts(lines):
    yield "tuning", [item for item in lines if not item.is_held_back]
    yield "held back", [item for item in lines if item.is_held_back]
    yield "all", lines


def speed(folder, lines):
    print("\n| Products | Start, with one line | Each further line |\n|---|---|---|")
    products = read_products(folder / "catalog.csv")
    with tempfile.TemporaryDirectory() as scratch:
        catalog, one, every = (Path(scratch, name) for name in ("c.csv", "one.txt", "all.txt"))
        one.write_text(lines[0].line, encoding="utf-8")
        every.write_text("\n".join(item.line for item in lines), encoding="utf-8")
        for rows in (products, tenfold(products)):
            with catalog.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("title", "url"), *rows])
            start, whole = (median(run(catalog, path) for _ in range(5)) for path in (one, every))
            each = (whole - start) / (len(lines) - 1) * 1000
            print(f"| {len(rows):,} | {start:.2f} s | {each:.1f} ms |")


def tenfold(products):
    """Nine relatives of each product, with a made-up word each, so the vocabulary grows too."""
    chance = random.Random(0)
    rows = list(products)
    for copy in range(9):
        for title, url in products:
            words = title.split()
            made_up = "".join(chance.sample(word := chance.choice(words).lower(), len(word)))
            words.insert(chance.randint(0, len(words)), made_up)
            rows.append((" ".join(words), f"{url}-{copy}"))
    return rows


def run(catalog, lines):
    started = time.perf_counter()
    command = [COMMAND, "identify", "--catalog", catalog, lines, "--json"]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds lines.jsonl, purchased.csv, catalog.csv")
    parser.add_argument("--only", choices=["accuracy", "neighbours", "speed"])
    options = parser.parse_args()
    for measure in (accuracy, neighbours, speed):
        if options.only in (None, measure.__name__):
            measure(options.folder, read_lines(options.folder))
