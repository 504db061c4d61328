"""Extract the items in a supplier's message."""

from ._checking import unsupported_fields
from ._examples import Example, ExampleBank, Unusable
from ._extract import extract_offers
from ._extractor import OfferExtractor, OfferOptions
from ._fields import Field, FieldType, load_fields, phone_fields
from ._labels import conform_labels, infer_fields
from ._records import ExtractedItem, Extraction, Span
from ._teaching import independent_teaching, read_teaching
from ._whatsapp import ChatMessage, read_messages, split_messages

__all__ = [
    "ChatMessage",
    "Example",
    "ExampleBank",
    "ExtractedItem",
    "Extraction",
    "Field",
    "FieldType",
    "OfferExtractor",
    "OfferOptions",
    "Span",
    "Unusable",
    "conform_labels",
    "extract_offers",
    "independent_teaching",
    "infer_fields",
    "load_fields",
    "phone_fields",
    "read_messages",
    "read_teaching",
    "split_messages",
    "unsupported_fields",
]
