"""What reading an invoice gives."""

from datetime import date
from enum import IntEnum, StrEnum, auto
from typing import Generic, TypeVar

from attrs import frozen

T = TypeVar("T", covariant=True)

FIELDS = (
    "vendor",
    "invoice_number",
    "issue_date",
    "currency",
    "total_minor",
    "net_minor",
    "vat_minor",
    "vat_rate_bps",
)


class Reason(StrEnum):
    """Why a person must look at a document."""

    MISSING_VENDOR = auto()
    MISSING_INVOICE_NUMBER = auto()
    MISSING_ISSUE_DATE = auto()
    MISSING_CURRENCY = auto()
    MISSING_TOTAL = auto()
    MISSING_NET = auto()
    MISSING_VAT = auto()
    MISSING_VAT_RATE = auto()
    UNCERTAIN_VENDOR = auto()
    UNCERTAIN_ISSUE_DATE = auto()
    UNCERTAIN_CURRENCY = auto()
    UNCERTAIN_TOTAL = auto()
    UNCERTAIN_NET = auto()
    UNCERTAIN_VAT_AMOUNT = auto()
    UNCERTAIN_VAT_RATE = auto()
    VAT_MISMATCH = auto()
    VAT_RATE_MISMATCH = auto()
    CREDIT_OR_SIGN = auto()
    UNSUPPORTED_CURRENCY = auto()
    MODEL_FAILED = auto()
    MODEL_TRUNCATED = auto()
    INPUT_TRUNCATED = auto()
    INVALID_MODEL_OUTPUT = auto()
    PDF_NO_TEXT = auto()
    PDF_TOO_LARGE = auto()
    PDF_TOO_MANY_PAGES = auto()
    UNSUPPORTED_DOCUMENT = auto()


class Reader(StrEnum):
    """Which witnesses are heard."""

    BOTH = auto()
    RULES = auto()
    MODEL = auto()


class Source(StrEnum):
    DOCUMENT = auto()
    MODEL = auto()
    BOTH = auto()
    ARITHMETIC = auto()
    """Not printed, but it follows from the other amounts."""
    ASSUMED = auto()
    """No tax is printed and the items add up to the total. The field still counts as missing."""
    SELLER_COUNTRY = auto()
    """The currency of a till receipt that prints none."""


class Standing(IntEnum):
    DISPUTED = auto()
    """The page is ambiguous or contradicts itself, or the witnesses differ. No model settles it."""
    DOUBTFUL = auto()
    """The best reading, which a second witness could settle."""
    GIVEN = auto()
    CONFIRMED = auto()
    """The amounts add up with it."""


@frozen(kw_only=True)
class Finding(Generic[T]):
    value: T
    source: Source = Source.DOCUMENT
    standing: Standing = Standing.GIVEN
    line: int | None = None
    """The printed row that it stands on, counted from 0."""

    @property
    def settled(self) -> bool:
        return self.standing >= Standing.GIVEN


@frozen(kw_only=True)
class Invoice:
    """Each field holds the best reading, even when the document goes to review."""

    vendor: Finding[str] | None = None
    invoice_number: Finding[str] | None = None
    issue_date: Finding[date] | None = None
    currency: Finding[str] | None = None
    total_minor: Finding[int] | None = None
    net_minor: Finding[int] | None = None
    vat_minor: Finding[int] | None = None
    vat_rate_bps: Finding[int] | None = None
    """None when several rates apply."""
    reasons: tuple[Reason, ...] = ()

    @property
    def review(self) -> bool:
        return bool(self.reasons)

    def sources(self) -> dict[str, str | None]:
        """Where each field's value came from."""
        findings = ((name, getattr(self, name)) for name in FIELDS)
        return {name: str(finding.source) if finding else None for name, finding in findings}

    def values(self) -> dict[str, str | int | None]:
        """The fields as JSON values, with the date as YYYY-MM-DD."""
        plain = {name: getattr(getattr(self, name), "value", None) for name in FIELDS}
        return {name: v.isoformat() if isinstance(v, date) else v for name, v in plain.items()}
