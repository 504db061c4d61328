"""What reading an invoice gives."""

import re
from collections.abc import Iterable
from datetime import date
from enum import IntEnum, StrEnum, auto
from functools import cache
from typing import Generic, NamedTuple, Self, TypeVar

from attrs import evolve, field, frozen

from crossfoot.core import Cause, InputError

from ._data import data_table

T = TypeVar("T", covariant=True)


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
    UNREADABLE_SCRIPT = auto()
    SEVERAL_INVOICES = auto()
    PRINT_DIFFERS_FROM_XML = auto()
    E_INVOICE_UNREADABLE = auto()
    DUPLICATE = auto()

    @property
    def explanation(self) -> str:
        """One sentence for the person who reviews. It never quotes the document."""
        return _explanations()[self]


@cache
def _explanations() -> dict[str, str]:
    return data_table("reasons")


FIELD_REASONS = {
    "vendor": (Reason.MISSING_VENDOR, Reason.UNCERTAIN_VENDOR),
    "invoice_number": (Reason.MISSING_INVOICE_NUMBER, Reason.MISSING_INVOICE_NUMBER),
    "issue_date": (Reason.MISSING_ISSUE_DATE, Reason.UNCERTAIN_ISSUE_DATE),
    "currency": (Reason.MISSING_CURRENCY, Reason.UNCERTAIN_CURRENCY),
    "total_minor": (Reason.MISSING_TOTAL, Reason.UNCERTAIN_TOTAL),
    "net_minor": (Reason.MISSING_NET, Reason.UNCERTAIN_NET),
    "vat_minor": (Reason.MISSING_VAT, Reason.UNCERTAIN_VAT_AMOUNT),
    "vat_rate_bps": (Reason.MISSING_VAT_RATE, Reason.UNCERTAIN_VAT_RATE),
}
"""Each field of an `Invoice`, with its reasons for review: when it is missing, and in doubt."""
FIELDS = tuple(FIELD_REASONS)
_OTHER_SPELLINGS = {"number": "invoice_number", "date": "issue_date", "vat_amount": "vat_minor"}


def fields_named(names: str | Iterable[str]) -> tuple[str, ...]:
    """The fields that a person means by "vat_rate, invoice-number" or a list of such names."""
    typed = names if isinstance(names, str) else ",".join(names)
    spellings = {re.sub("_minor|_bps", "", name): name for name in FIELDS}
    spellings |= {name: name for name in FIELDS} | _OTHER_SPELLINGS
    wanted = [re.sub(r"[\s-]+", "_", name.strip().lower()) for name in typed.split(",")]
    if unknown := [name for name in wanted if name and name not in spellings]:
        raise InputError(f"'{unknown[0][:60]}' is not a field; use any of {', '.join(FIELDS)}")
    return tuple(dict.fromkeys(spellings[name] for name in wanted if name))


class Reader(StrEnum):
    """Which witnesses count."""

    BOTH = auto()
    RULES = auto()
    MODEL = auto()


class Source(StrEnum):
    """Where a value came from."""

    DOCUMENT = auto()
    MODEL = auto()
    BOTH = auto()
    ARITHMETIC = auto()
    """Not printed, but it follows from the other amounts."""
    ASSUMED = auto()
    """A guess, such as no tax where none is printed. It never settles a field."""
    SELLER_COUNTRY = auto()
    """The currency of a bare sign such as `$`, or of a till receipt that prints none."""
    KNOWN = auto()
    """A person confirmed it, for this document or for its seller."""
    E_INVOICE = auto()
    """The XML of an electronic invoice."""


class Certainty(IntEnum):
    """How sure a reading is. From `GIVEN` up it is settled."""

    DISPUTED = auto()
    """The page is ambiguous or contradicts itself, or the witnesses differ. No model settles it."""
    DOUBTFUL = auto()
    """The best reading, which a second witness could settle."""
    GIVEN = auto()
    CONFIRMED = auto()
    """The amounts add up with it."""


class Clue(NamedTuple):
    """One thing on the page that speaks for a value or, with a negative weight, against it."""

    name: str
    """Plain words, such as "labelled as the amount due"."""
    weight: float


def score_of(clues: Iterable[Clue]) -> float:
    return sum(clue.weight for clue in clues)


@frozen(kw_only=True)
class Finding(Generic[T]):
    """One field's value, with where it came from and how sure it is."""

    value: T
    source: Source = Source.DOCUMENT
    certainty: Certainty = Certainty.GIVEN
    line: int | None = None
    """The printed row that it stands on, counted from 0."""
    text: str | None = field(default=None, eq=False)
    """That row as it was read. The reader fills it in from `line`."""
    clues: tuple[Clue, ...] = field(default=(), eq=False)
    """Why this value won."""

    @property
    def settled(self) -> bool:
        return self.certainty >= Certainty.GIVEN

    def disputed(self, why: str) -> Self:
        """The same reading, which only a person can settle."""
        return evolve(self, certainty=Certainty.DISPUTED, clues=(*self.clues, Clue(why, -1)))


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
    is_till_receipt: bool = False
    """It was printed at a counter, so it needs no number."""
    model_failure: Cause | None = None
    """Why the model's call gave no usable answer, if it was asked and did not."""

    @property
    def review(self) -> bool:
        return bool(self.reasons)

    def with_reasons(self, *reasons: Reason) -> "Invoice":
        """The same reading with more reasons for review, in their usual order."""
        every = {*self.reasons, *reasons}
        return evolve(self, reasons=tuple(reason for reason in Reason if reason in every))

    def sources(self) -> dict[str, str | None]:
        """Where each field's value came from."""
        findings = ((name, getattr(self, name)) for name in FIELDS)
        return {name: str(finding.source) if finding else None for name, finding in findings}

    def values(self) -> dict[str, str | int | None]:
        """The fields as JSON values, with the date as YYYY-MM-DD."""
        plain = {name: getattr(getattr(self, name), "value", None) for name in FIELDS}
        return {name: v.isoformat() if isinstance(v, date) else v for name, v in plain.items()}
