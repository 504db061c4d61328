"""From a command's flags and settings to a profile and a model server."""

from attrs import evolve

from crossfoot.core import Profile, load_profile
from crossfoot.runner import Settings
from crossfoot.transport import ModelServer


def profile_from(
    arm: str | None,
    *,
    context_size: int | None = None,
    output_limit: int | None = None,
    **options: object,
) -> Profile:
    """The profile that a flag names, or the model-free one. Other flags win over its file."""
    profile = load_profile(arm) if arm else Profile()
    return evolve(
        profile,
        context_size=context_size or profile.context_size,
        output_limit=output_limit or profile.output_limit,
        options=profile.options | {k: value for k, value in options.items() if value is not None},
    )


def open_server(settings: Settings, *, backend: str | None, timeout: float) -> ModelServer:
    return ModelServer(
        settings.ollama_host,
        backend=(backend or settings.model_backend or "ollama").lower(),
        timeout=timeout,
        threads=settings.threads,
        api_key=settings.model_api_key,
    )
