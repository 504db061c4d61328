"""The paired test: is the second arm better than the first? The unit is the case."""

import math
from collections.abc import Iterable
from copy import deepcopy
from enum import StrEnum
from statistics import NormalDist

from attrs import frozen

from crossfoot.core import InputError

from ._intervals import TAIL, Sample

DEFAULT_MARGIN = 0.02
_MOST_CASES_FORECAST = 5000
_FORECAST_FAILS = 0.2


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
    """The difference's interval."""
    confidence: float
    margin: float
    cases: int
    groups: int
    won: int
    lost: int
    incomplete: int
    withheld: bool
    """The complete cases gave an answer, but the incomplete ones could overturn it."""
    more_cases: int | None
    """How many more would settle it four times in five, whatever the true difference."""
    anytime: bool


class PairedTest:
    """Collects pairs of scores. With `anytime`, its outcome may be read after every case.

    `shared_among` is the number of candidates that share the 5% chance of a false winner.
    """

    def __init__(
        self,
        *,
        margin: float = DEFAULT_MARGIN,
        scale: tuple[float, float] = (0.0, 1.0),
        anytime: bool = False,
        shared_among: int = 1,
    ) -> None:
        self._worst, self._best = scale
        span = self._best - self._worst
        if not 0 <= margin < span:
            raise InputError(f"The margin must be at least 0 and less than {span:g}.")
        self._margin, self._anytime, self._tail = margin, anytime, TAIL / shared_among
        self._complete = Sample(span=span, tail=self._tail, anytime=anytime)
        # Once a score is missing: every case, with it set against the second arm, then for it.
        self._extremes: list[Sample] = []
        self._incomplete = 0

    def add(self, first: float | None, second: float | None, group: str | None = None) -> None:
        """Add one case. None is the score of an arm that could not be measured."""
        if not all(s is None or self._worst <= s <= self._best for s in (first, second)):
            raise InputError(f"A score must be between {self._worst:g} and {self._best:g}.")
        missing = (first is None) + (second is None)
        # A case that is lost to both arms says nothing of either.
        if missing == 1 or (self._extremes and not missing):
            self._add_extremes(first, second, group)
        if first is not None and second is not None:
            self._complete.add(second - first, group)
        else:
            self._incomplete += 1

    def add_unknown(self, group: str | None = None) -> None:
        """Add a case that either arm might have won."""
        self._incomplete += 1
        self._add_extremes(None, None, group)

    @property
    def cases(self) -> int:
        return self._complete.size

    @property
    def outcome(self) -> Outcome:
        outcome = self._outcome(self._complete)
        holds = all(self._outcome(sample) is outcome for sample in self._extremes)
        return outcome if holds else Outcome.INCONCLUSIVE

    @property
    def difference(self) -> float:
        return self._complete.mean

    @property
    def won(self) -> int:
        return sum(count for value, count in self._complete.values.items() if value > 0)

    @property
    def progress(self) -> float:
        """How much of the evidence for a winner is in, from 0 to 1."""
        if self.outcome is not Outcome.INCONCLUSIVE:
            return 1.0
        return min(max(self._complete.evidence(0, side) for side in (1, -1)), 0.99)

    def verdict(self) -> Verdict:
        complete, outcome = self._complete, self.outcome
        low, high = complete.interval()
        unsettled = self._outcome(complete) is Outcome.INCONCLUSIVE
        return Verdict(
            outcome=outcome,
            difference=complete.mean if complete.size else None,
            low=low,
            high=high,
            confidence=1 - 2 * self._tail,
            margin=self._margin,
            cases=complete.size,
            groups=complete.groups,
            won=self.won,
            lost=sum(count for value, count in complete.values.items() if value < 0),
            incomplete=self._incomplete,
            withheld=outcome is Outcome.INCONCLUSIVE and not unsettled,
            more_cases=self._more_cases() if unsettled else None,
            anytime=self._anytime,
        )

    def _add_extremes(self, first: float | None, second: float | None, group: str | None) -> None:
        self._extremes = self._extremes or [deepcopy(self._complete) for _ in range(2)]
        ends = (self._best, self._worst), (self._worst, self._best)
        for sample, (first_or, second_or) in zip(self._extremes, ends, strict=True):
            left = first_or if first is None else first
            sample.add((second_or if second is None else second) - left, group)

    def _outcome(self, sample: Sample) -> Outcome:
        if sample.exceeds(-self._margin) and sample.exceeds(-self._margin, -1):
            return Outcome.EQUIVALENT
        if sample.exceeds(0):
            return Outcome.BETTER
        return Outcome.WORSE if sample.exceeds(0, -1) else Outcome.INCONCLUSIVE

    def _more_cases(self) -> int | None:
        """Enough for the hardest difference, half the margin, since the true one may be that."""
        seen = self._complete
        doubtful = self._anytime or self._incomplete or seen.reach_between_groups()
        if doubtful or not (self._margin and seen.size):
            return None
        reach, slack = map(NormalDist().inv_cdf, (1 - self._tail, 0.5 + _FORECAST_FAILS / 2))
        cases, span = seen.size + 1, self._best - self._worst
        while (reach - slack) * math.sqrt(seen.variance / cases) + span / cases > self._margin / 2:
            cases = math.ceil(cases * 1.05)
            if cases > _MOST_CASES_FORECAST:
                return None
        return math.ceil((cases - seen.size) / 10) * 10


def judge(
    pairs: Iterable[tuple[float | None, float | None]],
    *,
    margin: float = DEFAULT_MARGIN,
    scale: tuple[float, float] = (0.0, 1.0),
    anytime: bool = False,
) -> Verdict:
    """The verdict on independent cases' (first, second) scores, which lie within `scale`."""
    test = PairedTest(margin=margin, scale=scale, anytime=anytime)
    for first, second in pairs:
        test.add(first, second)
    return test.verdict()
