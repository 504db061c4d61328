"""Run the arms of a comparison over cases, with provenance checks."""

from ._arms import Comparison, Trial, compare, run_arms, shuffled
from ._doctor import Checkup
from ._errors import explain, report_error
from ._executors import in_order, open_executor, surviving_crashes
from ._progress import progress
from ._settings import Settings, load_settings

__all__ = [
    "Checkup",
    "Comparison",
    "Settings",
    "Trial",
    "compare",
    "explain",
    "in_order",
    "load_settings",
    "open_executor",
    "progress",
    "report_error",
    "run_arms",
    "shuffled",
    "surviving_crashes",
]
