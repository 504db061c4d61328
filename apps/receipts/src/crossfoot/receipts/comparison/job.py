"""The receipts evaluation's own flags, and which run they ask for."""

from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from crossfoot.commandline.evaluation import absolute, continued_session, new_session
from crossfoot.commandline.flags import Flags
from crossfoot.core import InputError
from crossfoot.runner import Session, Settings

from ..options import Provider
from ..providers import chosen_catalog
from ..scans import DEFAULT_ROOT
from .format1 import ReceiptsFolder

EXAMPLE = Path(__file__).parents[1] / "examples" / "receipts"
_EXAMPLE_ARMS = {"baseline": "granite3.3:2b", "candidates": ["smollm3:3b"]}
_DEFAULT_CASES = [Path(f".receipt-test/cases.{suffix}") for suffix in ("json", "csv", "xlsx")]
_DATA = {"cases", "receipt_root", "catalog", "search", "queries", "rules"}


@frozen(kw_only=True)
class ReceiptsJob:
    cases: str = ""
    receipt_root: str = ""
    catalog: str | None = None
    search: Provider | None = None
    rules: str | None = None
    queries: str | None = None
    workflow: str | None = None
    text_only: bool = False
    crop: bool = False

    @property
    def options(self) -> dict[str, Any]:
        """The flags that stand over each arm's profile."""
        given = {key: getattr(self, key) for key in ("rules", "workflow", "text_only", "crop")}
        return {
            key: value
            for key, value in given.items()
            if value not in (None, False, "collaboration")
        }


def receipts_session(
    flags: Flags, own: dict[str, Any], settings: Settings
) -> tuple[Session, Settings]:
    """`own` holds the fields of `ReceiptsJob` that were given. The example has its own settings."""
    if continued := continued_session(
        "receipts", flags, ReceiptsJob, own, labels=["cases"], open_run=ReceiptsFolder
    ):
        return continued, settings
    flags = with_named_arms(flags, settings)
    named = flags.baseline, flags.candidates, settings.receipt_root, settings.database_url
    if not (any(named) or own.keys() & _DATA):
        job = ReceiptsJob(
            cases=str(EXAMPLE / "cases.json"),
            receipt_root=str(EXAMPLE / "inbox"),
            catalog=str(EXAMPLE / "catalog.csv"),
            search=Provider.WORDS,
            text_only=True,
        )
        job = evolve(job, **own)
        session = new_session("receipts", flags._replace(**_EXAMPLE_ARMS), job, record=EXAMPLE)  # type: ignore[arg-type]
        database = Settings(database_url=f"sqlite:///{EXAMPLE / 'evidence.sqlite'}")
        return evolve(session, replay_of="the bundled example"), database
    job = job_from(settings, own)
    needs = {
        "--baseline or BASELINE": flags.baseline,
        "--candidate or CANDIDATE": flags.candidates,
        f"--cases or the file {_DEFAULT_CASES[0]}": job.cases,
    }
    if missing := [need for need, met in needs.items() if not met]:
        raise InputError(
            f"A live run also needs {'; '.join(missing)}. "
            "To replay the bundled example, name no model and no data."
        )
    return new_session("receipts", flags, job), settings


def with_named_arms(flags: Flags, settings: Settings) -> Flags:
    candidates = flags.candidates or ([settings.candidate] if settings.candidate else None)
    return flags._replace(baseline=flags.baseline or settings.baseline, candidates=candidates)


def job_from(settings: Settings, own: dict[str, Any]) -> ReceiptsJob:
    """Flags win over settings, and settings over the files in `.receipt-test`."""
    catalog = chosen_catalog(own.get("catalog") and Path(own["catalog"]), own.get("search"))
    defaults: dict[str, Any] = {
        "cases": next((absolute(path) for path in _DEFAULT_CASES if path.exists()), ""),
        "receipt_root": absolute(settings.receipt_root or DEFAULT_ROOT),
        "catalog": catalog and absolute(catalog),
    }
    return ReceiptsJob(**defaults | own)
