"""What a suite gives the engine, and what it gets back."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from attrs import frozen

from crossfoot.core import Failure, Profile
from crossfoot.reports import Report, Run
from crossfoot.scoring import Lineup, Trial

if TYPE_CHECKING:
    from ._models import ArmModel
    from ._results import Results


class Graded(Protocol):
    @property
    def score(self) -> float | None: ...


Input = TypeVar("Input")
Label = TypeVar("Label")
Output = TypeVar("Output")
Grade = TypeVar("Grade", bound=Graded)


@frozen(kw_only=True)
class Policy:
    """The ways in which suites differ on purpose."""

    scale: tuple[float, float] = (0.0, 1.0)
    failed_score: float | None = None
    """What the advice counts for an invalid answer, where the suite leaves that unscored."""
    alternates: bool = False
    """Whether the arms take turns case by case. Otherwise each keeps its model for a block."""
    strict: bool = False
    """Whether data and model are rechecked around every request, and a change voids the run."""
    keeps_text: bool = True
    """Whether the run's folder may hold the answers. Otherwise it holds only their grades."""
    stored: type = object
    """The type of what the folder keeps of an answer: the output, or else the grade."""
    group_noun: str = "group"


@frozen(kw_only=True)
class Case(Generic[Input, Label]):
    id: str
    input: Input
    label: Label | None
    group: str | None = None
    """Shared by cases that may lean the same way, such as the lines of one receipt."""
    key: str = ""
    """A digest of the input, or nothing if it could not be had."""
    fingerprint: str = ""
    """A digest of the input and the label."""
    wording: str | None = None
    """Equal for copies, which count once."""
    failure: Failure | None = None
    """Why no arm can be given this case."""


@frozen(kw_only=True)
class Production(Generic[Input, Output]):
    """The object that an API builds from a profile, as the engine calls it."""

    run: Callable[[Input], Output]
    prompt_digest: str = ""
    save: Callable[[Path], Path] | None = None


@frozen(kw_only=True)
class Gist:
    """As much of an output as the engine needs without a label."""

    answer: object
    """Plain data that is equal for two outputs only if every label scores them alike."""
    failure: Failure | None = None
    reasons: tuple[str, ...] = ()


@frozen(kw_only=True)
class Attempt(Generic[Output, Grade]):
    """A trial, with the parts of it that may be private."""

    trial: Trial
    result: Output | None = None
    failure: Failure | None = None
    grade: Grade | None = None
    """None when the case has no label."""
    seconds: float = 0.0


class Suite(Protocol[Input, Label, Output, Grade]):
    policy: Policy

    def arms(self) -> tuple[Lineup, Mapping[str, Profile]]: ...

    def cases(self) -> Sequence[Case[Input, Label]]:
        """Called once, when the models are open and the run has its folder."""

    def build(
        self, arm: str, profile: Profile, model: "ArmModel | None"
    ) -> Production[Input, Output]:
        """What it returns is never given a label."""

    def gist(self, output: Output) -> Gist: ...

    def score(self, case: Case[Input, Label], output: Output | None) -> Grade:
        """Called only for a case with a label. `output` is None when the arm raised."""

    def report(self, run: Run, results: "Results[Input, Label, Output, Grade]") -> Report: ...

    def order(self, cases: Sequence[Case[Input, Label]]) -> Sequence[Case[Input, Label]]:
        """The order in which to take the cases, unless the run may stop early."""
        return cases

    def recheck(self, full: bool) -> None:
        """Raise `ServiceError` unless the cases are as they were read."""
        return

    def provenance(self) -> dict[str, str]:
        """A digest of each thing that the arms share, by its name in a sentence."""
        return {}

    def kept_inputs(self) -> Any:
        """A record for the run's folder, from which a replay can rebuild the cases."""
        return None
