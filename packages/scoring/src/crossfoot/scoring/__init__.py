"""Field metrics and paired verdicts."""

from ._verdict import DEFAULT_MARGIN, Judge, Outcome, Verdict, judge

__all__ = [
    "DEFAULT_MARGIN",
    "Judge",
    "Outcome",
    "Verdict",
    "judge",
]
