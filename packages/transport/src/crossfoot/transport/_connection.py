"""JSON over HTTP to one checked destination."""

import json
import time
from typing import TYPE_CHECKING, TypeVar

from crossfoot.core import (
    Cause,
    HttpClient,
    HttpReply,
    InputError,
    NotConnectedError,
    ServiceError,
    structure,
)

from ._destination import Destination

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")

_CHECK_SECONDS = 30.0
_CHECK_PAUSES = (0.1, 0.4, 1.0)
_MAX_QUOTED = 300
_OVERFLOW_WORDS = ("context length", "context size", "maximum model length")


class StatusError(ServiceError):
    """The server answered with a status other than 200."""

    status: int


class Connection:
    """The requests to one server. Nothing that it returns or raises holds the key."""

    def __init__(
        self,
        destination: Destination,
        *,
        timeout: float,
        api_key: str | None,
        transport: "httpx.BaseTransport | None",
    ) -> None:
        self._destination = destination
        self._timeout = timeout
        self._api_key = api_key
        self._urls: dict[str, list[httpx.URL]] = {}
        name = f"[{destination.name}]" if ":" in destination.name else destination.name
        self._headers = {"Host": f"{name}:{destination.port}", "Content-Type": "application/json"}
        if api_key:
            if not (api_key.isascii() and api_key.isprintable()):
                raise InputError("MODEL_API_KEY holds a character that no key has.")
            self._headers["Authorization"] = f"Bearer {api_key}"
        self._client = HttpClient(
            "The model server",
            Cause.SERVER_UNREACHABLE,
            tls=destination.scheme == "https",
            transport=transport,
        )

    def close(self) -> None:
        self._client.close()

    def check(self, path: str, kind: type[T], body: object = None) -> T:
        """Ask about the server or a model. It changes nothing, so a hiccup is tried again."""
        timeout = min(self._timeout, _CHECK_SECONDS)
        for pause in _CHECK_PAUSES:
            try:
                return self._exchange(path, kind, body, timeout)
            except ServiceError as error:
                if not _is_hiccup(error):
                    raise
            time.sleep(pause)
        return self._exchange(path, kind, body, timeout)

    def infer(self, path: str, kind: type[T], body: object) -> T:
        """Ask a model, exactly once."""
        return self._exchange(path, kind, body, self._timeout)

    def _exchange(self, path: str, kind: type[T], body: object, timeout: float) -> T:
        reply = self._send(path, body, timeout)
        if 300 <= reply.status < 400:
            raise InputError(
                "The model server answered with a redirect, which is never followed.",
                Cause.DESTINATION_REFUSED,
            )
        if reply.status != 200:
            text = reply.body.decode(errors="replace")
            error = StatusError(
                f"The model server answered {reply.status}{self._quote(text)}",
                _cause(reply.status, text),
            )
            error.status = reply.status
            raise error
        try:
            return structure(reply.json(self._api_key), kind, "its form", extra_keys=True)
        except InputError as error:
            raise ServiceError(
                f"The model server's reply is unusable{self._quote(str(error))}", Cause.SERVER_ERROR
            ) from None

    def _quote(self, text: str) -> str:
        """A server that was sent a key is never quoted: it can cut, mask or encode the key."""
        return "." if self._api_key or not text.strip() else f": {text.strip()[:_MAX_QUOTED]}"

    def _send(self, path: str, body: object, timeout: float) -> HttpReply:
        import httpx

        to = self._destination
        if path not in self._urls:
            self._urls[path] = [
                httpx.URL(scheme=to.scheme, host=address, port=to.port, path=to.path + path)
                for address in to.addresses
            ]
        content = None if body is None else json.dumps(body, separators=(",", ":")).encode()
        for url in self._urls[path]:
            request = httpx.Request(
                "GET" if body is None else "POST",
                url,
                headers=self._headers,
                content=content,
                extensions={"sni_hostname": to.name},
            )
            try:
                return self._client.send(request, timeout)
            except NotConnectedError as error:
                problem = error  # Nothing was sent, so the name's next address is no retry.
        raise problem


def _is_hiccup(error: ServiceError) -> bool:
    if isinstance(error, StatusError):
        return error.status >= 500
    return error.cause is Cause.SERVER_UNREACHABLE and not isinstance(error, NotConnectedError)


def _cause(status: int, text: str) -> Cause:
    if status == 403 and "remote model" in text:
        return Cause.CLOUD_MODEL
    if status in (401, 403):
        return Cause.MODEL_KEY_REFUSED
    if status == 404:
        return Cause.MODEL_NOT_INSTALLED if "model" in text else Cause.WRONG_BACKEND
    if status == 400 and any(words in text for words in _OVERFLOW_WORDS):
        return Cause.CONTEXT_OVERFLOW
    return Cause.SERVER_ERROR
