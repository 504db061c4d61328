"""One response for each query of a case, so that every arm sees the same results."""

import threading
import time
from functools import cached_property

from crossfoot.core import (
    Capture,
    Cause,
    Hit,
    InputError,
    Journal,
    Query,
    Search,
    ServiceError,
    digest,
    is_catalog,
    structure,
    unstructure,
)

_IS_CATALOG = "search is a catalogue"


class CapturedSearch:
    """Asks `live` once for each query, and saves the response in `journal` as it arrives.

    With no `live` it replays. With both it resumes, and only a saved failure is asked again.
    """

    def __init__(self, live: Search | None, journal: Journal | None, case: str) -> None:
        self._live = live
        self._journal = journal
        self._case = case
        self._captures: dict[Query, Capture] = {}
        self._lock = threading.Lock()

    @cached_property
    def is_catalog(self) -> bool:
        """That of `live`. It is recorded, so that a replay decides as the run did."""
        if self._live is None:
            return bool(self._journal and self._journal.get(_IS_CATALOG))
        if self._journal and bool(self._journal.get(_IS_CATALOG)) != is_catalog(self._live):
            self._journal.put(_IS_CATALOG, is_catalog(self._live))
        return is_catalog(self._live)

    @property
    def captures(self) -> tuple[Capture, ...]:
        """In the order in which they were first asked for."""
        with self._lock:
            return tuple(self._captures.values())

    def search(self, query: Query) -> tuple[Hit, ...]:
        with self._lock:
            if query not in self._captures:
                self._captures[query] = self._obtain(query)
            capture = self._captures[query]
        if capture.failure:
            raise ServiceError(capture.failure.detail, capture.failure.cause)
        return capture.hits

    def _obtain(self, query: Query) -> Capture:
        key = digest(["search", self._case, query.text, query.site])
        saved = self._journal.get(key) if self._journal else None
        if saved is not None:
            capture = structure(saved, Capture, "A recorded search")
            if self._live is None or capture.failure is None:
                return capture
        if self._live is None:
            raise InputError("This search is not in the recording.", Cause.NOT_RECORDED)
        capture = _ask(self._live, query)
        if self._journal:
            self._journal.put(key, unstructure(capture))
        return capture


def _ask(live: Search, query: Query) -> Capture:
    started = time.perf_counter()
    try:
        hits, failure = tuple(live.search(query)), None
    except ServiceError as error:
        hits, failure = (), error.failure
    seconds = round(time.perf_counter() - started, 4)
    return Capture(query=query, hits=hits, failure=failure, seconds=seconds)
