"""Finds the titles whose words a query's tokens could abbreviate, in bulk."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby

import numpy as np
from numpy.typing import NDArray

from crossfoot.core import LOOKALIKES, fold_for_search, search_words

Numbers = NDArray[np.intp]

_MAX_TOKENS = 24
_MAX_LETTERS = 24
_MAX_RUN = 4
_MIXED = re.compile(r"(?<![a-z0-9])(?=[a-z0-9]{3})[a-z]*[0-9][a-z]*(?![a-z0-9])")
_ENDING = re.compile("(?:i?es|s|y)$")
_VOWELS = str.maketrans("", "", "aeiouy")
# How much of its rarity a match is worth, by how closely the token spells the title.
_WHOLE, _CLOSE, _LOOSE, _OPENING_RUN, _INNER_RUN = 1.0, 0.95, 0.8, 0.9, 0.55
_HOPELESS = 3.5
"""This far behind the best row, a row is not worth the matcher's time."""
_MIN_ROWS = 10
_CACHED_ROWS = 20_000_000


class Index:
    """All titles as one array of word numbers, in which 0 is the gap after each title."""

    def __init__(self, titles: Sequence[Sequence[str]]) -> None:
        vocabulary = ["", *sorted(set(chain.from_iterable(titles)))]
        numbers = {word: number for number, word in enumerate(vocabulary)}
        words = chain.from_iterable((*title, "") for title in titles)
        self._text = np.array([numbers[w] for w in words] + [0] * _MAX_RUN, dtype=np.intp)
        self._row = np.cumsum(self._text == 0)
        self._spellings = np.array(vocabulary, dtype=f"U{_MAX_LETTERS}")
        self._skeletons = np.array(list(map(_skeleton, vocabulary)), dtype=f"U{_MAX_LETTERS}")
        self._length_cost = np.log1p([len(title) for title in titles])
        # A till uses the same few tokens on many lines.
        self._credit = lru_cache(_CACHED_ROWS // max(len(titles), 10_000))(self._find_credit)

        # Words are sorted, so those with one initial have adjacent numbers.
        by_word = np.argsort(self._text, kind="stable")
        sorted_text = self._text[by_word]
        self._words_by_initial: dict[str, Numbers] = {}
        self._places_by_initial: dict[str, Numbers] = {}
        for initial, group in groupby(vocabulary[1:], key=lambda word: word[0]):
            members = np.array([numbers[word] for word in group])
            first, last = np.searchsorted(sorted_text, [members[0], members[-1] + 1])
            self._words_by_initial[initial] = members
            self._places_by_initial[initial] = by_word[first:last]

    def subset(self, wanted: Sequence[bool]) -> NDArray[np.bool_]:
        return np.array(wanted, dtype=np.bool_)

    def best(self, text: str, limit: int, among: NDArray[np.bool_] | None) -> list[int]:
        """The rows that match the most and rarest tokens, best first."""
        scores = np.zeros(len(self._length_cost))
        for token in _tokens(text):
            credited, worth = self._credit(token)
            scores[credited] += worth
        rows = np.flatnonzero(scores if among is None else scores * among)
        ranks = np.round(self._length_cost[rows] - scores[rows], 6)
        if len(rows) > limit:
            kept = ranks <= np.partition(ranks, limit)[limit]
            rows, ranks = rows[kept], ranks[kept]
        order = np.argsort(ranks, kind="stable")[:limit]
        contenders = np.count_nonzero(ranks[order] < ranks[order[:1]] + _HOPELESS)
        return [int(row) for row in rows[order[: max(contenders, _MIN_ROWS)]]]

    def _find_credit(self, token: str) -> tuple[Numbers, NDArray[np.float64]]:
        """The rows that match, and the worth of each one's closest match: more if they are few."""
        worth = np.zeros(len(self._length_cost))
        tiers = list(self._matches(token))
        if not any(len(places) for _, places in tiers[:3]):
            tiers += [(_LOOSE, self._in_one_word(repair)) for repair in _repairs(token)]
        matched = 0
        for share, places in tiers:
            if len(places):
                matched += len(places)
                rows = self._row[places]
                worth[rows] = np.maximum(worth[rows], share * math.log(2 + len(worth) / matched))
        credited = np.flatnonzero(worth)
        return credited, worth[credited]

    def _matches(self, token: str) -> Iterator[tuple[float, Numbers]]:
        """The places in the text where the token matches, closest kind first."""
        if token[0] not in self._places_by_initial:
            return
        places = self._places_by_initial[token[0]]
        stem = token[:3] + _ENDING.sub("", token[3:])
        if not token.isalpha():
            yield _WHOLE, places[self._spellings[self._text[places]] == token]
            return
        progress = self._progress(stem)
        done = progress[0, self._text[places]]
        found = places[done == len(stem)]
        words, which = np.unique(self._text[found], return_inverse=True)
        spellings = self._spellings[words]
        is_prefix = np.strings.startswith(spellings, stem)
        is_whole = is_prefix & (np.strings.str_len(spellings) <= len(token) + 1)
        is_close = is_prefix | np.strings.startswith(self._skeletons[words], stem)
        yield _WHOLE, found[is_whole[which]]
        yield _CLOSE, found[(is_close & ~is_whole)[which]]
        yield _LOOSE, found[~is_close[which]]

        runs = []
        done = np.minimum(done, len(stem) - 1)
        for offset in range(1, _MAX_RUN):
            places, done = places[done > 0], done[done > 0]
            done = progress[done, self._text[places + offset]]
            runs.append(places[done == len(stem)])
            done[done == len(stem)] = 0
        found = np.concatenate(runs)
        is_opening = self._text[found - 1] == 0
        yield _OPENING_RUN, found[is_opening]
        yield _INNER_RUN, found[~is_opening]

    def _progress(self, token: str) -> NDArray[np.int8]:
        """At [n, word]: how many letters are spelt after that word, if up to n were before it.

        Row 0 is for a run's first word. A word that can add nothing gives 0.
        """
        progress = np.zeros((len(token), len(self._spellings)), dtype=np.int8)
        for start in range(len(token)):
            if start > 1:
                progress[start] = progress[start - 1]
            for spelt, words in enumerate(self._spelling(token[start:]), start + 1):
                progress[start, words] = np.maximum(progress[start, words], spelt)
        return progress

    def _spelling(self, letters: str) -> Iterator[Numbers]:
        """For each longer prefix, the words that start as it does and hold it in order."""
        words = self._words_by_initial.get(letters[0])
        if words is None:
            return
        yield words
        after = np.ones_like(words)
        for letter in letters[1:]:
            after = np.strings.find(self._spellings[words], letter, after) + 1
            words, after = words[after > 0], after[after > 0]
            if not len(words):
                return
            yield words

    def _in_one_word(self, token: str) -> Numbers:
        prefixes = list(self._spelling(token))
        if len(prefixes) < len(token):
            return np.empty(0, dtype=np.intp)
        places = self._places_by_initial[token[0]]
        return places[np.isin(self._text[places], prefixes[-1], kind="table")]


def _tokens(text: str) -> list[str]:
    """The query's words. One that holds a digit may be misread, so it is also kept whole."""
    words = search_words(text) + _MIXED.findall(fold_for_search(text))
    return list(dict.fromkeys(word[:_MAX_LETTERS] for word in words))[:_MAX_TOKENS]


def _repairs(token: str) -> list[str]:
    """What a token that fits no word may have been: one letter misread, or a flag joined on."""
    if len(token) < 3 or not any(map(str.isalpha, token)):
        return []
    swaps = [
        token[:place] + other + token[place + 1 :]
        for place, letter in enumerate(token)
        if token.isalpha() or letter.isdigit()
        for other in LOOKALIKES.get(letter, "")
        if other.isalpha()
    ]
    shortened = [token[:-cut] for cut in (1, 2) if len(token) - cut >= 3]
    return shortened + swaps if len(token) > 4 or not token.isalpha() else []


def _skeleton(word: str) -> str:
    return word[:1] + word[1:].translate(_VOWELS)
