"""One reviewed row, checked. No message quotes an excerpt or a value."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from crossfoot.core import (
    MAX_EXCERPT_CHARACTERS,
    FieldValue,
    InputError,
    ReviewedExcerpt,
    column_key,
    digest,
    is_reviewed,
    parse_json,
    read_item_labels,
    read_items,
)

COLUMNS = ("id", "conversation", "partition", "excerpt", "items")
TEACHING, HOLDOUT = "teaching", "holdout"

Row = tuple[str, Mapping[str, Any]]
"""A row's place, for messages, and its columns."""

_MAX_ID_LENGTH = 200
_WHOLE_NUMBER = re.compile(r"\s*([0-9]+)[.,]0+\s*")


def json_rows(text: str, where: str, required: Iterable[str]) -> Iterator[Row]:
    """One object a line, or else one array of objects."""
    if text.lstrip().startswith("["):
        rows = ((f"{where}, entry {n}", row) for n, row in enumerate(parse_json(text, where), 1))
    else:
        lines = ((f"{where}, line {n}", line) for n, line in enumerate(text.split("\n"), 1))
        rows = ((at, parse_json(line.strip("\ufeff"), at)) for at, line in lines if line.strip())
    wanted = set(required)
    for place, row in rows:
        if not isinstance(row, dict):
            raise InputError(f"{place}: expected an object")
        if not wanted <= row.keys() or "Reviewed" in row:
            row = {column_key(key): value for key, value in row.items()}
        if missing := sorted(wanted - row.keys()):
            raise InputError(f"{place}: '{missing[0]}' is missing")
        yield place, row


def with_ids(rows: Iterable[Row]) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
    """Each row with its id in front, which must be its own."""
    places: dict[str, str] = {}
    for place, row in rows:
        name = text_of(row, "id", place).strip()
        if not 0 < len(name) <= _MAX_ID_LENGTH:
            raise InputError(f"{place}: 'id' must have 1 to {_MAX_ID_LENGTH} characters")
        if name in places:
            raise InputError(f"{place}: the id {name} is also used at {places[name]}")
        places[name] = place
        yield name, place, row


def partition_of(row: Mapping[str, Any], place: str = "A review") -> str:
    """A blank one is assigned by a hash, so that a conversation is all on one side."""
    if named := column_key(text_of(row, "partition", place)):
        return named
    key = conversation_of(row, place).strip().casefold() or str(row["id"])
    return (TEACHING, HOLDOUT)[int(digest(key), 16) % 2]


def conversation_of(row: Mapping[str, Any], place: str) -> str:
    """A spreadsheet or a data frame may have saved the conversation 17 as `17.0`."""
    text = text_of(row, "conversation", place)
    return found[1] if (found := _WHOLE_NUMBER.fullmatch(text)) else text


def is_unlabelled(row: Mapping[str, Any], place: str) -> bool:
    """A pending row, or one with null items that is not meant for teaching."""
    teaches = column_key(str(row["partition"])) == TEACHING
    return not is_reviewed(row, place) or (row["items"] in (None, "null") and not teaches)


def reviewed_excerpt(name: str, place: str, row: Mapping[str, Any]) -> ReviewedExcerpt:
    text = text_of(row, "excerpt", place).replace("\r\n", "\n").strip()
    if not 0 < len(text) <= MAX_EXCERPT_CHARACTERS:
        raise InputError(f"{place}: 'excerpt' must have 1 to {MAX_EXCERPT_CHARACTERS:,} characters")
    items = () if is_unlabelled(row, place) else read_item_labels(row["items"], place)
    return ReviewedExcerpt(
        id=name,
        version=text_of(row, "version", place)[:_MAX_ID_LENGTH] or digest([text, items])[:12],
        conversation=conversation_of(row, place),
        text=text,
        items=items,
        place=place,
    )


def text_of(row: Mapping[str, Any], column: str, place: str) -> str:
    value = row.get(column)
    if isinstance(value, dict | list | bool | bytes):
        raise InputError(f"{place}: '{column}' must be text")
    return "" if value is None else str(value)


def predictions(items: object, place: str) -> tuple[dict[str, FieldValue | None], ...]:
    """A list or an object becomes its JSON, so offering several values is simply wrong."""
    return tuple(
        {
            name: json.dumps(value) if isinstance(value, list | dict) else value
            for name, value in item.items()
        }
        for item in read_items(items, place)
    )
