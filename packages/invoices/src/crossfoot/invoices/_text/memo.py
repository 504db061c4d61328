"""Remembering what a short line of text was parsed as."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Concatenate, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")

_LONGEST = 200
_MOST = 4096


def remembered(parse: Callable[Concatenate[str, P], T]) -> Callable[Concatenate[str, P], T]:
    """Several rules ask about the same cell, and a supplier's documents share most of theirs.

    Long text is never kept, so the memory has a fixed bound. Results must not be changed.
    """
    recall = cast(Callable[Concatenate[str, P], T], lru_cache(maxsize=_MOST)(parse))

    @wraps(parse)
    def parse_once(text: str, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return (recall if len(text) <= _LONGEST else parse)(text, *args, **kwargs)

    return parse_once
