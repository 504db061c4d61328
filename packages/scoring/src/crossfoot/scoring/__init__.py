"""Field metrics and paired verdicts."""

from ._field_totals import Metrics, ValueMetrics, total_metrics
from ._fields import CaseScore, score_case
from ._products import PRODUCT_SCALE, Grade, ProductGrade, ProductReference
from ._verdict import DEFAULT_MARGIN, Judge, Outcome, Verdict, judge

__all__ = [
    "DEFAULT_MARGIN",
    "PRODUCT_SCALE",
    "CaseScore",
    "Grade",
    "Judge",
    "Metrics",
    "Outcome",
    "ProductGrade",
    "ProductReference",
    "ValueMetrics",
    "Verdict",
    "judge",
    "score_case",
    "total_metrics",
]
