"""Ollama's own API."""

import re
from base64 import b64encode
from typing import Any

from attrs import frozen

from crossfoot.core import (
    Cause,
    ChatReply,
    ChatRequest,
    InputError,
    Message,
    ModelIdentity,
    ModelLimits,
    ServiceError,
    Usage,
)

from ._connection import Connection
from ._live import envelope

_FIRST_WITH_LOCAL_SUFFIX = (0, 17, 6)
_NANOSECOND = 1e-9


@frozen(kw_only=True)
class _Listed:
    name: str
    digest: str = ""
    remote_host: str | None = None
    remote_model: str | None = None
    size: int = 0
    size_vram: int = 0


@frozen(kw_only=True)
class _Shown:
    capabilities: list[str] | None = None
    model_info: dict[str, Any] | None = None
    remote_host: str | None = None


@frozen(kw_only=True)
class _Said:
    content: str = ""


@frozen(kw_only=True)
class _Answer:
    message: _Said
    done: bool = True
    done_reason: str = ""
    remote_host: str | None = None
    load_duration: int = 0
    prompt_eval_duration: int = 0
    eval_duration: int = 0
    prompt_eval_count: int = 0
    eval_count: int = 0


class Ollama:
    def __init__(self, connection: Connection, threads: int | None) -> None:
        self._connection = connection
        self._threads = threads

    def describe(self, name: str) -> tuple[ModelIdentity, int | None]:
        digest = self.digest(name)
        version = str(self._connection.get("/api/version").get("version", ""))
        shown = envelope(self._connection.post("/api/show", {"model": _tagged(name)}), _Shown)
        if shown.remote_host:
            raise _remote(name)
        info = shown.model_info or {}
        largest = info.get(f"{info.get('general.architecture')}.context_length")
        identity = ModelIdentity(
            name=name,
            digest=digest,
            server_version=version,
            vision="vision" in (shown.capabilities or ()),
        )
        return identity, largest if isinstance(largest, int) else None

    def digest(self, name: str) -> str:
        listed = self._find("/api/tags", name)
        if listed is None:
            raise ServiceError(f"{name} is not installed on the server.", Cause.MODEL_NOT_INSTALLED)
        if listed.remote_host or listed.remote_model:
            raise _remote(name)
        if not listed.digest:
            raise ServiceError(f"The server gives no digest for {name}.", Cause.SERVER_ERROR)
        return listed.digest

    def gpu_share(self, name: str) -> float | None:
        loaded = self._find("/api/ps", name)
        return loaded.size_vram / loaded.size if loaded and loaded.size else None

    def chat(self, model: ModelIdentity, request: ChatRequest, limits: ModelLimits) -> ChatReply:
        options = {
            "temperature": request.sampling.temperature,
            "top_p": request.sampling.top_p,
            "top_k": request.sampling.top_k,
            "seed": request.sampling.seed,
            "num_ctx": limits.context_tokens,
            "num_predict": limits.output_tokens,
            "num_thread": self._threads,
        }
        version = tuple(map(int, re.findall("[0-9]{1,9}", model.server_version)[:3]))
        # With this suffix the server itself refuses a remote model, even one swapped in just now.
        suffix = ":local" if version >= _FIRST_WITH_LOCAL_SUFFIX else ""
        body = {
            "model": _tagged(model.name) + suffix,
            "messages": [_message(message) for message in request.messages],
            "format": request.schema,
            "options": {key: value for key, value in options.items() if value is not None},
            "stream": False,
            "think": False,
            "truncate": False,
            "shift": False,
        }
        answer = envelope(self._connection.post("/api/chat", body), _Answer)
        if answer.remote_host:
            raise _remote(model.name)
        if answer.prompt_eval_count >= limits.context_tokens:
            # A server too old to know `truncate` cuts the prompt to fit.
            raise ServiceError("The prompt fills the whole context.", Cause.CONTEXT_OVERFLOW)
        return ChatReply(
            text=answer.message.content,
            cut_off=answer.done_reason == "length" or not answer.done,
            usage=Usage(
                calls=1,
                load_seconds=answer.load_duration * _NANOSECOND,
                prompt_seconds=answer.prompt_eval_duration * _NANOSECOND,
                generation_seconds=answer.eval_duration * _NANOSECOND,
                prompt_tokens=answer.prompt_eval_count,
                output_tokens=answer.eval_count,
            ),
        )

    def _find(self, path: str, name: str) -> _Listed | None:
        models = envelope(self._connection.get(path).get("models") or [], list[_Listed])
        wanted = _tagged(name).lower()
        return next((model for model in models if _tagged(model.name).lower() == wanted), None)


def _tagged(name: str) -> str:
    name = name.removesuffix(":local")
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def _message(message: Message) -> dict[str, object]:
    images = [b64encode(image.data).decode() for image in message.images]
    return {"role": message.role, "content": message.content} | (
        {"images": images} if images else {}
    )


def _remote(name: str) -> InputError:
    return InputError(f"Refused {name}: the server runs it on a remote host.", Cause.CLOUD_MODEL)
