"""Read an invoice's header fields, and decide whether a person must review it."""

from ._amounts import Amount, find_amounts
from ._answers import (
    Answer,
    ask_clairic,
    ask_model,
    chat_request,
    clairic_request,
    parse_clairic,
    parse_reply,
)
from ._dates import PrintedDate, find_dates
from ._items import Receipt, read_receipt
from ._items_table import LineItem, names_a_product
from ._money import decimals_of
from ._places import date_order_of
from ._reader import read_invoice, unreadable
from ._records import FIELDS, Finding, Invoice, Reader, Reason, Source, Standing

__all__ = [
    "FIELDS",
    "Amount",
    "Answer",
    "Finding",
    "Invoice",
    "LineItem",
    "PrintedDate",
    "Reader",
    "Reason",
    "Receipt",
    "Source",
    "Standing",
    "ask_clairic",
    "ask_model",
    "chat_request",
    "clairic_request",
    "date_order_of",
    "decimals_of",
    "find_amounts",
    "find_dates",
    "names_a_product",
    "parse_clairic",
    "parse_reply",
    "read_invoice",
    "read_receipt",
    "unreadable",
]
