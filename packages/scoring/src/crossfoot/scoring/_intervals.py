"""Intervals for the mean of values between `-span` and `span`, such as paired differences."""

import math
from collections import Counter
from statistics import NormalDist

TAIL = 0.025

# Shares of the largest safe stake, and their weights. Bold bets find large effects soonest.
_BETS = ((0.99, 0.5), (0.7, 0.2), (0.4, 0.12), (0.2, 0.08), (0.08, 0.06), (0.03, 0.04))
# With this many groups, a spread between them under this multiple of chance is taken for chance.
_GROUPS_TO_TELL, _SPREAD_BY_CHANCE = 8, 1.3
_LOOKS_AT_GROUPS = 8


class Sample:
    """Values with their groups. With `anytime`, its interval holds however often it is read."""

    def __init__(self, *, span: float, tail: float = TAIL, anytime: bool = False) -> None:
        self._span, self._tail, self._anytime = span, tail, anytime
        self.values: Counter[float] = Counter()
        self._groups: dict[object, tuple[int, float]] = {}
        self.size = 0

    def add(self, value: float, group: str | None = None) -> None:
        self.values[round(value, 12)] += 1
        key = self.size if group is None else group
        size, total = self._groups.get(key, (0, 0.0))
        self._groups[key] = size + 1, total + value
        self.size += 1

    @property
    def groups(self) -> int:
        return len(self._groups)

    @property
    def mean(self) -> float:
        return math.fsum(value * count for value, count in self.values.items()) / (self.size or 1)

    @property
    def variance(self) -> float:
        """A small sample may have missed a full win or a full loss, so this counts one of each."""
        return (self._squares() + 2 * self._span**2) / max(self.size - 1, 1)

    def exceeds(self, bound: float, side: int = 1) -> bool:
        """Whether the interval lies above `bound`; or, for `side` -1, below its negative."""
        gap = side * self.mean - bound
        return (
            gap > 0
            and (gap > self._t_reach() or self.evidence(bound, side) >= 1)
            and gap > self.reach_between_groups()
        )

    def interval(self) -> tuple[float, float]:
        return self._end(1), -self._end(-1)

    def evidence(self, bound: float, side: int = 1) -> float:
        """What betting that the mean exceeds `bound` has won, where 1 is past luck (Ville)."""
        if bound <= -self._span:
            return 0.0
        target = -math.log(self._tail)
        gains = [((side * v - bound) / (self._span + bound), n) for v, n in self.values.items()]
        wealth = 0.0
        for stake, weight in _BETS:
            growth = sum(math.log1p(stake * gain) * count for gain, count in gains)
            wealth += weight * math.exp(min(growth, 10 * target))
        return math.log(max(wealth, 1)) / target

    def reach_between_groups(self) -> float:
        """Half the clustered t interval (CR2, with Bell and McCaffrey's degrees of freedom)."""
        if not 1 < self.groups < self.size:
            return 0.0
        mean, cases = self.mean, self.size
        squares = sum((s - n * mean) ** 2 / (1 - n / cases) for n, s in self._groups.values())
        leverages = [n**2 / (cases - n) for n, _ in self._groups.values()]
        between = sum(leverages) ** 2 - sum(leverage**2 for leverage in leverages)
        degrees = cases**2 / (sum(n**2 for n, _ in self._groups.values()) + between)
        # Repeated looks give luck many chances, so for them the bound is stricter.
        tail = self._tail / _LOOKS_AT_GROUPS if self._anytime else self._tail
        is_chance = (
            degrees > _GROUPS_TO_TELL - 1.5 and squares <= _SPREAD_BY_CHANCE * self._squares()
        )
        if is_chance and not self._anytime:
            return 0.0
        return _t_quantile(max(int(degrees + 1e-9), 1), tail) * math.sqrt(squares) / cases

    def _squares(self) -> float:
        mean = self.mean
        return math.fsum((value - mean) ** 2 * count for value, count in self.values.items())

    def _t_reach(self) -> float:
        if self._anytime or self.size < 2:
            return math.inf
        # Scores move in steps, which a smooth distribution ignores.
        continuity = max(map(abs, self.values)) / self.size
        error = math.sqrt(self.variance / self.size)
        return _t_quantile(self.size - 1, self._tail) * error + continuity

    def _end(self, side: int) -> float:
        centre = side * self.mean
        excluded, possible = -self._span, centre
        for _ in range(24):
            middle = (excluded + possible) / 2
            if self.evidence(middle, side) >= 1:
                excluded = middle
            else:
                possible = middle
        end = min(max(excluded, centre - self._t_reach()), centre - self.reach_between_groups())
        return max(end, -self._span)


def _t_quantile(degrees: int, tail: float) -> float:
    if degrees == 1:
        return 1 / math.tan(math.pi * tail)
    if degrees == 2:
        return (1 - 2 * tail) / math.sqrt(2 * tail * (1 - tail))
    # Fisher's expansion around the normal quantile.
    z = NormalDist().inv_cdf(1 - tail)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return math.fsum(term / degrees**power for power, term in enumerate(terms))
