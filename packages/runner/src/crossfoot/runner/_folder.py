"""A run's folder: its plan, and each attempt as it is finished."""

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from attrs import field, frozen

from crossfoot.core import (
    Failure,
    InputError,
    Journal,
    read_json,
    structure,
    unstructure,
    write_private,
)
from crossfoot.reports import REPORT_FILE, REPORT_FILES, ArmSetup
from crossfoot.scoring import Lineup, Trial

from ._session import Design

FORMAT = 2
PLAN_FILE = "run.json"
TRIALS_FILE = "trials.jsonl"


@frozen(kw_only=True)
class Plan:
    """All that a run starts from. It holds paths, but no address or credential."""

    format: int = FORMAT
    suite: str
    design: Design
    job: Any
    recording: str | None
    """A folder's path, "." for the run's own, or None when no answer is kept."""
    lineup: Lineup
    setups: dict[str, ArmSetup]
    provenance: dict[str, str] = field(factory=dict)
    cases: dict[str, str]
    """Each case's key, by its id."""
    inputs: Any = None

    def save(self, folder: Path) -> None:
        write_private(folder / PLAN_FILE, json.dumps(unstructure(self)))

    def changes(self, now: "Plan") -> list[str]:
        """What would make `now` another experiment. What was out of reach has not been used."""
        return list(dict.fromkeys(self._changes(now)))

    def _changes(self, now: "Plan") -> Iterator[str]:
        for arm, setup in self.setups.items():
            other = now.setups.get(arm, ArmSetup())
            keys = setup.settings.keys() | other.settings.keys()
            changed = {key for key in keys if setup.settings.get(key) != other.settings.get(key)}
            if "digest" in changed and setup.identity and other.identity:
                yield f"the model {setup.identity.name}"
            if "prompt" in changed:
                yield "the prompts"
            if changed - {"digest", "prompt"}:
                yield f"the profile of {arm}"
        for what, before in self.provenance.items():
            if now.provenance.get(what, before) != before:
                yield what
        if any(key and now.cases.get(case, key) != key for case, key in self.cases.items()):
            yield "the evidence"


@frozen(kw_only=True)
class StoredAttempt:
    trial: Trial
    fingerprint: str
    """That of the case, with the label that the trial was scored by."""
    failure: Failure | None = None
    kept: Any = None
    """The output, or else the grade, as the suite's policy says."""

    @property
    def key(self) -> str:
        return trial_key(self.trial.case, self.trial.arm, self.trial.repeat)


def trial_key(case: str, arm: str, repeat: int) -> str:
    return json.dumps([case, arm, repeat])


class RunFolder:
    """An earlier run. A suite that has an older format migrates it in a subclass."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.plan = self.read_plan(read_json(path / PLAN_FILE))

    def read_plan(self, data: Any) -> Plan:
        where = str(self.path / PLAN_FILE)
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(f"{where}: not in format {FORMAT}; a newer Crossfoot may read it")
        return structure(data, Plan, where)

    def stored(self, key: str) -> StoredAttempt | None:
        found = self._journal.get(key)
        return found and structure(found, StoredAttempt, str(self.path / TRIALS_FILE))

    def copy_to(self, folder: Path) -> None:
        """Copy the recordings and images, so that the new run replays without this one."""
        written_anew = {PLAN_FILE, TRIALS_FILE, *REPORT_FILES}
        for file in self.path.rglob("[!.]*"):
            if file.is_file() and file.name not in written_anew:
                write_private(folder / file.relative_to(self.path), file.read_bytes())

    @cached_property
    def _journal(self) -> Journal:
        return Journal(self.path / TRIALS_FILE)


def past_runs(output: Path) -> Iterator[tuple[Path, str]]:
    """Each run under `output` with its suite, newest first."""
    for folder in sorted(output.glob("[0-9]*-*-*"), reverse=True):
        if suite := suite_of(folder):
            yield folder, suite


def suite_of(folder: Path) -> str | None:
    for name in (PLAN_FILE, REPORT_FILE):
        try:
            data = read_json(folder / name) if (folder / name).is_file() else None
        except InputError:
            continue
        if isinstance(data, dict) and "format" in data:
            # In format 1 only receipts had a plan, and it named no suite.
            return str(data.get("suite", "receipts"))
    return None


def find_run(run: str, output: Path, suite: str, *, needs: str | None = None) -> Path:
    """A run's folder, from its path, its report's path, its id or the word `latest`.

    `latest` passes over runs that lack the file `needs`, as an interrupted one lacks a report.
    """
    path = Path(run)
    for place in (path.parent if path.is_file() else path, output / run):
        if suite_of(place) == suite:
            return place
    for place, its_suite in past_runs(output) if run == "latest" else ():
        if its_suite == suite and (place / (needs or "")).exists():
            return place
    raise InputError(f"{run} is not a {suite} run, here or in {output}.")
