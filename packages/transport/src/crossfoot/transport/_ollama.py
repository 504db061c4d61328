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

from ._backend import ALWAYS_THINKS, ServedModel, reply_from
from ._connection import Connection

_FIRST_WITH_LOCAL_SUFFIX = (0, 17, 6)
_FIRST_WITH_SCHEMA_UNTHINKING = (0, 31, 2)
_NANOSECOND = 1e-9
_NO_PENALTIES = {"repeat_penalty": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0}
"""Sent with each request, because each Modelfile and each Ollama version has its own."""
_HARMONY = re.compile("gpt-?oss|harmony")
_QWEN_VL = re.compile("qwen3-?vl")
_BUILT_IN_PARSER = re.compile(r"parser |qwen3-?vl|qwen3\.?[56]")
_SCHEMA_NEEDS_THINKING = (
    "Thinking is on, because Ollama before 0.31.2 drops this model's answer format without it. "
    "A newer Ollama answers without thinking, and sooner."
)
_ANSWERS_IN_THINKING = (
    "This model's answers are read from its thinking, where Ollama puts them when think is off."
)


@frozen(kw_only=True)
class _OllamaModel:
    name: str
    digest: str = ""
    remote_host: str | None = None
    remote_model: str | None = None
    size: int = 0
    size_vram: int = 0


@frozen(kw_only=True)
class _OllamaModels:
    models: list[_OllamaModel] | None = None


@frozen(kw_only=True)
class _ServerVersion:
    version: str = ""


@frozen(kw_only=True)
class _ModelDetails:
    modelfile: str = ""
    details: dict[str, Any] | None = None
    capabilities: list[str] | None = None
    model_info: dict[str, Any] | None = None
    remote_host: str | None = None


@frozen(kw_only=True)
class _OllamaMessage:
    content: str = ""
    thinking: str = ""


@frozen(kw_only=True)
class _OllamaReply:
    message: _OllamaMessage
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

    def describe(self, name: str) -> ServedModel:
        digest = self._digest(name)
        version = self._connection.check("/api/version", _ServerVersion).version
        shown = self._connection.check("/api/show", _ModelDetails, {"model": _tagged(name)})
        if shown.remote_host:
            raise _remote(name)
        info = shown.model_info or {}
        largest = info.get(f"{info.get('general.architecture')}.context_length")
        capabilities = shown.capabilities or ()
        notice = _thinking_notice(name, shown, version) if "thinking" in capabilities else None
        return ServedModel(
            identity=ModelIdentity(
                name=name, digest=digest, server_version=version, vision="vision" in capabilities
            ),
            largest_context=largest if isinstance(largest, int) else None,
            can_think="thinking" in capabilities,
            must_think=notice in (ALWAYS_THINKS, _SCHEMA_NEEDS_THINKING),
            notice=notice,
        )

    def still_serves(self, model: ModelIdentity) -> bool:
        return self._digest(model.name) == model.digest

    def gpu_share(self, name: str) -> float | None:
        loaded = self._find("/api/ps", name)
        return loaded.size_vram / loaded.size if loaded and loaded.size else None

    def chat(self, model: ServedModel, request: ChatRequest, limits: ModelLimits) -> ChatReply:
        name = model.identity.name
        options = {
            "temperature": request.sampling.temperature,
            "top_p": request.sampling.top_p,
            "top_k": request.sampling.top_k,
            "seed": request.sampling.seed,
            "num_ctx": limits.context_tokens,
            "num_predict": limits.output_tokens + limits.thinking_tokens,
            "num_thread": self._threads,
            **_NO_PENALTIES,
        }
        version = _numbers(model.identity.server_version)
        # With this suffix the server itself refuses a remote model, even one swapped in just now.
        suffix = ":local" if version >= _FIRST_WITH_LOCAL_SUFFIX else ""
        body = {
            "model": _tagged(name) + suffix,
            "messages": [_message(message) for message in request.messages],
            "format": request.schema,
            "options": {key: value for key, value in options.items() if value is not None},
            "stream": False,
            "think": limits.thinking_tokens > 0,
            "truncate": False,
            "shift": False,
        }
        answer = self._connection.infer("/api/chat", _OllamaReply, body)
        if answer.remote_host:
            raise _remote(name)
        if answer.prompt_eval_count >= limits.context_tokens:
            # A server too old to know `truncate` cuts the prompt to fit.
            raise ServiceError("The prompt fills the whole context.", Cause.CONTEXT_OVERFLOW)
        return reply_from(
            content=answer.message.content,
            thinking=answer.message.thinking,
            context_full=answer.prompt_eval_count + answer.eval_count >= limits.context_tokens,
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

    def _digest(self, name: str) -> str:
        listed = self._find("/api/tags", name)
        if listed is None:
            raise ServiceError(f"{name} is not installed on the server.", Cause.MODEL_NOT_INSTALLED)
        if listed.remote_host or listed.remote_model:
            raise _remote(name)
        if not listed.digest:
            # llama-server imitates this path, without digests.
            raise ServiceError(f"The server gives no digest for {name}.", Cause.WRONG_BACKEND)
        return listed.digest

    def _find(self, path: str, name: str) -> _OllamaModel | None:
        models = self._connection.check(path, _OllamaModels).models or []
        wanted = _short_name(name)
        return next((model for model in models if _short_name(model.name) == wanted), None)


def refuse_cloud_name(name: str) -> None:
    """Ollama sends such a name to its cloud without the model being installed."""
    tags = name.lower().rpartition("/")[2].split(":")[1:]
    if any(tag == "cloud" or tag.endswith("-cloud") for tag in tags):
        raise InputError(f"Refused {name}: it names a cloud model.", Cause.CLOUD_MODEL)


def _thinking_notice(name: str, shown: _ModelDetails, version: str) -> str | None:
    """What a model that can think needs, to answer in the schema when not asked to think."""
    parsers = re.findall("(?m)^PARSER .*", shown.modelfile)
    family = (shown.details or {}).get("family")
    architecture = (shown.model_info or {}).get("general.architecture")
    kind = f"{name} {family} {architecture} {parsers}".lower()
    if _HARMONY.search(kind):
        return ALWAYS_THINKS
    if _numbers(version) < _FIRST_WITH_SCHEMA_UNTHINKING:
        # With a built-in parser, the server applies the schema only once thinking has ended.
        return _SCHEMA_NEEDS_THINKING if _BUILT_IN_PARSER.search(kind) else None
    return _ANSWERS_IN_THINKING if _QWEN_VL.search(kind) else None


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall("[0-9]{1,9}", version)[:3]))


def _tagged(name: str) -> str:
    name = re.sub("(?i):local$", "", name)
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def _short_name(name: str) -> str:
    """A name as Ollama lists it, whichever of its spellings was typed."""
    return re.sub(r"^(https?://)?(registry\.ollama\.ai/)?(library/)?", "", _tagged(name).lower())


def _message(message: Message) -> dict[str, object]:
    images = [b64encode(image.data).decode() for image in message.images]
    return {"role": message.role, "content": message.content} | (
        {"images": images} if images else {}
    )


def _remote(name: str) -> InputError:
    return InputError(f"Refused {name}: the server runs it on a remote host.", Cause.CLOUD_MODEL)
