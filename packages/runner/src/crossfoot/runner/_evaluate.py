"""One run from start to end: open the arms, take the cases, and keep what they gave."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Generic

from attrs import evolve

from crossfoot.core import (
    Cause,
    Failure,
    InputError,
    Journal,
    Profile,
    ServiceError,
    digest,
    make_private_folder,
    read_json,
    structure,
    unstructure,
    write_private,
)
from crossfoot.reports import ArmSetup, EarlierRun, Report, Run, counted
from crossfoot.scoring import Action, Lineup, Outcome, Trial
from crossfoot.transport import ModelServer

from ._folder import PLAN_FILE, TRIALS_FILE, Plan, StoredAttempt, trial_key
from ._loop import Loop
from ._models import MOST_SILENT_CALLS, ArmModel, Models
from ._results import Results
from ._session import Session
from ._suite import Attempt, Case, Gist, Grade, Input, Label, Output, Production, Suite

Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]

THE_CODE = "the code"
_UNLABELLED_FILE = "unlabelled.json"
_IDENTITY_LOST = (Cause.MODEL_CHANGED, Cause.MODEL_NOT_INSTALLED)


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
            evaluation.replay(models)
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
        self._profiles: Mapping[str, Profile] = {}
        self._models: dict[str, ArmModel] = {}
        self._productions: dict[str, Production[Input, Output]] = {}
        self._setups: dict[str, ArmSetup] = {}
        self._notices: list[str] = []
        self._blocked: Failure | None = None

    def ask(self, models: Models) -> None:
        """Ask the arms, apart from what a resumed run has stored."""
        earlier = self.session.earlier
        plan = self._plan(self._open(models), self.suite.cases())
        if earlier:
            if changes := list(dict.fromkeys(earlier.plan.changes(plan))):
                raise InputError(
                    f"Cannot resume after a change to {', '.join(changes)}. Start anew."
                )
            if not all(model.identity.weights_proven for model in self._models.values()):
                raise InputError(
                    "Cannot resume: this server gives no digest to prove its model by."
                )
            # A model that is out of reach today must still be the same one next time.
            known = {arm: setup for arm, setup in earlier.plan.setups.items() if setup.identity}
            plan = evolve(plan, setups=plan.setups | (known if self._blocked else {}))
        self._run(plan)
        if models.silence:
            self._notices.append(
                f"Stopped asking after {MOST_SILENT_CALLS} or more calls in a row had no answer."
            )
        self._check_at_the_end(plan)

    def replay(self, models: Models) -> None:
        """Decide again from the recording. If that no longer fits, score the stored decisions."""
        session, earlier = self.session, self.session.earlier
        assert earlier is not None
        cases, changes = self.suite.cases(), []
        if session.folder:
            earlier.copy_to(session.folder)
        setups = earlier.plan.setups
        asked = [setup for setup in setups.values() if setup.settings.get("model")]
        if all(s.identity and not s.failure and session.recording for s in asked):
            try:
                changes = ["its profiles or its recording"]
                plan = self._plan(self._open(models), cases)
                changes = list(dict.fromkeys(earlier.plan.changes(plan)))
                if set(changes) <= {THE_CODE} or not asked:
                    return self._run(plan)
            except InputError:
                if not changes:
                    raise
        if changes:
            self._notices.append(
                f"Scored again from the run's stored decisions, after a change to "
                f"{', '.join(changes)}."
            )
        self._productions, self._models, self._setups = {}, {}, dict(setups)
        plan = self._plan(earlier.plan.lineup, cases)
        return self._run(evolve(plan, provenance=earlier.plan.provenance))

    def report(self, earlier: EarlierRun | None = None) -> Report:
        session, results = self.session, self.results
        run = results.conclude(session.suite, session.run_id, self._setups)
        notices = (*self._opening_notices(run), *self._notices, *run.notices, *self._failures(run))
        run = evolve(run, provenance=self._provenance, notices=tuple(dict.fromkeys(notices)))
        if earlier:
            run = evolve(run, against=earlier.against(run, session.design.margin))
            assert run.against is not None
            if (
                run.against.verdict.outcome is Outcome.WORSE
                and run.advice.arm == results.lineup.tested
            ):
                reason = f"{run.advice.arm} does worse than it did in run {earlier.run_id}."
                run = evolve(
                    run, advice=evolve(run.advice, action=Action.REPAIR, arm=None, reason=reason)
                )
        return self.suite.report(run, results)

    def save_profile(self, arm: str, folder: Path) -> Path:
        """Write an arm as production loads it, tied to the weights that were measured."""
        if arm not in self._productions:
            raise InputError(f"Cannot save {arm}: this replay could not rebuild it as it was.")
        profile, model = self._profiles[arm], self._models.get(arm)
        if model:
            profile = evolve(model.first.profile, digest=model.identity.digest)
        save = self.suite.build(arm, profile, model).save
        if save is None:
            raise InputError(f"Cannot save {arm}: it is not a profile that production can load.")
        return save(folder)

    def _open(self, models: Models) -> Lineup:
        lineup, self._profiles = self.suite.arms()
        for arm, profile in self._profiles.items():
            model = failure = None
            try:
                model = models.open(profile) if profile.model else None
            except ServiceError as error:
                if self.suite.policy.strict:
                    raise
                # With a model missing there can be no advice, so no search or call can matter.
                self._blocked = failure = error.failure
            if model:
                self._models[arm] = model
            stand_in = evolve(profile, model=None) if failure else profile
            self._productions[arm] = production = self.suite.build(arm, stand_in, model)
            digests = {
                "prompt": production.prompt_digest[:12],
                "digest": model and model.identity.digest.removeprefix("sha256:")[:12],
            }
            settings = {k: v for k, v in (profile.settings() | digests).items() if v}
            settings |= {k: v for k, v in profile.settings().items() if v == 0 and v is not False}
            self._setups[arm] = ArmSetup(
                settings=json.loads(json.dumps(settings, default=str)),
                identity=model.identity if model else None,
                limits=model.limits if model else None,
                failure=failure,
            )
        return lineup

    def _plan(self, lineup: Lineup, cases: Sequence[Case[Input, Label]]) -> Plan:
        session, earlier = self.session, self.session.earlier
        keys = {case.id: case.key for case in cases}
        if earlier:
            ran = earlier.plan.cases
            cases = [case for case in cases if case.id in ran]
            if not cases:
                raise InputError(f"None of these cases is in the run {earlier.path.name}.")
            if others := len(keys) - len(cases):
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
            setups=dict(self._setups),
            provenance=self.suite.provenance(),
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

    def _run(self, plan: Plan) -> None:
        folder, results, policy = self.session.folder, self.results, self.suite.policy
        self._provenance = plan.provenance
        if folder:
            plan.save(folder)
        journal = Journal(folder / TRIALS_FILE) if folder else None
        repeats = range(self.session.design.repeats)

        def attempt(arm: str, case: Case[Input, Label]) -> list[Attempt[Output, Grade]]:
            return [made for repeat in repeats if (made := self._attempt(arm, case, repeat))]

        def keep(case: Case[Input, Label], attempts: list[Attempt[Output, Grade]]) -> None:
            for made in attempts:
                if policy.strict and made.trial.failure in _IDENTITY_LOST:
                    raise ServiceError("Another model, or none, answered.", made.trial.failure)
                results.attempts.setdefault(case.id, {})[made.trial.arm] = attempts
                if journal:
                    stored = StoredAttempt(
                        trial=made.trial,
                        fingerprint=case.fingerprint,
                        failure=made.failure if policy.keeps_text else None,
                        kept=made.result if policy.keeps_text else made.grade,
                    )
                    journal.put(stored.key, unstructure(stored))
            advance()

        with self._progress(len(results.cases) * len(results.lineup.arms)) as advance:
            loop = Loop(
                results=results,
                attempt=attempt,
                check=self._check,
                keep=keep,
                concurrency=self.session.concurrency,
            )
            try:
                for arm in {model.name: arm for arm, model in self._models.items()}.values():
                    self._check(arm)
                loop.run()
                self.suite.recheck(True)
            except ServiceError as error:
                if folder and error.cause in (*_IDENTITY_LOST, Cause.DATA_CHANGED):
                    (folder / TRIALS_FILE).unlink(missing_ok=True)
                raise

    def _check(self, arm: str) -> None:
        model = self._models.get(arm)
        if self.suite.policy.strict:
            self.suite.recheck(False)
            if model:
                model.first.recheck()
        elif model and (in_gpu := model.first.gpu_share()) is not None:
            self._setups[arm] = evolve(self._setups[arm], gpu_share=in_gpu)

    def _check_at_the_end(self, plan: Plan) -> None:
        void = {}
        for name, model in {model.name: model for model in self._models.values()}.items():
            try:
                model.first.recheck()
            except ServiceError as error:
                if self.suite.policy.strict:
                    raise
                # Each answer's digest was checked as it came, so a server lost since voids none.
                if error.cause in _IDENTITY_LOST:
                    void[name] = error.failure
        for arm, model in self._models.items():
            failure = void.get(model.name)
            setup = evolve(self._setups[arm], reused_calls=model.reused_calls, failure=failure)
            self._setups[arm] = setup
            for case in self.results.taken if failure else ():
                attempts = self.results.attempts[case.id].get(arm, [])
                attempts[:] = [
                    self._made(arm, case, a.trial.repeat, None, failure) for a in attempts
                ]
        if void and self.session.folder:
            evolve(plan, setups=self._setups).save(self.session.folder)

    def _attempt(
        self, arm: str, case: Case[Input, Label], repeat: int
    ) -> Attempt[Output, Grade] | None:
        session, earlier = self.session, self.session.earlier
        if failure := case.failure or self._setups[arm].failure or self._blocked:
            return self._made(arm, case, repeat, None, failure)
        if earlier is None:
            return self._call(arm, case, repeat)
        stored = earlier.stored(trial_key(case.id, arm, repeat))
        restored = self._restored(case, stored) if stored else None
        if not session.replay_of:
            is_done = restored is not None and not restored.trial.unanswered
            return restored if is_done else self._call(arm, case, repeat)
        if stored is None and earlier.plan.design.until_decided:
            return None
        if arm in self._productions:
            try:
                return self._call(arm, case, repeat)
            except InputError:
                # A call that was never made, as after the server went silent, has no recording.
                if stored and not stored.trial.unanswered:
                    raise
        if stored and not restored:
            raise InputError(
                f"The case {case.id} has changed, and the run's answer to it cannot be had. "
                "To score new labels, make the run with --record, and keep its profiles.",
            )
        missing = Failure(cause=Cause.NOT_RECORDED, detail="The run ended before this case.")
        return restored or self._made(arm, case, repeat, None, missing)

    def _restored(
        self, case: Case[Input, Label], stored: StoredAttempt
    ) -> Attempt[Output, Grade] | None:
        policy, trial = self.suite.policy, stored.trial
        kept = stored.kept and structure(stored.kept, policy.stored, TRIALS_FILE)
        failure = stored.failure or (Failure(cause=trial.failure) if trial.failure else None)
        if policy.keeps_text:
            made = self._made(trial.arm, case, trial.repeat, kept, failure)
            return evolve(made, trial=evolve(made.trial, usage=trial.usage))
        # With no text in the folder, an answer that was recorded is better got from there.
        is_recorded = self.session.recording and self._productions and not trial.failure
        if stored.fingerprint != case.fingerprint or is_recorded:
            return None
        return Attempt(trial=trial, failure=failure, grade=kept)

    def _call(self, arm: str, case: Case[Input, Label], repeat: int) -> Attempt[Output, Grade]:
        model, started = self._models.get(arm), time.perf_counter()
        if model:
            model.begin_trial(repeat)
        try:
            made = self._made(arm, case, repeat, self._productions[arm].run(case.input), None)
        except ServiceError as error:
            made = self._made(arm, case, repeat, None, error.failure)
        trial = evolve(made.trial, usage=model.usage) if model else made.trial
        return evolve(made, trial=trial, seconds=time.perf_counter() - started)

    def _made(
        self,
        arm: str,
        case: Case[Input, Label],
        repeat: int,
        output: Output | None,
        failure: Failure | None,
    ) -> Attempt[Output, Grade]:
        gist = Gist(answer=None) if failure and output is None else self.suite.gist(output)  # type: ignore[arg-type]
        failure = failure or gist.failure
        trial = Trial(
            case=case.id,
            arm=arm,
            repeat=repeat,
            failure=failure.cause if failure else None,
            # Salted with the input, so that a short answer cannot be found by trying each one.
            answer=digest([case.wording, gist.answer, bool(failure)])[:12],
            reasons=gist.reasons,
        )
        return self.results.graded(case, Attempt(trial=trial, result=output, failure=failure))

    def _opening_notices(self, run: Run) -> Iterator[str]:
        if self.session.replay_of:
            yield f"This is a replay of {self.session.replay_of}: recorded answers, and no network."
        elif reused := sum(setup.reused_calls for setup in run.setups.values()):
            yield f"{reused} answers and their times come from the recording."
        for model in self._models.values():
            yield from model.first.notices

    def _failures(self, run: Run) -> Iterator[str]:
        lost = [case.failure for case in self.results.taken if case.failure]
        for cause, failure in {failure.cause: failure for failure in reversed(lost)}.items():
            cases = counted(sum(other.cause is cause for other in lost), "case")
            yield f"No arm could be given {cases}. {failure.detail.rstrip('.')}. {cause.remedy}"
        for arm, standing in () if self._blocked else run.standings.items():
            own = Counter(standing.failures) - Counter(
                f.cause for f in lost * self.session.design.repeats
            )
            yield from (f"{arm}: {n} × {cause}. {cause.remedy}" for cause, n in own.items())
        causes = [cause for standing in run.standings.values() for cause in standing.failures]
        if any(cause.is_no_answer for cause in causes) and (self._models or self._blocked):
            yield from filter(None, [how_to_resume(self.session)])


def how_to_resume(session: Session) -> str | None:
    if session.replay_of:
        return None
    if session.folder:
        if not (session.folder / PLAN_FILE).exists():
            return None
        return f"To ask for what is missing, run again with: --resume {session.folder}"
    if session.recording:
        return "To resume, run the same command again: the recorded answers are reused."
    return "To be able to resume a run (--resume), give it --output FOLDER."
