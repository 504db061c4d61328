"""Every scorer, the paired test, and the advice."""

from ._advice import Action, Advice, Contest, repair
from ._field_totals import Metrics, ValueMetrics, total_metrics
from ._fields import CaseScore, score_case
from ._invoices import InvoiceField, InvoiceGrade, InvoiceValue, comparable, score_invoice_field
from ._matching import best_pairs
from ._order import sampling_order
from ._products import PRODUCT_SCALE, Grade, ProductGrade, ProductReference, is_right_name, page_of
from ._standings import ArmStanding, Standings
from ._trials import CaseTrials, Lineup, Trial
from ._verdict import DEFAULT_MARGIN, Outcome, PairedTest, Verdict, judge

__all__ = [
    "DEFAULT_MARGIN",
    "PRODUCT_SCALE",
    "Action",
    "Advice",
    "ArmStanding",
    "CaseScore",
    "CaseTrials",
    "Contest",
    "Grade",
    "InvoiceField",
    "InvoiceGrade",
    "InvoiceValue",
    "Lineup",
    "Metrics",
    "Outcome",
    "PairedTest",
    "ProductGrade",
    "ProductReference",
    "Standings",
    "Trial",
    "ValueMetrics",
    "Verdict",
    "best_pairs",
    "comparable",
    "is_right_name",
    "judge",
    "page_of",
    "repair",
    "sampling_order",
    "score_case",
    "score_invoice_field",
    "total_metrics",
]
