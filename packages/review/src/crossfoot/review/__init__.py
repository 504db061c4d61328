"""A page on loopback where a person labels cases and corrects documents. It knows no suite."""

from ._form import CANNOT_TELL, LabelForm, Typed, Undo, watched
from ._labelling import Labelling
from ._questions import NOT_SCORED, Question, shuffled
from ._queues import FolderQueue, Mistake, RunQueue, named_run
from ._server import ReviewServer

__all__ = [
    "CANNOT_TELL",
    "NOT_SCORED",
    "FolderQueue",
    "LabelForm",
    "Labelling",
    "Mistake",
    "Question",
    "ReviewServer",
    "RunQueue",
    "Typed",
    "Undo",
    "named_run",
    "shuffled",
    "watched",
]
