"""Keeps a key out of a successful reply, which is recorded and shown."""

from typing import Any

_SHORTEST_SECRET = 8
"""A shorter key, such as vLLM's usual EMPTY, can be a word of a true answer."""


def without_secret(data: Any, secret: str | None) -> Any:
    """Parsed JSON, with the secret replaced wherever a service echoed it."""
    if secret is None or len(secret) < _SHORTEST_SECRET:
        return data
    match data:
        case str():
            return data.replace(secret, "[key]")
        case list():
            return [without_secret(item, secret) for item in data]
        case dict():
            return {without_secret(k, secret): without_secret(v, secret) for k, v in data.items()}
    return data
