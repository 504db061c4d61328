"""The worker's side: running one task at a time, and ending itself when a task takes too much."""

import os
import pickle
import resource
import signal
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from attrs import frozen

from crossfoot.core import MIB, Cause, CrossfootError, DocumentError

OUT_OF_MEMORY = 86
"""The exit status of a worker that passed its limit."""

_MOST_KEPT = 1024 * MIB
_SECONDS_BETWEEN_CHECKS = 0.01
_IDLE_SECONDS_BETWEEN_CHECKS = 1


@frozen(kw_only=True)
class WorkerLimits:
    seconds: float
    """Of processor time, so that a busy machine gives the same results as an idle one."""
    memory: int
    """Bytes on top of what the worker held before."""


TEXT = WorkerLimits(seconds=20, memory=512 * MIB)
PICTURE = WorkerLimits(seconds=20, memory=1024 * MIB)
OCR = WorkerLimits(seconds=120, memory=1536 * MIB)


def serve(parent: int) -> None:
    """Answer pickled requests from standard input, until it closes or the parent is gone."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a decoder prints must not land among the replies.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A dump would hold the document.
    # The kernel ends the process on this signal, even inside native code.
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
    # There is a worker for each core already.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
    watchdog = _LimitKeeper(parent)
    watchdog.start()
    with suppress(ImportError):  # Nearly every worker will need it, and an early one has time now.
        import_module("._pdf", __package__)
    data, outcome = b"", None
    while True:
        pickle.dump((outcome, _resident() > _MOST_KEPT), replies)
        replies.flush()
        task, new_data, arguments, limits = pickle.load(sys.stdin.buffer)
        data = data if new_data is None else new_data
        watchdog.ceiling = _resident() + limits.memory
        watchdog.busy.set()
        signal.setitimer(signal.ITIMER_PROF, limits.seconds)
        try:
            outcome = task(data, *arguments)
        except CrossfootError as error:
            outcome = error
        except MemoryError:
            os._exit(OUT_OF_MEMORY)
        except ImportError as error:
            outcome = RuntimeError(f"A library for reading documents does not load: {error}")
        except Exception as error:  # Decoders raise errors of every type on strange files.
            problem = f"reading it failed ({type(error).__name__})"
            outcome = DocumentError(problem, Cause.SOURCE_UNREADABLE)
        signal.setitimer(signal.ITIMER_PROF, 0)
        watchdog.busy.clear()


class _LimitKeeper(threading.Thread):
    """Watches memory and the parent, since macOS has no kernel limit or signal for either."""

    def __init__(self, parent: int) -> None:
        super().__init__(daemon=True)
        self._parent = parent
        self.busy = threading.Event()
        self.ceiling = 0

    def run(self) -> None:
        while os.getppid() == self._parent:
            if self.busy.wait(_IDLE_SECONDS_BETWEEN_CHECKS) and _resident() > self.ceiling:
                os._exit(OUT_OF_MEMORY)
            time.sleep(_SECONDS_BETWEEN_CHECKS)
        os._exit(0)


def _resident() -> int:
    """The bytes that this process holds, or on macOS the most that it has held."""
    if sys.platform == "linux":
        # Linux would start the peak at the parent's size.
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * resource.getpagesize()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
