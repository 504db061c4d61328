"""Where the reading of many documents runs."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, TypeVar

from crossfoot.core import InputError, require_extra

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")

_MAX_IN_FLIGHT = 256


@contextmanager
def open_executor(
    scheduler: str | None = None, *, jobs: int | None = None, fork: bool = False
) -> Iterator["Executor"]:
    """A Dask cluster's executor, or else one local process for each core, at most `jobs`.

    `fork` starts processes much sooner. It is safe only on Linux, with no other thread running.
    """
    from concurrent.futures import BrokenExecutor

    if scheduler is not None:
        require_extra("distributed", package="runner", extra="dask")
        from distributed import Client, KilledWorker

        try:
            client = Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError):
            raise InputError(f"No Dask scheduler answers at {scheduler}.") from None
        with client:
            try:
                # Not pure: the same path may hold another file than last time.
                yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
            except KilledWorker:
                raise BrokenExecutor("Dask lost a worker") from None
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    context = get_context("fork" if fork else "spawn")
    leash, held_end = context.Pipe(duplex=False)
    executor = ProcessPoolExecutor(
        max(1, min(cores or 1, jobs or cores or 1)),
        mp_context=context,
        initializer=_follow,
        initargs=(leash, held_end),
    )
    with leash, held_end:
        try:
            yield executor
        except BaseException:
            held_end.close()  # A long scan in hand would keep Ctrl-C waiting.
            raise
        finally:
            executor.shutdown(cancel_futures=True)


def _follow(leash: "Connection", held_end: "Connection") -> None:
    """End this process when its parent lets go of a pipe, as it does even when it is killed."""

    def wait() -> None:
        leash.poll(None)
        os._exit(1)

    held_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def in_order(
    executor: "Executor",
    work: Callable[[T], R],
    inputs: Iterable[T],
    *,
    ahead: int = _MAX_IN_FLIGHT,
) -> Iterator[R]:
    """`executor.map`, but only `ahead` inputs are held at once, however large the archive."""
    pending: deque[Future[R]] = deque()
    for value in inputs:
        pending.append(executor.submit(work, value))
        if len(pending) >= ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def surviving_crashes(
    start: Callable[[], AbstractContextManager["Executor"]],
    work: Callable[[T], R],
    inputs: Iterable[T],
    crashed: Callable[[T], R],
) -> Iterator[R]:
    """`in_order` on an executor from `start`. An input that kills its worker gives `crashed`."""
    from concurrent.futures import BrokenExecutor

    pending = deque(inputs)
    on_trial = False
    while pending:
        try:
            with start() as executor:
                for result in in_order(executor, work, [pending[0]] if on_trial else list(pending)):
                    pending.popleft()
                    yield result
            on_trial = False
        except BrokenExecutor:
            # Any input in flight may be to blame, so the first is tried again by itself.
            if on_trial:
                yield crashed(pending.popleft())
            on_trial = not on_trial
