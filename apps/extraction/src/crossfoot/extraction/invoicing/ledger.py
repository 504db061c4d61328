"""Readings as `read` shows them: as text, as JSON, and as a spreadsheet."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from crossfoot.core import csv_text, printable
from crossfoot.invoices import FIELDS, Finding, Invoice, decimals_of

from .reading import FileReading


def as_data(reading: FileReading, *, explain: bool) -> dict[str, Any]:
    invoice = reading.invoice
    values = invoice.values()
    return {
        "file": reading.name,
        "review": invoice.review,
        "reasons": list(invoice.reasons),
        "fields": {name: _field(values[name], getattr(invoice, name), explain) for name in FIELDS},
        "problem": reading.problem,
        "duplicate_of": reading.duplicate_of,
        **({"text": reading.text} if explain else {}),
    }


def as_csv(readings: Sequence[FileReading]) -> str:
    columns = ("file", "review", *map(_plain_name, FIELDS), "reasons", "duplicate_of")
    rows = (
        (
            reading.name,
            str(reading.invoice.review).lower(),
            *(_in_major_units(reading.invoice, name) for name in FIELDS),
            " ".join(reading.invoice.reasons),
            reading.duplicate_of,
        )
        for reading in readings
    )
    return csv_text(columns, rows)


def as_text(reading: FileReading, *, explain: bool) -> str:
    return "\n".join(map(printable, _lines(reading, explain)))


def last_line(readings: Sequence[FileReading]) -> str:
    """The counts, which add up to the rows, and the totals of what is ready."""
    ready = [reading.invoice for reading in readings if not reading.invoice.review]
    duplicates = sum(reading.duplicate_of is not None for reading in readings)
    sums = Counter[str]()
    for invoice in ready:
        if invoice.currency and invoice.total_minor:
            sums[invoice.currency.value] += invoice.total_minor.value
    totals = ", ".join(f"{code} {_major(sums[code], code)}" for code in sorted(sums))
    review = len(readings) - len(ready) - duplicates
    counts = f"{len(ready)} ready, {review} review, {duplicates} duplicate."
    return f"{counts} Total of the ready: {totals}" if totals else counts


def _field(value: object, finding: Finding[Any] | None, explain: bool) -> dict[str, Any]:
    field = {
        "value": value,
        "source": finding and str(finding.source),
        "settled": bool(finding and finding.settled),
        "line": finding and finding.line,
    }
    if explain:
        field["text"] = finding and finding.text
        field["clues"] = [clue._asdict() for clue in finding.clues] if finding else []
    return field


def _lines(reading: FileReading, explain: bool) -> Iterator[str]:
    invoice = reading.invoice
    decision = f"review: {', '.join(invoice.reasons)}" if invoice.review else "ready"
    yield f"{reading.name}  {decision}"
    if reading.duplicate_of is not None:
        yield f"  {'copy of':16}{reading.duplicate_of}"
    if explain:
        yield from (f"  {reason}: {reason.explanation}" for reason in invoice.reasons)
    for name in FIELDS if any(invoice.sources().values()) or not reading.problem else ():
        finding, label = getattr(invoice, name), _plain_name(name).replace("_", " ")
        if finding is None:
            yield f"  {label:16}-"
            continue
        shown = f"{_in_major_units(invoice, name)}{'%' * name.endswith('_bps')}"
        yield f"  {label:16}{shown:34}  {finding.source}{'' if finding.settled else ', uncertain'}"
        if explain:
            if finding.line is not None:
                yield f"      line {finding.line}: {finding.text}"
            yield from (f"      {clue.weight:+6.3g}  {clue.name}" for clue in finding.clues)
    if explain and reading.text:
        yield "  as it was read"
        yield from (f"  {n:5}  {row}" for n, row in enumerate(reading.text.split("\n")))


def _plain_name(field: str) -> str:
    return field.removesuffix("_minor").removesuffix("_bps")


def _in_major_units(invoice: Invoice, name: str) -> object:
    """A field's value as people write it: 12.50 for 1250, and a rate in percent."""
    value = getattr(getattr(invoice, name), "value", None)
    if value is not None and name.endswith("_minor"):
        return _major(value, invoice.currency.value if invoice.currency else None)
    return f"{value / 100:g}" if value is not None and name.endswith("_bps") else value


def _major(minor: int, currency: str | None) -> Decimal:
    return Decimal(minor).scaleb(-decimals_of(currency))
