"""The one loop: arms take turns over blocks of cases, until the advice is settled."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from attrs import frozen

from crossfoot.scoring import Contest

from ._results import Results
from ._suite import Attempt, Case, Grade, Input, Label, Output

T = TypeVar("T")
R = TypeVar("R")

# Loading a model is slow, so a run that may stop early still keeps each for this many cases.
_CASES_BETWEEN_LOOKS = 8


@frozen(kw_only=True)
class Loop(Generic[Input, Label, Output, Grade]):
    results: Results[Input, Label, Output, Grade]
    attempt: Callable[[str, Case[Input, Label]], list[Attempt[Output, Grade]]]
    """An arm's repeats on a case."""
    check: Callable[[str], None]
    """Runs after each of an arm's requests if the policy is strict, or else after its turn."""
    keep: Callable[[Case[Input, Label], list[Attempt[Output, Grade]]], None]
    concurrency: int

    def run(self) -> None:
        results, design, policy = self.results, self.results.design, self.results.suite.policy
        lineup = results.lineup
        if design.until_decided:
            cases = sorted(results.cases, key=lambda c: (c.label is None, results.places[c.id]))
            block = _CASES_BETWEEN_LOOKS
        else:
            cases, block = list(results.suite.order(results.cases)), len(results.cases)
        running = list(lineup.arms)
        standings = results.new_standings(failed_score=policy.failed_score)
        for batch in _batches(cases, max(1 if policy.alternates else block, self.concurrency)):
            for arm in running:
                self._take_turn(arm, batch)
            # So that neither arm always goes first, and the last model is still loaded.
            running.reverse()
            if not (design.until_decided and lineup.candidates):
                continue
            for case in batch:
                if case.label is not None:
                    standings.add(results.trials_of(case))
            contest = Contest(standings)
            if contest.settled:
                return
            if len(lineup.candidates) > 1:
                running = [arm for arm in running if arm in (lineup.free, *contest.contenders)]

    def _take_turn(self, arm: str, batch: Sequence[Case[Input, Label]]) -> None:
        is_strict = self.results.suite.policy.strict
        for part in _batches(batch, self.concurrency if is_strict else len(batch)):
            made: Any = _each(partial(self.attempt, arm), part, self.concurrency)
            if is_strict:
                made = list(made)
                self.check(arm)
            for case, attempts in zip(part, made, strict=True):
                self.keep(case, attempts)
        if not is_strict:
            self.check(arm)


def _batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _each(work: Callable[[T], R], batch: Sequence[T], concurrency: int) -> Iterator[R]:
    if concurrency == 1:
        yield from map(work, batch)
        return
    from multiprocessing.pool import ThreadPool

    # Unlike an executor's, these threads do not make Ctrl-C wait for the calls in flight.
    with ThreadPool(concurrency) as pool:
        yield from pool.imap(work, batch)
