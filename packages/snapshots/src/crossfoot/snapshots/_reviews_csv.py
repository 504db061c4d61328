"""Reviews kept in a spreadsheet: read, drafted, and corrected one excerpt at a time."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from attrs import frozen

from crossfoot.core import FieldValue, InputError, Sheet, column_key, csv_text, is_reviewed

from ._reviews_rows import HOLDOUT, Row

REQUIRED = ("id", "conversation", "partition", "excerpt")

Cells = dict[str, object]
"""Some of a line's cells, by their columns' names."""

_OWN_COLUMNS = (*REQUIRED, "version", "items", "reviewed")
_REMARKS = re.compile(
    r"|(review(er)?s?)?(note|remark|comment)s?|reviewer(name)?|reviewdate"
    r"|(reviewed|checked|approved|label+ed)(by|at|on|date)"
)
_NOT_SCORED = "?"
_OR = re.compile(r"(?<!\\)\|")
_EXPONENT = re.compile(r"-?[0-9](?:[.,][0-9]{1,15})?[eE][+-][0-9]{2}")
_FORMULA_ERROR = re.compile(r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|ERROR!|SPILL!)|Err:5\d\d")


@frozen(kw_only=True)
class DraftedExcerpt:
    id: str
    conversation: str
    text: str
    suggestions: Sequence[tuple[Mapping[str, FieldValue], str]]
    """For each line of the sheet, an item's values and a note to the reviewer."""


def draft_sheet(excerpts: Iterable[DraftedExcerpt], fields: Sequence[str]) -> str:
    """A CSV that is a dataset, in which each row is pending until `reviewed` is filled in."""
    if taken := [name for name in fields if not _is_field(name)]:
        raise InputError(f"A sheet has another use for the column '{taken[0]}'; rename the field.")

    def lines(excerpt: DraftedExcerpt) -> Iterator[list[object]]:
        for number, (values, note) in enumerate(excerpt.suggestions or [({}, "")]):
            cells = [_written(values.get(name)) for name in fields]
            text = "" if number else excerpt.text
            yield [excerpt.id, excerpt.conversation, "", "", text, *cells, note]

    columns = ["id", "conversation", "partition", "reviewed", "excerpt", *fields, "notes"]
    return csv_text(columns, (line for excerpt in excerpts for line in lines(excerpt)))


def table_rows(table: Sheet, where: str) -> Iterator[Row]:
    """Rows with JSON in an `items` column, or else one line an item and one column a field."""
    fields = _field_columns(table)
    for lines in _excerpts(table):
        first_place = f"{where}, line {lines[0][0]}"
        row: dict[str, Any] = dict.fromkeys(_OWN_COLUMNS, "")
        items, marks = [], []
        for line, cells in lines:
            place = f"{where}, line {line}"
            _refuse_formula_errors(cells, place)
            for name in (*REQUIRED, "version", "items"):
                if (cell := cells.get(name)) and row[name] not in ("", cell):
                    raise InputError(
                        f"{place}: '{name}' differs from {first_place}; give this row its own id"
                    )
                row[name] = cell or row[name]
            item = {name: _read(cells[name]) for name in fields if cells[name] != _NOT_SCORED}
            if has_item := not item or len(item) < len(fields) or any(item.values()):
                items.append(item)
            # A line with no id is under merged cells, and shares its mark.
            if cells.get("reviewed") or (cells["id"] and has_item):
                marks.append(is_reviewed(cells, place))
        row["reviewed"] = all(marks) if marks else "reviewed" not in lines[0][1]
        row["items"] = items if table.position("items") is None else row["items"] or None
        yield first_place, row


def sheet_edits(
    table: Sheet, name: str, items: Sequence[Mapping[str, Any]] | None, *, pending: bool
) -> tuple[dict[int, Cells], list[Cells]]:
    """The cells to change, by line, and the lines to add, that give an excerpt these labels."""
    excerpts = list(_excerpts(table))
    own = next(lines for lines in excerpts if lines[0][1]["id"] == name)
    fields = {column_key(column): column for column in _field_columns(table)}
    shared: Cells = {"partition": HOLDOUT} if pending else {}
    others: Cells = {}
    if items is None or table.position("reviewed") is not None:
        shared["reviewed"] = "" if items is None else "yes"
        others |= {"reviewed": "yes"} if table.position("reviewed") is None else {}
    wanted: list[Cells] = []
    if items is not None and table.position("items") is not None:
        wanted = [{"items": json.dumps(items, ensure_ascii=False)}]
    elif items is not None:
        new = {column_key(f): f for item in items for f in item if column_key(f) not in fields}
        others |= dict.fromkeys(new.values(), _NOT_SCORED)
        wanted = [_item_cells(item, fields | new) for item in items]
    blank = {} if items is None else dict.fromkeys(fields.values(), "")
    # A new column must leave every other excerpt meaning what it did.
    change = {
        line: others if any(cells[f] for f in fields.values()) else _marks_only(others)
        for lines in (excerpts if others else ())
        for line, cells in lines
    }
    append = []
    for placed, cells in zip_longest(own, wanted):
        if placed:
            change[placed[0]] = shared | (blank if cells is None else cells)
        else:
            append.append({"id": name} | shared | cells)
    return change, append


def _marks_only(cells: Cells) -> Cells:
    return {name: cell for name, cell in cells.items() if name == "reviewed"}


def _item_cells(item: Mapping[str, Any], fields: Mapping[str, str]) -> Cells:
    given = {column_key(name): value for name, value in item.items()}
    return {c: _written(given[key]) if key in given else _NOT_SCORED for key, c in fields.items()}


def _is_field(column: str) -> bool:
    return column_key(column) not in _OWN_COLUMNS and not _REMARKS.fullmatch(column_key(column))


def _field_columns(table: Sheet) -> list[str]:
    return list(filter(_is_field, table.columns)) if table.position("items") is None else []


def _excerpts(table: Sheet) -> Iterable[list[tuple[int, dict[str, str]]]]:
    """The lines of each excerpt. A further item repeats its id, or leaves it blank."""
    columns = {name: at for name in _OWN_COLUMNS if (at := table.position(name)) is not None}
    columns |= {name: table.columns.index(name) for name in _field_columns(table)}
    grouped: dict[object, list[tuple[int, dict[str, str]]]] = defaultdict(list)
    key: object = ""
    for line, cells in table.rows:
        key = line if "items" in columns else cells[columns["id"]] or key
        grouped[key].append((line, {name: cells[at] for name, at in columns.items()}))
    return grouped.values()


def _refuse_formula_errors(cells: Mapping[str, str], place: str) -> None:
    for name, cell in cells.items():
        if _FORMULA_ERROR.fullmatch(cell):
            raise InputError(
                f"{place}: '{name}' holds a formula's error; "
                "put an apostrophe before text that begins with =, + or -"
            )


def _read(cell: str) -> list[str | None] | None:
    if _EXPONENT.fullmatch(cell):
        return [f"{Decimal(cell.replace(',', '.')).normalize():f}"]
    values = [value.strip().replace("\\|", "|") for value in _OR.split(cell)]
    return [None if value.lower() == "n/a" else value for value in values if value] or None


def _written(value: object) -> object:
    if isinstance(value, list | tuple):
        each = [_written(one) for one in value]
        return (
            each[0] if len(each) == 1 else " | ".join("n/a" if v is None else str(v) for v in each)
        )
    return value.replace("|", "\\|") if isinstance(value, str) else value
