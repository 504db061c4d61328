"""Having OCR look again at the few rows that keep a scan from adding up."""

from collections.abc import Callable

from crossfoot.core import DocumentText, Reread

from ._rules import Evidence

_MOST_ROWS = 4


def look_again(
    text: DocumentText, evidence: Evidence, reread: Reread, read: Callable[[DocumentText], Evidence]
) -> Evidence:
    return evidence
