"""What the two identification benchmarks share: labelled lines and purchases."""

import hashlib
import json
from dataclasses import dataclass

from crossfoot.scoring import is_right_name


@dataclass(frozen=True)
class Labelled:
    line: str
    titles: tuple[str, ...]
    urls: tuple[str, ...]

    @property
    def is_held_back(self):
        """A third of the lines, which no weight was tuned on."""
        return hashlib.sha256(self.line.encode()).digest()[0] % 3 == 0

    def is_right(self, candidates):
        return bool(candidates) and candidates[0].url in self.urls

    def is_named(self, found):
        """A product must have the right URL, and a family the right name."""
        if found.product:
            return found.product.url in self.urls
        return any(is_right_name(found.name, title=t, line=self.line) for t in self.titles)


def read_lines(folder):
    rows = read_rows(folder / "lines.jsonl")
    return [Labelled(row["line"], tuple(row["titles"]), tuple(row["urls"])) for row in rows]


def read_purchases(folder):
    rows = read_rows(folder / "purchases.jsonl")
    return [Labelled(row["line"], (row["title"],), (row["url"],)) for row in rows]


def read_rows(path):
    return map(json.loads, path.read_text(encoding="utf-8").splitlines())


def share(count, total):
    return f"{count}/{total} ({count / total:.1%})" if total else "-"
