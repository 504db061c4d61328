"""What a live model needs of a server's protocol."""

from typing import Protocol

from attrs import frozen

from crossfoot.core import (
    Cause,
    ChatReply,
    ChatRequest,
    ModelIdentity,
    ModelLimits,
    ServiceError,
    Usage,
)

ALWAYS_THINKS = (
    "This model cannot stop thinking, so it is given a thinking budget on top of each answer."
)


@frozen(kw_only=True)
class ServedModel:
    """What a server says of a model before it is asked anything."""

    identity: ModelIdentity
    largest_context: int | None
    can_think: bool | None = None
    """None when the server does not say."""
    must_think: bool = False
    """Whether it answers in the schema only with thinking on."""
    notice: str | None = None
    """What is done for a profile that does not ask for thinking, if anything."""


class Backend(Protocol):
    def describe(self, name: str) -> ServedModel: ...

    def still_serves(self, model: ModelIdentity) -> bool: ...

    def chat(self, model: ServedModel, request: ChatRequest, limits: ModelLimits) -> ChatReply: ...

    def gpu_share(self, name: str) -> float | None: ...


def reply_from(
    *, content: str, thinking: str, cut_off: bool, context_full: bool, usage: Usage
) -> ChatReply:
    """A server's answer, wherever it put it. A full context, which it calls a cut, is an error."""
    if cut_off and context_full:
        raise ServiceError("The context was full before the answer ended.", Cause.CONTEXT_OVERFLOW)
    text = content if content.strip() or cut_off else thinking
    return ChatReply(text=text, cut_off=cut_off, usage=usage)
