"""One line's candidates, and the searches that gather them without a model."""

import copy
import re
from collections.abc import Iterable
from functools import partial

from attrs import evolve

from crossfoot.core import (
    Failure,
    Hit,
    ItemEvidence,
    Query,
    Search,
    ServiceError,
    is_catalog,
    search_words,
)

from ._identification import SearchAttempt, Stage
from ._known import Confirmation, KnownLines
from ._matcher import Ranking, rank
from ._memory import recall
from ._rules import Rules, names
from ._title import Title
from ._tokens import PrintedLine, parse_line

_MAX_READING_SEARCHES = 3
_MAX_HITS = 100
_MAX_TITLE = 1000
_TITLE_TAIL = re.compile(r" [|–—:-] (?!.* [|–—:-] )(.{1,40})$")


class Pool:
    """It ranks against the receipt's readings only, whoever wrote the query."""

    def __init__(
        self, evidence: ItemEvidence, search: Search, rules: Rules, known: KnownLines | None
    ) -> None:
        self._search = search
        self._retailer = rules.retailer(evidence.merchant)
        self._site = self._retailer.domain if self._retailer else None
        self._is_catalog = is_catalog(search)
        self._products: dict[str, list[list[Title]]] = {}
        self._sources: dict[PrintedLine, list[str]] = {}
        is_here = partial(rules.is_same_shop, evidence.merchant)
        stored = parse_line(evidence.name)
        for reading in evidence.readings:
            if (line := parse_line(reading.text, stored=stored)).tokens:
                line = known.annotate(line, is_here) if known else line
                self._sources.setdefault(line, []).append(reading.id)
        by_agreement = sorted(self._sources, key=lambda line: -len(self._sources[line]))
        self._lines = [line for line in (*by_agreement, stored) if line.tokens]
        self._sources = self._sources or {stored: []}
        self._confirmed: list[Confirmation] = []
        if known and self.line:
            self._confirmed = known.of_line(stored, is_here) or known.of_line(self.line, is_here)
        self.searches: list[SearchAttempt] = []
        self.ranking = Ranking()

    @property
    def is_confirmed(self) -> bool:
        """Whether a person has said what the line stands for."""
        return bool(self._confirmed)

    @property
    def knows_shop(self) -> bool:
        """A catalogue suits any shop. The web is searched only on a retailer's own site."""
        return self._is_catalog or self._retailer is not None or self.is_confirmed

    @property
    def line(self) -> PrintedLine | None:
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
        other._products = {key: list(map(list, at)) for key, at in self._products.items()}
        return other

    def search_readings(self) -> None:
        """Search for the line as it was read, and as confirmed lines have spelt it out."""
        if self.line is None:
            return
        if self._confirmed:
            self._recall(self.line)
            return
        if any(token.meanings for token in self.line.tokens):
            spelt = [" ".join(t.meanings[0]) if t.meanings else t.text for t in self.line.tokens]
            self.search(Stage.KNOWN, " ".join(spelt))
        first, *others = list(dict.fromkeys(line.text for line in self._lines))
        self.search(Stage.READING, first)
        self.search_each(Stage.READING, others[: _MAX_READING_SEARCHES - 1])
        if is_catalog(self._search) and self._site and self.is_open:
            self._site = None  # The catalogue may list the product under another shop's address.
            self.search_readings()

    def _recall(self, line: PrintedLine) -> None:
        """Only a catalogue is searched for the confirmed product's relatives: it costs nothing."""
        if self._is_catalog:
            self._site = None
            self.search(Stage.READING, line.text)
            self._gather(Stage.KNOWN, " ".join(search_words(self._confirmed[-1].title)))
        found = [title for at in self._products.values() for titles in at for title in titles]
        sources = [source for ids in self._sources.values() for source in ids]
        self.ranking = recall(self._confirmed, line, sources, found, self.ranking.verified)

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
        if self.line is None or (self._is_catalog and not self.is_open):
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
        if self._gather(stage, text):
            products = [titles for at in self._products.values() for titles in at]
            self.ranking = rank(self._sources, products)

    def _gather(self, stage: Stage, text: str) -> bool:
        """Search, and say whether that found anything new."""
        query = Query(text=text, site=self._site)
        if self.failure or any(earlier.query == query for earlier in self.searches):
            return False
        try:
            hits = self._search.search(query)
        except ServiceError as error:
            self.searches.append(SearchAttempt(stage=stage, query=query, failure=error.failure))
            return False
        self.searches.append(SearchAttempt(stage=stage, query=query, hits=len(hits)))
        return sum(self._admit(hit) for hit in hits[:_MAX_HITS]) > 0

    def _admit(self, hit: Hit) -> bool:
        if len(hit.title) > _MAX_TITLE:
            return False
        if hit.listing:
            self._is_catalog, key = True, hit.url or hit.title
        elif self._retailer and self._retailer.sells_at(hit.url):
            # On the web one page has many addresses, and its title ends with the shop's name.
            key = re.split("[?#]", hit.url)[0].rstrip("/")
            hit = evolve(hit, title=self._without_shop_name(hit.title))
        else:
            return False
        products = self._products.setdefault(key, [])
        if any(seen.hit.title == hit.title for titles in products for seen in titles):
            return False
        title = Title(hit)
        # A catalogue's rows may share the page on which one chooses a size or a flavour.
        for titles in products:
            if not hit.listing or all(map(title.is_same_product, titles)):
                titles.append(title)
                return True
        products.append([title])
        return True

    def _without_shop_name(self, title: str) -> str:
        tail = _TITLE_TAIL.search(title)
        if tail and self._retailer and names(tail[1], self._retailer.domain.partition(".")[0]):
            return title[: tail.start()]
        return title
