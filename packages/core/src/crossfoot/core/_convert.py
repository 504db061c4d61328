"""Strict conversion between JSON and records, and digests of both."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from ._errors import InputError

if TYPE_CHECKING:
    from cattrs import Converter

T = TypeVar("T")

MAX_JSON_DEPTH = 64


def parse_json(text: str | bytes, where: str) -> Any:
    """Parse JSON, refusing NaN, repeated keys and nesting past `MAX_JSON_DEPTH`."""
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats, parse_constant=_no_constant)
        if _brackets(text) > MAX_JSON_DEPTH:
            _check_depth(data)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " if "\n" in error.doc.strip() else ""
        raise InputError(f"{where}, {place}column {error.colno}: not JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(f"{where}: JSON is nested more than {MAX_JSON_DEPTH} deep") from None
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None
    return data


def structure(data: object, kind: type[T], where: str, *, extra_keys: bool = False) -> T:
    """Build a record with no coercion. `extra_keys` is for services' envelopes, which grow."""
    from cattrs import BaseValidationError, transform_error

    try:
        return _converter(extra_keys).structure(data, kind)
    except (
        BaseValidationError,
        AttributeError,
        KeyError,
        OverflowError,
        TypeError,
        ValueError,
    ) as error:
        problems = transform_error(error, format_exception=_describe)
        raise InputError(f"{where}: {'; '.join(problems[:5])}") from None


def unstructure(value: object) -> Any:
    """The plain lists, dictionaries and scalars that a record consists of."""
    return _converter(False).unstructure(value)


def digest(value: object) -> str:
    """The SHA-256 of bytes, or of the canonical JSON of plain data and records."""
    if not isinstance(value, bytes):
        value = json.dumps(value, sort_keys=True, default=unstructure).encode()
    return hashlib.sha256(value).hexdigest()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} appears twice")
    return mapping


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def _brackets(text: str | bytes) -> int:
    if isinstance(text, bytes):
        return text.count(b"[") + text.count(b"{")
    return text.count("[") + text.count("{")


def _check_depth(data: object) -> None:
    level = [data]
    for _ in range(MAX_JSON_DEPTH + 1):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise RecursionError


@cache
def _converter(extra_keys: bool) -> "Converter":
    import attrs
    from cattrs import Converter
    from cattrs.cols import homogenous_tuple_structure_factory, list_structure_factory
    from cattrs.strategies import configure_union_passthrough

    converter = Converter(forbid_extra_keys=not extra_keys)
    # cattrs would turn 12.99 into 12, "false" into True, null into "None" and "ab" into ["a", "b"].
    converter.register_structure_hook(str, _only("text", str))
    converter.register_structure_hook(int, _only("a whole number", int))
    converter.register_structure_hook(float, _only("a number", int, float))
    converter.register_structure_hook(bool, _only("true or false", bool))
    converter.register_unstructure_hook(StrEnum, str)
    configure_union_passthrough(str | bool | int | float | None, converter)
    converter.register_structure_hook_factory(
        lambda t: getattr(t, "__origin__", None) is list,
        lambda t: _only("a list", list, tuple, then=list_structure_factory(t, converter)),
    )
    converter.register_structure_hook_factory(
        lambda t: getattr(t, "__origin__", None) is tuple and t.__args__[-1] is ...,
        lambda t: _only(
            "a list", list, tuple, then=homogenous_tuple_structure_factory(t, converter)
        ),
    )
    converter.register_structure_hook_factory(
        attrs.has,
        lambda t: _only("an object", dict, then=converter.gen_structure_attrs_fromdict(t)),
    )
    return converter


def _only(
    name: str, *types: type, then: Callable[[Any, Any], Any] = lambda value, kind: kind(value)
) -> Callable[[Any, Any], Any]:
    def hook(value: object, kind: object) -> object:
        if type(value) not in types:
            raise TypeError(f"expected {name}")
        return then(value, kind)

    return hook


def _describe(error: BaseException, kind: type | None) -> str:
    from cattrs.v import format_exception

    if isinstance(error, TypeError | ValueError | InputError):
        return str(error)
    return format_exception(error, kind)
