"""Where the reading of many documents runs."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from crossfoot.core import Cause, InputError, require_extra

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")
R = TypeVar("R")

_MAX_IN_FLIGHT = 256


@contextmanager
def open_executor(scheduler: str | None = None, *, jobs: int | None = None) -> Iterator["Executor"]:
    """A Dask cluster's executor, or else one local process for each core, at most `jobs`."""
    if scheduler is not None:
        require_extra("distributed", package="runner", extra="dask")
        from distributed import Client

        try:
            client = Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError):
            raise InputError(f"No Dask scheduler answers at {scheduler}.") from None
        with client:
            # Not pure: the same path may hold another file than last time.
            yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        return
    import signal
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    executor = ProcessPoolExecutor(
        max(1, min(cores or 1, jobs or cores or 1)),
        # Forking would copy PDFium's and the progress bar's locks in whatever state they are.
        mp_context=get_context("spawn"),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        yield executor
    except BrokenExecutor:
        raise InputError(
            "A worker process died, probably for lack of memory.", Cause.SOURCE_TOO_LARGE
        ) from None
    finally:
        executor.shutdown(cancel_futures=True)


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
