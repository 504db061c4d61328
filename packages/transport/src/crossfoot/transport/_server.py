"""The way in to a private model server."""

from typing import TYPE_CHECKING, Self

from attrs import evolve

from crossfoot.core import Cause, InputError, ModelLimits, Profile

from ._backend import Backend
from ._connection import Connection
from ._destination import Resolver, private_destination, system_resolver
from ._live import LiveModel
from ._ollama import Ollama, refuse_cloud_name

if TYPE_CHECKING:
    import httpx


class ModelServer:
    """One server on loopback or a private network. Share it between threads; close it at the end.

    Raises `InputError` for a refused destination, and `ServiceError` when the name does not
    resolve. `timeout` bounds each request. `threads` is Ollama's `num_thread`.
    """

    def __init__(
        self,
        host: str | None = None,
        *,
        backend: str = "ollama",
        timeout: float = 300.0,
        threads: int | None = None,
        api_key: str | None = None,
        resolve: Resolver = system_resolver,
        transport: "httpx.BaseTransport | None" = None,
    ) -> None:
        if backend not in ("ollama", "openai"):
            raise InputError(f"The back end must be 'ollama' or 'openai', not {backend!r}.")
        destination = private_destination(host or "", resolve)
        if backend == "openai":
            destination = evolve(destination, path=destination.path.removesuffix("/v1"))
        elif destination.path.endswith("/v1"):
            raise InputError(
                "OLLAMA_HOST ends in /v1, which is the OpenAI-compatible API.", Cause.WRONG_BACKEND
            )
        self._connection = Connection(
            destination, timeout=timeout, api_key=api_key, transport=transport
        )
        self._backend: Backend = Ollama(self._connection, threads)
        if backend == "openai":
            from ._openai import OpenAICompatible

            self._backend = OpenAICompatible(self._connection)

    def open(self, profile: Profile) -> LiveModel:
        """The profile's model, which must be installed and local. Nothing is loaded or pulled."""
        if not isinstance(profile, Profile):
            raise InputError("open() takes a Profile, from load_profile(); model() takes a name.")
        if not (name := (profile.model or "").strip()):
            raise InputError(f"The profile {profile.name} names no model.")
        refuse_cloud_name(name)
        return LiveModel(self._backend, name, profile)

    def model(self, name: str, limits: ModelLimits | None = None) -> LiveModel:
        """The model of that name, with default settings or with a fixed context."""
        profile = Profile(name=name, model=name)
        if limits is not None:
            profile = evolve(profile, context_size=limits.context_tokens)
            if limits.output_tokens != ModelLimits().output_tokens:
                profile = evolve(profile, output_limit=limits.output_tokens)
        return self.open(profile)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
