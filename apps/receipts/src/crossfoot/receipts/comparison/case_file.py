"""The case file, as JSON or a sheet: which lines to identify, and what they should be."""

import fcntl
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, fields, fields_dict, frozen

from crossfoot.core import (
    MIB,
    Cause,
    InputError,
    column_key,
    csv_text,
    edit_table,
    make_private_folder,
    read_json,
    read_table,
    replace_file,
    structure,
)

_LIMIT = 32 * MIB
_SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
_SHEET_NEEDS = ("id", "receipt_item")
_LISTS = ("item_names", "expected_product_url")
_MARKS = ("expect_review", "not_in_catalogue", "cannot_tell", "reviewed")
_YES = frozenset(
    {"yes", "y", "x", "true", "1", "ok", "done", "✓", "✔", "wahr", "vrai", "ja", "oui"}
)
_NO = frozenset({"", "no", "n", "false", "0", "pending", "-", "falsch", "faux", "nein", "non"})


@frozen(kw_only=True)
class LineLabel:
    """What a person says about a line. With nothing set, the line is unlabelled."""

    expected_product_url: tuple[str, ...] = ()
    expected_product_name: str | None = None
    expected_family: str | None = None
    """The words that its products share, where the line tells no flavour or size."""
    expected_category: str | None = None
    expect_review: bool = False
    not_in_catalogue: bool = False
    cannot_tell: bool = False
    """A person has looked, so the case is neither scored nor asked about again."""
    corrected_line: str | None = None
    corrected_shop: str | None = None
    """What is really printed, where OCR misread it. The arms still get what was stored."""
    reviewed: bool = True
    """False while the rest is only a suggestion."""


@frozen(kw_only=True)
class LineCase(LineLabel):
    """A line and its label. It has at most one of a product, a family and the three marks."""

    id: str
    merchant: str = ""
    receipt_filename: str = ""
    receipt_item: str = ""
    item_names: tuple[str, ...] = ()

    @property
    def spellings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.receipt_item, *self.item_names))))


@frozen(kw_only=True)
class CaseFile:
    cases: tuple[LineCase, ...]
    reference_note: str | None = None


_SHEET_COLUMNS = (
    *("id", "merchant", "receipt_filename", "receipt_item", "reviewed", "expected_product_name"),
    *("expected_family", "expected_product_url", "expected_category", *_MARKS[:3]),
)
_JSON_KEYS = (
    *("id", "merchant", "receipt_filename", "receipt_item", "item_names", "expected_product_url"),
    *("expected_product_name", "expected_category"),
)


def is_sheet(path: Path) -> bool:
    return path.suffix.lower() in _SHEET_SUFFIXES


def read_case_file(path: Path) -> CaseFile:
    """The cases of a JSON, CSV or .xlsx file. One that is not reviewed has no label."""
    written, note = _read(path)
    if not written:
        raise InputError(f"{path}: there are no cases")
    cases = tuple(_in_force(case, path) for case in written.values())
    return CaseFile(cases=cases, reference_note=note)


def written_cases(path: Path) -> list[LineCase]:
    """The cases as they stand in the file, suggestions included."""
    return list(_read(path)[0].values())


def set_label(
    path: Path, case_id: str, label: LineLabel, *, replacing: LineLabel | None = None
) -> LineLabel:
    """Save one case's label, whole or not at all, and give the label that it had.

    With `replacing`, another label than that one is left alone, and is an error.
    """
    with _locked(path):
        found = [(at, case) for at, case in _read(path)[0].items() if case.id == case_id]
        if not found:
            raise InputError(f"{path}: no case has the id '{case_id}'")
        [(at, case)] = found
        old = LineLabel(**_label_values(case))
        if replacing not in (None, old):
            raise InputError(f"{path}: '{case_id}' was labelled meanwhile", Cause.DATA_CHANGED)
        _in_force(evolve(case, **_label_values(label)), path)
        changes = {k: v for k, v in _label_values(label).items() if v != getattr(old, k)}
        _write(path, {at: changes}, [])
    return old


def add_cases(path: Path, cases: Sequence[LineCase]) -> None:
    """Append cases to a file, which is made if need be. Its own rows and columns are kept."""
    make_private_folder(path.parent)
    with _locked(path):
        if is_sheet(path) and not path.exists():
            replace_file(path, sheet_text(cases))
        else:
            _write(path, {}, [asdict(case, recurse=False) for case in cases])


def sheet_text(cases: Sequence[LineCase]) -> str:
    rows = ([_cell(getattr(case, name)) for name in _SHEET_COLUMNS] for case in cases)
    return csv_text(_SHEET_COLUMNS, rows)


def _in_force(case: LineCase, path: Path) -> LineCase:
    """The label that counts. A mark overrules the suggestion that it was put beside."""
    if not case.reviewed:
        return evolve(case, **_label_values(LineLabel(reviewed=False)))
    if mark := next((name for name in _MARKS[2::-1] if getattr(case, name)), None):
        kept = {name: getattr(case, name) for name in (mark, "corrected_line", "corrected_shop")}
        return evolve(case, **_label_values(LineLabel(**kept)))
    if case.expected_family and (case.expected_product_url or case.expected_product_name):
        raise InputError(f"{path}: the case '{case.id}' has both a product and a family; keep one")
    return case


def _label_values(label: LineLabel) -> dict[str, Any]:
    return {field.name: getattr(label, field.name) for field in fields(LineLabel)}


def _read(path: Path) -> tuple[dict[int, LineCase], str | None]:
    """The cases by their line in a sheet or their position in JSON, and the file's note."""
    if is_sheet(path):
        cases, note = dict(_sheet_cases(path)), None
    else:
        data = _tidy(read_json(path, limit=_LIMIT))
        if isinstance(data, dict) and isinstance(data.get("cases"), list):
            data["cases"] = [_without_notes(_tidy(case)) for case in data["cases"]]
        loaded = structure(data, CaseFile, str(path))
        cases, note = dict(enumerate(loaded.cases)), loaded.reference_note
    for commonest, uses in Counter(case.id for case in cases.values()).most_common(1):
        if uses > 1:
            raise InputError(f"{path}: {uses} cases have the id '{commonest}'")
    for case in cases.values():
        if not case.spellings:
            raise InputError(f"{path}: the case '{case.id}' needs receipt_item or item_names")
    return cases, note


def _sheet_cases(path: Path) -> Iterator[tuple[int, LineCase]]:
    table = read_table(path, required=_SHEET_NEEDS, limit=_LIMIT)
    for column in table.columns:
        if _is_misspelt(column):
            raise InputError(
                f"{path}: the column '{column}' is none of {', '.join(_SHEET_COLUMNS)}"
            )
    columns = {n: at for n in fields_dict(LineCase) if (at := table.position(n)) is not None}
    for line, cells in table.rows:
        where = f"{path}, line {line}"
        values = {name: _value(name, cells[at], where) for name, at in columns.items()}
        if not values["id"]:
            raise InputError(f"{where}: this row has no id")
        yield line, LineCase(**{name: value for name, value in values.items() if value != ""})


def _value(name: str, cell: str, where: str) -> Any:
    if name in _MARKS:
        if cell.casefold() not in _YES | _NO:
            raise InputError(f"{where}: {name} must be yes or empty, not '{cell}'")
        return cell.casefold() in _YES
    if name in _LISTS:
        between = r"[|\n]" if name == "item_names" else r"[|\n]|[,;\s]+(?=https?://)"
        return tuple(filter(None, map(str.strip, re.split(between, cell))))
    return _trimmed(cell)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else None
    return " | ".join(value) if isinstance(value, tuple) else value


def _is_misspelt(name: str) -> bool:
    """Whether a name is too near one of ours to be the user's own, so a label would be lost."""
    from difflib import get_close_matches

    key, ours = column_key(name), [column_key(field.name) for field in fields(LineCase)]
    return key not in ours and (
        key.startswith("expect") or bool(get_close_matches(key, ours, 1, 0.9))
    )


def _without_notes(entry: Any) -> Any:
    """An entry without the user's own keys. A misspelling of ours stays, to be reported."""
    if not isinstance(entry, dict) or entry.keys() <= fields_dict(LineCase).keys():
        return entry
    ours = {column_key(name) for name in fields_dict(LineCase)}
    return {k: v for k, v in entry.items() if column_key(k) in ours or _is_misspelt(k)}


def _tidy(entry: Any) -> Any:
    """Forgive what has one meaning: a key's case, padding, blanks, a bare number or name."""
    if not isinstance(entry, dict):
        return entry
    tidy = {}
    for typed, value in entry.items():
        key = typed.strip().lower()
        if key != typed and key in entry:
            key = typed  # Two spellings of one key: let it be reported as unknown.
        if key == "id" and type(value) is int:
            value = str(value)
        if key in _LISTS and isinstance(value, str):
            value = [value]
        if isinstance(value, list):
            value = [part for part in map(_trimmed, value) if part != ""]
        if _trimmed(value) not in (None, ""):
            tidy[key] = _trimmed(value)
    return tidy


def _trimmed(value: object) -> object:
    return value.replace("\xa0", " ").strip() if isinstance(value, str) else value


Values = Mapping[str, Any]


def _write(path: Path, change: Mapping[int, Values], append: Sequence[Values]) -> None:
    (_write_sheet if is_sheet(path) else _write_json)(path, change, append)


def _write_sheet(path: Path, change: Mapping[int, Values], append: Sequence[Values]) -> None:
    table = read_table(path, required=_SHEET_NEEDS, limit=_LIMIT)
    written = [*change.values(), *append]
    if table.position("reviewed") is None and any("reviewed" in values for values in written):
        # Without the column every row counted as reviewed, and must go on doing so.
        change = {line: {"reviewed": True, **change.get(line, {})} for line, _ in table.rows}
    edit_table(
        path,
        required=_SHEET_NEEDS,
        change={line: {k: _cell(v) for k, v in row.items()} for line, row in change.items()},
        append=[{k: _cell(row[k]) for k in _SHEET_COLUMNS} for row in append],
    )


def _write_json(path: Path, change: Mapping[int, Values], append: Sequence[Values]) -> None:
    data = read_json(path, limit=_LIMIT) if path.exists() else {"cases": []}
    entries = data[_as_typed(data, "cases")]
    unset = _label_values(LineLabel())
    for at, values in change.items():
        for name, value in values.items():
            key = _as_typed(entries[at], name)
            entries[at][key] = _json_value(name, value)
            if value == unset[name] and name not in _JSON_KEYS:
                del entries[at][key]
    for values in append:
        keys = [*_JSON_KEYS, *(name for name in unset if values[name] != unset[name])]
        entries.append({name: _json_value(name, values[name]) for name in keys})
    replace_file(path, json.dumps(data, indent=2, ensure_ascii=False) + "\n")


def _as_typed(entry: Values, name: str) -> str:
    return next((key for key in entry if key.strip().lower() == name), name)


def _json_value(name: str, value: Any) -> Any:
    is_one_url = name == "expected_product_url" and len(value) < 2
    return next(iter(value), None) if is_one_url else value


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Writers take turns. The folder is locked, because each of them replaces the file."""
    folder = os.open(path.resolve().parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
