"""Any two functions as the arms of a run."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from attrs import frozen

from crossfoot.core import Cause, InputError, Model, Profile, ServiceError, digest
from crossfoot.reports import Report, Run, View
from crossfoot.scoring import DEFAULT_MARGIN, Advice, Lineup, Verdict

from ._evaluate import evaluate
from ._session import Design, Session
from ._suite import Attempt, Case, Gist, Policy, Production, Suite

C = TypeVar("C")
R = TypeVar("R")


@frozen(kw_only=True)
class Comparison(Generic[C, R]):
    advice: Advice
    verdict: Verdict
    trials: list[tuple[C, list[Attempt[R, Any]]]]
    """Each case, with the baseline's attempt and then the candidate's."""


def compare(
    cases: Sequence[C],
    *,
    baseline: Callable[[C], R],
    candidate: Callable[[C], R],
    score: Callable[[C, R], float],
    group: Callable[[C], Hashable] | None = None,
    margin: float = DEFAULT_MARGIN,
    until_decided: bool = False,
    seed: int = 0,
    concurrency: int = 1,
) -> Comparison[C, R]:
    """Compare any two functions. `score` gives 0 to 1, and `group` ties related cases together.

    An arm that raises scores 0, unless a service gave it no answer or the other arm raised too.
    """
    suite = _Functions(cases, {"baseline": baseline, "candidate": candidate}, score, group)
    design = Design(margin=margin, until_decided=until_decided, seed=seed)
    session = Session(suite="functions", run_id="", design=design, concurrency=concurrency)
    evaluation = evaluate(suite, session)
    run, attempts = evaluation.report().run, evaluation.results.attempts
    trials = [
        (cases[int(case)], [_unwrapped(by_arm[arm][0]) for arm in ("baseline", "candidate")])
        for case, by_arm in attempts.items()
    ]
    return Comparison(advice=run.advice, verdict=run.verdicts["candidate"], trials=trials)


@frozen
class _Scored:
    score: float


class _Functions(Suite[C, bool, tuple[R], _Scored]):
    """An output is held in a tuple, since None is a fair answer for a user's function."""

    policy = Policy(alternates=True)

    def __init__(
        self,
        cases: Sequence[C],
        functions: Mapping[str, Callable[[C], R]],
        score: Callable[[C, R], float],
        group: Callable[[C], Hashable] | None,
    ) -> None:
        self._cases, self._functions, self._score, self._group = cases, functions, score, group

    def arms(self) -> tuple[Lineup, Mapping[str, Profile]]:
        lineup = Lineup(baseline="baseline", candidates=("candidate",))
        return lineup, dict.fromkeys(lineup.arms, Profile())

    def cases(self) -> list[Case[C, bool]]:
        group = self._group
        return [
            Case(
                id=str(number),
                input=case,
                label=True,
                group=repr(group(case)) if group else None,
                wording=_wording(case),
            )
            for number, case in enumerate(self._cases)
        ]

    def build(self, arm: str, profile: Profile, model: Model | None) -> Production[C, tuple[R]]:
        def run(case: C) -> tuple[R]:
            try:
                return (self._functions[arm](case),)
            except (InputError, ServiceError):
                raise
            except Exception as error:
                raise ServiceError(f"{type(error).__name__}: {error}", Cause.ARM_FAILED) from error

        return Production(run=run)

    def gist(self, output: tuple[R]) -> Gist:
        return Gist(answer=None)

    def score(self, case: Case[C, bool], output: tuple[R] | None) -> _Scored:
        return _Scored(self._score(case.input, *output) if output else 0.0)

    def report(self, run: Run, results: object) -> Report:
        return Report(run=run, view=View(title=""))


def _unwrapped(attempt: Attempt[tuple[R], Any]) -> Attempt[R, Any]:
    result = attempt.result[0] if attempt.result else None
    return Attempt(
        trial=attempt.trial, result=result, failure=attempt.failure, seconds=attempt.seconds
    )


def _wording(case: object) -> str | None:
    """Only cases of plain data can be told to be copies."""
    try:
        return digest([case])
    except (TypeError, ValueError, RecursionError):
        return None
