"""Excerpts of suppliers' messages, and the items that a reviewer found in them."""

import unicodedata
from collections.abc import Mapping
from typing import TypeAlias

from attrs import field, frozen

MAX_EXCERPT_CHARACTERS = 65_536
MAX_ITEMS = 300

FieldValue: TypeAlias = str | int | float | bool

Label: TypeAlias = Mapping[str, tuple[FieldValue | None, ...]]
"""The accepted values of each scored field of one item. None accepts the field's absence."""


@frozen(kw_only=True)
class ReviewedExcerpt:
    id: str
    version: str
    conversation: str = field(repr=False)
    text: str = field(repr=False)
    items: tuple[Label, ...] = field(repr=False)
    place: str = field(default="", eq=False)
    """Where the row came from, for messages."""


def fold_text(text: str) -> str:
    """Text without letter case, compatibility forms or differences in spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
