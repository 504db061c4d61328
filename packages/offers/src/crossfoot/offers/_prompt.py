"""The request for one excerpt. What varies comes last, so a server can reuse the rest."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from string import Template
from typing import Any

from crossfoot.core import MULTIPLIERS, ChatRequest, Message, Sampling, digest, read_text

from ._examples import Example
from ._fields import Field, FieldType, check_fields


def build_request(
    excerpt: str, fields: tuple[Field, ...], examples: Sequence[Example]
) -> ChatRequest:
    instructions, schema = _stable_part(fields)
    messages = [instructions]
    for example in examples:
        messages.append(Message(role="user", content=example.excerpt))
        messages.append(Message(role="assistant", content=example.answer))
    messages.append(Message(role="user", content=excerpt))
    return ChatRequest(messages=tuple(messages), schema=schema)


def prompt_digest(fields: Sequence[Field]) -> str:
    """Identifies all that both arms send, other than the excerpt and the examples."""
    instructions, schema = _stable_part(tuple(fields))
    return digest([instructions.content, json.dumps(schema), Sampling()])


@lru_cache(maxsize=32)
def _stable_part(fields: tuple[Field, ...]) -> tuple[Message, dict[str, Any]]:
    check_fields(fields, "The fields")
    text = Template(read_text(Path(__file__).with_name("data") / "prompt.txt")).substitute(
        fields="\n".join(map(_described, fields)),
    )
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
    return Message(role="system", content=text.strip()), schema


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
