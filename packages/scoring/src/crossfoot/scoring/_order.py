"""The seeded order in which cases are run or labelled, when a verdict may come at any time."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping


def sampling_order(groups: Mapping[str, str | None], seed: int) -> dict[str, float]:
    """A place from 0 to 1 for each case, from its id and its group.

    Each group is spread evenly over the order, so the first cases never come from only a few.
    """

    def chance(kind: str, name: str) -> float:
        hashed = hashlib.sha256(f"{seed} {kind} {name}".encode(errors="replace")).digest()
        return int.from_bytes(hashed[:6]) / 2**48

    members = defaultdict(list)
    for case, group in groups.items():
        members[("alone", case) if group is None else ("group", group)].append(case)
    return {
        case: (rank + chance(*group)) / len(cases)
        for group, cases in members.items()
        for rank, case in enumerate(sorted(cases, key=lambda case: chance("case", case)))
    }
