"""Adapters, built from settings."""

from crossfoot.runner import Settings
from crossfoot.transport import ModelServer


def open_server(settings: Settings, *, backend: str | None, timeout: float) -> ModelServer:
    return ModelServer(
        settings.ollama_host,
        backend=(backend or settings.model_backend or "ollama").lower(),
        timeout=timeout,
        threads=settings.threads,
        api_key=settings.model_api_key,
    )
