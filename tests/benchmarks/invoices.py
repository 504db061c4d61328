"""Field accuracy and approvals of the invoice reader, on folders of fixtures, with no model."""

import argparse
import hashlib
import time
from pathlib import Path

from crossfoot.extraction.invoicing.fixtures import load_fixtures
from crossfoot.extraction.invoicing.suite import evaluate
from crossfoot.invoices import Reader
from crossfoot.reports import invoice_report


def is_held_back(fixture):
    """A third of the vendors, by a hash of their first letters, so that branches stay together."""
    vendor = fixture.expected["vendor"]
    name = vendor[0] if isinstance(vendor, list) else vendor
    start = "".join(filter(str.isalnum, name.casefold()))[:6]
    return hashlib.sha256(start.encode()).digest()[0] % 3 == 0


def show(title, rows):
    totals = invoice_report({"rules": rows}, [], margin=0).summary
    approved = [row for row in rows if not row.review]
    wrong = sum(bool(row.wrong.keys() - {"vendor"}) for row in approved)
    print(f"  {title}: {len(rows)} documents")
    print(f"    fields right {totals.fields_right}, vendors strictly {totals.fields_right_strict}")
    print("    " + ", ".join(f"{name} {count}" for name, count in totals.by_field.items()))
    print(f"    approved {len(approved)}, of which {wrong} wrong in a field other than the vendor")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--held-back", action="store_true", help="also show those vendors alone")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        fixtures, broken = load_fixtures(folder)
        started = time.perf_counter()
        [rows], unrun = evaluate(fixtures, [Reader.RULES], locale=None, scheduler=None)
        seconds = time.perf_counter() - started
        print(
            f"{folder.name}: {seconds / len(rows):.3f} s a document, {len(broken + unrun)} broken"
        )
        show("all", rows)
        if arguments.held_back:
            names = {fixture.name for fixture in fixtures if is_held_back(fixture)}
            show("held-back vendors", [row for row in rows if row.name in names])


if __name__ == "__main__":
    main()
