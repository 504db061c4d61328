"""Scripted receipts for tests. Their OCR lines are fakes; real OCR is tested with `ingest`."""

from decimal import Decimal
from pathlib import Path

from crossfoot.core import Box
from crossfoot.documents import text_pdf
from crossfoot.snapshots import EvidenceStore, OcrLine, OcrPass, StoredItem, StoredReceipt


def fake_pass(*texts, variant="plain", page=1):
    lines = (
        OcrLine(text=text, box=Box(x=0.1, y=round(0.1 + row * 0.02, 4), width=0.8, height=0.015))
        for row, text in enumerate(texts)
    )
    return OcrPass(engine="fake", variant=variant, page=page, lines=tuple(lines))


def fake_receipt(prices, **changes):
    """A receipt that adds up, with one unit of each name in `prices`."""
    items = tuple(
        StoredItem(name=name, quantity=Decimal(1), unit_cost=Decimal(p), line_total=Decimal(p))
        for name, p in prices.items()
    )
    total = sum(item.line_total for item in items)
    fields = {
        "filename": "a.pdf",
        "source_reference": "a.pdf",
        "source_sha256": None,
        "merchant": "Sobeys",
        "subtotal": total,
        "taxes": Decimal(0),
        "total": total,
        "items": items,
        "passes": (fake_pass(*(f"{name}  {price}" for name, price in prices.items())),),
    }
    return StoredReceipt(**fields | changes)


def store(path, *receipts):
    with EvidenceStore(path) as evidence:
        for receipt in receipts:
            evidence.add(receipt)
    return f"sqlite:///{path}"


def till_slip(*rows, when="03/14/26 07:12pm", tax="0.00", total=None, number="17"):
    """The lines of a synthetic American receipt. Each row ends in its amount."""
    total = total or sum((Decimal(row.split()[-1]) for row in rows), Decimal(tax))
    return [
        *("12 Sample Street", "Sampleton CA 90000", *rows, f"TAX  {tax}", f"TOTAL  {total}"),
        *(f"CASH  {total}", f"TRANS# {number}", when, "THANK YOU FOR SHOPPING AT ACME!"),
    ]


def save_pdf(path, lines):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text_pdf(lines))
