"""The time that `ingest` takes on a folder of scans, and on how many the items add up."""

import argparse
import hashlib
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from crossfoot.documents import PAGED_SUFFIXES


def is_held_back(scan):
    """A third of the vendors, by a hash of the name in the scan's fixture."""
    fixture = scan.with_suffix(".json")
    if not fixture.exists():
        return False
    vendor = json.loads(fixture.read_text(encoding="utf-8"))["expected"]["vendor"]
    name = vendor[0] if isinstance(vendor, list) else vendor
    return hashlib.sha256("".join(filter(str.isalnum, name.lower())).encode()).digest()[0] % 3 == 0


def measure(title, scans, options):
    with tempfile.TemporaryDirectory() as folder:
        for scan in scans:
            Path(folder, scan.name).write_bytes(scan.read_bytes())
        command = [Path(sys.executable).with_name("crossfoot-receipts"), "ingest", folder, "--json"]
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        output = subprocess.check_output([*command, "--into", f"{folder}/e.sqlite", *options])
        seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    peak = after.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    counts, size = json.loads(output), len(scans)
    print(f"{title}: {size} scans, {counts['items']} items")
    print(f"  the items add up on {counts['items_add_up']}/{size}")
    print(f"  and make the total on {counts['total_adds_up']}/{size}")
    print(f"  a scan takes {seconds / size:.2f} s, and {used / size:.2f} s of processor time")
    print(f"  the largest process so far took {peak:.0f} MiB")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--jobs")
    arguments = parser.parse_args()
    options = ["--jobs", arguments.jobs] if arguments.jobs else []
    scans = sorted(p for p in arguments.folder.iterdir() if p.suffix.lower() in PAGED_SUFFIXES)
    groups = {
        "held-back vendors": [scan for scan in scans if is_held_back(scan)],
        "other vendors": [scan for scan in scans if not is_held_back(scan)],
    }
    seconds = sum(measure(title, group, options) for title, group in groups.items() if group)
    print(f"all: {seconds / len(scans):.2f} s a scan")


if __name__ == "__main__":
    main()
