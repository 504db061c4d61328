"""Vendors right after one confirmation for each, on folders of fixtures, with no model.

The first document of each vendor is confirmed, and every later one is read. Then each vendor in
turn is left out of the memory, to see whether its documents are taken for another seller's.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path

from crossfoot.documents import read_document
from crossfoot.extraction.invoicing.fixtures import load_fixtures
from crossfoot.invoices import KnownSellers, confirm, read_invoice


def key(name):
    return "".join(filter(str.isalnum, (name or "").casefold()))


def vendor_of(text, known=None):
    return key(read_invoice(text, known=known).values()["vendor"])


def by_vendor(folder):
    documents = defaultdict(list)
    for fixture in load_fixtures(folder)[0]:
        values = {k: v[0] if isinstance(v, list) else v for k, v in fixture.expected.items()}
        if values.get("vendor"):
            documents[key(values["vendor"])].append((read_document(fixture.document).text, values))
    return documents


def measure(documents):
    confirmed = {vendor: confirm(*own[0]) for vendor, own in documents.items()}
    known = KnownSellers(confirmed.values())
    later = [(vendor, text) for vendor, own in documents.items() for text, _ in own[1:]]
    started = time.process_time()
    read = [(vendor, vendor_of(text, known)) for vendor, text in later]
    seconds = time.process_time() - started
    before = sum(vendor_of(text) == vendor for vendor, text in later)
    print(f"  {len(documents)} vendors confirmed, {len(later)} later documents")
    print(f"  right: {sum(got == want for want, got in read)}, and {before} with no memory")
    print(f"  {seconds / max(len(later), 1) * 1000:.1f} ms of CPU a document")
    taken = Counter()
    for vendor, own in documents.items():
        others = KnownSellers(one for name, one in confirmed.items() if name != vendor)
        names = ((vendor_of(text, others), vendor_of(text)) for text, _ in own)
        taken.update((vendor, given) for given, read in names if given not in (vendor, read))
    total = sum(map(len, documents.values()))
    print(f"  given another label when their own is not confirmed: {taken.total()} of {total}")
    # Labels spell one shop in several ways, so each pair is listed for a person to judge.
    for (vendor, given), count in taken.most_common():
        print(f"    {count} of {vendor} as {given}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    for folder in parser.parse_args().folders:
        print(folder.name)
        measure(by_vendor(folder))


if __name__ == "__main__":
    main()
