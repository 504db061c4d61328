"""One excerpt's labels, changed in the user's own dataset."""

import json
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crossfoot.core import (
    InputError,
    Label,
    column_key,
    decode_text,
    edit_table,
    parse_json,
    parse_table,
    read_bytes,
    read_item_labels,
    replace_file,
)

from . import _reviews_csv as spreadsheet
from . import _reviews_rows as rows
from ._reviews import file_rows

_lock = threading.Lock()


def set_item_labels(
    path: Path, name: str, items: Sequence[Mapping[str, Any]] | None
) -> tuple[Label, ...] | None:
    """Give the excerpt with this id its labels, or none, and return those that it had.

    The file is replaced whole or not at all, and its other rows and columns stay as they are.
    A row that was pending stays a holdout, since it may have been run as one.
    """
    labels = None if items is None else list(map(_plain, read_item_labels(items, "The labels")))
    with _lock:
        content = read_bytes(path)
        source, _, found = file_rows(content, path)
        place, row = next(((at, r) for n, at, r in rows.with_ids(found) if n == name), ("", None))
        if row is None:
            raise InputError(f"{path}: no row has the id {name}")
        pending = rows.is_unlabelled(row, place)
        if source == "jsonl":
            replace_file(path, _edited_json(decode_text(content), name, labels, pending))
        else:
            table = parse_table(content, str(path), required=spreadsheet.REQUIRED)
            change, append = spreadsheet.sheet_edits(table, name, labels, pending=pending)
            edit_table(path, required=spreadsheet.REQUIRED, change=change, append=append)
    return None if pending else read_item_labels(row["items"], place)


def _plain(label: Label) -> dict[str, object]:
    return {name: values[0] if len(values) == 1 else values for name, values in label.items()}


def _edited_json(text: str, name: str, items: object, pending: bool) -> str:
    def edited(row: dict[str, Any]) -> bool:
        keys = {column_key(key): key for key in row}
        if str(row[keys["id"]]).strip() != name:
            return False
        row[keys["items"]] = items
        if pending:
            row[keys["partition"]] = rows.HOLDOUT
        if "reviewed" in keys or (items is None and row[keys["partition"]] != rows.HOLDOUT):
            row[keys.get("reviewed", "reviewed")] = items is not None
        return True

    if text.lstrip().startswith("["):
        entries = parse_json(text, "")
        any(map(edited, entries))
        return json.dumps(entries, ensure_ascii=False, indent=2) + "\n"
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if line.strip() and edited(row := parse_json(line.strip("\ufeff"), "")):
            lines[number] = json.dumps(row, ensure_ascii=False)
            break
    return "\n".join(lines)
