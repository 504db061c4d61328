"""Field accuracy and approvals of the invoice reader, on folders of fixtures, with no model."""

import argparse
import hashlib
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path


def vendor_key(row):
    """The first letters of the name, so that a vendor's branches stay together."""
    vendor = row["fields"]["vendor"]["want"]
    name = vendor[0] if isinstance(vendor, list) else vendor
    return "".join(filter(str.isalnum, name.casefold()))[:6]


KEYS = {"vendor": vendor_key, "name": lambda row: row["name"]}


def is_held_back(row, by):
    return hashlib.sha256(KEYS[by](row).encode()).digest()[0] % 3 == 0


def wrong_fields(row):
    return {name for name, field in row["fields"].items() if not field["ok"]}


def show(title, rows):
    scored = Counter(name for row in rows for name in row["fields"])
    wrong = Counter(name for row in rows for name in wrong_fields(row))
    right = scored.total() - wrong.total()
    approved = [wrong_fields(row) for row in rows if not row["review"]]
    print(
        f"  {title}: fields right {right}/{scored.total()} ({right / scored.total():.1%}), "
        f"approved {len(approved)}/{len(rows)} ({len(approved) / len(rows):.0%}), "
        f"of which wrong {sum(map(bool, approved))}, "
        f"or {sum(bool(names - {'vendor'}) for names in approved)} without the vendor"
    )
    print("    " + ", ".join(f"{name} {of - wrong[name]}/{of}" for name, of in scored.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--held-back", choices=KEYS, help="also show a third, chosen by a hash")
    arguments = parser.parse_args()
    program = Path(sys.executable).with_name("crossfoot-extraction")
    sets = {}
    for folder in arguments.folders:
        started = time.perf_counter()
        command = [program, "invoices", "--dir", folder, "--reader", "rules", "--json"]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
        each = (time.perf_counter() - started) / len(report["rows"])
        sets[f"{folder.name} ({each:.3f} s a document, {len(report['broken'])} broken)"] = report[
            "rows"
        ]
    sets["together"] = [row for rows in sets.values() for row in rows]
    for title, rows in sets.items():
        print(title)
        show("all", rows)
        if by := arguments.held_back:
            show("held back", [row for row in rows if is_held_back(row, by)])


if __name__ == "__main__":
    main()
