"""The offers comparison in pydantic-evals, with its own HTTP call. Run in a throwaway environment.

Usage: offers_peer.py JOB.json FOLDER. The examples come ready chosen, so choosing is not charged.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import httpx
from pydantic import BaseModel, create_model
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator

job, folder = json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2])
TYPES = {"text": str, "number": int | float, "integer": int, "boolean": bool}
Item = create_model(
    "Item",
    **{
        f["name"]: ((Literal[tuple(f["values"])] if f["values"] else TYPES[f["type"]]) | None, None)
        for f in job["fields"]
    },
)


class Offer(BaseModel):
    items: list[Item]


SCHEMA = Offer.model_json_schema()
INSTRUCTIONS = (
    "Extract the products offered in a supplier's message as JSON, one item for each product. "
    "Use null for a field that the message does not state. The fields are:\n"
    + "\n".join(
        f"- {f['name']} ({' | '.join(f['values']) or f['type']}): {f['hint']}"
        for f in job["fields"]
    )
)
client = httpx.Client(base_url=job["url"], timeout=600, trust_env=False)


def first_values(label):
    return {name: value[0] if isinstance(value, list) else value for name, value in label.items()}


@dataclass
class FieldsRight(Evaluator):
    def evaluate(self, ctx):
        marks = [
            str(getattr(got, name, None)).lower() == str(value).lower()
            for want, got in zip(ctx.expected_output, ctx.output.items, strict=False)
            for name, value in first_values(want).items()
        ]
        return sum(marks) / max(sum(map(len, ctx.expected_output)), 1)


def run_arm(arm, setup):
    def extract(inputs):
        messages = [{"role": "system", "content": INSTRUCTIONS}]
        for example in map(job["teaching"].get, setup["examples"][inputs["id"]]):
            answer = Offer(items=list(map(first_values, example["items"]))).model_dump_json()
            messages.append({"role": "user", "content": example["excerpt"]})
            messages.append({"role": "assistant", "content": answer})
        messages.append({"role": "user", "content": inputs["excerpt"]})
        body = {"messages": messages, "format": SCHEMA, "stream": False} | setup["request"]
        reply = client.post("/api/chat", json=body).raise_for_status().json()
        return Offer.model_validate_json(reply["message"]["content"])

    report = dataset.evaluate_sync(extract, name=arm, max_concurrency=1, progress=False)
    lines = [json.dumps({"id": c.name} | c.output.model_dump()) for c in report.cases]
    (folder / f"{arm}.jsonl").write_text("\n".join(lines))
    return sum(case.scores["FieldsRight"].value for case in report.cases) / len(job["cases"])


dataset = Dataset(
    name="offers",
    cases=[Case(name=c["id"], inputs=c, expected_output=c["items"]) for c in job["cases"]],
    evaluators=[FieldsRight()],
)
print(json.dumps({arm: run_arm(arm, setup) for arm, setup in job["arms"].items()}))
