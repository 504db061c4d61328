"""The request for one text. What varies comes last, so a server can reuse the rest."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from attrs import frozen

from crossfoot.core import MULTIPLIERS, ChatRequest, Message, Sampling, digest, read_text

from ._examples import Example
from ._fields import Field, FieldType, check_fields

_FIELDS_MARK = re.compile(r"\$fields\b|\$\{fields\}")


@frozen(kw_only=True)
class Prompt:
    """All that a request holds other than its examples and its text."""

    instructions: str
    schema: Mapping[str, Any]

    @property
    def digest(self) -> str:
        return digest([self.instructions, json.dumps(self.schema), Sampling()])

    def request(self, text: str, examples: Sequence[Example]) -> ChatRequest:
        messages = [Message(role="system", content=self.instructions)]
        for example in examples:
            messages.append(Message(role="user", content=example.excerpt))
            messages.append(Message(role="assistant", content=example.answer))
        messages.append(Message(role="user", content=text))
        return ChatRequest(messages=tuple(messages), schema=self.schema)


def build_prompt(fields: Sequence[Field], text: str | None = None) -> Prompt:
    """`text` replaces the bundled instructions. The fields go at its `$fields`, or after it."""
    check_fields(fields, "The fields")
    text = _bundled() if text is None else text
    if not _FIELDS_MARK.search(text):
        text = f"{text.rstrip()}\nThe fields are:\n$fields"
    described = "\n".join(map(_described, fields))
    item = {
        "type": "object",
        "properties": {field.name: _value_schema(field) for field in fields},
        "additionalProperties": False,
    }
    schema = {
        "type": "object",
        "properties": {"items": {"type": "array", "items": item}},
        "required": ["items"],
        "additionalProperties": False,
    }
    return Prompt(instructions=_FIELDS_MARK.sub(lambda _: described, text).strip(), schema=schema)


@cache
def _bundled() -> str:
    return read_text(Path(__file__).with_name("data") / "prompt.txt")


def _described(field: Field) -> str:
    kind = " | ".join(map(str, field.values)) or field.type
    return f"- {field.name} ({kind}){': ' if field.hint else ''}{field.hint}"


def _value_schema(field: Field) -> dict[str, Any]:
    # Null stays possible, so that a model which has begun a key need not invent its value.
    if field.values:
        return {"enum": [*field.values, None]}
    if field.numeric:
        units = "|".join(u for u in {**MULTIPLIERS, **field.units} if u.isascii() and u.isalpha())
        printed = f"^[0-9]{{1,9}}(,[0-9]{{2,3}}){{0,3}}([.][0-9]{{1,2}})?( ?({units}))?$"
        return {
            "anyOf": [{"type": [field.type.value, "null"]}, {"type": "string", "pattern": printed}]
        }
    return {"type": ["boolean" if field.type is FieldType.BOOLEAN else "string", "null"]}
