"""The table that every run comes down to: one row for each case, arm and repeat."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from crossfoot.core import Cause, Usage


@frozen(kw_only=True)
class Trial:
    """One arm's one try at one case. It holds only ids, numbers and codes, and no text."""

    case: str
    arm: str
    repeat: int = 0
    score: float | None = None
    """None when the case has no label, or the suite leaves such a failure unscored."""
    failure: Cause | None = None
    answer: str = ""
    """A digest that is equal for equal answers to the case."""
    reasons: tuple[str, ...] = ()
    """Why the answer goes to a person."""
    usage: Usage = Usage()

    @property
    def unanswered(self) -> bool:
        """Whether something outside the arm kept it from answering, as a timeout does."""
        return self.failure is not None and self.failure.is_no_answer


@frozen(kw_only=True)
class CaseTrials:
    """One case's trials, by arm. An arm that was dropped before it has none."""

    id: str
    group: str | None = None
    labelled: bool = True
    walked: bool = False
    """It had no label when the arms ran, so it gets one only if they differ on it."""
    is_copy: bool = False
    """Another case has the same input, and is weighed in its place."""
    by_arm: Mapping[str, Sequence[Trial]]

    def score(self, arm: str, failed_score: float | None = None) -> float | None:
        """The mean over the repeats. `failed_score` stands in for an arm's own unscored failure."""
        scores = [
            failed_score if trial.score is None else trial.score
            for trial in self.by_arm.get(arm, ())
            if self.labelled and not trial.unanswered
        ]
        known = [score for score in scores if score is not None]
        return round(sum(known) / len(known), 12) if known else None

    def answers(self, arm: str) -> set[str]:
        return {trial.answer for trial in self.by_arm[arm] if not trial.unanswered}

    def failed(self, arm: str) -> bool:
        return all(trial.failure for trial in self.by_arm[arm])

    @property
    def disputed(self) -> bool:
        """Whether the arms that answered gave more than one answer."""
        answers = {answer for arm in self.by_arm for answer in self.answers(arm)}
        return len(answers) > 1 and not all(map(self.failed, self.by_arm))


@frozen(kw_only=True)
class Lineup:
    """The arms' names, by role."""

    free: str | None = None
    """The arm with no model."""
    baseline: str
    candidates: tuple[str, ...] = ()

    @property
    def arms(self) -> tuple[str, ...]:
        """In order of preference among equals: the cheapest, then what already runs."""
        return tuple(dict.fromkeys(filter(None, (self.free, self.baseline, *self.candidates))))

    @property
    def contestants(self) -> tuple[str, ...]:
        return self.baseline, *self.candidates

    @property
    def tested(self) -> str:
        """The arm under test: the first candidate, or the only arm."""
        return (*self.candidates, self.baseline)[0]
