"""95% intervals for the mean of paired differences, each between `-span` and `span`."""

import math
from collections.abc import Mapping
from statistics import NormalDist

Differences = Mapping[float, float]
"""How many cases had each difference."""

_TAIL = 0.025
_T_FOR_FEW_DEGREES = (12.706205, 4.302653, 3.182446, 2.776445)
# Shares of the largest safe stake, and their weights. Bold bets find large effects soonest.
_BETS = ((0.99, 0.5), (0.7, 0.2), (0.4, 0.12), (0.2, 0.08), (0.08, 0.06), (0.03, 0.04))


def mean(differences: Differences) -> float:
    return math.fsum(d * count for d, count in differences.items()) / sum(differences.values())


def fixed_interval(differences: Differences, span: float) -> tuple[float, float]:
    """The paired t interval, widened where it would be too sure of few or tied cases."""
    cases = sum(differences.values())
    if cases < 2:
        return -span, span
    centre = mean(differences)
    squares = math.fsum((d - centre) ** 2 * count for d, count in differences.items())
    # A small sample may have missed a full win or a full loss, so the spread counts one of each.
    error = math.sqrt((squares + 2 * span**2) / (cases - 1) / cases)
    # Scores move in steps, which a smooth distribution ignores.
    continuity = max(map(abs, differences)) / cases
    reach = _t_quantile(int(cases) - 1) * error + continuity
    return max(centre - reach, -span), min(centre + reach, span)


def anytime_interval(differences: Differences, span: float) -> tuple[float, float]:
    """A confidence sequence by betting: it holds however often it is looked at."""
    return _lowest_mean(differences, span), -_lowest_mean(mirrored(differences), span)


def rules_out(differences: Differences, span: float, at_most: float) -> bool:
    """Whether betting that the mean exceeds `at_most` has won more than luck could (Ville)."""
    if at_most <= -span:
        return False
    target = -math.log(_TAIL)
    gains = [((d - at_most) / (span + at_most), count) for d, count in differences.items()]
    wealth = 0.0
    for stake, weight in _BETS:
        growth = sum(math.log1p(stake * gain) * count for gain, count in gains)
        wealth += weight * math.exp(min(growth, 10 * target))
    return wealth >= 1 / _TAIL


def mirrored(differences: Differences) -> Differences:
    return {-d: count for d, count in differences.items()}


def _lowest_mean(differences: Differences, span: float) -> float:
    excluded, possible = -span, span
    for _ in range(30):
        middle = (excluded + possible) / 2
        if rules_out(differences, span, middle):
            excluded = middle
        else:
            possible = middle
    return excluded


def _t_quantile(degrees: int) -> float:
    if degrees <= len(_T_FOR_FEW_DEGREES):
        return _T_FOR_FEW_DEGREES[degrees - 1]
    # Fisher's expansion around the normal quantile.
    z = NormalDist().inv_cdf(1 - _TAIL)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return math.fsum(term / degrees**power for power, term in enumerate(terms))
