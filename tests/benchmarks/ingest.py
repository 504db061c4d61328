"""The time that `ingest` takes on a folder of scans, and how well it reads them."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from crossfoot.core import column_key
from crossfoot.documents import PAGED_SUFFIXES
from crossfoot.receipts.archive import open_archive
from crossfoot.receipts.purchases import list_purchases


def labels_of(scan):
    fixture = scan.with_suffix(".json")
    return json.loads(fixture.read_text(encoding="utf-8")) if fixture.exists() else {}


def print_names(scans, archive):
    """How many labelled items were read, without regard to case, spaces or punctuation."""
    counted = (scan for scan in scans if scan.name not in dict(archive.copies))
    items = ((s.name, item["name"]) for s in counted for item in labels_of(s).get("items", ()))
    wanted = Counter((file, column_key(name)) for file, name in items)
    read = Counter((p.file, column_key(p.line)) for p in list_purchases(archive))
    if wanted:
        print(
            f"  {(wanted & read).total()}/{wanted.total()} names are exact, of {read.total()} read"
        )


def measure(scans, options):
    with tempfile.TemporaryDirectory() as folder:
        for scan in scans:
            Path(folder, scan.name).write_bytes(scan.read_bytes())
        command = [Path(sys.executable).with_name("crossfoot-receipts"), "ingest", folder, "--json"]
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        output = subprocess.check_output([*command, "--into", f"{folder}/e.sqlite", *options])
        seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        archive = open_archive(f"{folder}/e.sqlite")
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    peak = after.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    counts, size = json.loads(output), len(scans)
    print(f"{size} scans, {counts['items']} items")
    print(f"  the items add up on {counts['items_add_up']}/{size}")
    print(f"  and make the total on {counts['total_adds_up']}/{size}")
    print_names(scans, archive)
    print(f"  a scan takes {seconds / size:.2f} s, and {used / size:.2f} s of processor time")
    print(f"  the largest process took {peak:.0f} MiB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--jobs")
    arguments = parser.parse_args()
    options = ["--jobs", arguments.jobs] if arguments.jobs else []
    scans = sorted(p for p in arguments.folder.iterdir() if p.suffix.lower() in PAGED_SUFFIXES)
    measure(scans, options)


if __name__ == "__main__":
    main()
