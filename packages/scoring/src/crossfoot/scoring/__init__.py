"""Field metrics and paired verdicts."""

from ._field_totals import Metrics, ValueMetrics, total_metrics
from ._fields import CaseScore, score_case
from ._verdict import DEFAULT_MARGIN, Judge, Outcome, Verdict, judge

__all__ = [
    "DEFAULT_MARGIN",
    "CaseScore",
    "Judge",
    "Metrics",
    "Outcome",
    "ValueMetrics",
    "Verdict",
    "judge",
    "score_case",
    "total_metrics",
]
