"""Reviews kept in a spreadsheet."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from crossfoot.core import InputError, Table, column_key

from ._reviews_rows import Row

REQUIRED = ("id", "conversation", "partition", "excerpt")

_OWN_COLUMNS = (*REQUIRED, "version", "items")
_REMARKS = ("", "note", "notes", "remark", "remarks", "comment", "comments", "reviewer")
_NOT_SCORED = "?"
_OR = " | "
_EXPONENT = re.compile(r"-?[0-9](?:[.,][0-9]{1,15})?[eE][+-][0-9]{2}")
_FORMULA_ERRORS = frozenset({"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"})


def table_rows(table: Table, where: str) -> Iterator[Row]:
    """Rows with JSON in an `items` column, or else one row an item and one column a field."""
    own = {name: at for name in _OWN_COLUMNS if (at := table.position(name)) is not None}
    fields = {
        name: at
        for at, name in enumerate(table.columns)
        if column_key(name) not in (*_REMARKS, *_OWN_COLUMNS)
    }
    if "items" in own:
        for line, cells in table.rows:
            yield f"{where}, line {line}", {name: cells[at] for name, at in own.items()}
        return
    excerpts: dict[str, tuple[str, dict[str, Any]]] = {}
    previous = ""
    for line, cells in table.rows:
        place = f"{where}, line {line}"
        given = {name: cells[at] for name, at in own.items()}
        # A further item repeats its excerpt's cells, or leaves them blank as merged cells do.
        previous = given["id"] or previous
        first_place, row = excerpts.setdefault(previous, (place, {**given, "items": []}))
        if differing := [name for name, cell in given.items() if cell and cell != row[name]]:
            raise InputError(
                f"{place}: '{differing[0]}' differs from {first_place}; give this row its own id"
            )
        if broken := [name for name, at in fields.items() if cells[at] in _FORMULA_ERRORS]:
            raise InputError(f"{place}: '{broken[0]}' holds a formula's error")
        item = {name: _cell(cells[at]) for name, at in fields.items() if cells[at] != _NOT_SCORED}
        if not item or len(item) < len(fields) or any(item.values()):
            row["items"].append(item)
    yield from excerpts.values()


def _cell(text: str) -> list[str] | None:
    if _EXPONENT.fullmatch(text):
        return [f"{Decimal(text.replace(',', '.')).normalize():f}"]
    return [value.strip() for value in text.split(_OR)] if text else None
