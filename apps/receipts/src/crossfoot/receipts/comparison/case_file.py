"""The case file: which lines to identify, and what they should turn out to be."""

from collections import Counter
from pathlib import Path
from typing import Any

from attrs import frozen

from crossfoot.core import MIB, InputError, read_json, structure
from crossfoot.scoring import ProductReference


@frozen(kw_only=True)
class Case:
    id: str
    merchant: str = ""
    receipt_filename: str = ""
    receipt_item: str = ""
    item_names: tuple[str, ...] = ()
    expected_product_url: tuple[str, ...] = ()
    expected_product_name: str | None = None
    expected_category: str | None = None

    @property
    def spellings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.receipt_item, *self.item_names))))

    @property
    def reference(self) -> ProductReference:
        return ProductReference(
            urls=self.expected_product_url,
            name=self.expected_product_name,
            category=self.expected_category,
        )


@frozen(kw_only=True)
class CaseFile:
    cases: tuple[Case, ...]
    reference_note: str | None = None


def read_case_file(path: Path) -> CaseFile:
    data = _tidy(read_json(path, limit=32 * MIB))
    if isinstance(data, dict) and isinstance(data.get("cases"), list):
        data["cases"] = [_tidy(case) for case in data["cases"]]
    loaded = structure(data, CaseFile, str(path))
    if not loaded.cases:
        raise InputError(f"{path}: there are no cases")
    [(commonest, uses)] = Counter(case.id for case in loaded.cases).most_common(1)
    if uses > 1:
        raise InputError(f"{path}: {uses} cases have the id '{commonest}'")
    for case in loaded.cases:
        if not case.spellings:
            raise InputError(f"{path}: the case '{case.id}' needs receipt_item or item_names")
    return loaded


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
        if key in ("item_names", "expected_product_url") and isinstance(value, str):
            value = [value]
        if isinstance(value, list):
            value = [part for part in map(_trimmed, value) if part != ""]
        if _trimmed(value) not in (None, ""):
            tidy[key] = _trimmed(value)
    return tidy


def _trimmed(value: object) -> object:
    return value.strip() if isinstance(value, str) else value
