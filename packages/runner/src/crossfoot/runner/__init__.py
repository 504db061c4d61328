"""The engine that runs every evaluation, and the settings and executors around it."""

from ._compare import Comparison, compare
from ._doctor import Checkup
from ._errors import explain, report_error
from ._evaluate import THE_CODE, Evaluation, evaluate
from ._executors import in_order, open_executor, surviving_crashes
from ._folder import PLAN_FILE, Plan, RunFolder, StoredAttempt, find_run, past_runs, suite_of
from ._models import ArmModel
from ._notices import how_to_resume
from ._progress import progress
from ._results import Results
from ._session import Design, Session, code_digest, profile_from
from ._settings import Settings, load_settings
from ._suite import Attempt, Case, Gist, Policy, Production, Suite

__all__ = [
    "PLAN_FILE",
    "THE_CODE",
    "ArmModel",
    "Attempt",
    "Case",
    "Checkup",
    "Comparison",
    "Design",
    "Evaluation",
    "Gist",
    "Plan",
    "Policy",
    "Production",
    "Results",
    "RunFolder",
    "Session",
    "Settings",
    "StoredAttempt",
    "Suite",
    "code_digest",
    "compare",
    "evaluate",
    "explain",
    "find_run",
    "how_to_resume",
    "in_order",
    "load_settings",
    "open_executor",
    "past_runs",
    "profile_from",
    "progress",
    "report_error",
    "suite_of",
    "surviving_crashes",
]
