"""What each arm suggests to a person for the lines that search alone leaves in doubt."""

from collections import Counter
from typing import Any

from attrs import evolve, frozen

from crossfoot.collaboration import Candidate, Identification, LineStatus
from crossfoot.reports import Table, share
from crossfoot.runner import Attempt, Results
from crossfoot.scoring import ProductGrade, ProductReference, Standings, Verdict

_MARKS = {"right": "Right", "wrong": "Wrong", "none": "None", "incomplete": "Incomplete"}


@frozen(kw_only=True)
class Suggestions:
    arms: dict[str, dict[str, int]]
    verdict: Verdict
    verdicts: dict[str, Verdict]
    """Each candidate against the baseline. A right suggestion scores 1, and any other 0."""

    @property
    def table(self) -> Table:
        rows = (
            (label, *(share(n[mark], sum(n.values())) for n in self.arms.values()))
            for mark, label in _MARKS.items()
        )
        return Table(title="Suggestions for doubtful lines", columns=(*self.arms,), rows=(*rows,))


def weigh_suggestions(
    results: Results[Any, ProductReference, Identification, ProductGrade],
) -> Suggestions:
    lineup, design = results.lineup, results.design
    standings = Standings(lineup, margin=design.margin, anytime=design.until_decided)
    counts = {arm: Counter[str]() for arm in lineup.arms}
    for case in results.taken:
        by_arm = results.attempts[case.id]
        alone = by_arm[lineup.free][0].result if lineup.free in by_arm else None
        is_doubtful = alone and alone.status is not LineStatus.PRODUCT
        if (
            not (is_doubtful and case.label and case.label.names_product)
            or case.id in results.walked
        ):
            continue
        trials = {}
        for arm, attempts in by_arm.items():
            marks = [_mark(attempt, case.label, arm == lineup.free) for attempt in attempts]
            counts[arm].update(marks)
            trials[arm] = [
                evolve(
                    attempt.trial, score=None if mark == "incomplete" else float(mark == "right")
                )
                for attempt, mark in zip(attempts, marks, strict=True)
            ]
        standings.add(evolve(results.trials_of(case), by_arm=trials))
    verdicts = {arm: standings.test(lineup.baseline, arm).verdict() for arm in lineup.candidates}
    arms = {arm: {mark: count[mark] for mark in _MARKS} for arm, count in counts.items()}
    return Suggestions(arms=arms, verdict=verdicts[lineup.tested], verdicts=verdicts)


def _mark(attempt: Attempt[Identification, Any], label: ProductReference, is_free: bool) -> str:
    found = attempt.result
    if found is None or attempt.failure:
        return "incomplete"
    # With no model, a reviewer is shown the best match first.
    pick: Candidate | None = found.product or found.suggestion
    pick = next(iter(found.candidates), None) if is_free else pick
    if pick is None:
        return "none"
    return "right" if label.accepts(pick, found.candidates) else "wrong"
