"""Asking a chat model or Clairic for the fields, and parsing what comes back."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cache
from typing import Any

from attrs import field, frozen

from crossfoot.core import (
    Cause,
    ChatReply,
    ChatRequest,
    InputError,
    Message,
    Model,
    ServiceError,
    parse_json,
)

from .._data import data_table
from .._records import Reason

_CONFIDENT = 0.9
_MOST_LIKELY_NULL = 0.1
_OUTPUT_TOKENS = 300
_LONGEST_VALUE = 200
_FAILURES = {
    Cause.CONTEXT_OVERFLOW: Reason.INPUT_TRUNCATED,
    Cause.OUTPUT_CUT_OFF: Reason.MODEL_TRUNCATED,
    Cause.INVALID_OUTPUT: Reason.INVALID_MODEL_OUTPUT,
}


@frozen(kw_only=True)
class Claim:
    value: str | Decimal
    confident: bool | None = None
    """None from a chat model, which reports no confidence."""


@frozen(kw_only=True)
class Answer:
    """What a model says about one document."""

    claims: Mapping[str, Claim] = field(factory=dict)
    problem: Reason | None = None
    failure: Cause | None = None
    """What lies behind `problem`, as an evaluation counts it."""
    input_tokens: int = 0
    """Those that Clairic charges for."""


@cache
def _prompt() -> dict[str, Any]:
    return data_table("prompt")


def _failed(cause: Cause) -> Answer:
    return Answer(problem=_FAILURES.get(cause, Reason.MODEL_FAILED), failure=cause)


def chat_request(text: str, prompt: str | None = None) -> ChatRequest:
    """`prompt` replaces the bundled instructions. The list of fields follows either."""
    fields = _prompt()["fields"]
    listed = "\n".join(f"{name}: {spec['instructions']}" for name, spec in fields.items())
    return ChatRequest(
        messages=(
            Message(role="system", content=f"{prompt or _prompt()['system']}\n{listed}"),
            Message(role="user", content=text),
        ),
        schema={
            "type": "object",
            "properties": {
                name: {"type": ["number" if spec["type"] == "number" else "string", "null"]}
                for name, spec in fields.items()
            },
            "required": list(fields),
            "additionalProperties": False,
        },
        output_tokens=_OUTPUT_TOKENS,
    )


def ask_model(model: Model, text: str, prompt: str | None = None) -> Answer:
    """One request, with no retry. A failure becomes a reason for review."""
    try:
        return parse_reply(model.chat(chat_request(text, prompt)))
    except ServiceError as error:
        return _failed(error.cause)


def parse_reply(reply: ChatReply) -> Answer:
    if reply.cut_off:
        return _failed(Cause.OUTPUT_CUT_OFF)
    try:
        values = parse_json(reply.text, "The model's answer")
        if not isinstance(values, dict) or not values.keys() & _prompt()["fields"].keys():
            raise InputError("It has none of the fields.")
        claims = {name: _value(values.get(name)) for name in _prompt()["fields"]}
    except InputError:
        return _failed(Cause.INVALID_OUTPUT)
    return Answer(claims={name: Claim(value=v) for name, v in claims.items() if v is not None})


def clairic_request(text: str) -> dict[str, Any]:
    """The request without its `reference_date`, which must stay out of a recording's hash."""
    return {"model": "clairic", "state": text, "fields": _prompt()["fields"]}


def ask_clairic(send: Callable[[dict[str, Any]], object], text: str) -> Answer:
    """`send` posts a request and returns its `result`. A failure becomes a reason for review."""
    try:
        return parse_clairic(send(clairic_request(text)))
    except ServiceError as error:
        return _failed(error.cause)


def parse_clairic(result: object) -> Answer:
    """Parse the `result` of a reply from Clairic."""
    invalid = _failed(Cause.INVALID_OUTPUT)
    if not isinstance(result, dict) or not isinstance(result.get("answers"), dict):
        return invalid
    claims = {}
    for name, spec in _prompt()["fields"].items():
        match result["answers"].get(name):
            case None | {"value": None}:
                continue
            case {
                "value": value,
                "confidence": int(confidence) | float(confidence),
                "p_null": int(p_null) | float(p_null),
            } if type(value) in ((int, float) if spec["type"] == "number" else (str,)):
                is_confident = _CONFIDENT <= confidence <= 1 and 0 <= p_null <= _MOST_LIKELY_NULL
                try:
                    if (parsed := _value(value)) is not None:
                        claims[name] = Claim(value=parsed, confident=is_confident)
                except InputError:
                    return invalid
            case _:
                return invalid
    usage = result.get("usage")
    tokens = usage.get("input_tokens") if isinstance(usage, dict) else None
    return Answer(
        claims=claims,
        problem=Reason.MODEL_TRUNCATED if result.get("truncated") else None,
        failure=Cause.OUTPUT_CUT_OFF if result.get("truncated") else None,
        input_tokens=tokens if type(tokens) is int and 0 < tokens < 10**9 else 0,
    )


def _value(value: object) -> str | Decimal | None:
    if value is None:
        return None
    if isinstance(value, str) and len(value) <= _LONGEST_VALUE:
        return value.strip() or None
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 10**18:
        return Decimal(str(value))
    raise InputError("A value is neither short text nor a number.")
