"""Progress with the time remaining: a bar on a terminal, and occasional lines elsewhere."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TextIO

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(label: str, total: int, stream: TextIO) -> Iterator[Callable[[], None]]:
    """Gives a function to call, from any thread, after each of `total` steps."""
    if not stream.isatty():
        yield _Lines(label, total, stream).advance
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=Console(file=stream),
        transient=True,
        refresh_per_second=2,
        # The default of 30 s is shorter than one call to a large model.
        speed_estimate_period=3600,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


class _Lines:
    def __init__(self, label: str, total: int, stream: TextIO) -> None:
        self._label, self._total, self._stream = label, total, stream
        self._started = self._shown = time.monotonic()
        self._done = 0
        self._lock = threading.Lock()

    def advance(self) -> None:
        with self._lock:
            self._done += 1
            now = time.monotonic()
            if now - self._shown >= _SECONDS_BETWEEN_LINES:
                self._shown = now
                left = (now - self._started) / self._done * (self._total - self._done)
                self._stream.write(
                    f"{self._label}: {self._done}/{self._total}, "
                    f"about {timedelta(seconds=round(left))} left\n"
                )
                self._stream.flush()
