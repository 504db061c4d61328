"""Read-only snapshots of PostgreSQL, SQLite and files."""

from ._copies import TEXT_LAYER, find_copies, is_same_purchase
from ._database import Database, Snapshot
from ._evidence import ItemSelector, item_evidence, load_evidence, load_receipts
from ._queries import Statement
from ._receipts import OcrLine, OcrPass, StoredItem, StoredReceipt
from ._reviews import Reviews, query_reviews, read_expectations, read_predictions, read_reviews
from ._reviews_csv import DraftedExcerpt, draft_sheet
from ._reviews_editing import set_item_labels
from ._store import EvidenceStore

__all__ = [
    "TEXT_LAYER",
    "Database",
    "DraftedExcerpt",
    "EvidenceStore",
    "ItemSelector",
    "OcrLine",
    "OcrPass",
    "Reviews",
    "Snapshot",
    "Statement",
    "StoredItem",
    "StoredReceipt",
    "draft_sheet",
    "find_copies",
    "is_same_purchase",
    "item_evidence",
    "load_evidence",
    "load_receipts",
    "query_reviews",
    "read_expectations",
    "read_predictions",
    "read_reviews",
    "set_item_labels",
]
