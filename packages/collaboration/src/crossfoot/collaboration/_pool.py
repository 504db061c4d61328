"""One line's candidates, and the searches that gather them without a model."""

import copy
import re
from collections.abc import Iterable

from attrs import evolve

from crossfoot.core import (
    Failure,
    Hit,
    ItemEvidence,
    Query,
    Search,
    SearchAttempt,
    ServiceError,
    Stage,
    web_host,
)

from ._matcher import Ranking, rank
from ._rules import Retailer, names
from ._title import Title
from ._tokens import Line, parse_line

_MAX_READING_SEARCHES = 3
_MAX_HITS = 100
_MAX_TITLE = 1000
_GENERIC_LABELS = {"co", "com", "groceries", "grocery", "market", "shop", "store", "www"}
_TITLE_TAIL = re.compile(r" [|–—:-] (?!.* [|–—:-] )(.{1,40})$")


class Pool:
    """It ranks against the receipt's readings only, whoever wrote the query."""

    def __init__(self, evidence: ItemEvidence, search: Search, retailer: Retailer | None) -> None:
        self._search = search
        self._retailer = retailer
        self._merchant = evidence.merchant
        self._products: dict[str, dict[str, Title]] = {}
        self._sources: dict[Line, list[str]] = {}
        stored = parse_line(evidence.name)
        for reading in evidence.readings:
            if (line := parse_line(reading.text, stored=stored)).tokens:
                self._sources.setdefault(line, []).append(reading.id)
        by_agreement = sorted(self._sources, key=lambda line: -len(self._sources[line]))
        self._lines = [line for line in dict.fromkeys([*by_agreement, stored]) if line.tokens]
        self._sources = self._sources or {stored: []}
        self._is_web = False
        self.searches: list[SearchAttempt] = []
        self.ranking = Ranking()

    @property
    def line(self) -> Line | None:
        """The reading that most OCR passes agree on."""
        return self._lines[0] if self._lines else None

    @property
    def failure(self) -> Failure | None:
        return self.searches[-1].failure if self.searches else None

    @property
    def is_open(self) -> bool:
        """Whether another search could change the outcome."""
        return self.line is not None and not self.ranking.is_explained and not self.failure

    def explains(self, words: Iterable[str]) -> bool:
        """Whether the best candidate so far accounts for all of these printed words."""
        best = self.ranking.candidates[:1]
        return {s.token for candidate in best for s in candidate.support if s.words} >= set(words)

    def copy(self) -> "Pool":
        other = copy.copy(self)
        other.searches = list(self.searches)
        other._products = {key: dict(titles) for key, titles in self._products.items()}
        return other

    def search_readings(self) -> None:
        self.search_each(Stage.READING, (line.text for line in self._lines[:_MAX_READING_SEARCHES]))

    def search_suffixes(self) -> None:
        """Drop a presumed brand that gets in the way: one token, then two if nothing is found."""
        words = self.line.words if self.line else []
        for dropped in (1, 2):
            brand, rest = words[:dropped], words[dropped:]
            is_needed = not self.explains(brand) and not self.explains(rest)
            if is_needed and (dropped == 1 or not self.ranking.candidates):
                self.search_each(Stage.SUFFIX, [" ".join(rest)])

    def search_full_words(self) -> None:
        """Search for the words that the results so far have shown for the tokens.

        A web search finds a product's other sizes and flavours only by their full words, so this
        is also the check on a product that seems to be singled out.
        """
        if self.line is None or not (self.is_open or (self.ranking.verified and self._is_web)):
            return
        spelt: dict[str, tuple[str, ...]] = {}
        for candidate in self.ranking.candidates:
            for support in candidate.support:
                if support.words:
                    spelt.setdefault(support.token, support.words)
        words = [word for token in self.line.words for word in spelt.get(token, ())]
        if words and all(set(words) != set(s.query.text.split()) for s in self.searches):
            self.search(Stage.FULL_WORDS, " ".join(dict.fromkeys(words)))

    def search_each(self, stage: Stage, texts: Iterable[str]) -> None:
        for text in texts:
            if self.is_open:
                self.search(stage, text)

    def search(self, stage: Stage, text: str) -> None:
        query = Query(text=text, site=self._retailer.domain if self._retailer else None)
        if self.failure or any(earlier.query == query for earlier in self.searches):
            return
        try:
            hits = self._search.search(query)
        except ServiceError as error:
            self.searches.append(SearchAttempt(stage=stage, query=query, failure=error.failure))
            return
        self.searches.append(SearchAttempt(stage=stage, query=query, hits=len(hits)))
        if sum(self._admit(hit) for hit in hits[:_MAX_HITS]):
            products = [list(titles.values()) for titles in self._products.values()]
            self.ranking = rank(self._sources, products)

    def _admit(self, hit: Hit) -> bool:
        if len(hit.title) > _MAX_TITLE or not self._is_product_page(hit):
            return False
        key = hit.url or hit.title
        if hit.listing is None:
            self._is_web = True
            # On the web one page has many addresses, and its title ends with the shop's name.
            key = re.split("[?#]", hit.url)[0].rstrip("/")
            hit = evolve(hit, title=self._without_shop_name(hit.title))
        titles = self._products.setdefault(key, {})
        if hit.title in titles:
            return False
        titles[hit.title] = Title(hit)
        return True

    def _is_product_page(self, hit: Hit) -> bool:
        if self._retailer:
            return self._retailer.sells_at(hit.url)
        return hit.listing is not None

    def _without_shop_name(self, title: str) -> str:
        tail = _TITLE_TAIL.search(title)
        if tail and self._retailer and names(tail[1], self._retailer.domain.partition(".")[0]):
            return title[: tail.start()]
        return title

    def is_merchants(self, url: str) -> bool:
        """Whether the address is the merchant's: by a rule, or because its host bears the name."""
        labels = set(web_host(url).split(".")[:-1]) - _GENERIC_LABELS
        return bool(self._retailer) or any(names(self._merchant, label) for label in labels)
