"""Wall time to the best of several arms on the Ollama at OLLAMA_HOST, beside pydantic-evals."""

import argparse
import json
import os
import tempfile
from pathlib import Path

import httpx
from offers_tools import COMMAND, install_peer, peer, timed, write_rows

from crossfoot.runner import load_settings


def profile_file(arm, folder, output_limit):
    model, _, examples = arm.partition("+")
    path = folder / f"{arm.replace(':', '-')}.toml"
    path.write_text(f'model = "{model}"\nexamples = {examples or 0}\noutput_limit = {output_limit}')
    return path


def main(arguments, folder):
    settings = load_settings(os.environ)
    host = settings.ollama_host or "127.0.0.1:11434"
    url = host if "://" in host else f"http://{host}"
    rows = [json.loads(line) for line in arguments.dataset.read_text().splitlines()]
    holdouts = [row for row in rows if row["partition"] == "holdout"][: arguments.cases]
    rows = holdouts + [row for row in rows if row["partition"] == "teaching"]
    dataset = write_rows(folder / "dataset.jsonl", rows)
    profiles = [profile_file(arm, folder, arguments.output_limit) for arm in arguments.arms]
    python = install_peer(folder)
    # Neither tool is charged for compiling its bytecode.
    timed(python, "-c", "import httpx, httpcore, pydantic_evals.evaluators; print({})")
    timed(COMMAND, "offers", "--json")

    def unload():
        """So that each tool starts cold."""
        for arm in arguments.arms:
            body = {"model": arm.partition("+")[0], "messages": [], "keep_alive": 0}
            httpx.post(f"{url}/api/chat", json=body, trust_env=False)

    unload()
    ours = timed(
        *(COMMAND, "offers", "--run", "--json", "--until-decided", "--output", folder),
        *("--dataset", dataset, *(("--fields", arguments.fields) if arguments.fields else ())),
        *("--baseline", profiles[0], *(f"--candidate={profile}" for profile in profiles[1:])),
    )
    calls = {arm: each["usage"]["calls"] for arm, each in ours.report["standings"].items()}
    print(f"Crossfoot: {ours.wall:.0f} s, calls {calls}\n{ours.report['advice']}", flush=True)

    unload()
    other = peer(python, folder, rows, profiles, url, arguments.fields, settings.threads)
    print(f"pydantic-evals: {other.wall:.0f} s, {len(holdouts) * len(profiles)} calls")
    score = (COMMAND, "score", "--json", "--expected", write_rows(folder / "labels", holdouts))
    for profile in profiles:
        f1 = timed(*score, "--predicted", profile.with_suffix(".jsonl")).report["f1"]
        print(f"  {profile.stem}: F1 {f1:.3f}, its own score {other.report[profile.stem]:.3f}")
    print(f"{other.wall / ours.wall:.2f} times as soon")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("arms", nargs="+", help="MODEL, or MODEL+N with N examples; baseline first")
    parser.add_argument("--fields")
    parser.add_argument("--cases", type=int, help="how many holdouts; all unless set")
    parser.add_argument("--output-limit", type=int, default=200, help="for both tools")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
