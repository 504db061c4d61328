"""Which cases wait for a person, and how near the end is."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from attrs import frozen

from crossfoot.core import InputError
from crossfoot.reports import REPORT_FILES
from crossfoot.runner import PLAN_FILE, Evaluation, past_runs, suite_of
from crossfoot.scoring import Action, Contest, Standings

from ._form import CANNOT_TELL

_NEARLY = 0.99


class NamedRun(NamedTuple):
    path: Path
    suite: str


def named_run(name: str, output: Path, suites: Collection[str]) -> NamedRun | None:
    """The run that a path, an id or `latest` names. None for any other path that exists."""
    path = Path(name)
    places = [path.parent if path.name in REPORT_FILES else path, output / name]
    runs: Iterable[tuple[Path, str | None]] = ((place, suite_of(place)) for place in places)
    if name == "latest":
        runs = (run for run in past_runs(output) if (run[0] / PLAN_FILE).exists())
    for place, suite in runs:
        if suite and suite in suites:
            return NamedRun(place, suite)
    if path.exists() and not suite_of(path):
        return None
    raise InputError(
        f"There is no folder or {' or '.join(suites)} run '{name}', here or in {output}. "
        "Name a folder of documents, or a run that was saved with --output."
    )


class FolderQueue:
    """A folder's cases, of which those in `wanted` wait until they have a label."""

    def __init__(self, cases: Sequence[str], wanted: Sequence[str]) -> None:
        self.cases, self._wanted = cases, wanted
        self._labelled: set[str] = set()

    def relabel(self, case: str, label: object) -> None:
        (self._labelled.discard if label is None else self._labelled.add)(case)

    @property
    def waiting(self) -> list[str]:
        return [case for case in self._wanted if case not in self._labelled]

    @property
    def progress(self) -> float:
        return 1 - len(self.waiting) / (len(self._wanted) or 1)

    @property
    def is_finished(self) -> bool:
        return not self.waiting


@frozen(kw_only=True)
class Mistake:
    what: str
    expected: str
    got: str


class RunQueue:
    """A replayed run's cases, of which the disputed ones wait until there is a verdict.

    `mistakes` takes a case's label and an arm's answer to it.
    """

    def __init__(
        self,
        evaluation: Evaluation[Any, Any, Any, Any],
        mistakes: Callable[[Any, Any], Iterable[Mistake]],
    ) -> None:
        self._session, self._results = evaluation.session, evaluation.results
        self._mistakes = mistakes
        self._by_id = {case.id: case for case in self._results.taken if not case.failure}
        self._set_aside: set[str] = set()
        self.cases, self.arms = list(self._by_id), self._results.lineup.arms
        self._judge()

    def relabel(self, case: str, label: object) -> None:
        results, is_set_aside = self._results, label is CANNOT_TELL
        (self._set_aside.add if is_set_aside else self._set_aside.discard)(case)
        results.relabel(case, None if is_set_aside else label)
        self._by_id[case] = next(one for one in results.cases if one.id == case)
        self._judge()

    @property
    def is_finished(self) -> bool:
        return self.run.advice.action is not Action.COLLECT or not self.waiting

    def is_labelled(self, case: str) -> bool:
        return self._by_id[case].label is not None

    def mistakes(self, case: str, arm: str) -> list[Mistake]:
        """What the arm got wrong in any repeat. There is nothing to say of an unlabelled case."""
        label, best = self._by_id[case].label, self._results.suite.policy.scale[1]
        found: list[Mistake] = []
        for attempt in self._results.attempts[case].get(arm, ()) if label is not None else ():
            if attempt.failure:
                found.append(Mistake(what="call", expected="an answer", got=attempt.failure.cause))
            elif attempt.trial.score is not None and attempt.trial.score < best:
                found += self._mistakes(label, attempt.result)
        return list(dict.fromkeys(found))

    def has_run(self, case: str, arm: str) -> bool:
        return arm in self._results.attempts[case]

    def _judge(self) -> None:
        results, session = self._results.without(self._set_aside), self._session
        assert session.earlier is not None
        self.run = results.conclude(session.suite, session.run_id, session.earlier.plan.setups)
        self.waiting = list(self.run.to_label)
        self.progress = 1.0
        if self.run.advice.action is not Action.USE:
            standings = results.standings(self.run.cases, results.suite.policy.failed_score)
            self.progress = min(_nearest_win(standings), _NEARLY)


def _nearest_win(standings: Standings) -> float:
    """An arm has won when it is told apart from each other arm that is still in the running."""
    arms = Contest(standings).contenders
    tests = {pair: standings.test(*pair).progress for pair in combinations(arms, 2)}
    least = (min((p for pair, p in tests.items() if arm in pair), default=0.0) for arm in arms)
    return max(least, default=0.0)
