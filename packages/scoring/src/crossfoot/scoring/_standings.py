"""Every pair of arms compared, one case at a time."""

from collections import Counter
from itertools import combinations

from attrs import define, field, frozen

from crossfoot.core import Cause, Usage

from ._intervals import Sample
from ._trials import CaseTrials, Lineup
from ._verdict import DEFAULT_MARGIN, Outcome, PairedTest


@frozen(kw_only=True)
class ArmStanding:
    """How one arm did by itself. The score leaves out walked cases, which are no fair sample."""

    score: float | None
    low: float
    high: float
    cases: int
    trials: int
    asked: int
    """The trials that called a model."""
    failures: dict[Cause, int]
    reasons: dict[str, int]
    usage: Usage


@define
class _Tally:
    scores: Sample
    trials: int = 0
    asked: int = 0
    failures: Counter[Cause] = field(factory=Counter)
    reasons: Counter[str] = field(factory=Counter)
    usages: list[Usage] = field(factory=list)


@define
class _Pair:
    beforehand: PairedTest
    """The cases that had a label before the arms ran."""
    walk: PairedTest | None
    """Those, then the walked ones as far as the first unlabelled disagreement."""
    labels: int = 0
    halted: bool = False


class Standings:
    """Add the cases labelled beforehand, then with `walks` the walked ones in labelling order.

    `failed_score` is what an arm's own failure is worth, where its suite leaves that unscored.
    """

    def __init__(
        self,
        lineup: Lineup,
        *,
        margin: float = DEFAULT_MARGIN,
        scale: tuple[float, float] = (0.0, 1.0),
        anytime: bool = False,
        failed_score: float | None = None,
        walks: bool = False,
    ) -> None:
        def new_test(anytime: bool) -> PairedTest:
            shared_among = max(len(lineup.candidates), 1)
            return PairedTest(
                margin=margin, scale=scale, anytime=anytime, shared_among=shared_among
            )

        self.lineup = lineup
        self.to_label: list[str] = []
        self.disputes = 0
        self._failed_score, self._middle = failed_score, sum(scale) / 2
        self._pairs = {
            pair: _Pair(new_test(anytime), new_test(True) if walks else None)
            for pair in combinations(lineup.arms, 2)
        }
        reach = scale[1] - self._middle
        self._tallies = {arm: _Tally(Sample(span=reach, anytime=anytime)) for arm in lineup.arms}

    def add(self, case: CaseTrials) -> None:
        scores = {arm: case.score(arm, self._failed_score) for arm in case.by_arm}
        for arm, trials in case.by_arm.items():
            tally = self._tallies[arm]
            if not (case.walked or case.is_copy) and (score := scores[arm]) is not None:
                tally.scores.add(score - self._middle, case.group)
            for trial in trials:
                tally.trials += 1
                tally.asked += trial.usage.calls > 0
                tally.usages.append(trial.usage)
                tally.reasons.update(trial.reasons)
                if trial.failure:
                    tally.failures[trial.failure] += 1
        if case.is_copy:
            return
        if case.disputed:
            self.disputes += 1
            if not case.labelled:
                self.to_label.append(case.id)
        for (first, second), pair in self._pairs.items():
            if first in scores and second in scores:
                lost = case.failed(first) and case.failed(second)
                both = (None, None) if lost else (scores[first], scores[second])
                if not case.walked:
                    pair.beforehand.add(*both, case.group)
                if pair.walk is None or pair.halted:
                    continue
                if case.labelled or lost:
                    pair.walk.add(*both, case.group)
                    pair.labels += case.walked and not lost
                elif not (case.answers(first) and case.answers(second)):
                    pair.walk.add_unknown(case.group)
                elif len(case.answers(first) | case.answers(second)) == 1:
                    # One answer has one score, whatever the label.
                    pair.walk.add(self._middle, self._middle, case.group)
                else:
                    pair.halted = True

    def test(self, first: str, second: str) -> PairedTest:
        """The test of `second` against `first`, which comes before it in the lineup."""
        pair = self._pairs[first, second]
        if pair.walk is None or pair.beforehand.outcome is not Outcome.INCONCLUSIVE:
            return pair.beforehand
        adds_nothing = not pair.labels and pair.walk.outcome is Outcome.INCONCLUSIVE
        return pair.beforehand if pair.beforehand.cases and adds_nothing else pair.walk

    def failures(self, arm: str) -> tuple[Counter[Cause], int, int]:
        """The arm's failures by cause, its trials, and those of them that called a model."""
        tally = self._tallies[arm]
        return tally.failures, tally.trials, tally.asked

    def standing(self, arm: str) -> ArmStanding:
        tally = self._tallies[arm]
        low, high = tally.scores.interval()
        return ArmStanding(
            score=tally.scores.mean + self._middle if tally.scores.size else None,
            low=low + self._middle,
            high=high + self._middle,
            cases=tally.scores.size,
            trials=tally.trials,
            asked=tally.asked,
            failures=dict(tally.failures.most_common()),
            reasons=dict(tally.reasons.most_common()),
            usage=sum(tally.usages, Usage()),
        )
