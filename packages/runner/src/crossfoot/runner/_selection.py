"""Which labels were given because the arms differ, where no earlier run has noted that."""

import math
from collections.abc import Mapping, Sequence
from itertools import takewhile

from crossfoot.scoring import CaseTrials

_TOO_UNLIKELY = 0.01
_TOO_MANY_DEVIATIONS = 3


def labelled_for_differing(
    rows: Sequence[CaseTrials], places: Mapping[str, float], *, known: set[str]
) -> set[str]:
    """The cases whose labels are no fair sample. Those in `known` are set aside already."""
    ties = [row.labelled for row in rows if not row.disputed]
    disputes = sorted((r for r in rows if r.disputed and not r.is_copy), key=lambda r: places[r.id])
    # Such labels lead the labelling order, where chance would have labelled as many of the ties.
    leading = {row.id for row in takewhile(lambda row: row.labelled, disputes)}
    if not ties or (sum(ties) / len(ties)) ** len(leading) >= _TOO_UNLIKELY:
        leading = set()
    set_aside = leading | known
    others = [row.labelled for row in disputes if not (row.labelled and row.id in set_aside)]
    return {row.id for row in rows} if _favours(others, ties) else leading


def _favours(disputes: Sequence[bool], ties: Sequence[bool]) -> bool:
    """Whether more of the disputes have a label than a random choice of cases would give."""
    if not (disputes and ties):
        return False
    total = len(disputes) + len(ties)
    share = (sum(disputes) + sum(ties)) / total
    variance = share * (1 - share) * len(disputes) * len(ties) / (total - 1)
    return sum(disputes) - share * len(disputes) > _TOO_MANY_DEVIATIONS * math.sqrt(variance)
