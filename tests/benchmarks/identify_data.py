"""What the two identification benchmarks share: labelled lines, and searches to run them on."""

import csv
import hashlib
import json
import math
from collections import defaultdict
from dataclasses import dataclass

from crossfoot.core import Hit, search_words


@dataclass(frozen=True)
class Labelled:
    line: str
    urls: frozenset[str]

    @property
    def is_held_back(self):
        """A third of the lines, which no weight was tuned on."""
        return hashlib.sha256(self.line.encode()).digest()[0] % 3 == 0

    def is_right(self, candidates):
        return bool(candidates) and candidates[0].url in self.urls


def read_lines(folder):
    rows = map(json.loads, (folder / "lines.jsonl").read_text(encoding="utf-8").splitlines())
    return [Labelled(row["line"], frozenset(row["urls"])) for row in rows]


def read_products(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [(row["title"], row["url"]) for row in csv.DictReader(file)]


def share(count, total):
    return f"{count}/{total} ({count / total:.1%})" if total else "-"


class WordSearch:
    """A stand-in for a web search: BM25 over whole words, and nothing about the catalogue."""

    def __init__(self, products):
        self._hits = [Hit(title=title, url=url) for title, url in products]
        titles = [search_words(title) for title, _ in products]
        typical = sum(map(len, titles)) / len(titles)
        self._weights = defaultdict(dict)
        for row, words in enumerate(titles):
            for word in words:
                self._weights[word][row] = 2.2 / (1 + 1.2 * (0.25 + 0.75 * len(words) / typical))

    def search(self, query):
        scores = defaultdict(float)
        for word in dict.fromkeys(search_words(query.text)):
            rows = self._weights.get(word, {})
            rarity = math.log(1 + (len(self._hits) - len(rows) + 0.5) / (len(rows) + 0.5))
            for row, weight in rows.items():
                scores[row] += rarity * weight
        return [self._hits[row] for row in sorted(scores, key=lambda row: -scores[row])[:20]]
