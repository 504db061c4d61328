"""The processes that untrusted files are decoded in: one for each core at most, and reused."""

import os
import pickle
import selectors
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from crossfoot.core import MIB, Cause, DocumentError, InputError

from ._limits import OUT_OF_MEMORY, WorkerLimits

R = TypeVar("R")

# Not multiprocessing, which would import the caller's main module and refuses to start in Dask.
_START = (
    "import sys; parent, *sys.path[:] = sys.argv[1:];"
    "from crossfoot.documents._limits import serve; serve(int(parent))"
)
_START_SECONDS = 60
_PATIENCE = 10
"""A worker that is stuck uses no processor time, so the clock ends it at this multiple."""


def in_worker(limits: WorkerLimits, task: Callable[..., R], data: bytes, *arguments: object) -> R:
    """`task(data, *arguments)` in a worker. Passing a limit, or a crash, is a `DocumentError`."""
    pool = _pool
    with pool.places:
        worker = pool.take(data)
        try:
            outcome, is_swollen = worker.call(limits, task, data, arguments)
        except BaseException:
            worker.end()
            raise
        if is_swollen:
            worker.end()
        else:
            pool.give_back(worker)
    if isinstance(outcome, Exception):
        raise outcome
    result: R = outcome
    return result


def start_worker() -> None:
    """Start a worker without waiting for it, so that the first PDF or image is read sooner."""
    _pool.give_back(_pool.take(b""))


class _Worker:
    def __init__(self) -> None:
        from multiprocessing.util import Finalize

        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(os.getpid()), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,  # Ctrl-C is the parent's to handle.
        )
        # Unlike atexit, this also runs when the parent is itself in a pool of processes.
        self.end = Finalize(self, _end, (self.process,), exitpriority=0)
        self.holds: bytes | None = None

    def call(
        self,
        limits: WorkerLimits,
        task: Callable[..., Any],
        data: bytes,
        arguments: tuple[object, ...],
    ) -> Any:
        assert self.process.stdin
        if self.holds is None:
            self._await_start()
        # A long scan is sent once, and not once for each page and each second look.
        request = (task, None if data is self.holds else data, arguments, limits)
        self.holds = data
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            return self._reply(_PATIENCE * limits.seconds)
        except TimeoutError:
            raise _ended_by(-signal.SIGPROF, limits) from None
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            self.end()
            raise _ended_by(self.process.returncode, limits) from None

    def _await_start(self) -> None:
        try:
            self._reply(_START_SECONDS)
        except (EOFError, pickle.UnpicklingError, TimeoutError):
            raise InputError(
                f"No process for reading documents starts with {sys.executable}. "
                "Set sys.executable to this environment's Python."
            ) from None

    def _reply(self, seconds: float) -> Any:
        assert self.process.stdout
        with selectors.DefaultSelector() as waiting:
            waiting.register(self.process.stdout, selectors.EVENT_READ)
            if not waiting.select(seconds):
                raise TimeoutError
        return pickle.load(self.process.stdout)


class _Pool:
    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        # Two at least, so that one slow file does not hold up every other request.
        self.places = threading.Semaphore(max(cores or 1, 2))
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    def take(self, data: bytes) -> _Worker:
        with self._lock:
            self._idle = [worker for worker in self._idle if worker.process.poll() is None]
            self._idle.sort(key=lambda worker: worker.holds is data)
            if self._idle:
                return self._idle.pop()
        return _Worker()

    def give_back(self, worker: _Worker) -> None:
        with self._lock:
            self._idle.append(worker)


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with suppress(BrokenPipeError), process:
        pass
    process.wait()


def _ended_by(status: int, limits: WorkerLimits) -> DocumentError:
    if status == OUT_OF_MEMORY:
        problem = f"reading it takes more than the limit of {limits.memory // MIB} MiB of memory"
    elif status == -signal.SIGPROF:
        problem = f"reading it takes more than the limit of {limits.seconds:g} seconds"
    else:
        return DocumentError("it crashed its reader", Cause.SOURCE_UNREADABLE)
    return DocumentError(problem, Cause.SOURCE_TOO_LARGE)


def _start_afresh() -> None:
    """A forked server must not share its parent's workers."""
    global _pool
    _pool = _Pool()


_pool = _Pool()
os.register_at_fork(after_in_child=_start_afresh)
