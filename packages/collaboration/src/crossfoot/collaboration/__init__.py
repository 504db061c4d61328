"""Identify the product behind a receipt line."""

from ._collaborate import collaborate_item, identify_line, paired_item
from ._identity import prompt_digest
from ._lines import read_lines
from ._rules import Category, Retailer, Rules, load_rules

__all__ = [
    "Category",
    "Retailer",
    "Rules",
    "collaborate_item",
    "identify_line",
    "load_rules",
    "paired_item",
    "prompt_digest",
    "read_lines",
]
