"""Run every arm on every case, in a fair order, with checks at the boundaries."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Generic, TypeVar

from attrs import frozen

from crossfoot.core import Cause, Failure, InputError, ServiceError
from crossfoot.scoring import DEFAULT_MARGIN, Judge, Outcome, Verdict

C = TypeVar("C")
R = TypeVar("R")


@frozen(kw_only=True)
class Trial(Generic[R]):
    """One arm on one case. A failure is a value here; each suite has its own policy for it."""

    result: R | None
    failure: Failure | None
    seconds: float


def run_arms(
    cases: Sequence[C],
    arms: Sequence[Callable[[C], R]],
    *,
    block: int = 1,
    concurrency: int = 1,
    check: Callable[[], None] = lambda: None,
    advance: Callable[[], None] = lambda: None,
) -> Iterator[tuple[C, list[Trial[R]]]]:
    """Yield each case with one trial for each arm. Work is done only as it is asked for.

    An arm takes `block` cases in a row (at least `concurrency`), and the order of the arms
    reverses from block to block. `check` runs before the first arm's turn and after every turn;
    what it raises ends the run. A `ServiceError` from an arm becomes that trial's failure.
    """
    size = max(block, concurrency)
    order = list(range(len(arms)))
    check()
    for start in range(0, len(cases), size):
        batch = cases[start : start + size]
        trials: dict[int, list[Trial[R]]] = {}
        for arm in order:
            trials[arm] = _each(partial(_try, arms[arm], advance), batch, concurrency)
            check()
        order.reverse()
        for position, case in enumerate(batch):
            yield case, [trials[arm][position] for arm in range(len(arms))]


def shuffled(cases: Sequence[C], seed: int) -> list[C]:
    """A seeded random order, without which stopping early would favour the first cases."""
    return random.Random(seed).sample(list(cases), len(cases))


@frozen(kw_only=True)
class Comparison(Generic[C, R]):
    verdict: Verdict
    trials: list[tuple[C, list[Trial[R]]]]


def compare(
    cases: Sequence[C],
    *,
    baseline: Callable[[C], R],
    candidate: Callable[[C], R],
    score: Callable[[C, R], float],
    margin: float = DEFAULT_MARGIN,
    until_decided: bool = False,
    seed: int = 0,
    concurrency: int = 1,
) -> Comparison[C, R]:
    """Compare any two functions. `score` gives 0 to 1, and an arm that raises scores 0."""
    tally = Judge(margin=margin, anytime=until_decided)
    ordered = shuffled(cases, seed) if until_decided else cases
    arms = [partial(_foreign, arm) for arm in (baseline, candidate)]
    done = []
    for case, trials in run_arms(ordered, arms, concurrency=concurrency):
        done.append((case, trials))
        tally.add(*(0.0 if t.failure else score(case, t.result) for t in trials))  # type: ignore[arg-type]
        if until_decided and tally.outcome is not Outcome.INCONCLUSIVE:
            break
    return Comparison(verdict=tally.verdict(), trials=done)


def _foreign(arm: Callable[[C], R], case: C) -> R:
    try:
        return arm(case)
    except (InputError, ServiceError):
        raise
    except Exception as error:
        raise ServiceError(f"{type(error).__name__}: {error}", Cause.ARM_FAILED) from error


def _try(arm: Callable[[C], R], advance: Callable[[], None], case: C) -> Trial[R]:
    started = time.perf_counter()
    result, failure = None, None
    try:
        result = arm(case)
    except ServiceError as error:
        failure = error.failure
    seconds = time.perf_counter() - started
    advance()
    return Trial(result=result, failure=failure, seconds=seconds)


def _each(work: Callable[[C], R], batch: Sequence[C], concurrency: int) -> list[R]:
    if concurrency == 1:
        return [work(case) for case in batch]
    from multiprocessing.pool import ThreadPool

    # Unlike an executor's, these threads do not make Ctrl-C wait for the calls in flight.
    with ThreadPool(concurrency) as pool:
        return list(pool.imap(work, batch))
