"""Which offers run the flags ask for."""

from pathlib import Path
from typing import Any

from attrs import evolve

from crossfoot.commandline.evaluation import continued_session, new_session
from crossfoot.commandline.flags import DEFAULT_OUTPUT, Flags
from crossfoot.core import InputError
from crossfoot.runner import PLAN_FILE, Session, Settings
from crossfoot.transport import CALLS_FILE

from .job import EXAMPLE, PHONES, OffersJob

_LABELS = ("dataset", "queries", "limit", "take_all")
_MODELS_AND_DATA = {"model", "dataset", "fields", "queries"}


def offers_session(
    flags: Flags, own: dict[str, Any], settings: Settings, *, record: Path | None, run: bool
) -> Session:
    """`own` holds the fields of `OffersJob` that were given."""
    job = OffersJob(**own)
    if record and flags.replay:
        raise InputError("Give --record or --replay, not both.")
    if flags.replay and _is_recording(Path(flags.replay)):
        session = new_session("offers", flags, job, record=Path(flags.replay))
        return evolve(session, replay_of=f"the recording in {flags.replay}")
    if flags.resume and _is_recording(Path(flags.resume)):
        return new_session("offers", flags, job, record=Path(flags.resume))
    if continued := continued_session("offers", flags, OffersJob, own, labels=_LABELS):
        assert isinstance(continued.job, OffersJob)
        return (
            evolve(continued, job=evolve(continued.job, queries=None)) if job.dataset else continued
        )
    named = settings.database_url, settings.baseline, settings.candidate, flags.baseline
    if not (any(named) or flags.candidates or record or own.keys() & _MODELS_AND_DATA):
        job = evolve(job, dataset=str(EXAMPLE / "dataset.jsonl"), fields=PHONES, take_all=True)
        session = new_session("offers", flags, job, record=EXAMPLE)
        return evolve(session, replay_of="the bundled example")
    if not run:
        raise InputError("Nothing was done: add --run, with --model, to send excerpts to a model.")
    if flags.unlabelled:
        # Labels come later, so the answers must be kept for them.
        flags = flags._replace(output=flags.output or (None if record else DEFAULT_OUTPUT))
        return new_session("offers", flags, job, record=record)
    return evolve(new_session("offers", flags, job), recording=record)


def _is_recording(path: Path) -> bool:
    return (path / CALLS_FILE).exists() and not (path / PLAN_FILE).exists()
