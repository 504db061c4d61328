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

from crossfoot.offers import phone_fields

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


def peer(python, folder, rows, report, url, threads=None):
    """The peer on the cases, examples, model and sampling of one of our reports."""
    by_id = {row["id"]: row for row in rows}
    limits = report["limits"]
    options = {"temperature": 0, "seed": 42, "num_ctx": limits["context_tokens"]}
    options["num_predict"] = limits["output_tokens"]
    job = {
        "url": url,
        "request": {
            "model": report["model"]["name"],
            "options": options | ({"num_thread": threads} if threads else {}),
        },
        "fields": [
            {"name": f.name, "type": f.type, "values": f.values, "hint": f.hint}
            for f in phone_fields()
        ],
        "cases": [
            by_id[case["id"]] | {"examples": [by_id[name] for name in case["examples"]]}
            for case in report["cases"]
        ],
    }
    (folder / "job.json").write_text(json.dumps(job))
    return timed(python, Path(__file__).with_name("offers_peer.py"), folder / "job.json", folder)


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
