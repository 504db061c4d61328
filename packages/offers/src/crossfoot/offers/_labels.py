"""Reviewers' labels, brought into line with the fields."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from attrs import evolve

from crossfoot.core import FieldValue, InputError, Label, ReviewedExcerpt, read_number

from ._fields import Field, FieldType, check_fields, field_key
from ._values import typed_value


def infer_fields(teaching: Iterable[ReviewedExcerpt], *, typed: bool = True) -> tuple[Field, ...]:
    """The fields that the rows use. `typed` is false for a spreadsheet, where all is text.

    They are sorted and hold no value, so editing an example leaves the baseline's prompt alone.
    """
    used: dict[str, list[FieldValue | None]] = defaultdict(list)
    for row in teaching:
        for item in row.items:
            for name, accepted in item.items():
                used[name] += accepted
    names: dict[str, str] = {}
    values: dict[str, list[FieldValue]] = defaultdict(list)
    for name in sorted(used):
        names[field_key(name)] = name
        values[field_key(name)] += (value for value in used[name] if value is not None)
    fields = tuple(
        Field(name=names[key], type=_type_of(values[key], typed)) for key in sorted(names)
    )
    check_fields(fields, "The teaching rows")
    return fields


def conform_labels(
    rows: Iterable[ReviewedExcerpt], fields: Sequence[Field], *, declared: bool
) -> list[ReviewedExcerpt]:
    """Give labels their fields' names and types.

    Declared fields say what is scored, and a label that breaks one is an `InputError`. Inferred
    fields are only a guess, so there such a label stays, and counts against both arms.
    """
    by_key = {field_key(field.name): field for field in fields}
    by_name: dict[str, Field | None] = {}

    def conformed(item: Label, place: str) -> Label:
        label = {}
        for name, accepted in item.items():
            if name not in by_name:
                by_name[name] = by_key.get(field_key(name))
            if field := by_name[name]:
                if field.name in label:
                    raise InputError(f"{place}: an item has the field '{field.name}' twice")
                label[field.name] = tuple([_typed(field, v, place, declared) for v in accepted])
            elif not declared:
                label[name] = accepted
        return label

    return [
        evolve(row, items=tuple([conformed(item, row.place) for item in row.items])) for row in rows
    ]


def conform_teaching(
    rows: Sequence[ReviewedExcerpt], fields: Sequence[Field]
) -> list[ReviewedExcerpt]:
    """Rows fit to be shown to a model. Rows that were conformed already stay as they are."""
    names = {field.name for field in fields}
    conformed = [
        evolve(
            row, items=tuple({n: v for n, v in item.items() if n in names} for item in row.items)
        )
        for row in conform_labels(rows, fields, declared=False)
    ]
    if any(any(row.items) for row in rows) and not any(any(row.items) for row in conformed):
        raise InputError("The teaching rows use none of the fields; give their own fields.")
    strict = [field for field in fields if field.type is not FieldType.TEXT or field.values]
    conform_labels(conformed, strict, declared=True)
    return conformed


def _typed(field: Field, raw: FieldValue | None, place: str, declared: bool) -> FieldValue | None:
    if field.type is FieldType.TEXT and not declared and not isinstance(raw, str):
        return raw
    if field.numeric and isinstance(raw, str) and len(read_number(raw, field.units)) > 1:
        raise InputError(
            f"{place}: the point in '{field.name}' could mark decimals or thousands; "
            "write no thousands mark, or add a 0 to the decimals"
        )
    try:
        return typed_value(field, raw)
    except ValueError as problem:
        if declared:
            raise InputError(f"{place}: the value of '{field.name}' {problem}") from None
        return raw


def _type_of(values: Sequence[FieldValue], typed: bool) -> FieldType:
    def is_number(value: FieldValue) -> bool:
        if not isinstance(value, str):
            return not isinstance(value, bool)
        is_code = value[:1] == "0" and value[1:2].isdigit()
        bare = not typed and not is_code and not any(map(str.isalpha, value))
        return bare and bool(read_number(value))

    def is_truth(value: FieldValue) -> bool:
        return isinstance(value, bool) or (not typed and str(value).lower() in ("true", "false"))

    if values and all(map(is_truth, values)):
        return FieldType.BOOLEAN
    return FieldType.NUMBER if values and all(map(is_number, values)) else FieldType.TEXT
