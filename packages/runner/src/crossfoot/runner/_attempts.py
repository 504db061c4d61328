"""One arm's attempt at one case: made afresh, or taken from an earlier run's folder."""

import time
from typing import Generic

from attrs import evolve, frozen

from crossfoot.core import Cause, Failure, InputError, ServiceError, Usage, digest, structure
from crossfoot.scoring import Trial

from ._arms import Arms
from ._folder import TRIALS_FILE, StoredAttempt, trial_key
from ._session import Session
from ._suite import Attempt, Case, Gist, Grade, Input, Label, Output, Suite

_ANSWER_DIGEST = 12


@frozen(kw_only=True)
class Attempts(Generic[Input, Label, Output, Grade]):
    suite: Suite[Input, Label, Output, Grade]
    session: Session
    arms: Arms[Input, Output]

    def at(self, arm: str, case: Case[Input, Label]) -> list[Attempt[Output, Grade]]:
        """One for each repeat, or none where a replayed run had dropped the arm or stopped."""
        repeats = range(self.session.design.repeats)
        return [made for repeat in repeats if (made := self._attempt(arm, case, repeat))]

    def stored(self, case: Case[Input, Label], made: Attempt[Output, Grade]) -> StoredAttempt:
        keeps_text = self.suite.policy.keeps_text
        return StoredAttempt(
            trial=made.trial,
            fingerprint=case.fingerprint,
            failure=made.failure if keeps_text else None,
            kept=made.result if keeps_text else made.grade,
        )

    def of(
        self,
        arm: str,
        case: Case[Input, Label],
        repeat: int,
        *,
        output: Output | None = None,
        failure: Failure | None = None,
        usage: Usage | None = None,
        seconds: float = 0.0,
    ) -> Attempt[Output, Grade]:
        """An output or a failure, graded."""
        gist = Gist(answer=None) if output is None else self.suite.gist(output)
        failure = failure or gist.failure
        grade = None if case.label is None else self.suite.score(case, output)
        trial = Trial(
            case=case.id,
            arm=arm,
            repeat=repeat,
            score=None if grade is None else grade.score,
            failure=failure.cause if failure else None,
            # Salted with the input, so that a short answer cannot be found by trying each one.
            answer=digest([case.wording, gist.answer, bool(failure)])[:_ANSWER_DIGEST],
            reasons=gist.reasons,
            usage=usage or Usage(),
        )
        return Attempt(trial=trial, result=output, failure=failure, grade=grade, seconds=seconds)

    def _attempt(
        self, arm: str, case: Case[Input, Label], repeat: int
    ) -> Attempt[Output, Grade] | None:
        earlier = self.session.earlier
        if failure := case.failure or self.arms.setups[arm].failure or self.arms.missing_model:
            return self.of(arm, case, repeat, failure=failure)
        if earlier is None:
            return self._call(arm, case, repeat)
        stored = earlier.stored(trial_key(case.id, arm, repeat))
        if not self.session.replay_of:
            is_done = stored is not None and not stored.trial.unanswered
            restored = self._restored(case, stored) if stored and is_done else None
            return restored or self._call(arm, case, repeat)
        if stored is None and earlier.plan.design.until_decided:
            return None
        if arm in self.arms.productions:
            try:
                return self._call(arm, case, repeat)
            except InputError:
                # A call that was never made, as after the server went silent, has no recording.
                if stored and not stored.trial.unanswered:
                    raise
        if stored is None:
            missing = Failure(cause=Cause.NOT_RECORDED, detail="The run ended before this case.")
            return self.of(arm, case, repeat, failure=missing)
        if restored := self._restored(case, stored):
            return restored
        raise InputError(
            f"The case {case.id} has changed, and the run's answer to it cannot be had. "
            "To score new labels, make the run with --record, and keep its profiles."
        )

    def _restored(
        self, case: Case[Input, Label], stored: StoredAttempt
    ) -> Attempt[Output, Grade] | None:
        """None where the folder keeps only a grade, and that was for another label."""
        policy, trial = self.suite.policy, stored.trial
        kept = structure(stored.kept, policy.stored, TRIALS_FILE) if stored.kept else None
        failure = stored.failure or (Failure(cause=trial.failure) if trial.failure else None)
        if policy.keeps_text or trial.unanswered:
            output = kept if policy.keeps_text else None
            return self.of(
                trial.arm, case, trial.repeat, output=output, failure=failure, usage=trial.usage
            )
        is_same = stored.fingerprint == case.fingerprint and (case.label is None) == (kept is None)
        return Attempt(trial=trial, failure=failure, grade=kept) if is_same else None

    def _call(self, arm: str, case: Case[Input, Label], repeat: int) -> Attempt[Output, Grade]:
        model, started = self.arms.models.get(arm), time.perf_counter()
        output = failure = None
        if model:
            model.begin_trial(repeat)
        try:
            output = self.arms.productions[arm].run(case.input)
        except ServiceError as error:
            failure = error.failure
        usage, seconds = model.usage if model else None, time.perf_counter() - started
        made = self.of(
            arm, case, repeat, output=output, failure=failure, usage=usage, seconds=seconds
        )
        if model and made.failure and not made.failure.detail and self.suite.policy.keeps_text:
            return evolve(made, failure=evolve(made.failure, detail=model.last_answer))
        return made
