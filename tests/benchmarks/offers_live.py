"""Wall time to a verdict on the Ollama at OLLAMA_HOST, beside pydantic-evals."""

import argparse
import json
import os
import tempfile
from pathlib import Path

from offers_tools import BUNDLED, COMMAND, crossfoot, install_peer, peer, timed, write_rows

from crossfoot.core import ChatRequest, Message
from crossfoot.runner import load_settings
from crossfoot.transport import ModelServer

ARMS = ("baseline", "assisted")
# For both tools. It holds any bundled answer, and keeps a looping model from deciding the result.
OUTPUT_LIMIT = 400


def show(label, run, cases, arms):
    times = run.report["timings"].values()
    prompt, generation, tokens = (
        sum(arm[key] for arm in times)
        for key in ("prompt_seconds", "generation_seconds", "output_tokens")
    )
    accuracy = ", ".join(
        f"{arm} F1 {m['f1']:.3f} ({m['correct']}/{m['correct'] + m['wrong'] + m['missing']} right, "
        f"{m['failures']} failed)"
        for arm, m in arms.items()
    )
    print(
        f"{label}: {run.wall:.0f} s for {cases} cases (prompts {prompt:.0f} s, generation "
        f"{generation:.0f} s, {tokens} tokens out); {accuracy}",
        flush=True,
    )
    return prompt, generation


def main(model, cases, folder):
    settings = load_settings(os.environ)
    host = settings.ollama_host or "127.0.0.1:11434"
    # The message that the example leaves out is the slowest, so it belongs in a timing.
    text = BUNDLED.with_name("runaway.jsonl").read_text() + BUNDLED.read_text()
    rows = [json.loads(line) for line in text.splitlines()]
    holdouts = [row for row in rows if row["partition"] == "holdout"][:cases]
    teaching = [row for row in rows if row["partition"] == "teaching"]
    dataset = write_rows(folder / "dataset.jsonl", holdouts + teaching)
    job = ("--dataset", dataset, "--all", "--output-limit", str(OUTPUT_LIMIT))
    python = install_peer(folder)
    # Neither tool is charged for compiling its bytecode.
    timed(python, "-c", "import httpx, httpcore, pydantic_evals.evaluators; print({})")
    timed(COMMAND, "offers", "--json", "--output", folder)

    def warm():
        """Loads the model and empties its prompt cache, so that every run starts alike."""
        hello = (Message(role="user", content="Hello"),)
        with ModelServer(host, threads=settings.threads) as server:
            request = ChatRequest(messages=hello, schema={"type": "object"}, output_tokens=1)
            server.model(model).chat(request)

    warm()
    full = crossfoot(model, folder, *job)
    ours = show("Crossfoot, every case", full, len(holdouts), full.report["arms"])

    warm()
    url = host if "://" in host else f"http://{host}"
    other = peer(python, folder, rows, full.report, url, settings.threads)
    score = (COMMAND, "score", "--json", "--expected", write_rows(folder / "labels", holdouts))
    scores = {arm: timed(*score, "--predicted", folder / f"{arm}.jsonl").report for arm in ARMS}
    theirs = show("pydantic-evals", other, len(holdouts), scores)
    print(f"Full run: {other.wall / full.wall:.2f} times as fast", flush=True)

    warm()
    early = crossfoot(model, folder, *job, "--until-decided")
    show("Crossfoot, until decided", early, len(early.report["cases"]), early.report["arms"])
    print(f"Until decided: {other.wall / early.wall:.2f} times as fast")
    print("Verdicts:", *(run.report["verdict"]["outcome"] for run in (full, early)))
    for lever, seconds in (
        ("shorter and shared examples", theirs[0] - ours[0]),
        ("compact answers", theirs[1] - ours[1]),
        ("stopping early", full.wall - early.wall),
    ):
        print(f"Saved by {lever}: {seconds:.0f} s, {seconds / other.wall:.0%} of the peer's time")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="smollm2:1.7b")
    parser.add_argument("--cases", type=int, default=44, help="how many bundled holdouts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.model, arguments.cases, Path(scratch))
