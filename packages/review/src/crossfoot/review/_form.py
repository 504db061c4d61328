"""What a suite gives the page: how a case is shown, and where its answer is saved."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Protocol, TypeVar

T = TypeVar("T")

Typed = Mapping[str, str]
"""The values that a form sent. There are none when a case is first shown."""
Undo = Callable[[], None]

CANNOT_TELL = "cannot tell"
"""In place of a label: a person has looked, and the case counts for nothing."""


class LabelForm(Protocol):
    template: Path
    """It extends `case.html`, and gets the result of `view` as `view`."""

    def view(self, case: str, typed: Typed) -> object: ...

    def stored(self, case: str) -> object:
        """What the user's files hold for the case at this moment, as a record or plain data."""

    def label(self, case: str) -> object:
        """The same as its suite scores it, or `CANNOT_TELL`. None if there is no label."""

    def save(self, case: str, typed: Typed) -> Undo:
        """Write an answer. Raises `InputError`, having changed nothing, if it is unfit."""

    def picture(self, case: str, number: int) -> bytes | None:
        """One of the case's JPEGs, counted from 0."""
        return None


def watched(path: Path, read: Callable[[], T]) -> Callable[[], T]:
    """`read`, which is called again only when the file has changed."""
    cached = lru_cache(maxsize=1)(lambda state: read())

    def current() -> T:
        state = path.stat() if path.exists() else None
        return cached(state and (state.st_ino, state.st_size, state.st_ctime_ns))

    return current
