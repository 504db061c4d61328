"""Cases for the products on stored receipts, with the answers left open or only suggested."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from attrs import evolve

from crossfoot.collaboration import Identification, LineStatus
from crossfoot.core import column_key

from .archive import Archive
from .comparison.case_file import LineCase
from .purchases import Purchase, purchases_on


def starter_cases(
    archive: Archive, existing: Sequence[LineCase]
) -> list[tuple[LineCase, Purchase]]:
    """One case for each distinct line of each shop, since a repeat would count twice.

    Receipts that `existing` draws on are left out, so that a deleted case stays deleted.
    """
    used = {case.receipt_filename.casefold() for case in existing}
    # An archive may count a better scan in place of the one that was labelled.
    used |= {kept.casefold() for copy, kept in archive.copies if copy.casefold() in used}
    shops = {r.stored.filename.casefold(): r.stored.merchant or "" for r in archive.receipts}
    seen = {
        _product(shop, case.receipt_filename, spelling)
        for case in existing
        for shop in (case.merchant, shops.get(case.receipt_filename.casefold(), ""))
        for spelling in case.spellings
    }
    ids = {case.id for case in existing}
    drafts = []
    for receipt in archive.receipts:
        if receipt.stored.filename.casefold() in used:
            continue
        stored_as = dict(zip(receipt.lines, receipt.stored.items, strict=True))
        for purchase in purchases_on(receipt):
            name = stored_as[purchase.line].name
            product = _product(purchase.shop, purchase.file, purchase.line)
            if product in seen or (purchase.total or 0) < 0:
                continue
            seen.add(product)
            case = LineCase(
                id=_free_id(purchase, ids),
                merchant=purchase.shop or "",
                receipt_filename=purchase.file,
                receipt_item=name,
                item_names=(name,),
            )
            ids.add(case.id)
            drafts.append((case, purchase))
    return drafts


def with_suggestion(case: LineCase, found: Identification) -> LineCase:
    """A case that is filled in with the family or the best product, for a person to check."""
    case = evolve(case, reviewed=False, expected_category=found.category)
    if found.status is LineStatus.FAMILY:
        return evolve(case, expected_family=found.name)
    best = found.product or next(iter(found.candidates), None)
    if best is None:
        return case
    urls = (best.url,) if best.url else ()
    return evolve(case, expected_product_name=best.title, expected_product_url=urls)


def _product(shop: str | None, filename: str, line: str) -> tuple[str, str]:
    return column_key(shop or filename), column_key(line)


def _free_id(purchase: Purchase, taken: set[str]) -> str:
    words = re.findall(r"[^\W_]+", f"{PurePosixPath(purchase.file).stem} {purchase.line}")
    stem = name = "-".join(words).lower()
    uses = 1
    while name in taken:
        uses += 1
        name = f"{stem}.{uses}"
    return name
