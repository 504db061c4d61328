"""Excerpts of suppliers' messages, and the items that a reviewer found in them."""

import math
import re
import unicodedata
from collections.abc import Mapping
from typing import Any, TypeAlias

from attrs import field, frozen

from ._convert import parse_json
from ._errors import InputError

MAX_EXCERPT_CHARACTERS = 65_536
MAX_ITEMS = 300
_MAX_ALTERNATIVES = 100
_PENDING_MARKS = ("", "none", "no", "n", "false", "0", "pending", "todo", "-", "?", "☐")
_REVIEWED_MARKS = ("yes", "y", "true", "1", "1.0", "x", "ok", "done", "reviewed", "checked")
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")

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


def is_reviewed(row: Mapping[str, Any], place: str) -> bool:
    """False for a drafted row that nobody has marked. A row with no such column is reviewed."""
    mark = fold_text(str(row.get("reviewed", True)))
    if mark in _PENDING_MARKS:
        return False
    if mark in _REVIEWED_MARKS or mark[0] in "✓✔✅☑" or _DATE.match(mark):
        return True
    raise InputError(f"{place}: 'reviewed' must be yes, or else no or blank")


def read_items(items: object, place: str) -> list[Mapping[str, Any]]:
    """A row's `items`, given as a list of objects or as its JSON. No error quotes a value."""
    if isinstance(items, str):
        items = parse_json(items, f"{place}, 'items'")
    if not isinstance(items, list | tuple) or not all(isinstance(one, Mapping) for one in items):
        raise InputError(f"{place}: 'items' must be a list of objects")
    if len(items) > MAX_ITEMS:
        raise InputError(f"{place}: more than {MAX_ITEMS} items; split the excerpt")
    return list(items)


def read_item_labels(items: object, place: str) -> tuple[Label, ...]:
    """A row's `items` as labels. Each field holds a value, null, or a list of alternatives."""
    return tuple(
        {str(name): _accepted(value, name, place) for name, value in item.items()}
        for item in read_items(items, place)
    )


def _accepted(value: Any, name: str, place: str) -> tuple[FieldValue | None, ...]:
    accepted = tuple(value) if isinstance(value, list | tuple) else (value,)
    if not 0 < len(accepted) <= _MAX_ALTERNATIVES:
        raise InputError(f"{place}: '{name}' must list 1 to {_MAX_ALTERNATIVES} alternatives")
    for one in accepted:
        finite = isinstance(one, float) and math.isfinite(one)
        if not (finite or one is None or isinstance(one, str | int)):
            raise InputError(f"{place}: '{name}' must be a value, null, or a list of those")
    return accepted
