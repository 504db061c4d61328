"""One excerpt in, validated items out."""

from collections.abc import Mapping, Sequence

from crossfoot.core import (
    MAX_EXCERPT_CHARACTERS,
    MAX_ITEMS,
    Cause,
    InputError,
    Model,
    ServiceError,
    parse_json,
)

from ._examples import Example
from ._fields import Field
from ._prompt import build_request
from ._records import ExtractedItem, Extraction
from ._support import Wording
from ._values import read_printed, typed_value


def extract_offers(
    excerpt: str, *, model: Model, fields: Sequence[Field], examples: Sequence[Example] = ()
) -> Extraction:
    """Extract an excerpt's items with exactly one request.

    Raises `ServiceError` when the call fails or its answer breaks the fields' rules, and
    `InputError` for bad fields or too long an excerpt.
    """
    if len(excerpt) > MAX_EXCERPT_CHARACTERS:
        raise InputError(f"An excerpt may have at most {MAX_EXCERPT_CHARACTERS:,} characters.")
    reply = model.chat(build_request(excerpt, tuple(fields), examples))
    if reply.cut_off:
        raise ServiceError("The model's answer was cut off.", Cause.OUTPUT_CUT_OFF)
    wording = Wording(excerpt)
    by_name = {field.name: field for field in fields}
    items = [_checked(raw, by_name, wording) for raw in _raw_items(reply.text)]
    return Extraction(items=tuple(item for item in items if item.values), usage=reply.usage)


def _raw_items(text: str) -> list[object]:
    try:
        answer = parse_json(text, "")
    except InputError:
        raise _invalid("it is not JSON") from None
    match answer:
        case {"items": list(items), **rest} if not rest and len(items) <= MAX_ITEMS:
            return items
    raise _invalid(f"it must be just a list of at most {MAX_ITEMS} items")


def _checked(raw: object, fields: Mapping[str, Field], wording: Wording) -> ExtractedItem:
    if not isinstance(raw, dict) or not raw.keys() <= fields.keys():
        raise _invalid("an item must be an object of the declared fields")
    values, unsupported = {}, []
    for name, given in raw.items():
        field = fields[name]
        try:
            value = typed_value(field, given)
        except ValueError as problem:
            raise _invalid(f"the value of '{name}' {problem}") from None
        if value is None:
            continue
        values[name] = value
        guessed = field.numeric and isinstance(given, str) and len(read_printed(field, given)) > 1
        if guessed or not wording.supports(field, value):
            unsupported.append(name)
    return ExtractedItem(values=values, unsupported=tuple(unsupported))


def _invalid(reason: str) -> ServiceError:
    return ServiceError(f"The model's answer is invalid: {reason}.", Cause.INVALID_OUTPUT)
