"""One tiny request, which finds what would spoil every case of a long run."""

from crossfoot.core import (
    Cause,
    ChatRequest,
    InputError,
    Message,
    Model,
    ServiceError,
    Usage,
    parse_json,
)

# The prompt does not name the key, so only a server that applies the schema can pass.
_REQUEST = ChatRequest(
    messages=(Message(role="user", content="Is the sea wet? Answer in JSON, in one word."),),
    schema={
        "type": "object",
        "properties": {"probe": {"type": "string", "enum": ["yes", "no"]}},
        "required": ["probe"],
        "additionalProperties": False,
    },
    output_tokens=96,
)


def probe(model: Model) -> Usage:
    """What one tiny request cost. Raises `ServiceError` unless its answer keeps to a schema."""
    reply = model.chat(_REQUEST)
    if reply.cut_off:
        advice = (
            "If it is still thinking, raise thinking_limit in its profile."
            if model.limits.thinking_tokens
            else "If it cannot stop thinking, set think = true in a profile."
        )
        raise ServiceError(
            f"{model.name} did not finish a one-word answer. {advice}", Cause.OUTPUT_CUT_OFF
        )
    try:
        answer = parse_json(reply.text, "")
    except InputError:
        answer = None
    if not (isinstance(answer, dict) and "probe" in answer):
        raise ServiceError(
            f"The server did not hold {model.name} to the answer format; a newer one may.",
            Cause.INVALID_OUTPUT,
        )
    return reply.usage
