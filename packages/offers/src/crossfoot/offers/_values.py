"""From what a model or a reviewer wrote to a value of the field's type."""

import math
import re

from crossfoot.core import FieldValue, fold_text, read_number

from ._fields import Field, FieldType

_NOTHING = frozenset({"", "null", "n/a"})
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


def typed_value(field: Field, raw: object) -> FieldValue | None:
    """The value, or None for no value. Raises `ValueError`, which never quotes `raw`."""
    if raw is None:
        return None
    if not isinstance(raw, str | int | float) or (type(raw) is float and not math.isfinite(raw)):
        raise ValueError("is not a single value")
    if isinstance(raw, str) and raw.strip().lower() in _NOTHING:
        return _allowed(field, raw)
    if isinstance(raw, str) and field.values and (spelled := _allowed(field, raw)) is not None:
        return spelled
    value = _converted(field, raw)
    if not field.values:
        return value
    if (allowed := _allowed(field, value)) is None:
        raise ValueError("is not among the allowed values")
    return allowed


def _converted(field: Field, raw: FieldValue) -> FieldValue:
    if field.type is FieldType.BOOLEAN:
        if (truth := _BOOLEANS.get(str(raw).strip().lower())) is None:
            raise ValueError("is not true or false")
        return truth
    if isinstance(raw, bool):
        raise ValueError("is true or false")
    if field.type is FieldType.TEXT:
        return str(raw).strip()
    readings = read_number(raw, field.units) if isinstance(raw, str) else (raw,)
    whole = [int(number) for number in readings if number == int(number)]
    if field.type is FieldType.INTEGER and not whole:
        raise ValueError("is not a whole number")
    if not readings:
        raise ValueError("is not a number")
    return whole[0] if field.type is FieldType.INTEGER or readings[0] in whole else readings[0]


def _allowed(field: Field, value: FieldValue) -> FieldValue | None:
    if value in field.values:
        return value
    key = _option_key(value)
    named = [option for option in field.values if _option_key(option) == key]
    spelled = [one for one in field.values if key in map(_option_key, field.spellings_of(one))]
    return named[0] if named else spelled[0] if len(spelled) == 1 else None


def _option_key(value: FieldValue) -> FieldValue:
    return fold_text(re.sub("[-_]", " ", value)) if isinstance(value, str) else value
