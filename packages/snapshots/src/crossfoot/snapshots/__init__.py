"""Read-only snapshots of PostgreSQL, SQLite and files."""

from ._database import Database, Snapshot
from ._evidence import ItemSelector, load_evidence, load_receipts
from ._queries import Statement
from ._receipts import OcrLine, OcrPass, StoredItem, StoredReceipt
from ._reviews import Reviews, query_reviews, read_expectations, read_predictions, read_reviews
from ._store import EvidenceStore

__all__ = [
    "Database",
    "EvidenceStore",
    "ItemSelector",
    "OcrLine",
    "OcrPass",
    "Reviews",
    "Snapshot",
    "Statement",
    "StoredItem",
    "StoredReceipt",
    "load_evidence",
    "load_receipts",
    "query_reviews",
    "read_expectations",
    "read_predictions",
    "read_reviews",
]
