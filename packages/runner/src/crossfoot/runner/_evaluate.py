"""One run from start to end: open the arms, take the cases, and keep what they gave."""

import json
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Generic

from attrs import evolve

from crossfoot.core import (
    Cause,
    InputError,
    Journal,
    ServiceError,
    make_private_folder,
    read_json,
    structure,
    unstructure,
    write_private,
)
from crossfoot.reports import EarlierRun, Report, counted
from crossfoot.scoring import Action, Advice, Lineup, Outcome
from crossfoot.transport import ModelServer

from ._arms import IDENTITY_LOST, Arms
from ._attempts import Attempts
from ._folder import TRIALS_FILE, Plan, RunFolder
from ._loop import Loop
from ._models import Models
from ._notices import notices_on
from ._results import Results
from ._session import Session
from ._suite import Attempt, Case, Grade, Input, Label, Output, Suite

Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]

THE_CODE = "the code"
_UNLABELLED_FILE = "unlabelled.json"


def evaluate(
    suite: Suite[Input, Label, Output, Grade],
    session: Session,
    open_server: Callable[[], ModelServer] | None = None,
    progress: Progress = lambda total: nullcontext(lambda: None),
) -> "Evaluation[Input, Label, Output, Grade]":
    """Run a suite. Under a strict policy, a failed check raises `ServiceError`."""
    evaluation = Evaluation(suite, session, progress)
    if session.folder:
        make_private_folder(session.folder)
    with Models(session, open_server) as models:
        if session.earlier and session.replay_of:
            evaluation.replay(session.earlier, models)
        else:
            evaluation.ask(models)
    return evaluation


class Evaluation(Generic[Input, Label, Output, Grade]):
    """A suite's arms and their results."""

    results: Results[Input, Label, Output, Grade]

    def __init__(
        self, suite: Suite[Input, Label, Output, Grade], session: Session, progress: Progress
    ) -> None:
        self.suite, self.session, self._progress = suite, session, progress
        self.arms = Arms(suite)
        self._provenance = suite.provenance()
        self._notices: list[str] = []

    def ask(self, models: Models) -> None:
        """Ask the arms, apart from what a resumed run has stored."""
        arms, earlier = self.arms, self.session.earlier
        plan = self._plan(arms.open(models), self.suite.cases())
        if earlier:
            if missing := [case for case in earlier.plan.cases if case not in plan.cases]:
                raise InputError(
                    f"Cannot resume without {counted(len(missing), 'case')} of that run, such as "
                    f"{missing[0]}. Put them back, or score fewer with --replay."
                )
            if changes := earlier.plan.changes(plan):
                raise InputError(
                    f"Cannot resume after a change to {', '.join(changes)}. Start anew."
                )
            if not all(model.identity.weights_proven for model in arms.models.values()):
                raise InputError(
                    "Cannot resume: this server gives no digest to prove its model by."
                )
            if arms.missing_model:
                # A model that is out of reach today must still be the same one next time.
                return self._run(None)
        self._run(plan)
        if models.silent:
            self._notices.append("Stopped asking, after several calls in a row had no answer.")
        void = arms.check_at_the_end()
        for case in self.results.taken:
            by_arm = self.results.attempts[case.id]
            for arm in void.keys() & by_arm.keys():
                by_arm[arm] = self._attempts.at(arm, case)
        if void and self.session.folder:
            evolve(plan, setups=arms.setups).save(self.session.folder)
        return None

    def replay(self, earlier: RunFolder, models: Models) -> None:
        """Decide again from the recording. If that no longer fits, score the stored decisions."""
        session, before = self.session, earlier.plan
        cases, changes = self.suite.cases(), []
        if session.folder:
            earlier.copy_to(session.folder)
        asked = [setup for setup in before.setups.values() if setup.settings.get("model")]
        is_recorded = all(s.identity and not s.failure and session.recording for s in asked)
        if is_recorded and (session.decides_again or not self.suite.policy.keeps_text):
            try:
                changes = ["its profiles or its recording"]
                plan = self._plan(self.arms.open(models), cases)
                changes = before.changes(plan)
                if set(changes) <= {THE_CODE} or not asked:
                    return self._run(plan)
            except InputError:
                if not changes:
                    raise
        for case in cases:
            if case.key and before.cases.get(case.id) not in (None, "", case.key):
                raise InputError(
                    f"The case {case.id} has changed, so the run has no answer to it. Start anew."
                )
        if changes:
            since = f"after a change to {', '.join(changes)}"
            self._notices.append(f"Scored again from the run's stored decisions, {since}.")
        self.arms, self._provenance = Arms(self.suite, before.setups), before.provenance
        return self._run(self._plan(before.lineup, cases))

    def report(self, earlier: EarlierRun | None = None) -> Report:
        session, results = self.session, self.results
        run = results.conclude(session.suite, session.run_id, self.arms.setups)
        notices = dict.fromkeys([*notices_on(run, session, self.arms, results), *self._notices])
        run = evolve(run, provenance=self._provenance, notices=tuple(notices))
        if earlier:
            against, advice = earlier.against(run, session.design.margin), run.advice
            if against.verdict.outcome is Outcome.WORSE and advice.arm == results.lineup.tested:
                reason = f"{advice.arm} does worse than the arm under test in run {earlier.run_id}."
                advice = Advice(action=Action.REPAIR, reason=reason)
            run = evolve(run, against=against, advice=advice)
        return self.suite.report(run, results)

    @property
    def _attempts(self) -> Attempts[Input, Label, Output, Grade]:
        return Attempts(suite=self.suite, session=self.session, arms=self.arms)

    def _plan(self, lineup: Lineup, cases: Sequence[Case[Input, Label]]) -> Plan:
        session, earlier = self.session, self.session.earlier
        if earlier:
            offered, cases = len(cases), [case for case in cases if case.id in earlier.plan.cases]
            if not cases:
                raise InputError(f"None of these cases is in the run {earlier.path.name}.")
            if others := offered - len(cases):
                self._notices.append(f"Left out, since that run did not have them: {others} cases.")
        self.results = Results(self.suite, session.design, lineup, cases, self._unlabelled(cases))
        recording = str(session.recording.absolute()) if session.recording else None
        is_inside = session.recording in (session.folder, earlier and earlier.path)
        return Plan(
            suite=session.suite,
            design=session.design,
            job=session.job,
            recording="." if recording and is_inside else recording,
            lineup=lineup,
            setups=dict(self.arms.setups),
            provenance=self._provenance,
            cases={case.id: case.key for case in cases},
            inputs=self.suite.kept_inputs(),
        )

    def _unlabelled(self, cases: Sequence[Case[Input, Label]]) -> set[str]:
        """The keys of the cases that had no label when first asked, noted beside the answers."""
        keys = {case.key for case in cases if case.label is None} - {""}
        if self.session.recording is None:
            return keys
        path = self.session.recording / _UNLABELLED_FILE
        noted = set(structure(read_json(path), list[str], str(path))) if path.exists() else set()
        if not (keys <= noted or self.session.replay_of):
            write_private(path, json.dumps(sorted(keys | noted)))
        return keys | noted

    def _run(self, plan: Plan | None) -> None:
        """Take the cases. Without a plan, the run's folder keeps what it has."""
        results, attempts = self.results, self._attempts
        folder = self.session.folder if plan else None
        if folder and plan:
            plan.save(folder)
        journal = Journal(folder / TRIALS_FILE) if folder else None

        def keep(case: Case[Input, Label], repeats: list[Attempt[Output, Grade]]) -> None:
            for made in repeats:
                if self.suite.policy.strict and made.trial.failure in IDENTITY_LOST:
                    raise ServiceError("Another model, or none, answered.", made.trial.failure)
                results.attempts.setdefault(case.id, {})[made.trial.arm] = repeats
                if journal:
                    stored = attempts.stored(case, made)
                    journal.put(stored.key, unstructure(stored))
            advance()

        loop = Loop(
            results=results,
            attempt=attempts.at,
            check=self.arms.check,
            keep=keep,
            concurrency=self.session.concurrency,
        )
        with self._progress(len(results.cases) * len(results.lineup.arms)) as advance:
            try:
                for arm in self.arms.by_model.values():
                    self.arms.check(arm)
                loop.run()
                self.suite.recheck(True)
            except ServiceError as error:
                if folder and error.cause in (*IDENTITY_LOST, Cause.DATA_CHANGED):
                    (folder / TRIALS_FILE).unlink(missing_ok=True)
                raise
