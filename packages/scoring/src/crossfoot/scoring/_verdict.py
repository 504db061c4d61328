"""Is the second arm better than the first? The unit is the case."""

import math
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum

from attrs import frozen

from crossfoot.core import InputError

from ._intervals import Differences, anytime_interval, fixed_interval, mean, mirrored, rules_out

DEFAULT_MARGIN = 0.02
_MOST_CASES_FORECAST = 100_000


class Outcome(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    EQUIVALENT = "equivalent"
    INCONCLUSIVE = "inconclusive"


@frozen(kw_only=True)
class Verdict:
    outcome: Outcome
    difference: float | None
    """The mean of second less first over complete cases, or None when there is none."""
    low: float
    high: float
    """The difference's 95% interval."""
    margin: float
    cases: int
    won: int
    lost: int
    incomplete: int
    withheld: bool
    """The complete cases gave an answer, but the incomplete ones could overturn it."""
    more_cases: int | None
    """Roughly how many more like these would settle it, if any likely number would."""
    anytime: bool


class Judge:
    """Collects pairs of scores. With `anytime`, it may be asked after every case."""

    def __init__(
        self,
        *,
        margin: float = DEFAULT_MARGIN,
        scale: tuple[float, float] = (0.0, 1.0),
        anytime: bool = False,
    ) -> None:
        self._worst, self._best = scale
        self._span = self._best - self._worst
        if not 0 <= margin < self._span:
            raise InputError(f"The margin must be at least 0 and less than {self._span:g}.")
        self._margin = margin
        self._anytime = anytime
        self._complete: Counter[float] = Counter()
        # Every case, with each missing score set against the second arm, then in its favour.
        self._at_worst: Counter[float] = Counter()
        self._at_best: Counter[float] = Counter()

    def add(self, first: float | None, second: float | None) -> None:
        """Add one case. None is the score of an arm that could not be measured."""
        if not all(s is None or self._worst <= s <= self._best for s in (first, second)):
            raise InputError(f"A score must be between {self._worst:g} and {self._best:g}.")

        def difference(first_or: float, second_or: float) -> float:
            exact = (second_or if second is None else second) - (
                first_or if first is None else first
            )
            return round(exact, 12)

        self._at_worst[difference(self._best, self._worst)] += 1
        self._at_best[difference(self._worst, self._best)] += 1
        if first is not None and second is not None:
            self._complete[difference(first, second)] += 1

    @property
    def outcome(self) -> Outcome:
        outcome = self._outcome(self._complete)
        if outcome is Outcome.INCONCLUSIVE or self._at_worst.total() == self._complete.total():
            return outcome
        holds = outcome is self._outcome(self._at_worst) is self._outcome(self._at_best)
        return outcome if holds else Outcome.INCONCLUSIVE

    def verdict(self) -> Verdict:
        differences = self._complete
        interval = anytime_interval if self._anytime else fixed_interval
        low, high = interval(differences, self._span)
        unsettled = self._outcome(differences) is Outcome.INCONCLUSIVE
        return Verdict(
            outcome=self.outcome,
            difference=mean(differences) if differences else None,
            low=low,
            high=high,
            margin=self._margin,
            cases=differences.total(),
            won=sum(count for d, count in differences.items() if d > 0),
            lost=sum(count for d, count in differences.items() if d < 0),
            incomplete=self._at_worst.total() - differences.total(),
            withheld=self.outcome is Outcome.INCONCLUSIVE and not unsettled,
            more_cases=self._more_cases() if unsettled and differences else None,
            anytime=self._anytime,
        )

    def _outcome(self, differences: Differences) -> Outcome:
        if self._anytime:
            # Four bets answer this, far more cheaply than finding the interval's ends.
            above, below = (
                [rules_out(side, self._span, bound) for bound in (0, -self._margin)]
                for side in (differences, mirrored(differences))
            )
        else:
            low, high = fixed_interval(differences, self._span)
            above, below = [low > 0, low > -self._margin], [high < 0, high < self._margin]
        if above[1] and below[1]:
            return Outcome.EQUIVALENT
        if above[0]:
            return Outcome.BETTER
        return Outcome.WORSE if below[0] else Outcome.INCONCLUSIVE

    def _more_cases(self) -> int | None:
        seen = cases = self._complete.total()
        while cases < _MOST_CASES_FORECAST:
            cases = math.ceil(cases * 1.05)
            alike = {d: count * cases / seen for d, count in self._complete.items()}
            if self._outcome(alike) is not Outcome.INCONCLUSIVE:
                return cases - seen
        return None


def judge(
    pairs: Iterable[tuple[float | None, float | None]],
    *,
    margin: float = DEFAULT_MARGIN,
    scale: tuple[float, float] = (0.0, 1.0),
    anytime: bool = False,
) -> Verdict:
    """The verdict on each case's (first, second) scores, which lie within `scale`."""
    tally = Judge(margin=margin, scale=scale, anytime=anytime)
    for first, second in pairs:
        tally.add(first, second)
    return tally.verdict()
