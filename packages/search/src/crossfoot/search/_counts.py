"""What a catalogue's own titles show about words: which are rare, nouns or brands."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from crossfoot.core import Listing, product_name, search_words

from ._products import Product

_MAX_BRAND_WORDS = 3
_MOSTLY = 0.7
_TRADE_MARK = re.compile("[®™]")
_UNSEEN_TITLES = 2000
"""A small catalogue cannot show that a word is rare, so it counts as part of a larger one."""


class WordCounts:
    """How a catalogue's titles use their words."""

    def __init__(self, titles: Sequence[Sequence[str]]) -> None:
        self._size = len(titles)
        size = self._size + _UNSEEN_TITLES
        self._uses = Counter(chain.from_iterable(titles))
        self._rarity = {w: max(0, round(math.log2(size / uses))) for w, uses in self._uses.items()}
        endings = Counter(words[-1] for words in titles if words)
        # As if each word had two more uses, of the average kind, since one use shows little.
        self._noun_tenths = {
            word: round(10 * (endings[word] + 0.4) / (uses + 2))
            for word, uses in self._uses.items()
        }
        self._openings = Counter(
            tuple(words[:length])
            for words in titles
            for length in range(1, min(len(words), _MAX_BRAND_WORDS) + 1)
        )

    def listing(self, product: Product, words: Sequence[str], codes: tuple[str, ...]) -> Listing:
        return Listing(
            rarity=tuple([self._rarity[word] for word in words]),
            nouns=tuple([self._noun_tenths[word] for word in words]),
            brand_words=self._brand_words(product_name(product.title), words),
            codes=codes,
            catalog_size=self._size,
            category=product.category,
            subcategory=product.subcategory,
        )

    def _brand_words(self, title: str, words: Sequence[str]) -> int:
        """A brand carries a trade mark, or it opens titles and is seldom seen elsewhere."""
        most = min(len(words) - 1, _MAX_BRAND_WORDS)
        if mark := _TRADE_MARK.search(title):
            marked = len(search_words(title[: mark.start()]))
            if 0 < marked <= most:
                return marked
        opened = [self._openings[tuple(words[:length])] for length in range(most + 1)]
        for length in range(1, most + 1):
            uses = min(self._uses[word] for word in words[:length])
            if opened[length] >= _MOSTLY * uses or (length == 2 and opened[length] >= 4):
                while length < most and opened[length + 1] >= max(2, _MOSTLY * opened[length]):
                    length += 1
                return length
        return 0
