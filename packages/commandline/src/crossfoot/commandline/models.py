"""From a command's flags and settings to a profile and a model server."""

from crossfoot.core import Profile
from crossfoot.reports import describe_model
from crossfoot.runner import Settings, profile_from
from crossfoot.transport import ModelServer, probe

__all__ = ["check_model", "open_server", "profile_from"]

_LOOKUP_SECONDS, _PROBE_SECONDS = 10, 300


def open_server(settings: Settings, *, backend: str | None, timeout: float) -> ModelServer:
    return ModelServer(
        settings.ollama_host,
        backend=(backend or settings.model_backend or "ollama").lower(),
        timeout=timeout,
        threads=settings.threads,
        api_key=settings.model_api_key,
    )


def check_model(
    profile: Profile, settings: Settings, backend: str | None, *, probing: bool
) -> tuple[str, bool | None]:
    """What `doctor` says of a profile's model, and whether it has vision."""
    if profile.model is None:
        return "it needs no model", None
    timeout = _PROBE_SECONDS if probing else _LOOKUP_SECONDS
    with open_server(settings, backend=backend, timeout=timeout) as server:
        model = server.open(profile)
        sentences = [describe_model(model.identity), *model.notices]
        if probing:
            sentences.append(f"It answered a tiny request in {probe(model).seconds:.1f} s.")
    return " ".join(sentences), model.identity.vision
