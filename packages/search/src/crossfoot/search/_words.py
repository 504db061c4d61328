"""A plain search for whole words, which stands in for the web where there is none."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from crossfoot.core import Hit, Query, is_on_site, search_words

from ._products import Product, read_products

_MAX_HITS = 20
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75


class WordSearch:
    """BM25 over titles. Like a web search, it knows no abbreviations and needs a shop's site."""

    def __init__(self, products: Iterable[Product]) -> None:
        self._hits = [Hit(title=product.title, url=product.url) for product in products]
        titles = [search_words(hit.title) for hit in self._hits]
        typical = sum(map(len, titles)) / max(len(titles), 1)
        self._weights: dict[str, dict[int, float]] = defaultdict(dict)
        for row, words in enumerate(titles):
            for word in words:
                length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(words) / typical
                self._weights[word][row] = (1 + _SATURATION) / (1 + _SATURATION * length)

    @classmethod
    def read(cls, path: Path) -> "WordSearch":
        """Read a catalogue's file."""
        return cls(read_products(path))

    def search(self, query: Query) -> list[Hit]:
        if query.site is None:
            return []
        scores: dict[int, float] = defaultdict(float)
        for word in dict.fromkeys(search_words(query.text)):
            rows = self._weights.get(word, {})
            rarity = math.log(1 + (len(self._hits) - len(rows) + 0.5) / (len(rows) + 0.5))
            for row, weight in rows.items():
                scores[row] += rarity * weight
        ranked = sorted(scores, key=lambda row: (-round(scores[row], 6), row))
        hits = (self._hits[row] for row in ranked)
        return list(islice((hit for hit in hits if is_on_site(hit.url, query.site)), _MAX_HITS))
