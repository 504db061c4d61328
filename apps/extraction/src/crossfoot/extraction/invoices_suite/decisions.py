"""What an arm decides about a fixture, and the reading of many fixtures in worker processes."""

from collections.abc import Mapping
from typing import Self

from attrs import field, frozen

from crossfoot.core import Cause, DocumentError, InputError
from crossfoot.documents import Document, read_document
from crossfoot.invoices import FIELDS, Answer, Invoice, InvoiceReader, Reader, unreadable
from crossfoot.scoring import InvoiceGrade, InvoiceValue

from ..invoicing.files import CRASHED
from ..invoicing.fixtures import Fixture


@frozen(kw_only=True)
class InvoiceDecision:
    """An `Invoice` as plain data, which a run can keep and another checkout can give."""

    values: dict[str, InvoiceValue]
    sources: dict[str, str | None]
    printed: dict[str, str] = field(factory=dict)
    """The line that each value was read from."""
    reasons: tuple[str, ...]
    failure: Cause | None = None
    clairic_tokens: int = 0

    @classmethod
    def of(cls, invoice: Invoice, clairic_tokens: int = 0) -> Self:
        findings = ((name, getattr(invoice, name)) for name in FIELDS)
        return cls(
            values=invoice.values(),
            sources=invoice.sources(),
            printed={name: found.text for name, found in findings if found and found.text},
            reasons=tuple(map(str, invoice.reasons)),
            failure=invoice.model_failure,
            clairic_tokens=clairic_tokens,
        )

    @classmethod
    def reported(cls, row: InvoiceGrade) -> Self:
        return cls(
            values={name: field.got for name, field in row.fields.items()},
            sources={name: field.source for name, field in row.fields.items()},
            reasons=row.reasons,
            clairic_tokens=row.clairic_tokens,
        )


@frozen(kw_only=True)
class ReadFixture:
    """A fixture, with the decisions of the arms that ask no model."""

    content: str = ""
    """The document's hash, or why it cannot be read."""
    decisions: dict[str, InvoiceDecision | None] = field(factory=dict)
    """None where the arm has only a recorded answer to go by, and the fixture has none."""
    problem: str | None = None
    """Why the fixture is broken."""


def read_fixture(
    fixture: Fixture, readers: Mapping[str, InvoiceReader], *, replays: bool
) -> ReadFixture:
    """With `replays`, a reader hears the answer that the fixture holds."""
    try:
        document = read_document(fixture.document)
        hears = replays and any(r.options.reader is not Reader.RULES for r in readers.values())
        answer = fixture.answer(document) if hears else None
    except DocumentError as error:
        decisions = dict.fromkeys(readers, InvoiceDecision.of(unreadable(error)))
        return ReadFixture(content=error.cause, decisions={**decisions})
    except InputError as error:
        return ReadFixture(problem=str(error))
    return ReadFixture(
        content=document.sha256,
        decisions={
            arm: decide(reader, document, answer)
            if answer or reader.options.reader is not Reader.MODEL
            else None
            for arm, reader in readers.items()
        },
    )


def crashed(fixture: Fixture) -> ReadFixture:
    return ReadFixture(problem=f"{fixture.document}: {CRASHED}")


def decide(reader: InvoiceReader, document: Document, answer: Answer | None) -> InvoiceDecision:
    if reader.known:
        # An arm never learns from the document that it is scored on.
        unseen = reader.known.without(document.text, document.sha256)
        reader = InvoiceReader(reader.profile, reader.model, known=unseen)
    invoice = reader(document.text, reread=document.reread, answer=answer)
    is_heard = answer is not None and reader.options.reader is not Reader.RULES
    return InvoiceDecision.of(invoice, answer.input_tokens if answer and is_heard else 0)
