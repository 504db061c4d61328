"""What each stage of `collaborate_item` adds, and how many calls and searches it costs."""

import argparse
import os
import random
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from identify_data import WordSearch, read_lines, read_products, share

from crossfoot.collaboration import collaborate_item
from crossfoot.core import CheckResult, ItemEvidence, Reading, Stage
from crossfoot.receipts.wiring import open_server
from crossfoot.runner import load_settings
from crossfoot.search import Catalog
from crossfoot.transport import Recordings

SEARCH_STAGES = (Stage.READING, Stage.SUFFIX, Stage.FULL_WORDS)
MODEL_STAGES = (Stage.DESCRIPTOR_EXPANSION, Stage.BRAND_EXPANSION)


def identify(item, search, models):
    evidence = ItemEvidence(
        merchant="Kroger",
        name=item.line,
        readings=(Reading(id="r1", text=item.line),),
        line_check=CheckResult.PASS,
        receipt_check=CheckResult.PASS,
        source_verified=True,
    )
    return collaborate_item(evidence, search=search, models=models)


def after(stage, item, search, whole):
    """The ranking that the searches up to the end of a stage gave."""
    order = [*SEARCH_STAGES, *MODEL_STAGES]
    queries, reached = [], 0
    for attempt in whole.searches:
        # A full-word search or retry after an expansion belongs to that expansion.
        if attempt.stage in order:
            reached = max(reached, order.index(attempt.stage))
        if reached <= order.index(stage):
            queries.append(attempt.query)
    return identify(item, Pooled(search, queries), ())


class Pooled:
    """Gives the results of some earlier queries, whatever it is asked."""

    def __init__(self, search, queries):
        self._hits = list(dict.fromkeys(hit for query in queries for hit in search.search(query)))

    def search(self, query):
        return self._hits


def row(label, found):
    right = {item for item, result in found.items() if item.is_right(result.candidates)}
    verified = {item for item, result in found.items() if result.product}
    print(
        f"| {label} | {share(len(right), len(found))} | {len(verified & right)} "
        f"| {len(verified - right)} |"
    )


def table(name, search, lines, models):
    print(f"\n{name}\n\n| After | Top-1 | Verified, right | Verified, wrong |\n|---|---|---|---|")
    whole = {item: identify(item, search, models) for item in lines}
    for stage in SEARCH_STAGES + (MODEL_STAGES if models else ()):
        row(stage, {item: after(stage, item, search, whole[item]) for item in lines})
    if models:
        row(Stage.CITATION_REVIEW, whole)
    for label, counts in (
        ("Model calls", [len(result.attempts) for result in whole.values()]),
        ("Searches", [len(result.searches) for result in whole.values()]),
    ):
        print(f"{label} a line: median {median(counts):g}, most {max(counts)}")
    print(f"Incomplete: {sum(bool(result.failures) for result in whole.values())}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds lines.jsonl and catalog.csv")
    parser.add_argument("--model", help="a model on OLLAMA_HOST; without one, only searches run")
    parser.add_argument("--sample", type=int, default=30, help="how many lines the model gets")
    parser.add_argument("--record", type=Path, help="a folder of calls to save and reuse")
    options = parser.parse_args()
    lines = read_lines(options.folder)
    path = options.folder / "catalog.csv"
    searches = {"Word search": WordSearch(read_products(path)), "Catalogue": Catalog.read(path)}
    with ExitStack() as stack:
        models = []
        if options.model:
            server = open_server(load_settings(os.environ), backend=None, timeout=300)
            model = stack.enter_context(server).model(options.model)
            models = [Recordings(options.record).record(model) if options.record else model]
            lines = random.Random(0).sample(lines, len(lines))[: options.sample]
        for name, search in searches.items():
            table(name, search, lines, models)


if __name__ == "__main__":
    main()
