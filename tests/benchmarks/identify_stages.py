"""What each stage of `collaborate_item` adds to a word-matching search, and what it costs."""

import argparse
import json
import os
import random
from pathlib import Path
from statistics import median

from identify_data import read_lines, share

from crossfoot.collaboration import Stage, collaborate_item
from crossfoot.commandline.models import open_server
from crossfoot.core import CheckResult, ItemEvidence, Reading, ServiceError, load_profile
from crossfoot.runner import load_settings
from crossfoot.search import WordSearch
from crossfoot.transport import Recordings

SEARCH_STAGES = (Stage.READING, Stage.SUFFIX, Stage.FULL_WORDS)
MODEL_STAGES = (Stage.DESCRIPTOR_EXPANSION, Stage.BRAND_EXPANSION, Stage.CITATION_REVIEW)


class LimitedSearch:
    """Finds nothing for the queries of later stages."""

    def __init__(self, search, queries):
        self._search, self._queries = search, queries

    def search(self, query):
        return self._search.search(query) if query in self._queries else []


class LimitedModel:
    """Refuses the questions of later stages, and asks the real model each other one only once."""

    def __init__(self, model):
        self.name, self.limits, self.stages = model.name, model.limits, ()
        self._model, self._replies = model, {}

    def chat(self, request):
        questions = [m.content for m in request.messages if m.content.startswith('{"task"')]
        if json.loads(questions[-1])["task"] not in self.stages:
            raise ServiceError("A later stage.")
        if (key := repr(request)) not in self._replies:
            self._replies[key] = self._model.chat(request)
        return self._replies[key]


def identify(item, search, models=()):
    evidence = ItemEvidence(
        merchant="Kroger",
        name=item.line,
        readings=(Reading(id="r1", text=item.line),),
        line_check=CheckResult.PASS,
        receipt_check=CheckResult.PASS,
        source_verified=True,
    )
    return collaborate_item(evidence, search=search, models=models)


def stages(search, lines, model):
    """Each stage, with every line's result as it stood after that stage."""
    searches = {item: identify(item, search).searches for item in lines}
    for count, stage in enumerate(SEARCH_STAGES, 1):
        found = {}
        for item in lines:
            queries = {s.query for s in searches[item] if s.stage in SEARCH_STAGES[:count]}
            found[item] = identify(item, LimitedSearch(search, queries))
        yield stage, found
    for count, stage in enumerate(MODEL_STAGES if model else (), 1):
        model.stages = MODEL_STAGES[:count]
        yield stage, {item: identify(item, search, [model]) for item in lines}


def table(name, search, lines, model=None):
    print(f"\n{name}\n\n| After | Top-1 | Verified, right | Verified, wrong |\n|---|---|---|---|")
    for stage, found in stages(search, lines, model and LimitedModel(model)):
        right = {item for item in lines if item.is_right(found[item].candidates)}
        verified = {item for item in lines if any(c.verified for c in found[item].candidates)}
        if stage is Stage.CITATION_REVIEW:
            verified = {item for item in lines if found[item].product}
        counts = f"{len(verified & right)} | {len(verified - right)}"
        print(f"| {stage} | {share(len(right), len(lines))} | {counts} |")
    for label, counts in (
        ("Model calls", [len(result.attempts) for result in found.values()]),
        ("Searches", [len(result.searches) for result in found.values()]),
    ):
        print(f"{label} a line: median {median(counts):g}, most {max(counts)}")
    print(f"Incomplete: {sum(bool(result.failures) for result in found.values())}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds lines.jsonl and catalog.csv")
    parser.add_argument("--model", help="a model on OLLAMA_HOST; without one, only searches run")
    parser.add_argument("--sample", type=int, default=30, help="how many lines the model gets")
    parser.add_argument("--record", type=Path, help="a folder of calls to save and reuse")
    options = parser.parse_args()
    lines, path = read_lines(options.folder), options.folder / "catalog.csv"
    words = WordSearch.read(path)
    table("Word search", words, lines)
    if options.model:
        with open_server(load_settings(os.environ), backend=None, timeout=300) as server:
            model = server.open(load_profile(options.model))
            model = Recordings(options.record).record(model) if options.record else model
            sample = random.Random(0).sample(lines, len(lines))[: options.sample]
            table(f"Word search with {options.model}", words, sample, model)


if __name__ == "__main__":
    main()
