"""A run's attempts, and the verdicts and advice that they come to."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Generic, Self

from attrs import evolve

from crossfoot.reports import ArmSetup, Run, SavedScore
from crossfoot.scoring import Advice, CaseTrials, Contest, Lineup, Standings, repair, sampling_order

from ._selection import labelled_for_differing
from ._session import Design
from ._suite import Attempt, Case, Grade, Input, Label, Output, Suite


class Results(Generic[Input, Label, Output, Grade]):
    """The table of attempts. `unlabelled_before` holds the keys of cases that once had no label."""

    def __init__(
        self,
        suite: Suite[Input, Label, Output, Grade],
        design: Design,
        lineup: Lineup,
        cases: Sequence[Case[Input, Label]],
        unlabelled_before: Collection[str] = (),
    ) -> None:
        self.suite, self.design, self.lineup, self.cases = suite, design, lineup, list(cases)
        self.attempts: dict[str, dict[str, list[Attempt[Output, Grade]]]] = {}
        """By case, then by arm, with one for each repeat."""
        self.walked: set[str] = set()
        """The cases that get a label only if the arms differ, and so are no fair sample."""
        self._unlabelled_before = set(unlabelled_before)
        self._originals: dict[str, str] = {}
        for case in sorted(cases, key=self._claim_to_count):
            if case.wording is not None:
                self._originals.setdefault(case.wording, case.id)

    @cached_property
    def places(self) -> dict[str, float]:
        """Each case's place in the seeded order of running and labelling. No label moves it."""
        return sampling_order({case.id: case.group for case in self.cases}, self.design.seed)

    @property
    def taken(self) -> list[Case[Input, Label]]:
        """The cases that any arm ran, in their own order."""
        return [case for case in self.cases if case.id in self.attempts]

    def measured(self, arm: str) -> Iterator[Attempt[Output, Grade]]:
        """The arm's attempts at the cases that its accuracy may be claimed from."""
        for case in self.cases:
            if case.label is not None and case.id not in self.walked:
                yield from self.attempts.get(case.id, {}).get(arm, ())

    def relabel(self, case_id: str, label: Label | None) -> None:
        """Score a case again under another label, with no arm asked again."""
        place = next(n for n, case in enumerate(self.cases) if case.id == case_id)
        self.cases[place] = case = evolve(self.cases[place], label=label)
        for attempts in self.attempts.get(case_id, {}).values():
            for number, attempt in enumerate(attempts):
                grade = None if label is None else self.suite.score(case, attempt.result)
                trial = evolve(attempt.trial, score=None if grade is None else grade.score)
                attempts[number] = evolve(attempt, trial=trial, grade=grade)

    def without(self, ids: Collection[str]) -> Self:
        """The results of the other cases, as a replay that lacks these would order them."""
        others = [case for case in self.cases if case.id not in ids]
        fewer = type(self)(self.suite, self.design, self.lineup, others, self._unlabelled_before)
        fewer.attempts = self.attempts
        return fewer

    def trials_of(self, case: Case[Input, Label]) -> CaseTrials:
        by_arm = self.attempts.get(case.id, {})
        return CaseTrials(
            id=case.id,
            group=case.group,
            labelled=case.label is not None,
            is_copy=case.wording is not None and self._originals[case.wording] != case.id,
            by_arm={a: [t.trial for t in by_arm[a]] for a in self.lineup.arms if a in by_arm},
        )

    def new_standings(self, *, failed_score: float | None = None) -> Standings:
        return Standings(
            self.lineup,
            margin=self.design.margin,
            scale=self.suite.policy.scale,
            anytime=self.design.until_decided,
            failed_score=failed_score,
            walks=bool(self.walked),
        )

    def standings(
        self, table: Sequence[CaseTrials], failed_score: float | None = None
    ) -> Standings:
        """The arms compared on `table`, which has a row for each case that was taken."""
        standings = self.new_standings(failed_score=failed_score)
        for row in sorted(table, key=lambda row: self.places[row.id] if row.walked else -1):
            standings.add(row)
        return standings

    def table(self) -> list[CaseTrials]:
        rows = [self.trials_of(case) for case in self.taken]
        self.walked = self._walked(rows)
        return [evolve(row, walked=True) if row.id in self.walked else row for row in rows]

    def conclude(self, suite: str, run_id: str, setups: dict[str, ArmSetup]) -> Run:
        lineup, policy, table = self.lineup, self.suite.policy, self.table()
        standings = for_advice = self.standings(table)
        if policy.failed_score is not None:
            for_advice = self.standings(table, policy.failed_score)
        verdicts = {
            arm: standings.test(lineup.baseline, arm).verdict() for arm in lineup.candidates
        }
        tested = [trial for row in table for trial in row.by_arm.get(lineup.tested, ())]
        # A later run that beat one with no valid answer would learn nothing from that.
        is_void = all(trial.failure for trial in tested)
        return Run(
            suite=suite,
            run_id=run_id,
            advice=self._advice(for_advice, setups),
            lineup=lineup,
            scale=policy.scale,
            setups=setups,
            standings={arm: for_advice.standing(arm) for arm in lineup.arms},
            verdicts=verdicts,
            cases=tuple(table),
            scores=tuple(
                SavedScore(
                    case=case.id,
                    fingerprint=case.fingerprint,
                    score=None if is_void else row.score(lineup.tested),
                    answer=None if row.labelled else _sole_answer(row, lineup.tested),
                )
                for case, row in zip(self.taken, table, strict=True)
            ),
            to_label=tuple(standings.to_label),
            unstable=tuple(r.id for r in table if any(len(r.answers(a)) > 1 for a in r.by_arm)),
        )

    def _advice(self, standings: Standings, setups: dict[str, ArmSetup]) -> Advice:
        if failure := next((setup.failure for setup in setups.values() if setup.failure), None):
            return repair(failure.detail, failure.cause)
        has_models = any(setup.identity for setup in setups.values())
        return Contest(standings, asks_models=has_models).advice()

    def _claim_to_count(self, case: Case[Input, Label]) -> tuple[bool, ...]:
        return bool(case.failure), case.key in self._unlabelled_before, case.label is None

    def _walked(self, rows: Sequence[CaseTrials]) -> set[str]:
        keys = {case.id: case.key for case in self.cases if not case.failure}
        rows = [row for row in rows if row.id in keys]
        walked = {r.id for r in rows if not r.labelled or keys[r.id] in self._unlabelled_before}
        if all(row.labelled for row in rows):
            is_whole = self._unlabelled_before <= {case.key for case in self.cases}
            if is_whole or not all(row.disputed for row in rows if row.id in walked):
                return set()
        return walked | labelled_for_differing(rows, self.places, known=walked)


def _sole_answer(row: CaseTrials, arm: str) -> str:
    answers = row.answers(arm) if arm in row.by_arm and not row.failed(arm) else ()
    return next(iter(answers)) if len(answers) == 1 else ""
