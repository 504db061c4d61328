"""Finding documents, and spreading the work on them over processes when that pays."""

import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from crossfoot.core import MIB, InputError, read_json
from crossfoot.documents import DOCUMENT_SUFFIXES as DOCUMENT_SUFFIXES
from crossfoot.documents import PAGED_SUFFIXES
from crossfoot.runner import open_executor, progress, surviving_crashes

T = TypeVar("T")
R = TypeVar("R")

CRASHED = "reading it ended its process, probably for lack of memory"
_FIXTURE_KEYS = {"expected", "expect_review", "expect_reasons"}
_LARGEST_FIXTURE = 16 * MIB

# Rough seconds of work. They only decide how it is shared out.
_TEXT_SECONDS = 0.003
_PDF_SECONDS = 0.02
_SCAN_SECONDS = 1.5
_SMALLEST_SCAN_BYTES = 100_000
_WORTH_SPAWNING = 2.0
_WORTH_FORKING = 0.6
_BATCH_SECONDS = 0.05


def find_files(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The files named and those under the folders named; and what is passed over among them.

    That is whatever is hidden, and the JSON file of a fixture.
    """
    files: list[Path] = []
    passed_over: list[Path] = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found, before = list(_walk(path)), len(files)
        stems = {one.with_suffix("") for one in found if one.suffix.lower() in DOCUMENT_SUFFIXES}
        for one in found:
            is_label = one.suffix == ".json" and one.with_suffix("") in stems and _is_fixture(one)
            (passed_over if is_label or one.name.startswith(".") else files).append(one)
        if len(files) == before:
            raise InputError(f"{path}: no documents in this folder")
    return files, passed_over


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files with these suffixes in a folder and its subfolders, apart from hidden ones."""
    paths = []
    for path in _walk(folder):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            raise InputError(f"{path}: this folder cannot be opened")
        if path.suffix.lower() in suffixes:
            paths.append(path)
    return paths


def _walk(folder: Path) -> Iterator[Path]:
    """A folder's files by name, then each subfolder's, so that an original precedes its archive.

    A subfolder that is hidden or cannot be opened is given as itself. Links are followed once.
    """
    pending, seen = [folder], set()
    while pending:
        parent = pending.pop()
        if (real := parent.resolve()) in seen:
            continue
        seen.add(real)
        try:
            entries = sorted(parent.iterdir(), key=lambda path: (path.stem, path.suffix))
            subfolders = {path for path in entries if path.is_dir() and path.name[0] != "."}
        except OSError as error:
            if parent is folder:
                raise InputError(f"{folder}: {error.strerror}") from None
            yield parent
            continue
        yield from (path for path in entries if path not in subfolders)
        pending += sorted(subfolders, reverse=True)


def map_documents(
    work: Callable[[T], R],
    jobs: Sequence[T],
    paths: Sequence[Path],
    scheduler: str | None,
    crashed: Callable[[T], R],
    *,
    here: bool = False,
) -> Iterator[R]:
    """`work` on each job, in order. `paths` holds each job's document.

    `here` keeps the work in this process, as a connection to a model needs.
    """
    costs = [_seconds(path) for path in paths]
    fork = not scheduler and sys.platform == "linux" and threading.active_count() == 1
    results: Iterable[R] = map(work, jobs)
    shareable = sum(costs) - max(costs, default=0)
    if not here and (scheduler or shareable >= (_WORTH_FORKING if fork else _WORTH_SPAWNING)):
        batches = _batches(jobs, costs)
        # Forked workers inherit the labels and country names that the first batch loads.
        ready = _each(work, batches.pop(0)) if fork and costs[0] < _SCAN_SECONDS else []
        start = partial(open_executor, scheduler, jobs=len(batches), fork=fork)
        done = surviving_crashes(start, partial(_each, work), batches, partial(_each, crashed))
        # Taking a batch forks the workers, before the progress bar has a thread to be copied.
        results = chain(ready, next(done, []) if fork else [], chain.from_iterable(done))
    with progress("Reading", len(jobs), sys.stderr) as advance:
        for result in results:
            yield result
            advance()


def _is_fixture(path: Path) -> bool:
    with suppress(InputError):
        keys = read_json(path, limit=_LARGEST_FIXTURE) if path.is_file() else None
        return isinstance(keys, dict) and not _FIXTURE_KEYS.isdisjoint(keys)
    return False


def _seconds(path: Path) -> float:
    suffix = path.suffix.lower()
    if suffix in (".pdf", ".eml"):
        is_large = path.is_file() and path.stat().st_size >= _SMALLEST_SCAN_BYTES
        return _SCAN_SECONDS if is_large else _PDF_SECONDS
    return _SCAN_SECONDS if suffix in PAGED_SUFFIXES else _TEXT_SECONDS


def _batches(jobs: Sequence[T], costs: Sequence[float]) -> list[list[T]]:
    batches: list[list[T]] = []
    load = _BATCH_SECONDS
    for job, cost in zip(jobs, costs, strict=True):
        if load + cost > _BATCH_SECONDS:
            batches.append([])
            load = 0
        batches[-1].append(job)
        load += cost
    return batches


def _each(work: Callable[[T], R], jobs: Sequence[T]) -> list[R]:
    return [work(job) for job in jobs]
