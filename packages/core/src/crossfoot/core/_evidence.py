"""What is known about one receipt line before anyone identifies it."""

from enum import StrEnum

from attrs import frozen

from ._documents import Box


class CheckResult(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    NOT_CHECKABLE = "not_checkable"


@frozen(kw_only=True)
class Reading:
    """What one OCR pass read on the item's line. A model cites it by `id`."""

    id: str
    text: str
    engine: str = ""
    variant: str = ""
    page: int = 1
    box: Box | None = None


@frozen(kw_only=True)
class ItemEvidence:
    """It has no field for a product, so neither a label nor an accepted one can reach a model."""

    merchant: str
    name: str
    """The item's text as the application stored it. It is searched for, but cannot be cited."""
    quantity: str | None = None
    unit_cost: str | None = None
    line_total: str | None = None
    """The three amounts are exact decimal text."""
    readings: tuple[Reading, ...] = ()
    line_check: CheckResult = CheckResult.NOT_CHECKABLE
    """Quantity times unit cost, against the line's total."""
    receipt_check: CheckResult = CheckResult.NOT_CHECKABLE
    """The receipt's parts, against its total."""
    source_reference: str | None = None
    source_sha256: str | None = None
    source_verified: bool = False
    """Whether the caller found the source file, and its hash matched."""
    artifact_error: str | None = None
