"""What production code says to a language model, and what comes back."""

from collections.abc import Mapping
from typing import Any, Literal, Protocol

from attrs import astuple, field, frozen


@frozen(kw_only=True)
class Image:
    key: str
    """Names what is shown (source hash, page, region), whichever encoder made the bytes."""
    data: bytes = field(repr=False)
    """A JPEG."""


@frozen(kw_only=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str
    images: tuple[Image, ...] = ()


@frozen(kw_only=True)
class Sampling:
    temperature: float = 0.0
    top_p: float | None = None
    top_k: int | None = None
    seed: int = 42


@frozen(kw_only=True)
class ChatRequest:
    messages: tuple[Message, ...]
    schema: Mapping[str, Any]
    """The JSON schema of the answer. Servers enforce it loosely, so validate the answer too."""
    sampling: Sampling = Sampling()
    output_tokens: int | None = None
    """Lowers the model's output limit for this request."""


@frozen(kw_only=True)
class Usage:
    """What calls cost. `seconds` is wall time, and includes the other three times."""

    calls: int = 0
    seconds: float = 0.0
    load_seconds: float = 0.0
    prompt_seconds: float = 0.0
    generation_seconds: float = 0.0
    prompt_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        sums = (a + b for a, b in zip(astuple(self), astuple(other), strict=True))
        return Usage(**dict(zip((f.name for f in self.__attrs_attrs__), sums, strict=True)))


@frozen(kw_only=True)
class ChatReply:
    text: str
    cut_off: bool = False
    usage: Usage = Usage(calls=1)


@frozen(kw_only=True)
class ModelLimits:
    context_tokens: int = 4096
    output_tokens: int = 1024


@frozen(kw_only=True)
class ModelIdentity:
    name: str
    digest: str
    weights_proven: bool = True
    """False when the server has no digest, and `digest` only fingerprints what it reports."""
    backend: str = "ollama"
    server_version: str = ""
    vision: bool | None = None
    """None when the server does not say."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def limits(self) -> ModelLimits: ...

    def chat(self, request: ChatRequest) -> ChatReply:
        """Make one request, with no retry. Raises `ServiceError` when the call fails."""
