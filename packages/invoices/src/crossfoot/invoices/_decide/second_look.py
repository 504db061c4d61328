"""Having OCR look again at the few rows that keep a scan from being settled."""

from collections.abc import Callable

from attrs import evolve

from crossfoot.core import DocumentText, Reread, Row

from .._records import Certainty
from .._rules import Evidence
from .._text.dates import find_dates
from .._text.labels import Tag

_MOST_ROWS = 4
_SURE = 0.98

_Read = Callable[[DocumentText], Evidence]


def look_again(text: DocumentText, evidence: Evidence, reread: Reread, read: _Read) -> Evidence:
    """Another reading of a row is kept only if the page then has fewer doubts."""
    tried: set[int] = set()
    for _ in range(_MOST_ROWS):
        untried = (n for n in _doubtful_rows(evidence) if n not in tried)
        if (index := next(untried, None)) is None:
            break
        tried.add(index)
        for row in reread(text.rows[index]):
            if not row.cells or row.text == text.rows[index].text:
                continue
            other_text = _with_row(text, index, row)
            other = read(other_text)
            if _doubts(other) < _doubts(evidence):
                text, evidence = other_text, other
    return _with_date_checked(text, evidence, reread)


def _with_date_checked(text: DocumentText, evidence: Evidence, reread: Reread) -> Evidence:
    """No sum can check a date, so one in faint print must read the same each time."""
    found = evidence.invoice.issue_date
    if found is None or found.line is None or not found.settled:
        return evidence
    row = text.rows[found.line]
    others = (find_dates(other.text) for other in (reread(row) if _sureness(row) < _SURE else ()))
    if all(any(found.value in date.readings for date in dates) for dates in others if dates):
        return evidence
    disputed = evolve(found, certainty=Certainty.DISPUTED)
    return evolve(evidence, invoice=evolve(evidence.invoice, issue_date=disputed))


def _with_row(text: DocumentText, index: int, row: Row) -> DocumentText:
    return evolve(text, rows=(*text.rows[:index], row, *text.rows[index + 1 :]))


def _doubts(evidence: Evidence) -> int:
    return 2 * _lacks_date(evidence) + 2 * _lacks_total(evidence) + (not evidence.split.confirmed)


def _lacks_date(evidence: Evidence) -> bool:
    return evidence.invoice.issue_date is None


def _lacks_total(evidence: Evidence) -> bool:
    total = evidence.invoice.total_minor
    return total is None or not total.settled


def _doubtful_rows(evidence: Evidence) -> list[int]:
    """The rows that could settle something, those that OCR is least sure of first."""
    lines = evidence.page.lines
    dated = [
        line.index
        for line in lines
        if _lacks_date(evidence)
        and line.has_digits
        and not line.amounts
        and (Tag.DATE in line.label.tags or line.text.count("/") + line.text.count(":") > 2)
    ]
    is_off = evidence.split.mismatch or (evidence.split.vat and not evidence.split.confirmed)
    summed = [
        line.index
        for line in lines
        if (_lacks_total(evidence) or is_off)
        and line.has_digits
        and line.label.names_a_sum
        and line.label.unknown <= 1
    ]
    return [
        n for rows in (dated, summed) for n in sorted(rows, key=lambda n: _sureness(lines[n].row))
    ]


def _sureness(row: Row) -> float:
    return min(1.0 if cell.confidence is None else cell.confidence for cell in row.cells)
