"""What to do after a run: use an arm, collect more, or repair something."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from itertools import combinations

from attrs import frozen

from crossfoot.core import Cause

from ._standings import Standings
from ._verdict import Outcome

_FEWEST_CALLS_TO_REJECT = 6
_TOLERABLE_SHARE_UNANSWERED = 0.1


class Action(StrEnum):
    USE = "use"
    COLLECT = "collect"
    REPAIR = "repair"


@frozen(kw_only=True)
class Advice:
    action: Action
    arm: str | None = None
    """The arm to use."""
    reason: str

    def __str__(self) -> str:
        verbs = {Action.USE: f"Use {self.arm}", Action.COLLECT: "Collect more"}
        return f"{verbs.get(self.action, 'Repair first')}: {self.reason}"


def repair(problem: str, cause: Cause) -> Advice:
    return Advice(action=Action.REPAIR, reason=f"{problem.rstrip('.')}. {cause.remedy}")


class Contest:
    """Which arms are still in the running, and why the others are not.

    With `asks_models`, a run that called no model has compared nothing.
    """

    def __init__(self, standings: Standings, *, asks_models: bool = True) -> None:
        self._standings, self._lineup = standings, standings.lineup
        self._asks_models = asks_models
        arms = self._lineup.arms
        self._outcomes = {pair: standings.test(*pair).outcome for pair in combinations(arms, 2)}
        self._faults = {arm: cause for arm in arms if (cause := self._commonest_fault(arm))}
        self._rejected = [arm for arm in self._faults if not self._leads_regardless(arm)]
        sound = [arm for arm in arms if arm not in self._rejected]
        unbeaten = [arm for arm in sound if not any(self._beats(other, arm) for other in sound)]
        self.contenders = [
            arm
            for place, arm in enumerate(unbeaten)
            if not any(
                self._outcomes[rival, arm] is Outcome.EQUIVALENT for rival in unbeaten[:place]
            )
        ] or sound

    @property
    def settled(self) -> bool:
        """Whether more cases would be wasted."""
        models = [arm for arm in self.contenders if arm != self._lineup.free]
        if len(models) > 1 or not self.contenders:
            return not self.contenders
        winner = self._winner()
        if winner is None or self._lineup.free not in self.contenders:
            return winner is not None
        if winner != self._lineup.free:
            return False
        return not any(self._standings.test(winner, arm).won for arm in models)

    def advice(self) -> Advice:
        if obstacle := self._obstacle():
            return obstacle
        if (winner := self._winner()) is None:
            collect = Advice(action=Action.COLLECT, reason=self._open_question())
            return self._missing_answers(self._lineup.contestants) or collect
        # A verdict allows for missing answers, but outlasting the other arms does not.
        is_proven = any(self._beats(winner, arm) for arm in self._lineup.arms)
        untried = [arm for arm in self.contenders if arm != winner or not is_proven]
        use = Advice(action=Action.USE, arm=winner, reason=self._case_for(winner))
        return self._missing_answers(untried) or use

    def _beats(self, arm: str, other: str) -> bool:
        return (
            self._outcomes.get((other, arm)) is Outcome.BETTER
            or self._outcomes.get((arm, other)) is Outcome.WORSE
        )

    def _lead(self, arm: str, other: str) -> float:
        if (other, arm) in self._outcomes:
            return self._standings.test(other, arm).difference
        return -self._standings.test(arm, other).difference

    def _least_lead(self, arm: str) -> float:
        return min(self._lead(arm, other) for other in self.contenders if other != arm)

    def _commonest_fault(self, arm: str) -> Cause | None:
        """That of an arm that spoils most of its answers."""
        failures, trials, asked = self._standings.failures(arm)
        own = Counter({cause: n for cause, n in failures.items() if not cause.is_no_answer})
        if own.total() < _FEWEST_CALLS_TO_REJECT or 2 * own.total() <= (asked or trials):
            return None
        return own.most_common(1)[0][0]

    def _leads_regardless(self, arm: str) -> bool:
        """Whether an arm leads every other, some of which spoil no more than their share."""
        rivals = [other for other in self._lineup.arms if other != arm]
        is_ahead = all(self._lead(arm, other) > 0 for other in rivals)
        return is_ahead and any(other not in self._faults for other in rivals)

    def _winner(self) -> str | None:
        lineup, contenders = self._lineup, self.contenders
        if len(contenders) <= 1:
            return next(iter(contenders), None)
        if lineup.baseline in contenders:
            if set(lineup.candidates) & set(contenders):
                return None
            return max(reversed(contenders), key=self._least_lead)
        proven = [arm for arm in contenders if self._beats(arm, lineup.baseline)] or contenders
        leader = max(proven, key=self._least_lead)
        # A model has yet to earn its place while no model at all may do as well.
        return None if lineup.free in contenders and leader != lineup.free else leader

    def _obstacle(self) -> Advice | None:
        """What makes any comparison of the models meaningless."""
        models = [arm for arm in self._lineup.contestants if arm != self._lineup.free]
        for arm in self._rejected:
            cause = self._faults[arm]
            is_needed = cause.is_too_long and len(models) - len(self._rejected) < 2
            if is_needed or not self.contenders:
                return repair(self._spoiled(arm), cause)
        tallies = [self._standings.failures(arm) for arm in models]
        if not self._asks_models or any(asked for _, _, asked in tallies):
            return None
        reasons = Counter(self._standings.standing(self._lineup.baseline).reasons).most_common(3)
        commonest = ", ".join(f"{reason} ({count})" for reason, count in reasons)
        return self._missing_answers(models) or Advice(
            action=Action.REPAIR,
            reason="no model was asked anything, so nothing was compared"
            + (f"; mend the evidence, whose commonest faults are {commonest}." if reasons else "."),
        )

    def _missing_answers(self, arms: Sequence[str]) -> Advice | None:
        withheld = any(self._standings.test(*pair).verdict().withheld for pair in self._outcomes)
        for arm in arms:
            failures, trials, _ = self._standings.failures(arm)
            missing = Counter({cause: n for cause, n in failures.items() if cause.is_no_answer})
            if failures.total() == trials:
                missing = failures
            if missing and (withheld or missing.total() > _TOLERABLE_SHARE_UNANSWERED * trials):
                [(cause, _)] = missing.most_common(1)
                return repair(
                    f"{arm} has no usable answer for {missing.total()}/{trials} ({cause})", cause
                )
        return None

    def _spoiled(self, arm: str) -> str:
        failures, trials, asked = self._standings.failures(arm)
        cause = self._faults[arm]
        return f"{arm} failed {failures[cause]}/{asked or trials} of its answers ({cause})"

    def _case_for(self, winner: str) -> str:
        others = [arm for arm in self._lineup.arms if arm != winner and arm not in self._rejected]
        beaten = [arm for arm in others if self._beats(winner, arm)]
        level = [
            arm
            for arm in others
            if Outcome.EQUIVALENT in map(self._outcomes.get, ((winner, arm), (arm, winner)))
        ]
        rest = [arm for arm in others if arm not in beaten and arm not in level]
        clauses = [
            beaten and f"it is better than {_listed(beaten)}",
            level and f"it is equivalent to {_listed(level)}",
            *(f"{self._spoiled(arm)} and is rejected" for arm in self._rejected),
            rest and f"{_listed(rest)} {'is' if len(rest) == 1 else 'are'} not shown to beat it",
            winner in self._faults and f"even so, {self._spoiled(winner)}",
        ]
        return "; ".join(clause for clause in clauses if isinstance(clause, str)) + "."

    def _open_question(self) -> str:
        lineup = self._lineup
        question = f"these cases cannot yet tell {_listed(self.contenders)} apart"
        if not self._standings.disputes:
            question = "the arms agreed on every case, but too few to show them equivalent"
        for arm in self.contenders:
            if self._least_lead(arm) > 0:
                others = _listed([other for other in self.contenders if other != arm])
                question = f"{arm} is ahead of {others}, but not yet by more than chance"
        if lineup.baseline not in self.contenders:
            question = f"{lineup.baseline} is out; {question}"
        if self._standings.to_label:
            count = len(self._standings.to_label)
            return f"{question}; label the {count} on which they differ, in order, until one wins."
        pairs = combinations(self.contenders, 2)
        forecasts = [self._standings.test(*pair).verdict().more_cases or 0 for pair in pairs]
        if all(forecasts):
            return f"{question}; roughly {max(forecasts):,} more cases would settle it."
        return f"{question}."


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
