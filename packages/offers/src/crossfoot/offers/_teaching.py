"""Teaching rows, as an application gives them and as a saved profile keeps them."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from attrs import evolve

from crossfoot.core import (
    InputError,
    ReviewedExcerpt,
    column_key,
    digest,
    is_reviewed,
    parse_json,
    read_item_labels,
    read_text,
)

from ._fields import Field
from ._labels import conform_teaching

TeachingRow: TypeAlias = ReviewedExcerpt | Mapping[str, Any]
"""A plain row has an `excerpt` and `items`, and may have an `id` and a `version`."""


def teaching_rows(rows: Iterable[TeachingRow], fields: Sequence[Field]) -> list[ReviewedExcerpt]:
    """The rows, checked and with their fields' types. A dataset's other rows are passed over."""
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InputError("The teaching rows must be a list of rows.")
    placed = ((f"The teaching row {number}", row) for number, row in enumerate(rows, 1))
    return conform_teaching(list(_checked(placed)), fields)


def read_teaching(path: Path) -> list[ReviewedExcerpt]:
    """The teaching rows in a JSON Lines file."""
    lines = ((f"{path}, line {n}", line) for n, line in enumerate(read_text(path).split("\n"), 1))
    return list(_checked((at, parse_json(line, at)) for at, line in lines if line.strip()))


def teaching_lines(rows: Iterable[ReviewedExcerpt]) -> str:
    """The file that `read_teaching` reads back as these rows, without their conversations."""
    plain = ({"id": r.id, "version": r.version, "excerpt": r.text, "items": r.items} for r in rows)
    return "".join(json.dumps(row) + "\n" for row in plain)


def _checked(rows: Iterable[tuple[str, object]]) -> Iterator[ReviewedExcerpt]:
    for number, (place, row) in enumerate(rows, 1):
        if isinstance(row, ReviewedExcerpt) and isinstance(row.text, str):
            yield evolve(row, items=read_item_labels(row.items, place), place=row.place or place)
        elif not isinstance(row, Mapping) or not isinstance(row.get("excerpt"), str):
            raise InputError(f"{place}: a row must have an 'excerpt' of text, and 'items'")
        elif column_key(str(row.get("partition", "teaching"))) == "teaching" and is_reviewed(
            row, place
        ):
            items = read_item_labels(row.get("items"), place)
            yield ReviewedExcerpt(
                id=str(row.get("id", number)),
                version=str(row.get("version") or digest([row["excerpt"], items])[:12]),
                conversation=str(row.get("conversation", "")),
                text=row["excerpt"],
                items=items,
                place=place,
            )
