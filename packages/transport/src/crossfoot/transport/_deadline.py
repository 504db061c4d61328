"""A limit on a whole exchange. httpx times each read, so trickled headers would never end."""

import time
from contextvars import ContextVar
from typing import Any

deadline: ContextVar[float] = ContextVar("deadline")
"""When, by `time.monotonic`, this thread's exchange must be over."""

_NEW_STREAM_EVENTS = ("connection.connect_tcp.complete", "connection.start_tls.complete")
_LAST_CHANCE_SECONDS = 1e-6


def bound_reads(event: str, info: dict[str, Any]) -> None:
    """A `trace` extension that gives each read of a new connection only the time that is left."""
    if event in _NEW_STREAM_EVENTS:
        stream = info["return_value"]
        read = stream.read
        stream.read = lambda max_bytes, timeout=None: read(
            max_bytes, max(deadline.get() - time.monotonic(), _LAST_CHANCE_SECONDS)
        )
