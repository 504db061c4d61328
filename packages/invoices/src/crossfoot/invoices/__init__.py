"""Read an invoice's header fields, and decide whether a person must review it."""

from ._books.duplicates import Duplicates
from ._fields.known import ConfirmedDocument, KnownSellers, confirm
from ._items import LineItem, Receipt, names_a_product, names_a_shop, read_receipt
from ._model.answers import (
    Answer,
    ask_clairic,
    ask_model,
    chat_request,
    clairic_request,
    parse_clairic,
    parse_reply,
)
from ._reader import InvoiceOptions, InvoiceReader, read_invoice, unreadable
from ._records import (
    FIELDS,
    Certainty,
    Clue,
    Finding,
    Invoice,
    Reader,
    Reason,
    Source,
    fields_named,
)
from ._text.amounts import Amount, find_amounts
from ._text.dates import PrintedDate, find_dates
from ._text.money import decimals_of
from ._text.places import date_order_of

__all__ = [
    "FIELDS",
    "Amount",
    "Answer",
    "Certainty",
    "Clue",
    "ConfirmedDocument",
    "Duplicates",
    "Finding",
    "Invoice",
    "InvoiceOptions",
    "InvoiceReader",
    "KnownSellers",
    "LineItem",
    "PrintedDate",
    "Reader",
    "Reason",
    "Receipt",
    "Source",
    "ask_clairic",
    "ask_model",
    "chat_request",
    "clairic_request",
    "confirm",
    "date_order_of",
    "decimals_of",
    "fields_named",
    "find_amounts",
    "find_dates",
    "names_a_product",
    "names_a_shop",
    "parse_clairic",
    "parse_reply",
    "read_invoice",
    "read_receipt",
    "unreadable",
]
