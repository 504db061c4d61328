"""One person's work on a queue: the answers given, and which of them can be undone."""

from collections.abc import Sequence
from pathlib import Path

from attrs import define, field, frozen

from crossfoot.core import Cause, InputError, digest

from ._form import LabelForm, Typed, Undo
from ._queues import FolderQueue, RunQueue


@frozen(kw_only=True)
class SavedAnswer:
    case: str
    revision: str
    """That of the case once the answer was saved."""
    undo: Undo


@define(kw_only=True)
class Labelling:
    title: str
    form: LabelForm
    queue: FolderQueue | RunQueue
    saved_in: Sequence[Path]
    """The files or folders that answers go to. The bundled examples have none."""
    command: str
    """The command that uses the answers."""
    answers: list[SavedAnswer] = field(factory=list)
    is_stopped: bool = False
    """Whether the person asked to see the arms before there was a verdict."""
    _skipped: list[str] = field(factory=list)

    @property
    def obstacle(self) -> str | None:
        """Why no answer can be saved, which a person should hear before giving one."""
        for path in self.saved_in:
            if path.suffix.lower() == ".xlsx":
                return f"A workbook cannot be changed here. Save {path} as CSV, and name that."
        return None if self.saved_in else "This is the bundled example, so no answer is saved."

    @property
    def note(self) -> str:
        places = " and ".join(map(str, self.saved_in))
        return self.obstacle or f"Each answer is saved at once in {places}."

    @property
    def run_queue(self) -> RunQueue | None:
        return self.queue if isinstance(self.queue, RunQueue) else None

    @property
    def shows_arms(self) -> bool:
        return self.run_queue is not None and (self.is_stopped or self.queue.is_finished)

    @property
    def skipped(self) -> list[str]:
        waiting = set(self.queue.waiting)
        return [case for case in self._skipped if case in waiting]

    @property
    def next_case(self) -> str | None:
        """The first that waits. A skipped one comes again after all the others."""
        fresh = (case for case in self.queue.waiting if case not in self._skipped)
        return next(fresh, next(iter(self.skipped), None))

    def revision(self, case: str) -> str:
        """It goes out with a form and comes back with it, to show any change in between."""
        return digest([case, repr(self.form.stored(case))])

    def save(self, case: str, typed: Typed) -> None:
        if self.obstacle:
            raise InputError(self.obstacle)
        self._require_unchanged(case, typed.get("revision"))
        undo = self.form.save(case, typed)
        self.answers.append(SavedAnswer(case=case, revision=self.revision(case), undo=undo))
        self.queue.relabel(case, self.form.label(case))

    def undo(self, case: str, revision: str | None) -> None:
        """Take back the latest answer to a case, if that is still what the files hold."""
        answer = next((one for one in reversed(self.answers) if one.case == case), None)
        self._require_unchanged(case, revision if answer and answer.revision == revision else None)
        assert answer is not None
        answer.undo()
        self.answers.remove(answer)
        self.queue.relabel(case, self.form.label(case))

    def skip(self, case: str) -> None:
        self._skipped = [*(other for other in self._skipped if other != case), case]

    def _require_unchanged(self, case: str, revision: str | None) -> None:
        if revision != self.revision(case):
            self.queue.relabel(case, self.form.label(case))
            raise InputError(
                "Nothing was changed, because this case was answered meanwhile, in another tab "
                "or in its file. Here it is as it stands.",
                Cause.DATA_CHANGED,
            )
