"""What production code says to a language model, and what comes back."""

import math
import struct
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Protocol

from attrs import astuple, field, frozen

_PIXELS_A_TOKEN_SIDE = 32
_FEWEST_IMAGE_TOKENS = 1024
_MOST_IMAGE_TOKENS = 4096
_JPEG_FRAME_MARKERS = (0xC0, 0xC1, 0xC2)


@frozen(kw_only=True)
class Image:
    key: str
    """Names what is shown (source hash, page, region), whichever encoder made the bytes."""
    data: bytes = field(repr=False)
    """A JPEG."""

    @property
    def size(self) -> tuple[int, int]:
        """The width and height in the JPEG's header, or zeros if it has none."""
        position = 2
        while position + 9 <= len(self.data):
            marker, length, height, width = struct.unpack_from(">xBHxHH", self.data, position)
            if marker in _JPEG_FRAME_MARKERS:
                return width, height
            position += 2 + length
        return 0, 0

    @property
    def tokens(self) -> int:
        """What Qwen3-VL spends on the image. No server says so before it is asked."""
        patches = math.prod(math.ceil(side / _PIXELS_A_TOKEN_SIDE) for side in self.size)
        return min(max(patches, _FEWEST_IMAGE_TOKENS), _MOST_IMAGE_TOKENS)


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
    """The most tokens that the answer needs. A profile's `output_limit` replaces it."""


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
    """How many tokens a model is given."""

    context_tokens: int = 4096
    output_tokens: int = 1024
    max_context_tokens: int | None = None
    """How far the context grows for a request that needs more. None when it is fixed."""
    thinking_tokens: int = 0
    """On top of the answer's. 0 when the model does not think."""

    def text_room(self, images: Iterable[Image] = ()) -> int:
        """The tokens to pack a prompt and its answer into, beside these images."""
        largest = self.max_context_tokens or self.context_tokens
        return min(self.context_tokens, largest - sum(image.tokens for image in images))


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
