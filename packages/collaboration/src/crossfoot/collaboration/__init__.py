"""Identify the product behind a receipt line."""

from ._collaborate import collaborate_item, identify_line, paired_item
from ._identification import (
    Candidate,
    CitationReview,
    Decision,
    Identification,
    LineStatus,
    ModelAttempt,
    ReviewReason,
    SearchAttempt,
    Stage,
    TokenSupport,
)
from ._identifier import IdentifierOptions, ProductIdentifier, Workflow
from ._identity import prompt_digest
from ._known import Confirmation, KnownLines, read_known
from ._lines import read_lines
from ._rules import Category, Retailer, Rules, load_rules

__all__ = [
    "Candidate",
    "Category",
    "CitationReview",
    "Confirmation",
    "Decision",
    "Identification",
    "IdentifierOptions",
    "KnownLines",
    "LineStatus",
    "ModelAttempt",
    "ProductIdentifier",
    "Retailer",
    "ReviewReason",
    "Rules",
    "SearchAttempt",
    "Stage",
    "TokenSupport",
    "Workflow",
    "collaborate_item",
    "identify_line",
    "load_rules",
    "paired_item",
    "prompt_digest",
    "read_known",
    "read_lines",
]
