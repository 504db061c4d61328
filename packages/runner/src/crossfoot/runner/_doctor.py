"""Checks that say what to fix before a run costs anything."""

from collections.abc import Callable
from typing import TextIO, TypeVar

from crossfoot.core import CrossfootError, printable

from ._errors import explain

T = TypeVar("T")


class Checkup:
    """Writes one line for each check, and goes on after a failed one."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.healthy = True

    def check(self, subject: str, probe: Callable[[], T], describe: Callable[[T], str]) -> T | None:
        """The probe's result, or None when it raised one of our errors."""
        try:
            found = probe()
        except CrossfootError as error:
            self.healthy = False
            self._say("FIX", subject, explain(error))
            return None
        self.confirm(subject, describe(found))
        return found

    def confirm(self, subject: str, text: str) -> None:
        self._say("ok", subject, text)

    def skip(self, subject: str, reason: str) -> None:
        self._say("skip", subject, reason)

    def _say(self, state: str, subject: str, text: str) -> None:
        self._stream.write(f"{state:<5} {printable(subject)}: {printable(text)}\n")
