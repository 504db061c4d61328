"""JSON over HTTP to one checked destination."""

import json
from typing import TYPE_CHECKING, Any

from crossfoot.core import Cause, InputError, ServiceError, parse_json, read_reply, within

from ._destination import Destination

if TYPE_CHECKING:
    import httpx

_CONNECT_SECONDS = 10.0
_LOOKUP_SECONDS = 30.0


class Connection:
    """Uses httpx's transport without its client, so nothing can follow a redirect or a proxy."""

    def __init__(
        self,
        destination: Destination,
        *,
        timeout: float,
        api_key: str | None,
        transport: "httpx.BaseTransport | None",
    ) -> None:
        import ssl

        import httpx

        self._destination = destination
        self._timeout = timeout
        self._urls: dict[str, list[httpx.URL]] = {}
        name = f"[{destination.name}]" if ":" in destination.name else destination.name
        self._headers = {"Host": f"{name}:{destination.port}", "Content-Type": "application/json"}
        if api_key:
            if not (api_key.isascii() and api_key.isprintable()):
                raise InputError("MODEL_API_KEY holds a character that no key has.")
            self._headers["Authorization"] = f"Bearer {api_key}"
        # Loading the trusted certificates is slow, and plain http has no use for them.
        tls = (
            ssl.create_default_context()
            if destination.scheme == "https"
            else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        )
        self._transport = transport or httpx.HTTPTransport(verify=tls, trust_env=False)

    def close(self) -> None:
        self._transport.close()

    def get(self, path: str) -> dict[str, Any]:
        return self._exchange("GET", path, None, min(self._timeout, _LOOKUP_SECONDS))

    def post(self, path: str, body: object) -> dict[str, Any]:
        content = json.dumps(body, separators=(",", ":")).encode()
        return self._exchange("POST", path, content, self._timeout)

    def _exchange(
        self, method: str, path: str, content: bytes | None, timeout: float
    ) -> dict[str, Any]:
        import httpx

        try:
            response = self._send(method, path, content, timeout)
            try:
                assert isinstance(response.stream, httpx.SyncByteStream)
                body = read_reply(response.stream)
            finally:
                response.close()
        except httpx.TimeoutException:
            raise ServiceError(f"No answer within {timeout:g} s.", Cause.TIMEOUT) from None
        except httpx.TransportError as error:
            raise ServiceError(
                f"The model server broke off the connection ({type(error).__name__}).",
                Cause.SERVER_UNREACHABLE,
            ) from None
        if response.status_code != 200:
            raise _refusal(response.status_code, body.decode(errors="replace")[:300])
        try:
            reply = parse_json(body, "The model server's reply")
        except InputError as error:
            raise ServiceError(str(error), Cause.SERVER_ERROR) from None
        if not isinstance(reply, dict):
            raise ServiceError("The model server's reply is not an object.", Cause.SERVER_ERROR)
        return reply

    def _send(
        self, method: str, path: str, content: bytes | None, timeout: float
    ) -> "httpx.Response":
        import httpx

        to = self._destination
        if path not in self._urls:
            self._urls[path] = [
                httpx.URL(scheme=to.scheme, host=address, port=to.port, path=to.path + path)
                for address in to.addresses
            ]
        waits = dict.fromkeys(("read", "write", "pool"), timeout)
        extensions = {
            "timeout": waits | {"connect": min(timeout, _CONNECT_SECONDS)},
            "sni_hostname": to.name,
            **within(timeout),
        }
        for url in self._urls[path]:
            request = httpx.Request(
                method, url, headers=self._headers, content=content, extensions=extensions
            )
            try:
                return self._transport.handle_request(request)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                problem = error  # Nothing was sent, so the name's next address is no retry.
        raise ServiceError(
            f"Cannot connect to the model server ({problem}).", Cause.SERVER_UNREACHABLE
        )


def _refusal(status: int, text: str) -> InputError | ServiceError:
    if 300 <= status < 400:
        return InputError(
            "The model server answered with a redirect, which is never followed.",
            Cause.DESTINATION_REFUSED,
        )
    cause = Cause.SERVER_ERROR
    if status == 404 and "model" in text:
        cause = Cause.MODEL_NOT_INSTALLED
    elif status == 400 and ("context length" in text or "context size" in text):
        cause = Cause.CONTEXT_OVERFLOW
    return ServiceError(f"The model server answered {status}: {text}", cause)
