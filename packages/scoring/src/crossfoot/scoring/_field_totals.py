"""Cases' marks added up, for each field and overall."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import frozen

from ._fields import CaseScore, Mark


@frozen(kw_only=True)
class ValueMetrics:
    correct: int
    wrong: int
    missing: int
    spurious: int
    unsupported: int
    withheld: int = 0
    """The unsupported values that production kept back. They are scored as not given."""
    predicted_values: int
    """Every value given or withheld, scored or not: the denominator of `unsupported`."""
    precision: float
    recall: float
    f1: float


@frozen(kw_only=True)
class Metrics(ValueMetrics):
    cases: int
    failures: int
    perfect_cases: int
    expected_items: int
    perfect_items: int = 0
    missing_items: int
    predicted_items: int
    extra_items: int
    fields: dict[str, ValueMetrics]


def total_metrics(cases: Sequence[CaseScore]) -> Metrics:
    """Micro-averages. A fraction with nothing to divide by is 0, so it never flatters."""
    by_field: dict[str, Counter[Mark]] = defaultdict(Counter)
    for case in cases:
        for name, marks in case.marks.items():
            by_field[name].update(marks)
    return Metrics(
        **_figures(sum(by_field.values(), Counter())),
        cases=len(cases),
        failures=sum(case.failed for case in cases),
        perfect_cases=sum(case.score == 1 for case in cases),
        expected_items=sum(case.expected_items for case in cases),
        perfect_items=sum(case.perfect_items for case in cases),
        missing_items=sum(case.missing_items for case in cases),
        predicted_items=sum(case.predicted_items for case in cases),
        extra_items=sum(case.extra_items for case in cases),
        fields={name: ValueMetrics(**_figures(by_field[name])) for name in sorted(by_field)},
    )


def _figures(marks: Mapping[Mark, int]) -> dict[str, Any]:
    correct = marks["correct"]
    given = correct + marks["wrong"] + marks["spurious"]
    wanted = correct + marks["wrong"] + marks["missing"]
    return {
        "correct": correct,
        "wrong": marks["wrong"],
        "missing": marks["missing"],
        "spurious": marks["spurious"],
        "unsupported": marks["unsupported"],
        "withheld": marks["withheld"],
        "predicted_values": marks["predicted"],
        "precision": correct / max(given, 1),
        "recall": correct / max(wanted, 1),
        "f1": 2 * correct / max(given + wanted, 1),
    }
