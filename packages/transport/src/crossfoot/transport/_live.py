"""A model on a real server, whichever protocol the server speaks."""

import time
from typing import Protocol, TypeVar

from attrs import evolve

from crossfoot.core import (
    Cause,
    ChatReply,
    ChatRequest,
    InputError,
    ModelIdentity,
    ModelLimits,
    ServiceError,
    structure,
)

T = TypeVar("T")


class Backend(Protocol):
    def describe(self, name: str) -> tuple[ModelIdentity, int | None]:
        """The model's identity, and the largest context that the server will give it."""

    def digest(self, name: str) -> str: ...

    def chat(
        self, model: ModelIdentity, request: ChatRequest, limits: ModelLimits
    ) -> ChatReply: ...

    def gpu_share(self, name: str) -> float | None: ...


class LiveModel:
    """A `Model` whose identity was established when it was opened."""

    def __init__(self, backend: Backend, name: str, limits: ModelLimits) -> None:
        self._backend = backend
        self._changed = False
        self.name = name
        self.identity, largest = backend.describe(name)
        # A server clamps a larger context silently; callers must pack for the real one.
        context = min(limits.context_tokens, largest or limits.context_tokens)
        self.limits = evolve(limits, context_tokens=context)

    def chat(self, request: ChatRequest) -> ChatReply:
        if self._changed:
            self.recheck()
        if self.identity.vision is False and any(message.images for message in request.messages):
            # Ollama would answer 200, with an invented description.
            raise ServiceError(f"{self.name} cannot see images.", Cause.NO_VISION)
        started = time.perf_counter()
        reply = self._backend.chat(self.identity, request, limits_for(request, self.limits))
        return evolve(reply, usage=evolve(reply.usage, seconds=time.perf_counter() - started))

    def recheck(self) -> None:
        """Raise `ServiceError` unless the model has been the same one at every check."""
        if self._changed or self._backend.digest(self.name) != self.identity.digest:
            self._changed = True
            raise ServiceError(f"{self.name} changed during the run.", Cause.MODEL_CHANGED)

    def gpu_share(self) -> float | None:
        """The fraction of the loaded model that is in GPU memory, if the server says."""
        try:
            return self._backend.gpu_share(self.name)
        except ServiceError:
            return None


def limits_for(request: ChatRequest, limits: ModelLimits) -> ModelLimits:
    if request.output_tokens is None or request.output_tokens >= limits.output_tokens:
        return limits
    return evolve(limits, output_tokens=request.output_tokens)


def envelope(data: object, kind: type[T]) -> T:
    try:
        return structure(data, kind, "The model server's reply", extra_keys=True)
    except InputError as error:
        raise ServiceError(str(error), Cause.SERVER_ERROR) from None


def refuse_cloud_name(name: str) -> None:
    """Ollama sends such a name to its cloud without the model being installed."""
    tags = name.strip().lower().rpartition("/")[2].split(":")[1:]
    if any(tag == "cloud" or tag.endswith("-cloud") for tag in tags):
        raise InputError(f"Refused {name}: it names a cloud model.", Cause.CLOUD_MODEL)
