"""Runs Crossfoot and pydantic-evals as whole processes, on the same job."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from crossfoot.core import load_profile
from crossfoot.extraction.offers_suite.job import OffersJob
from crossfoot.offers import OfferExtractor, independent_teaching, infer_fields
from crossfoot.snapshots import read_reviews

BUNDLED = Path(__file__).parents[2] / "fixtures" / "offers" / "dataset.jsonl"
COMMAND = Path(sys.executable).with_name("crossfoot-extraction")
_BYTECODE = tempfile.TemporaryDirectory()


@dataclass
class Run:
    wall: float
    cpu: float
    report: dict


def timed(*command, **settings):
    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    # Both tools keep their bytecode, as any installation does after its first run.
    environment = os.environ | settings | {"PYTHONDONTWRITEBYTECODE": ""}
    environment["PYTHONPYCACHEPREFIX"] = _BYTECODE.name
    before, started = cpu(), time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(done.stderr)
    return Run(time.perf_counter() - started, cpu() - before, json.loads(done.stdout))


def crossfoot(model, folder, *arguments, **settings):
    common = ("--run", "--json", "--fields", "phones", "--model", model, "--output", folder)
    run = timed(COMMAND, "offers", *common, *arguments, **settings)
    if not run.report["arms"]:
        sys.exit(f"The comparison ended as {run.report['status']}: {run.report['reason']}")
    return run


def install_peer(folder):
    python = folder / "peer" / "bin" / "python"
    subprocess.run(["uv", "venv", "-q", "-p", sys.executable, folder / "peer"], check=True)
    install = ["uv", "pip", "install", "-q", "-p", python]
    subprocess.run([*install, "pydantic-evals==2.85.0", "httpx"], check=True)
    return python


def peer(python, folder, rows, profiles, url, fields, threads=None):
    """The peer on the same cases, with each profile's model, limit and choice of examples."""
    dataset = read_reviews(write_rows(folder / "peer.jsonl", rows))
    teaching = independent_teaching(dataset.teaching, dataset.every_holdout)
    declared = OffersJob(fields=fields).declared_fields() or infer_fields(dataset.teaching)
    by_id, arms = {row["id"]: row for row in rows}, {}
    holdouts = [row for row in rows if row["partition"] == "holdout"]
    for profile in map(load_profile, profiles):
        choose = OfferExtractor(profile, None, fields=declared, teaching=teaching).examples_for
        options = {"temperature": 0, "seed": 42, "num_ctx": 4096, "repeat_penalty": 1}
        options |= {"num_predict": profile.output_limit or 1024}
        options |= {"num_thread": threads} if threads else {}
        arms[profile.name] = {
            "request": {"model": profile.model, "options": options},
            "examples": {row["id"]: [e.id for e in choose(row["excerpt"])] for row in holdouts},
        }
    job = {
        "url": url,
        "arms": arms,
        "fields": [
            {"name": f.name, "type": f.type, "values": f.values, "hint": f.hint} for f in declared
        ],
        "cases": holdouts,
        "teaching": {row.id: by_id[row.id] for row in teaching},
    }
    (folder / "job.json").write_text(json.dumps(job))
    return timed(python, Path(__file__).with_name("offers_peer.py"), folder / "job.json", folder)


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
