"""Accuracy and speed of `crossfoot-receipts identify` with no model."""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean, median

from identify_data import read_lines, read_purchases, share

from crossfoot.collaboration import Confirmation, KnownLines, LineStatus, identify_line
from crossfoot.core import search_words
from crossfoot.search import Catalog

COMMAND = Path(sys.executable).with_name("crossfoot-receipts")


def accuracy(folder, lines):
    head("Products", "Lines", "Top-1", "Verified", "Right", "Family", "Right", "Has a category")
    for path in sorted(folder.glob("*.csv"), reverse=True):
        catalog = Catalog.read(path)
        found = {item: identify_line(item.line, search=catalog) for item in lines}
        for part, items in parts(lines):
            cells = [share(sum(i.is_right(found[i].candidates) for i in items), len(items))]
            for status in (LineStatus.PRODUCT, LineStatus.FAMILY):
                named = [item for item in items if found[item].status is status]
                right = sum(item.is_named(found[item]) for item in named)
                cells += [share(len(named), len(items)), share(right, len(named))]
            categories = [found[item].category for item in items if found[item].name]
            row(
                f"{len(catalog):,}",
                part,
                *cells,
                share(sum(map(bool, categories)), len(categories)),
            )


def memory(folder, _):
    """The purchases in order. A person confirms each one that goes to review, and no other."""
    if not (folder / "purchases.jsonl").exists():
        return
    head("Lines", "Need nobody", "Right", "Words of the true title")
    catalog, purchases = Catalog.read(folder / "catalog.csv"), read_purchases(folder)
    confirmations, results = [], []
    for item in purchases:
        found = identify_line(item.line, search=catalog, known=KnownLines(confirmations))
        if found.name:
            results.append((item, found))
        else:
            confirmations.append(
                Confirmation(line=item.line, title=item.titles[0], url=item.urls[0])
            )
    for part, items in parts(purchases):
        named = [(item, found) for item, found in results if item in items]
        right = sum(item.is_named(found) for item, found in named)
        words = mean(words_held(found.name, item.titles[0]) for item, found in named)
        row(part, share(len(named), len(items)), share(right, len(named)), f"{words:.1%}")


def words_held(name, title):
    true = set(search_words(title))
    return len(true.intersection(search_words(name))) / len(true)


def neighbours(folder, lines):
    """Each line gets a catalogue built without its own products, so no statistic knows them."""
    head("Lines", "Another product is verified once the right ones are removed")
    products = Catalog.read(folder / "catalog.csv").products
    misled = set()
    for item in lines:
        rest = Catalog(product for product in products if product.url not in item.urls)
        if identify_line(item.line, search=rest).product:
            misled.add(item)
    for part, items in parts(lines):
        row(part, share(len(misled.intersection(items)), len(items)))


def head(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells):
    print(f"| {' | '.join(cells)} |")


def parts(lines):
    yield "tuning", [item for item in lines if not item.is_held_back]
    yield "held back", [item for item in lines if item.is_held_back]
    yield "all", lines


def speed(folder, lines):
    head("Products", "Start, with one line", "Each further line")
    products = [(p.title, p.url) for p in Catalog.read(folder / "catalog.csv").products]
    with tempfile.TemporaryDirectory() as scratch:
        catalog, one, every = (Path(scratch, name) for name in ("c.csv", "one.txt", "all.txt"))
        one.write_text(lines[0].line, encoding="utf-8")
        every.write_text("\n".join(item.line for item in lines), encoding="utf-8")
        for rows in (products, tenfold(products)):
            with catalog.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("title", "url"), *rows])
            start, whole = (median(run(catalog, path) for _ in range(5)) for path in (one, every))
            each = (whole - start) / (len(lines) - 1) * 1000
            row(f"{len(rows):,}", f"{start:.2f} s", f"{each:.1f} ms")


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
    """The command's processor time, which a busy machine changes less than its wall time."""
    before = os.times()
    command = [COMMAND, "identify", "--catalog", catalog, lines, "--json"]
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds lines.jsonl and catalog.csv")
    parser.add_argument("--only", choices=["accuracy", "memory", "neighbours", "speed"])
    options = parser.parse_args()
    for measure in (accuracy, memory, neighbours, speed):
        if options.only in (None, measure.__name__):
            measure(options.folder, read_lines(options.folder))
