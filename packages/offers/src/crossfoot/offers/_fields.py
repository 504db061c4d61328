"""The fields to extract, as users declare them."""

import math
from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from attrs import field, frozen

from crossfoot.core import (
    FieldValue,
    InputError,
    column_key,
    fold_text,
    read_toml,
    structure,
    unstructure,
)

from ._vocabulary import tokens, vocabulary

MAX_FIELDS = 200
_LARGEST_FACTOR = 1e15


class FieldType(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    INTEGER = "integer"
    BOOLEAN = "boolean"


def _one_line(text: str) -> str:
    return " ".join(text.split())


@frozen(kw_only=True)
class Field:
    name: str
    type: FieldType = FieldType.TEXT
    values: tuple[FieldValue, ...] = field(default=(), converter=tuple[FieldValue, ...])
    """The only values allowed, if there are any."""
    hint: str = field(default="", converter=_one_line)
    units: Mapping[str, float] = field(factory=dict, hash=False)
    """Lower-case words that may follow a number, and what each multiplies it by."""
    spellings: Mapping[str, Sequence[str]] = field(factory=dict, hash=False)
    """For a value, other words in an excerpt that support it."""
    printed: bool = False
    """Withhold an unsupported value, while there are too few approved rows to tell."""

    # These are cached, since each is asked for every value of every answer.

    @cached_property
    def numeric(self) -> bool:
        return self.type in (FieldType.NUMBER, FieldType.INTEGER)

    @cached_property
    def is_price(self) -> bool:
        return not vocabulary().prices.isdisjoint(tokens(self.name))

    @cached_property
    def is_quantity(self) -> bool:
        return self.numeric and self.name.casefold() in vocabulary().quantities

    @cached_property
    def spelled_words(self) -> dict[str, Sequence[str]]:
        """The spellings that support each word of a spelled value, such as `pm` for `max`."""
        return {
            word: phrases for value, phrases in self.spellings.items() for word in tokens(value)
        }

    @cached_property
    def known_values(self) -> list[tuple[FieldValue, str]]:
        """Each allowed or spelled value, with the letters and digits of each way to state it."""
        return [
            (value, "".join(tokens(phrase)) if isinstance(phrase, str) else "")
            for value in dict.fromkeys((*self.values, *self.spellings))
            for phrase in (value, *self.spellings_of(value))
        ]

    @cached_property
    def _folded_spellings(self) -> dict[str, list[str]]:
        folded: dict[str, list[str]] = {}
        for value, phrases in self.spellings.items():
            folded.setdefault(value.casefold(), []).extend(phrases)
        return folded

    def spellings_of(self, value: FieldValue) -> Sequence[str]:
        return self._folded_spellings.get(str(value).casefold(), ())


@frozen(kw_only=True)
class _Declaration:
    type: str = "text"
    values: tuple[str | int | float | bool, ...] = ()
    hint: str = ""
    units: dict[str, float] = field(factory=dict)
    spellings: dict[str, list[str]] = field(factory=dict)
    printed: bool = False


_TYPES = {
    name: kind
    for kind, names in (
        (FieldType.TEXT, "text string str enum"),
        (FieldType.NUMBER, "number float decimal"),
        (FieldType.INTEGER, "integer int"),
        (FieldType.BOOLEAN, "boolean bool"),
    )
    for name in names.split()
}
_KEY_SYNONYMS = {
    "allowed": "values",
    "allowedvalues": "values",
    "choices": "values",
    "enum": "values",
    "description": "hint",
}
_VALUE_TYPES = {
    FieldType.TEXT: (str,),
    FieldType.NUMBER: (int, float),
    FieldType.INTEGER: (int,),
    FieldType.BOOLEAN: (bool,),
}


def phone_fields() -> tuple[Field, ...]:
    """The bundled fields for wholesale offers of phones."""
    return load_fields(Path(__file__).with_name("data") / "phones.toml")


def load_fields(path: Path) -> tuple[Field, ...]:
    """Read a TOML file with one table a field. Raises `InputError` naming the table at fault."""
    tables = _field_tables(read_toml(path))
    fields = tuple(_declared(name, table, f"{path}, [{name}]") for name, table in tables)
    check_fields(fields, str(path))
    return fields


def fields_toml(fields: Sequence[Field]) -> str:
    """The file that `load_fields` reads back as these fields."""
    import tomli_w

    tables = [{key: value for key, value in unstructure(one).items() if value} for one in fields]
    return tomli_w.dumps({"fields": tables})


def check_fields(fields: Sequence[Field], where: str) -> None:
    if not isinstance(fields, list | tuple) or not all(isinstance(f, Field) for f in fields):
        raise InputError(f"{where}: give a list of Field, as load_fields and phone_fields do")
    if not 0 < len(fields) <= MAX_FIELDS:
        raise InputError(f"{where}: there must be 1 to {MAX_FIELDS} fields")
    seen = set()
    for declared in fields:
        key = field_key(declared.name)
        if not key or key in seen:
            raise InputError(f"{where}: the field name {declared.name!r} is blank or repeated")
        seen.add(key)


@lru_cache(maxsize=1024)
def field_key(name: str) -> str:
    """What two spellings of one field's name share, such as `Model name` and `model_name`."""
    return "".join(letter for letter in fold_text(name) if letter not in " _-")


def _field_tables(document: dict[str, Any]) -> list[tuple[str, object]]:
    """`[price]`, `[fields.price]` and `[[fields]]` with a name all declare a field."""
    match list(document.items()):
        case [("fields" | "field", dict(inner))] if all(type(t) is dict for t in inner.values()):
            return list(inner.items())
        case [("fields" | "field", list(inner))] if all(type(t) is dict for t in inner):
            return [(str(table.get("name", "")), table) for table in inner]
    return list(document.items())


def _declared(name: str, table: object, where: str) -> Field:
    if not isinstance(table, dict):
        raise InputError(f"{where}: write each field as a table, with its name in brackets")
    keys = {_KEY_SYNONYMS.get(column_key(key), key.lower()): value for key, value in table.items()}
    if len(keys) < len(table) or keys.pop("name", name) != name:
        raise InputError(f"{where}: a key is given twice, or 'name' is not the table's name")
    declared = structure(keys, _Declaration, where)
    kind = _TYPES.get(fold_text(declared.type))
    if kind is None:
        raise InputError(f"{where}: the type must be one of {', '.join(FieldType)}")
    if any(type(value) not in _VALUE_TYPES[kind] for value in declared.values):
        raise InputError(f"{where}: each allowed value must have the field's type, {kind}")
    if any(isinstance(value, float) and not math.isfinite(value) for value in declared.values):
        raise InputError(f"{where}: inf and nan cannot be allowed values")
    if not all(0 < factor <= _LARGEST_FACTOR for factor in declared.units.values()):
        raise InputError(
            f"{where}: a unit's factor must be above 0 and at most {_LARGEST_FACTOR:g}"
        )
    if declared.units and kind not in (FieldType.NUMBER, FieldType.INTEGER):
        raise InputError(f"{where}: only a number or an integer has units")
    return Field(
        name=name.strip(),
        type=kind,
        values=declared.values,
        hint=declared.hint,
        units={fold_text(unit): factor for unit, factor in declared.units.items()},
        spellings=declared.spellings,
        printed=declared.printed,
    )
