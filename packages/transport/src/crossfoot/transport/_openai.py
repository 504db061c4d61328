"""The OpenAI-compatible API of vLLM and llama-server."""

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
    digest,
)

from ._backend import ALWAYS_THINKS, ServedModel, reply_from
from ._connection import Connection, StatusError

_MILLISECOND = 1e-3
_NO_PENALTIES = {
    "presence_penalty": 0.0,
    "frequency_penalty": 0.0,
    "repeat_penalty": 1.0,  # llama-server's name
    "repetition_penalty": 1.0,  # vLLM's name
}
_THINKING_ONLY = re.compile("thinking|gpt-oss|deepseek-r1|qwq", re.IGNORECASE)


@frozen(kw_only=True)
class _ListedModel:
    id: str
    owned_by: str = ""
    root: str | None = None
    max_model_len: int | None = None
    meta: dict[str, Any] | None = None
    """llama-server's. In router mode, it is there only while the model is loaded."""
    status: Any = None
    """Only in llama-server's router mode."""

    def fingerprint(self, *, with_meta: bool) -> str:
        """Only what stays the same between calls: vLLM renews `created` and `permission`."""
        stable = {key: getattr(self, key) for key in ("id", "owned_by", "root", "max_model_len")}
        return digest(stable | {"meta": self.meta if with_meta else None})


@frozen(kw_only=True)
class _ModelList:
    data: list[_ListedModel]


@frozen(kw_only=True)
class _Properties:
    build_info: str = ""
    modalities: dict[str, bool] | None = None


@frozen(kw_only=True)
class _CompletionMessage:
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    """vLLM's newer name for `reasoning_content`."""


@frozen(kw_only=True)
class _CompletionChoice:
    message: _CompletionMessage
    finish_reason: str | None = None


@frozen(kw_only=True)
class _TokenCounts:
    prompt_tokens: int = 0
    completion_tokens: int = 0


@frozen(kw_only=True)
class _Timings:
    prompt_ms: float = 0.0
    predicted_ms: float = 0.0


@frozen(kw_only=True)
class _Completion:
    model: str
    choices: list[_CompletionChoice]
    usage: _TokenCounts = _TokenCounts()
    timings: _Timings = _Timings()


class OpenAICompatible:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def describe(self, name: str) -> ServedModel:
        models = self._connection.check("/v1/models", _ModelList).data
        self._refuse_ollama(models)
        listed = _find(models, name)
        routed = listed.status is not None or len(models) > 1
        try:
            properties = self._connection.check("/props", _Properties)
        except ServiceError:
            properties = _Properties()  # Only llama-server has them.
        # A router describes a model only while it is loaded, which must not look like a change.
        largest = listed.max_model_len or (None if routed else (listed.meta or {}).get("n_ctx"))
        must_think = bool(_THINKING_ONLY.search(f"{name} {listed.root}"))
        return ServedModel(
            identity=ModelIdentity(
                name=name,
                digest=listed.fingerprint(with_meta=not routed),
                weights_proven=False,
                backend="openai",
                server_version=f"{listed.owned_by} {properties.build_info}".strip(),
                vision=(properties.modalities or {}).get("vision"),
            ),
            largest_context=largest if isinstance(largest, int) else None,
            must_think=must_think,
            notice=ALWAYS_THINKS if must_think else None,
        )

    def still_serves(self, model: ModelIdentity) -> bool:
        listed = _find(self._connection.check("/v1/models", _ModelList).data, model.name)
        return model.digest in (listed.fingerprint(with_meta=meta) for meta in (True, False))

    def gpu_share(self, name: str) -> float | None:
        return None

    def chat(self, model: ServedModel, request: ChatRequest, limits: ModelLimits) -> ChatReply:
        name = model.identity.name
        max_tokens = limits.output_tokens + limits.thinking_tokens
        body = {
            "model": name,
            "messages": [_message(message) for message in request.messages],
            # llama-server silently ignores the flat form.
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": request.schema},
            },
            "temperature": request.sampling.temperature,
            "top_p": request.sampling.top_p,
            "top_k": request.sampling.top_k,
            "seed": request.sampling.seed,
            "max_tokens": max_tokens,
            **_NO_PENALTIES,
            "chat_template_kwargs": {"enable_thinking": limits.thinking_tokens > 0},
            "stream": False,
        }
        given = {key: value for key, value in body.items() if value is not None}
        answer = self._connection.infer("/v1/chat/completions", _Completion, given)
        if answer.model != name:
            # llama-server answers to any name with whatever it has loaded.
            raise ServiceError(f"Another model than {name} answered.", Cause.MODEL_CHANGED)
        if not answer.choices:
            raise ServiceError("The model server's reply holds no answer.", Cause.SERVER_ERROR)
        said = answer.choices[0].message
        used = answer.usage.prompt_tokens + answer.usage.completion_tokens
        if model.largest_context is None:
            context_full = 0 < answer.usage.completion_tokens < max_tokens
        else:
            context_full = used >= model.largest_context
        return reply_from(
            content=said.content or "",
            thinking=said.reasoning_content or said.reasoning or "",
            context_full=context_full,
            cut_off=answer.choices[0].finish_reason == "length",
            usage=Usage(
                calls=1,
                prompt_seconds=answer.timings.prompt_ms * _MILLISECOND,
                generation_seconds=answer.timings.predicted_ms * _MILLISECOND,
                prompt_tokens=answer.usage.prompt_tokens,
                output_tokens=answer.usage.completion_tokens,
            ),
        )

    def _refuse_ollama(self, models: list[_ListedModel]) -> None:
        """This API hides whether Ollama runs a model remotely."""
        try:
            about = self._connection.check("/api/version", dict[str, Any])
        except ServiceError as error:
            # A server that is failing may still be Ollama; one without the path is not.
            failing = isinstance(error, StatusError) and error.status >= 500
            if failing or error.cause in (Cause.TIMEOUT, Cause.SERVER_UNREACHABLE):
                raise
            about = {}
        if "version" in about or any(model.owned_by in ("library", "ollama") for model in models):
            raise InputError(
                "This server is Ollama: use --backend ollama, which can check it.",
                Cause.WRONG_BACKEND,
            )


def _find(models: list[_ListedModel], name: str) -> _ListedModel:
    for model in models:
        if model.id == name:
            return model
    served = ", ".join(model.id for model in models) or "nothing"
    raise ServiceError(f"The server has {served}, not {name}.", Cause.MODEL_NOT_INSTALLED)


def _message(message: Message) -> dict[str, object]:
    if not message.images:
        return {"role": message.role, "content": message.content}
    urls = [f"data:image/jpeg;base64,{b64encode(image.data).decode()}" for image in message.images]
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": message.role, "content": [*images, {"type": "text", "text": message.content}]}
