"""The OpenAI-compatible API of vLLM and llama-server."""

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

from ._connection import Connection
from ._live import envelope

_MILLISECOND = 1e-3


@frozen(kw_only=True)
class _Listed:
    """Only what stays the same between calls: vLLM renews `created` and `permission`."""

    id: str
    owned_by: str = ""
    root: str | None = None
    max_model_len: int | None = None
    meta: dict[str, Any] | None = None


@frozen(kw_only=True)
class _Properties:
    build_info: str = ""
    modalities: dict[str, bool] | None = None


@frozen(kw_only=True)
class _Said:
    content: str | None = None


@frozen(kw_only=True)
class _Choice:
    message: _Said
    finish_reason: str | None = None


@frozen(kw_only=True)
class _Tokens:
    prompt_tokens: int = 0
    completion_tokens: int = 0


@frozen(kw_only=True)
class _Timings:
    prompt_ms: float = 0.0
    predicted_ms: float = 0.0


@frozen(kw_only=True)
class _Answer:
    model: str
    choices: list[_Choice]
    usage: _Tokens = _Tokens()
    timings: _Timings = _Timings()


class OpenAICompatible:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def describe(self, name: str) -> tuple[ModelIdentity, int | None]:
        listed = self._find(name)
        try:
            properties = envelope(self._connection.get("/props"), _Properties)
        except ServiceError:
            properties = _Properties()  # Only llama-server has it.
        identity = ModelIdentity(
            name=name,
            digest=digest(listed),
            weights_proven=False,
            backend="openai",
            server_version=f"{listed.owned_by} {properties.build_info}".strip(),
            vision=(properties.modalities or {}).get("vision"),
        )
        largest = listed.max_model_len or (listed.meta or {}).get("n_ctx")
        return identity, largest if isinstance(largest, int) else None

    def digest(self, name: str) -> str:
        return digest(self._find(name))

    def gpu_share(self, name: str) -> float | None:
        return None

    def chat(self, model: ModelIdentity, request: ChatRequest, limits: ModelLimits) -> ChatReply:
        body = {
            "model": model.name,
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
            "max_tokens": limits.output_tokens,
            "chat_template_kwargs": {"enable_thinking": False},
            "stream": False,
        }
        given = {key: value for key, value in body.items() if value is not None}
        answer = envelope(self._connection.post("/v1/chat/completions", given), _Answer)
        if answer.model != model.name:
            # llama-server answers to any name with whatever it has loaded.
            raise ServiceError(f"Another model than {model.name} answered.", Cause.MODEL_CHANGED)
        if not answer.choices:
            raise ServiceError("The model server's reply holds no answer.", Cause.SERVER_ERROR)
        return ChatReply(
            text=answer.choices[0].message.content or "",
            cut_off=answer.choices[0].finish_reason == "length",
            usage=Usage(
                calls=1,
                prompt_seconds=answer.timings.prompt_ms * _MILLISECOND,
                generation_seconds=answer.timings.predicted_ms * _MILLISECOND,
                prompt_tokens=answer.usage.prompt_tokens,
                output_tokens=answer.usage.completion_tokens,
            ),
        )

    def _find(self, name: str) -> _Listed:
        models = envelope(self._connection.get("/v1/models").get("data"), list[_Listed])
        for model in models:
            if model.id == name and model.owned_by in ("library", "ollama"):
                # This API hides whether Ollama runs a model remotely.
                raise InputError("This server is Ollama: use --backend ollama, which can check it.")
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
