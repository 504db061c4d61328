"""Which run the flags and settings ask for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import evolve

from crossfoot.core import InputError
from crossfoot.runner import Settings

from .plan import Job, find_run, load_plan
from .runs import Run, run_example, run_live, run_replay

DEFAULT_ROOT = Path(".receipt-test/inbox")
DEFAULT_CASES = Path(".receipt-test/cases.json")
_DEFAULT_CATALOG = Path(".receipt-test/catalog.csv")
_MODELS_AND_DATA = {"baseline", "candidate", "cases", "receipt_root", "catalog", "queries", "rules"}
_SCORING = {"margin", "until_decided", "seed"}
_LIMITS = {"context_tokens", "output_tokens"}


def start_run(
    flags: Mapping[str, object],
    settings: Settings,
    output: Path,
    *,
    replay: str | None,
    resume: str | None,
    timeout: float,
    concurrency: int,
) -> Run:
    """`flags` has a value for each field of `Job` or its limits; None or False is not given."""
    given = _given(flags)
    if replay and resume:
        raise InputError("Give --replay or --resume, not both.")
    if replay:
        source = find_run(replay, output)
        cases = given.pop("cases", None)
        stored = load_plan(source).job
        if _with(stored, {k: v for k, v in given.items() if k not in _SCORING}) != stored:
            raise InputError(
                "A replay keeps its run's options; only labels and scoring can change."
            )
        return run_replay(
            source,
            output,
            cases=Path(str(cases)) if cases else None,
            adjust=lambda job: _with(job, given),
        )
    if resume:
        folder = find_run(resume, output)
        job = _with(load_plan(folder).job, given)
        return run_live(
            job, settings, output, timeout=timeout, concurrency=concurrency, resume=folder
        )
    named = settings.baseline, settings.candidate, settings.receipt_root, settings.database_url
    if not any(named) and not given.keys() & _MODELS_AND_DATA:
        return run_example(output, adjust=lambda job: _with(job, given))
    job = job_from(settings, given)
    needs = {
        "--baseline or BASELINE": job.baseline,
        "--candidate or CANDIDATE": job.candidate,
        f"--cases or the file {DEFAULT_CASES}": job.cases,
        "DATABASE_URL": settings.database_url or job.workflow == "paired",
    }
    if missing := [need for need, met in needs.items() if not met]:
        raise InputError(
            f"A live run also needs {'; '.join(missing)}. "
            "To replay the bundled example, name no model and no data."
        )
    return run_live(job, settings, output, timeout=timeout, concurrency=concurrency)


def job_from(settings: Settings, flags: Mapping[str, object]) -> Job:
    """Flags win over settings, and settings over the files in `.receipt-test`."""
    web = settings.searxng_url or settings.brave_search_api_key
    job = Job(
        baseline=settings.baseline or "",
        candidate=settings.candidate or "",
        cases=_absolute(DEFAULT_CASES) if DEFAULT_CASES.exists() else "",
        receipt_root=_absolute(Path(settings.receipt_root or DEFAULT_ROOT)),
        catalog=_absolute(_DEFAULT_CATALOG) if _DEFAULT_CATALOG.exists() and not web else None,
    )
    return _with(job, _given(flags))


def _given(flags: Mapping[str, object]) -> dict[str, object]:
    return {name: v for name, v in flags.items() if v is not None and v is not False}


def _with(job: Job, given: Mapping[str, Any]) -> Job:
    values: dict[str, Any] = {
        k: _absolute(v) if isinstance(v, Path) else v for k, v in given.items()
    }
    limits = evolve(job.limits, **{k: values.pop(k) for k in _LIMITS & values.keys()})
    return evolve(job, limits=limits, **values)


def _absolute(path: Path) -> str:
    """So that a run resumes from any folder."""
    return str(path.expanduser().absolute())
