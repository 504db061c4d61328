"""Grades for an invoice's fields and its decision."""

import unicodedata
from typing import TypeAlias

from attrs import frozen

InvoiceValue: TypeAlias = str | int | None


@frozen(kw_only=True)
class InvoiceField:
    got: InvoiceValue
    want: InvoiceValue | list[InvoiceValue]
    ok: bool
    source: str | None = None

    @property
    def accepted(self) -> list[InvoiceValue]:
        return self.want if isinstance(self.want, list) else [self.want]


@frozen(kw_only=True)
class InvoiceGrade:
    name: str
    review: bool
    reasons: tuple[str, ...]
    fields: dict[str, InvoiceField]
    """Only those that the fixture scores."""
    expect_review: bool | None = None
    expect_reasons: tuple[str, ...] | None = None
    decision_ok: bool = True
    fingerprint: str = ""
    clairic_tokens: int = 0

    @property
    def wrong(self) -> dict[str, InvoiceField]:
        return {name: field for name, field in self.fields.items() if not field.ok}

    @property
    def as_expected(self) -> bool:
        return self.decision_ok and not self.wrong

    @property
    def score(self) -> float:
        """Any review scores above any wrong approval, however many fields that got right."""
        right = 1 - len(self.wrong) / len(self.fields) if self.fields else 1.0
        if not self.review:
            return 1.0 if self.as_expected else 0.2 * right * bool(self.fields)
        return (0.5 if self.expect_review and self.decision_ok else 0.25) + 0.5 * right

    def is_strictly_right(self, name: str) -> bool:
        """With vendors compared as published figures do: only case and repeated spaces ignored."""
        field = self.fields[name]
        if name != "vendor" or not isinstance(field.got, str):
            return field.ok
        return _folded(field.got).split() in (_folded(str(w)).split() for w in field.accepted)


def score_invoice_field(
    name: str, got: InvoiceValue, want: InvoiceValue | list[InvoiceValue], source: str | None = None
) -> InvoiceField:
    """Values must be equal, but vendors are compared without case, spaces or punctuation."""
    accepted = want if isinstance(want, list) else [want]
    ok = comparable(name, got) in [comparable(name, value) for value in accepted]
    return InvoiceField(got=got, want=want, ok=ok, source=source)


def comparable(name: str, value: InvoiceValue) -> InvoiceValue:
    """As much of a field's value as its grade depends on."""
    if name == "vendor" and isinstance(value, str):
        return "".join(filter(str.isalnum, _folded(value)))
    return value


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
