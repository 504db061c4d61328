"""Which words are brands, as a catalogue's own titles show it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from crossfoot.core import search_words

_MAX_WORDS = 3
_MOSTLY = 0.7
_TRADE_MARK = re.compile("[®™]")


class Brands:
    """A brand begins titles and is seldom seen elsewhere, or it carries a trade mark."""

    def __init__(self, titles: Sequence[Sequence[str]], count: Callable[[str], int]) -> None:
        self._count = count
        self._openings = Counter(
            tuple(words[:length])
            for words in titles
            for length in range(1, min(len(words), _MAX_WORDS) + 1)
        )

    def length(self, title: str, words: Sequence[str]) -> int:
        """How many of the title's words, from the first, are its brand."""
        most = min(len(words) - 1, _MAX_WORDS)
        if mark := _TRADE_MARK.search(title):
            marked = len(search_words(title[: mark.start()]))
            if 0 < marked <= most:
                return marked
        opened = [self._openings[tuple(words[:length])] for length in range(most + 1)]
        for length in range(1, most + 1):
            uses = min(map(self._count, words[:length]))
            if opened[length] >= _MOSTLY * uses or (length == 2 and opened[length] >= 4):
                while length < most and opened[length + 1] >= max(2, _MOSTLY * opened[length]):
                    length += 1
                return length
        return 0
