"""Finding documents, and spreading the work on them over processes when that pays."""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from crossfoot.core import InputError
from crossfoot.runner import in_order, open_executor, progress

T = TypeVar("T")
R = TypeVar("R")

_TEXT_SUFFIXES = (".txt", ".html", ".htm")
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".heic", ".heif", ".tif", ".tiff")
DOCUMENT_SUFFIXES = (*_TEXT_SUFFIXES, ".pdf", *_IMAGE_SUFFIXES)

# Rough seconds of work. They only decide how it is shared out.
_TEXT_SECONDS = 0.001
_PDF_SECONDS = 0.02
_SCAN_SECONDS = 1.5
_SMALLEST_SCANNED_PDF = 100_000
_WORTH_PROCESSES = 2.0
_BATCH_SECONDS = 0.1


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    try:
        paths = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    return [p for p in paths if p.suffix.lower() in suffixes and not p.name.startswith(".")]


def map_documents(
    work: Callable[[T], R], jobs: Sequence[T], paths: Sequence[Path], scheduler: str | None
) -> Iterator[R]:
    """`work` on each job, in order. `paths` holds each job's document."""
    costs = [_seconds(path) for path in paths]
    with progress("Reading", len(jobs), sys.stderr) as advance:
        if scheduler is None and sum(costs) < _WORTH_PROCESSES:
            for job in jobs:
                yield work(job)
                advance()
            return
        batches = _batches(jobs, costs)
        with open_executor(scheduler, jobs=len(batches)) as executor:
            for results in in_order(executor, partial(_each, work), batches):
                for result in results:
                    yield result
                    advance()


def _seconds(path: Path) -> float:
    suffix = path.suffix.lower()
    if suffix in _TEXT_SUFFIXES:
        return _TEXT_SECONDS
    is_text_layer = (
        suffix == ".pdf" and path.is_file() and path.stat().st_size < _SMALLEST_SCANNED_PDF
    )
    return _PDF_SECONDS if is_text_layer else _SCAN_SECONDS


def _batches(jobs: Sequence[T], costs: Sequence[float]) -> list[list[T]]:
    batches: list[list[T]] = []
    load = _BATCH_SECONDS
    for job, cost in zip(jobs, costs, strict=True):
        if load >= _BATCH_SECONDS:
            batches.append([])
            load = 0
        batches[-1].append(job)
        load += cost
    return batches


def _each(work: Callable[[T], R], jobs: Sequence[T]) -> list[R]:
    return [work(job) for job in jobs]
