"""Cases for the products on stored receipts, with the answers left open."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath

from crossfoot.core import column_key
from crossfoot.invoices import names_a_product
from crossfoot.snapshots import StoredReceipt


def starter_cases(receipts: Iterable[StoredReceipt]) -> list[dict[str, object]]:
    """One case for each distinct line of each shop, since a repeat would count twice."""
    cases: list[dict[str, object]] = []
    seen = set()
    uses = Counter[str]()
    for receipt in receipts:
        for item in receipt.items:
            product = column_key(receipt.merchant or receipt.filename), column_key(item.name)
            if product in seen or (item.line_total or 0) < 0 or not names_a_product(item.name):
                continue
            seen.add(product)
            words = re.findall(r"[^\W_]+", f"{PurePosixPath(receipt.filename).stem} {item.name}")
            name = "-".join(words).lower()
            uses[name] += 1
            cases.append(
                {
                    "id": name if uses[name] == 1 else f"{name}.{uses[name]}",
                    "merchant": receipt.merchant or "",
                    "receipt_filename": receipt.filename,
                    "receipt_item": item.name,
                    "item_names": [item.name],
                    "expected_product_url": None,
                    "expected_product_name": None,
                    "expected_category": None,
                }
            )
    return cases
