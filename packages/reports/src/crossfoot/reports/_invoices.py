"""The invoice suite's report: each fixture's decision and fields, and what they come to."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from attrs import frozen

from crossfoot.core import printable, read_json, structure
from crossfoot.scoring import Verdict, judge

from ._summary import CaseSummary, Summary, Table, share

_DOLLARS_A_TOKEN = 0.10 / 1_000_000

Value = str | int | None


@frozen(kw_only=True)
class InvoiceField:
    got: Value
    want: Value | list[Value]
    ok: bool
    source: str | None = None


@frozen(kw_only=True)
class InvoiceRow:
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
    def score(self) -> float:
        return 1 - len(self.wrong) / len(self.fields) if self.fields else float(self.decision_ok)


@frozen(kw_only=True)
class BrokenFixture:
    name: str
    problem: str


@frozen(kw_only=True)
class Count:
    count: int
    of: int

    def __str__(self) -> str:
        return share(self.count, self.of)


@frozen(kw_only=True)
class InvoiceTotals:
    receipts: int
    broken: int
    fields_right: Count
    fields_right_strict: Count
    """With vendors compared as the published figures do: only case and repeated spaces ignored."""
    by_field: dict[str, Count]
    decisions_right: Count
    need_review: Count
    clean_approved: Count
    false_reviews: Count
    missed_reviews: Count
    approved_but_wrong: Count
    clairic_dollars_a_receipt: float | None


@frozen(kw_only=True)
class InvoiceReport:
    summary: InvoiceTotals
    rows: tuple[InvoiceRow, ...]
    broken: tuple[BrokenFixture, ...]
    arm: str
    baseline: str | None = None
    baseline_summary: InvoiceTotals | None = None
    verdict: Verdict | None = None

    @property
    def regressed(self) -> bool:
        return any(row.wrong or not row.decision_ok for row in self.rows)


def score_invoice_field(
    name: str, got: Value, want: Value | list[Value], source: str | None = None
) -> InvoiceField:
    """Values must be equal, but vendors are compared without case, spaces or punctuation."""
    accepted = want if isinstance(want, list) else [want]
    ok = _letters(got) in map(_letters, accepted) if name == "vendor" else got in accepted
    return InvoiceField(got=got, want=want, ok=ok, source=source)


def invoice_report(
    arms: Mapping[str, Sequence[InvoiceRow]], broken: Sequence[BrokenFixture], margin: float
) -> InvoiceReport:
    """`arms` has the rows of the arm under test last, after those of any baseline."""
    *baselines, arm = arms
    baseline = baselines[0] if baselines else None
    return InvoiceReport(
        summary=_totals(arms[arm], len(broken)),
        rows=tuple(arms[arm]),
        broken=tuple(broken),
        arm=arm,
        baseline=baseline,
        baseline_summary=_totals(arms[baseline], 0) if baseline else None,
        verdict=judge(
            ((case.scores[0], case.scores[-1]) for case in _cases(arms, broken)), margin=margin
        )
        if baseline
        else None,
    )


def invoice_summary(
    report: InvoiceReport,
    arms: Mapping[str, Sequence[InvoiceRow]],
    notices: Sequence[str],
) -> Summary:
    totals = [found for found in (report.baseline_summary, report.summary) if found]
    names = dict.fromkeys(name for found in totals for name in found.by_field)
    nothing = Count(count=0, of=0)
    costs = [found.clairic_dollars_a_receipt for found in totals]
    rows = [
        ("Receipts", *(str(found.receipts) for found in totals)),
        ("Fields right", *(str(found.fields_right) for found in totals)),
        *((f"  {n}", *(str(found.by_field.get(n, nothing)) for found in totals)) for n in names),
        *((label, *(str(getattr(found, key)) for found in totals)) for key, label in _LABELS),
        ("Clairic cost a receipt", *("-" if cost is None else f"${cost:.5f}" for cost in costs)),
    ]
    unscored = [f"{len(report.broken)} broken, and in no figure below."] if report.broken else []
    return Summary(
        suite="invoices",
        title="Invoice fields",
        arms=tuple(arms),
        verdict=report.verdict,
        notices=(*notices, *unscored),
        headline=Table(title="Accuracy", columns=tuple(arms), rows=tuple(rows)),
        cases=tuple(_cases(arms, report.broken)),
        notes=(
            *(changed_decisions(arms[report.baseline], report.rows) if report.baseline else ()),
            "Vendors are compared without case, spaces or punctuation.",
        ),
    )


_LABELS = (
    ("fields_right_strict", "Fields right, vendors strictly"),
    ("decisions_right", "Decisions right"),
    ("need_review", "Need review"),
    ("clean_approved", "Clean ones approved"),
    ("false_reviews", "False reviews"),
    ("missed_reviews", "Missed reviews"),
    ("approved_but_wrong", "Approved but wrong"),
)


def invoice_lines(report: InvoiceReport) -> Iterator[str]:
    """One line for each fixture, and one more for whatever is wrong with it."""
    width = min(max((len(row.name) for row in report.rows), default=0), 40)
    for row in report.rows:
        verdict = "ok " if row.decision_ok else "BAD"
        decision = "review" if row.review else "ready "
        reasons = ", ".join(row.reasons) or "-"
        yield printable(f"{verdict} {row.name:{width}}  {decision}  {reasons}")
        if not row.decision_ok:
            expected = "review" if row.expect_review else "ready"
            yield f"    expected: {', '.join(row.expect_reasons or ()) or expected}"
        if row.wrong:
            yield printable(f"    wrong: {_wrong_fields(row)}")
    for fixture in report.broken:
        yield printable(f"BAD {fixture.name:{width}}  broken  {fixture.problem}")


def changed_decisions(before: Iterable[InvoiceRow], after: Iterable[InvoiceRow]) -> list[str]:
    """A case's score counts fields only, so decisions that moved are listed apart."""
    was_right = {(row.name, row.fingerprint): row.decision_ok for row in before}
    moved = [
        r for r in after if was_right.get((r.name, r.fingerprint), r.decision_ok) != r.decision_ok
    ]
    return [
        f"Decisions {label}: {', '.join(names)}."
        for label, is_right in (("fixed", True), ("broken", False))
        if (names := [row.name for row in moved if row.decision_ok is is_right])
    ]


@frozen(kw_only=True)
class InvoiceRows:
    """What one run takes from another's report."""

    rows: tuple[InvoiceRow, ...]
    broken: tuple[BrokenFixture, ...] = ()


def load_invoice_rows(path: Path) -> InvoiceRows:
    path = path / "report.json" if path.is_dir() else path
    return structure(read_json(path), InvoiceRows, str(path), extra_keys=True)


def _cases(
    arms: Mapping[str, Sequence[InvoiceRow]], broken: Sequence[BrokenFixture]
) -> list[CaseSummary]:
    by_name = [{row.name: row for row in rows} for rows in arms.values()]
    cases = []
    for name in dict.fromkeys([*by_name[-1], *(fixture.name for fixture in broken)]):
        rows = [arm.get(name) for arm in by_name]
        notes = tuple(_note(row) if row else "broken" for row in rows)
        cases.append(
            CaseSummary(
                id=name,
                fingerprint=rows[-1].fingerprint if rows[-1] else "",
                scores=tuple(row.score if row else None for row in rows),
                notes=notes,
                disagreement=len(set(notes)) > 1,
                incomplete=None in rows,
            )
        )
    return cases


def _note(row: InvoiceRow) -> str:
    decision = f"review ({', '.join(row.reasons)})" if row.review else "ready"
    decision += "" if row.decision_ok else ", not as expected"
    return f"{decision}; wrong: {_wrong_fields(row)}" if row.wrong else decision


def _wrong_fields(row: InvoiceRow) -> str:
    return "; ".join(f"{name} got {f.got!r}, want {f.want!r}" for name, f in row.wrong.items())


def _totals(rows: Sequence[InvoiceRow], broken: int) -> InvoiceTotals:
    fields = [(name, field) for row in rows for name, field in row.fields.items()]
    judged = [row for row in rows if row.expect_review is not None]
    clean = [row for row in judged if not row.expect_review]
    tokens = [row.clairic_tokens for row in rows if row.clairic_tokens]
    return InvoiceTotals(
        receipts=len(rows),
        broken=broken,
        fields_right=_count(field.ok for _, field in fields),
        fields_right_strict=_count(_is_strictly_right(name, field) for name, field in fields),
        by_field={
            name: _count(field.ok for other, field in fields if other == name)
            for name in dict(fields)
        },
        decisions_right=_count(row.decision_ok for row in judged),
        need_review=_count(row.review for row in rows),
        clean_approved=_count(not row.review for row in clean),
        false_reviews=_count(row.review for row in clean),
        missed_reviews=_count(not row.review for row in judged if row.expect_review),
        approved_but_wrong=_count(bool(row.wrong) for row in rows if not row.review),
        clairic_dollars_a_receipt=sum(tokens) / len(tokens) * _DOLLARS_A_TOKEN if tokens else None,
    )


def _count(flags: Iterable[bool]) -> Count:
    listed = list(flags)
    return Count(count=sum(listed), of=len(listed))


def _is_strictly_right(name: str, field: InvoiceField) -> bool:
    if name != "vendor" or not isinstance(field.got, str):
        return field.ok
    accepted = field.want if isinstance(field.want, list) else [field.want]
    return _folded(field.got).split() in (_folded(str(want)).split() for want in accepted)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _letters(value: Value) -> Value:
    return "".join(filter(str.isalnum, _folded(value))) if isinstance(value, str) else value
