"""Limits on a service's reply. httpx times each read, so a trickle would otherwise never end."""

import time
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

from ._errors import Cause, ServiceError
from ._files import MIB

MAX_REPLY_BYTES = 8 * MIB
_NEW_STREAM_EVENTS = ("connection.connect_tcp.complete", "connection.start_tls.complete")
_LAST_CHANCE_SECONDS = 1e-6

# Not an argument, because a kept connection outlives the request that opened it.
_deadline: ContextVar[float] = ContextVar("deadline")


def within(seconds: float) -> dict[str, Any]:
    """The httpx `extensions` that end this thread's next exchange, headers and all, in time."""
    _deadline.set(time.monotonic() + seconds)
    return {"trace": _bound_reads}


def read_reply(chunks: Iterable[bytes]) -> bytes:
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise ServiceError(
                f"The reply is larger than {MAX_REPLY_BYTES // MIB} MiB.", Cause.REPLY_TOO_LARGE
            )
        if time.monotonic() > _deadline.get():
            raise ServiceError("The reply did not finish in time.", Cause.TIMEOUT)
    return bytes(body)


def _bound_reads(event: str, info: dict[str, Any]) -> None:
    if event in _NEW_STREAM_EVENTS:
        stream = info["return_value"]
        read = stream.read
        stream.read = lambda max_bytes, timeout=None: read(
            max_bytes, max(_deadline.get() - time.monotonic(), _LAST_CHANCE_SECONDS)
        )
