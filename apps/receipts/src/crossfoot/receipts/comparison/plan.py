"""Everything that a run starts from. It is saved first, so that the run can resume or replay."""

import json
from pathlib import Path

from attrs import frozen

from crossfoot.collaboration import Rules
from crossfoot.core import (
    InputError,
    ModelIdentity,
    ModelLimits,
    read_json,
    structure,
    unstructure,
    write_private,
)
from crossfoot.reports import CaseInput
from crossfoot.scoring import DEFAULT_MARGIN, ProductReference

_FILE = "run.json"
_FORMAT = 1


@frozen(kw_only=True)
class Job:
    """What the user asked for. It holds paths, but no address or credential."""

    baseline: str
    candidate: str
    cases: str
    receipt_root: str
    catalog: str | None = None
    rules: str | None = None
    queries: str | None = None
    workflow: str = "collaboration"
    text_only: bool = False
    crop: bool = False
    backend: str | None = None
    limits: ModelLimits = ModelLimits()
    until_decided: bool = False
    seed: int = 0
    margin: float = DEFAULT_MARGIN

    @property
    def sends_images(self) -> bool:
        return self.workflow == "collaboration" and not self.text_only


@frozen(kw_only=True)
class Plan:
    format: int = _FORMAT
    job: Job
    rules: Rules
    search: str
    prompt_digest: str
    identities: dict[str, ModelIdentity]
    inputs: tuple[CaseInput, ...]
    references: dict[str, ProductReference]
    reference_note: str | None

    def save(self, folder: Path) -> None:
        write_private(folder / _FILE, json.dumps(unstructure(self)))

    def refuse_changes(self, now: "Plan") -> None:
        """Resuming after a change would mix two experiments in one report."""
        # What was out of reach the first time has not been used yet, so it cannot have changed.
        inputs = {case.id: case for case in now.inputs}
        same = {
            "the options": self.job == now.job,
            "the prompts": self.prompt_digest == now.prompt_digest,
            "the retailers and categories": self.rules == now.rules,
            "the search provider or catalogue": self.search == now.search,
            "the evidence": len(inputs) == len(self.inputs)
            and all(c.id in inputs and (c.failure or c == inputs[c.id]) for c in self.inputs),
        } | {
            f"the model {name}": now.identities.get(name, identity) == identity
            for name, identity in self.identities.items()
        }
        if changed := [what for what, unchanged in same.items() if not unchanged]:
            raise InputError(f"Cannot resume after a change to {', '.join(changed)}. Start anew.")
        if not all(identity.weights_proven for identity in self.identities.values()):
            raise InputError("Cannot resume: this server gives no digest to prove its model by.")


def load_plan(folder: Path) -> Plan:
    data = read_json(folder / _FILE)
    if not isinstance(data, dict) or data.get("format") != _FORMAT:
        raise InputError(
            f"{folder / _FILE}: not in format {_FORMAT}; a newer Crossfoot may read it"
        )
    return structure(data, Plan, str(folder / _FILE))


def find_run(run: str, output: Path) -> Path:
    """A run's folder, from its path, its report's path, its id or the word `latest`."""
    places = [Path(run), Path(run).parent if Path(run).is_file() else output / run]
    if run == "latest":
        places += sorted(output.glob("*"), reverse=True)
    for place in places:
        if (place / _FILE).is_file():
            return place
    raise InputError(f"{run} is not a receipts run, here or in {output}.")
