"""The invoices report: each fixture's decision and fields, and what they come to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from crossfoot.core import Cause, structure
from crossfoot.invoices import Reason, decimals_of
from crossfoot.reports import CaseView, Report, Run, Table, View, counted, share
from crossfoot.runner import Attempt, Results
from crossfoot.scoring import Action, Advice, InvoiceGrade, InvoiceValue

from ..invoicing.fixtures import BrokenFixture
from .checkout import ReportedRows
from .decisions import InvoiceDecision

_DOLLARS_A_TOKEN = 0.10 / 1_000_000
_LONGEST_NAME = 40
_LABELS = {
    "fields_right_strict": "Fields right, vendors strictly",
    "decisions_right": "Decisions right",
    "need_review": "Need review",
    "clean_approved": "Clean ones approved",
    "false_reviews": "False reviews",
    "missed_reviews": "Missed reviews",
    "approved_but_wrong": "Approved but wrong",
}

_Attempt = Attempt[InvoiceDecision, InvoiceGrade]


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
    by_field: dict[str, Count]
    decisions_right: Count
    need_review: Count
    clean_approved: Count
    false_reviews: Count
    missed_reviews: Count
    approved_but_wrong: Count
    clairic_dollars_a_receipt: float | None


@frozen(kw_only=True)
class InvoicesKeys:
    arm: str
    """Whose `summary` and `rows` these are."""
    summary: InvoiceTotals
    rows: tuple[InvoiceGrade, ...]
    broken: tuple[BrokenFixture, ...]
    baseline: str | None
    baseline_summary: InvoiceTotals | None
    summaries: dict[str, InvoiceTotals]
    regressed: bool


def report_on(
    run: Run,
    results: Results[Any, Any, InvoiceDecision, InvoiceGrade],
    subject: str,
    broken: Sequence[BrokenFixture],
    notices: Sequence[str],
) -> Report:
    """`subject` is the arm whose rows are listed, and decide the exit status."""
    lineup = results.lineup
    grades = {arm: [*_grades(results.measured(arm))] for arm in lineup.arms}
    totals = {arm: _totals(rows, len(broken)) for arm, rows in grades.items()}
    firsts = {c: {arm: a[0] for arm, a in by.items()} for c, by in results.attempts.items()}
    rows = [*_grades(firsts[c.id][subject] for c in results.taken if subject in firsts[c.id])]
    other = next((arm for arm in lineup.contestants if arm != subject), None)
    gated = lineup.candidates if subject in lineup.candidates else [subject]
    keys = InvoicesKeys(
        arm=subject,
        summary=totals[subject],
        rows=tuple(rows),
        broken=tuple(broken),
        baseline=other,
        baseline_summary=totals[other] if other else None,
        summaries=totals,
        regressed=any(not row.as_expected for arm in gated for row in (*rows, *grades[arm]))
        or any(setup.failure for setup in run.setups.values()),
    )
    problems = {fixture.name: fixture.problem for fixture in broken}
    view = View(
        title="Invoice fields",
        keys=keys,
        notices=tuple(notices),
        listing=tuple(_listing(rows, broken)) if lineup.free is None else (),
        tables=(_accuracy(totals),) if any(grades.values()) else (),
        cases={case: _case_view(by, subject, problems.get(case)) for case, by in firsts.items()},
        reasons={reason.value: reason.explanation for reason in Reason},
        notes=(
            "Vendors are compared without case, spaces or punctuation.",
            *(
                ["No fixture holds an answer in Clairic's format, so there is no cost to show."]
                * (not any(found.clairic_dollars_a_receipt for found in totals.values()))
            ),
        ),
        template=Path(__file__).with_name("page.html"),
    )
    return Report(run=evolve(run, advice=_advice(run, keys)), view=view)


def scores_without_trials(report: dict[str, Any]) -> object:
    """The scores in a report of format 1, which left the decision out of them."""
    rows = structure(report, ReportedRows, "The earlier report", extra_keys=True).rows
    return [{"case": r.name, "fingerprint": r.fingerprint, "score": r.score} for r in rows]


def shown_value(name: str, value: InvoiceValue, currency: InvoiceValue) -> str:
    """A field's value as a person writes it, with amounts as money."""
    if isinstance(value, int) and name.endswith("_minor"):
        code = currency if isinstance(currency, str) else None
        return f"{Decimal(value).scaleb(-decimals_of(code)):,} {code or ''}".strip()
    if isinstance(value, int) and name.endswith("_bps"):
        return f"{value / 100:g}%"
    return "nothing" if value is None else str(value)


def field_name(name: str) -> str:
    return name.removesuffix("_minor").removesuffix("_bps").replace("_", " ").replace("vat", "VAT")


def _advice(run: Run, keys: InvoicesKeys) -> Advice:
    """Fixtures pin behaviour, so they say what to do even where there is nothing to compare."""
    assert run.lineup is not None
    lineup, problem = run.lineup, None
    if keys.broken:
        problem = f"{counted(len(keys.broken), 'fixture')} cannot be run; {keys.broken[0].problem}"
    elif run.advice.action is Action.REPAIR and lineup.free is None:
        if missing := run.standings[lineup.tested].failures.get(Cause.NOT_RECORDED):
            problem = f"{counted(missing, 'fixture')} lack a recorded answer; add it with record"
    elif not lineup.candidates:
        failing = sum(not row.as_expected for row in keys.rows)
        if not failing and keys.rows:
            reason = f"all {counted(len(keys.rows), 'fixture')} are read and decided as expected."
            return Advice(action=Action.USE, arm=lineup.baseline, reason=reason)
        problem = (
            f"{failing}/{len(keys.rows)} fixtures are not as expected, and "
            f"{keys.summary.approved_but_wrong.count} are approved with a wrong value; "
            "mend the reader or their labels"
        )
    return Advice(action=Action.REPAIR, reason=f"{problem.rstrip('.')}.") if problem else run.advice


def _grades(attempts: Iterable[_Attempt]) -> Iterator[InvoiceGrade]:
    return (attempt.grade for attempt in attempts if attempt.grade and attempt.result)


def _listing(rows: Sequence[InvoiceGrade], broken: Sequence[BrokenFixture]) -> Iterator[str]:
    """One line for each fixture, and one more for whatever is wrong with it."""
    width = min(max((len(row.name) for row in rows), default=0), _LONGEST_NAME)
    for row in rows:
        state, decision = "ok " if row.decision_ok else "BAD", "review" if row.review else "ready "
        yield f"{state} {row.name:{width}}  {decision}  {', '.join(row.reasons) or '-'}"
        if not row.decision_ok:
            expected = "review" if row.expect_review else "ready"
            yield f"    expected: {', '.join(row.expect_reasons or ()) or expected}"
        if wrong := [f"{name} got {f.got!r}, want {f.want!r}" for name, f in row.wrong.items()]:
            yield f"    wrong: {'; '.join(wrong)}"
    for fixture in broken:
        yield f"BAD {fixture.name:{width}}  broken  {fixture.problem}"


def _case_view(by_arm: Mapping[str, _Attempt], subject: str, problem: str | None) -> CaseView:
    if problem:
        notes = dict.fromkeys(by_arm, "broken")
        return CaseView(notes=notes, changes=f"{problem.rstrip('.')}. Correct it, and run again.")
    own = by_arm.get(subject)
    return CaseView(
        notes={arm: _note(attempt) for arm, attempt in by_arm.items()},
        unexpected=bool(own and own.grade and not own.grade.as_expected),
        evidence={arm: _Sheet(attempt) for arm, attempt in by_arm.items() if attempt.result},
    )


def _note(attempt: _Attempt) -> str:
    decision, grade = attempt.result, attempt.grade
    if decision is None:
        return f"incomplete ({attempt.trial.failure})"
    note = f"sent to review ({', '.join(decision.reasons)})" if decision.reasons else "approved"
    if grade and not grade.decision_ok:
        note += ", not as expected"
    return (
        f"{note}; wrong {', '.join(map(field_name, grade.wrong))}"
        if grade and grade.wrong
        else note
    )


@frozen
class _Sheet:
    """One arm's fields as the page shows them. They are worked out only if a page is written."""

    attempt: _Attempt

    def __iter__(self) -> Iterator[tuple[str, str, str | None, str]]:
        """Each field's name, its value, what was expected if that differs, and its printed line."""
        decision, grade = self.attempt.result, self.attempt.grade
        assert decision is not None
        currency, wrong = decision.values.get("currency"), grade.wrong if grade else {}
        labelled = grade.fields.get("currency") if grade else None
        for name, value in decision.values.items():
            if value is not None or name in wrong:
                accepted = wrong[name].accepted if name in wrong else []
                unit = labelled.accepted[0] if labelled else currency
                wanted = " or ".join(shown_value(name, one, unit) for one in accepted)
                printed = decision.printed.get(name, "")
                yield field_name(name), shown_value(name, value, currency), wanted, printed


def _accuracy(totals: Mapping[str, InvoiceTotals]) -> Table:
    arms, nothing = totals.values(), Count(count=0, of=0)
    counts = {n: [t.by_field.get(n, nothing) for t in arms] for t in arms for n in t.by_field}
    shares = {
        name: sum(c.count for c in row) / sum(c.of for c in row) for name, row in counts.items()
    }
    weakest = min(shares, key=shares.__getitem__) if min(shares.values(), default=1) < 1 else None
    costs = (found.clairic_dollars_a_receipt for found in arms)
    rows = [
        ("Receipts", *(str(found.receipts) for found in arms)),
        ("Fields right", *(str(found.fields_right) for found in arms)),
        *((f"  {n}{' (weakest)' * (n == weakest)}", *map(str, row)) for n, row in counts.items()),
        *((label, *(str(getattr(t, key)) for t in arms)) for key, label in _LABELS.items()),
        ("Clairic cost a receipt", *("-" if cost is None else f"${cost:.5f}" for cost in costs)),
    ]
    return Table(title="Accuracy", columns=tuple(totals), rows=tuple(rows))


def _totals(rows: Sequence[InvoiceGrade], broken: int) -> InvoiceTotals:
    fields = [(name, field) for row in rows for name, field in row.fields.items()]
    judged = [row for row in rows if row.expect_review is not None]
    clean = [row for row in judged if not row.expect_review]
    tokens = [row.clairic_tokens for row in rows if row.clairic_tokens]
    return InvoiceTotals(
        receipts=len(rows),
        broken=broken,
        fields_right=_count(field.ok for _, field in fields),
        fields_right_strict=_count(row.is_strictly_right(n) for row in rows for n in row.fields),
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
