"""The way in to a private model server."""

from typing import TYPE_CHECKING, Self

from attrs import evolve

from crossfoot.core import InputError, ModelLimits

from ._connection import Connection
from ._destination import Resolver, private_destination, system_resolver
from ._live import Backend, LiveModel, refuse_cloud_name
from ._ollama import Ollama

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
        self._connection = Connection(
            destination, timeout=timeout, api_key=api_key, transport=transport
        )
        self._backend: Backend = Ollama(self._connection, threads)
        if backend == "openai":
            from ._openai import OpenAICompatible

            self._backend = OpenAICompatible(self._connection)

    def model(self, name: str, limits: ModelLimits | None = None) -> LiveModel:
        """An installed, local model. Nothing is loaded, pulled or inferred."""
        refuse_cloud_name(name)
        return LiveModel(self._backend, name.strip(), limits or ModelLimits())

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
