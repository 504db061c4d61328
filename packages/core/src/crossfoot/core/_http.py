"""The one HTTP client, for model servers, search providers and Clairic."""

import threading
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from attrs import field, frozen

from ._convert import parse_json
from ._errors import Cause, ServiceError
from ._files import MIB

if TYPE_CHECKING:
    import socket

    import httpx

MAX_REPLY_BYTES = 8 * MIB
_CONNECT_SECONDS = 10.0
_WATCH_SECONDS = 0.1
_SHORTEST_SECRET = 8
"""A shorter key, such as vLLM's usual EMPTY, can be a word of a true answer."""
_NEW_STREAM_EVENTS = ("connection.connect_tcp.complete", "connection.start_tls.complete")


@frozen(kw_only=True)
class HttpReply:
    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)

    def json(self, secret: str | None) -> Any:
        """The body, without the request's secret if it was echoed. Raises `InputError`."""
        data = parse_json(self.body, "JSON")
        return _without(secret, data) if secret and len(secret) >= _SHORTEST_SECRET else data


class NotConnectedError(ServiceError):
    """No connection was made, so nothing was sent."""


class HttpClient:
    """Bounds each exchange in time and size. Its errors quote neither request nor reply.

    It uses httpx's transport without httpx's client, so it cannot follow a redirect or a proxy, or
    log an address. `service` names the other side in errors, and `unreachable` is their cause.
    Threads may share it.
    """

    def __init__(
        self,
        service: str,
        unreachable: Cause,
        *,
        tls: bool,
        transport: "httpx.BaseTransport | None" = None,
    ) -> None:
        import ssl

        import httpx

        self._service = service
        self._unreachable = unreachable
        self._transport = transport
        self._idle: list[_Channel] = []
        self._watchdog = _Watchdog()
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        # Loading the trusted certificates is slow, and plain http has no use for them.
        if tls and transport is None:
            self._tls = httpx.create_ssl_context(trust_env=False)
            self._tls.load_default_certs()

    def send(self, request: "httpx.Request", timeout: float) -> HttpReply:
        """Make the request once. Any status is a reply; anything less raises `ServiceError`."""
        import httpx

        channel = self._take_channel()
        waits = dict.fromkeys(("read", "write", "pool"), timeout)
        request.extensions["timeout"] = waits | {"connect": min(timeout, _CONNECT_SECONDS)}
        request.extensions["trace"] = channel.note_socket
        # Uncompressed, so that the limit on a reply's size is a limit on memory.
        request.headers["Accept-Encoding"] = "identity"
        self._watchdog.watch(channel, timeout)
        try:
            reply = self._exchange(channel, request)
            if not channel.is_cut:
                return reply
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise NotConnectedError(
                f"{self._service} cannot be reached ({_why_not_connected(error)}).",
                self._unreachable,
            ) from None
        except (httpx.TransportError, UnicodeError) as error:
            if not (channel.is_cut or isinstance(error, httpx.TimeoutException)):
                raise ServiceError(
                    f"{self._service} broke off the connection ({type(error).__name__}).",
                    self._unreachable,
                ) from None
        finally:
            self._watchdog.release(channel)
            channel.is_cut = False
            self._idle.append(channel)
        raise ServiceError(f"{self._service} gave no answer within {timeout:g} s.", Cause.TIMEOUT)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().transport.close()

    def _take_channel(self) -> "_Channel":
        import httpx

        try:
            return self._idle.pop()
        except IndexError:
            one = httpx.Limits(max_connections=1)
            return _Channel(self._transport or httpx.HTTPTransport(verify=self._tls, limits=one))

    def _exchange(self, channel: "_Channel", request: "httpx.Request") -> HttpReply:
        body = bytearray()
        with closing(channel.transport.handle_request(request)) as response:
            if response.headers.get("Content-Encoding", "identity") != "identity":
                raise ServiceError(
                    f"{self._service} compressed its reply unasked.", self._unreachable
                )
            for chunk in response.iter_bytes():
                if channel.is_cut:
                    break
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise ServiceError(
                        f"{self._service} sent more than {MAX_REPLY_BYTES // MIB} MiB.",
                        Cause.REPLY_TOO_LARGE,
                    )
        return HttpReply(status=response.status_code, headers=response.headers, body=bytes(body))


class _Channel:
    """A transport with at most one connection, so that we know which socket a request is on."""

    def __init__(self, transport: "httpx.BaseTransport") -> None:
        self.transport = transport
        self.is_cut = False
        self._socket: socket.socket | None = None

    def note_socket(self, event: str, info: dict[str, Any]) -> None:
        if event in _NEW_STREAM_EVENTS:
            self._socket = info["return_value"].get_extra_info("socket")
            if self.is_cut:
                self.cut()

    def cut(self) -> None:
        import socket

        self.is_cut = True
        if self._socket is not None:
            with suppress(OSError):
                # The plain socket's method, since a TLS socket's is unsafe beside a reader.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


class _Watchdog:
    """Cuts overdue channels. httpx times each read alone, so a trickle would never end.

    One thread serves all requests, and ends when there are none: a timer for each would double
    the CPU time of a call.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._deadlines: dict[_Channel, float] = {}
        self._thread: threading.Thread | None = None

    def watch(self, channel: _Channel, seconds: float) -> None:
        with self._lock:
            self._deadlines[channel] = time.monotonic() + seconds
            # A fork, as in a pre-forking web server, leaves the thread behind.
            if self._thread is None or not self._thread.is_alive():
                self._thread = threading.Thread(target=self._patrol, daemon=True)
                self._thread.start()

    def release(self, channel: _Channel) -> None:
        with self._lock:
            del self._deadlines[channel]

    def _patrol(self) -> None:
        while True:
            threading.Event().wait(_WATCH_SECONDS)
            with self._lock:
                if not self._deadlines:
                    self._thread = None
                    return
                for channel, deadline in self._deadlines.items():
                    if time.monotonic() > deadline:
                        channel.cut()


def _why_not_connected(error: BaseException) -> str:
    """The operating system's words, which hold nothing of the request."""
    cause: BaseException | None = error
    while cause is not None and not isinstance(cause, OSError):
        cause = cause.__cause__ or cause.__context__
    return (cause and cause.strerror) or type(error).__name__


def _without(secret: str, data: Any) -> Any:
    match data:
        case str():
            return data.replace(secret, "[key]")
        case list():
            return [_without(secret, item) for item in data]
        case dict():
            return {_without(secret, key): _without(secret, value) for key, value in data.items()}
    return data
