"""An evaluation as a command: from its flags to a session, and from its results to the screen."""

import shutil
import sys
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from attrs import evolve, fields_dict

from crossfoot.core import InputError, printable, structure
from crossfoot.reports import (
    PAGE_FILE,
    REPORT_FILE,
    EarlierRun,
    Report,
    new_run_id,
    read_report,
    render_terminal,
    report_json,
    save_report,
)
from crossfoot.runner import (
    PLAN_FILE,
    Design,
    Evaluation,
    RunFolder,
    Session,
    Settings,
    Suite,
    evaluate,
    find_run,
    how_to_resume,
    progress,
)
from crossfoot.scoring import Outcome

from .flags import DEFAULT_OUTPUT, Flags
from .models import open_server

Job = TypeVar("Job")

_SCORING = ("margin", "until_decided", "seed")


def given(**flags: object) -> dict[str, Any]:
    """The flags that were given, with paths made absolute so that a run resumes from anywhere."""
    return {
        name: absolute(value) if isinstance(value, Path) else value
        for name, value in flags.items()
        if value is not None and value is not False
    }


def absolute(path: Path | str) -> str:
    return str(Path(path).expanduser().absolute())


def arm_named(arm: str | None) -> str | None:
    return absolute(arm.strip()) if arm and arm.strip().lower().endswith(".toml") else arm


def new_session(suite: str, flags: Flags, job: object, *, record: Path | None = None) -> Session:
    """A new run. Its answers are kept in `record`, or else in its own folder."""
    run_id = new_run_id()
    folder = flags.output / run_id if flags.output else None
    return Session(
        suite=suite,
        run_id=run_id,
        design=Design(**_design_flags(flags)),
        job=job,
        folder=folder,
        recording=record or folder,
        concurrency=flags.concurrency,
    )


def continued_session(
    suite: str,
    flags: Flags,
    job_type: type[Job],
    job_flags: Mapping[str, Any],
    *,
    labels: Collection[str],
    open_run: Callable[[Path], RunFolder] = RunFolder,
) -> Session | None:
    """The run that --resume or --replay names. A replay may change the flags in `labels`."""
    if flags.replay and flags.resume:
        raise InputError("Give --replay or --resume, not both.")
    if not (name := flags.replay or flags.resume):
        return None
    path = find_run(name, flags.output or DEFAULT_OUTPUT, suite, needs=PLAN_FILE)
    if not (path / PLAN_FILE).exists():
        raise InputError(f"{path} holds only a report, which --against can read.")
    earlier = open_run(path)
    design, job = earlier.plan.design, structure(earlier.plan.job, job_type, str(path / PLAN_FILE))
    free = (*labels, *_SCORING) if flags.replay else ()
    for record, values in ((design, _design_flags(flags)), (job, job_flags)):
        for key in values.keys() - free:
            if values[key] != getattr(record, key):
                raise InputError(
                    f"A replay keeps its run's options, such as {key}; only labels can change."
                    if flags.replay
                    else f"Cannot resume after a change to the options ({key}). Start anew."
                )
    run_id = new_run_id() if flags.replay else path.name
    return Session(
        suite=suite,
        run_id=run_id,
        design=evolve(design, **_design_flags(flags)),
        job=evolve(job, **job_flags),  # type: ignore[misc]
        folder=(flags.output or path.parent) / run_id if flags.replay else path,
        recording=path / earlier.plan.recording if earlier.plan.recording else None,
        earlier=earlier,
        replay_of=f"run {path.name}" if flags.replay else None,
        concurrency=flags.concurrency,
    )


def earlier_run(
    suite: str, flags: Flags, rescore: Callable[[dict[str, Any]], object] | None = None
) -> EarlierRun | None:
    """The run that --against names. `rescore` gives the scores of a report that has no trials."""
    if flags.against is None:
        return None
    path = Path(flags.against)
    if not path.is_file():
        path = find_run(flags.against, flags.output or DEFAULT_OUTPUT, suite, needs=REPORT_FILE)
    data = read_report(path, suite)
    if rescore and "trials" not in data:
        try:
            data["scores"] = rescore(data)
        except (AttributeError, KeyError, TypeError):
            raise InputError(f"{path}: not a whole report of the {suite} suite") from None
    return structure(data, EarlierRun, str(path), extra_keys=True)


def run_suite(
    suite: Suite[Any, Any, Any, Any], session: Session, flags: Flags, settings: Settings
) -> Evaluation[Any, Any, Any, Any]:
    """Evaluate. A run that could not start leaves no folder, to be taken for the latest."""
    server = partial(open_server, settings, backend=session.design.backend, timeout=flags.timeout)
    try:
        return evaluate(suite, session, server, lambda n: progress("Cases and arms", n, sys.stderr))
    except BaseException as error:
        folder = session.folder
        if folder and (session.replay_of or not (folder / PLAN_FILE).exists()):
            shutil.rmtree(folder, ignore_errors=True)
        elif isinstance(error, KeyboardInterrupt) and (how := how_to_resume(session)):
            print(printable(f"Interrupted. {how}"), file=sys.stderr)
        raise


def deliver(
    report: Report,
    folder: Path | None,
    flags: Flags,
    evaluation: Evaluation[Any, Any, Any, Any] | None = None,
) -> bool:
    """Save and show a report, and any advised profile. Says whether --fail-if-worse fails."""
    run, saved = report.run, []
    as_json = report_json(report) if folder or flags.as_json else ""
    try:
        if folder:
            save_report(folder, report, as_json)
            saved.append(f"Report: {folder / PAGE_FILE}")
        if flags.save_profile and evaluation and run.advice.arm:
            saved.append(f"Profile: {evaluation.arms.save(run.advice.arm, flags.save_profile)}")
        elif flags.save_profile:
            saved.append("No profile was saved, since no arm is advised.")
    finally:
        # A full disk must not take the paid-for figures with it.
        if flags.as_json:
            print(as_json)
            for line in (str(run.advice), *report.notices, *saved):
                print(printable(line), file=sys.stderr)
        else:
            print(render_terminal(report, colour=sys.stdout.isatty()))
            if saved:
                print("", *map(printable, saved), sep="\n")
    verdicts = [*run.verdicts.values(), *([run.against.verdict] if run.against else [])]
    return flags.fail_if_worse and any(verdict.outcome is Outcome.WORSE for verdict in verdicts)


def _design_flags(flags: Flags) -> dict[str, Any]:
    values = {name: getattr(flags, name) for name in fields_dict(Design)}
    arms = tuple(map(arm_named, flags.candidates or ()))
    return given(**values | {"baseline": arm_named(flags.baseline), "candidates": arms or None})
