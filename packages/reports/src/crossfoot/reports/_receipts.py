"""The receipts report, which holds all the evidence."""

from attrs import frozen

from crossfoot.core import (
    Box,
    Capture,
    Failure,
    Identification,
    ItemEvidence,
    ModelIdentity,
    ModelLimits,
)
from crossfoot.scoring import ProductGrade, ProductReference, Verdict

CATEGORY_NOTE = "The category is the built-in one: no database override and no AI fallback."
CONFIDENCE_NOTE = "Confidence is a lexical heuristic, not a probability."


@frozen(kw_only=True)
class StoredImage:
    key: str
    sha256: str

    @property
    def file(self) -> str:
        """Its place in the run's folder."""
        return f"images/{self.sha256}.jpg"


@frozen(kw_only=True)
class CaseInput:
    """All that the arms are given for one case. It holds no reference."""

    id: str
    evidence: ItemEvidence | None
    images: tuple[StoredImage, ...] = ()
    preview: StoredImage | None = None
    highlight: Box | None = None
    """Where the line is in the preview."""
    failure: Failure | None = None
    """Why no arm could be given this case."""


@frozen(kw_only=True)
class ArmResult:
    identification: Identification | None
    failures: tuple[Failure, ...]
    graded: ProductGrade
    category_note: str = CATEGORY_NOTE
    confidence_note: str = CONFIDENCE_NOTE


@frozen(kw_only=True)
class CaseResult:
    input: CaseInput
    reference: ProductReference
    control: ArmResult
    """Search alone, with no model."""
    baseline: ArmResult
    candidate: ArmResult
    captured_searches: tuple[Capture, ...]


@frozen(kw_only=True)
class ModelRun:
    name: str
    identity: ModelIdentity | None = None
    limits: ModelLimits | None = None
    gpu_share: float | None = None
    reused_calls: int = 0
    failure: Failure | None = None
    """What went wrong with the model as a whole. It leaves all its cases incomplete."""


@frozen(kw_only=True)
class ReceiptsReport:
    status: str
    """`completed`, or `incomplete` when any arm of any case is."""
    workflow: str
    text_only: bool
    replay_of: str | None
    search: str
    prompt_digest: str
    reference_note: str | None
    planned_cases: int
    baseline: ModelRun
    candidate: ModelRun
    verdict: Verdict
    cases: tuple[CaseResult, ...]
