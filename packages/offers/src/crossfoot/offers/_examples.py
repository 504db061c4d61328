"""Approved examples, and the choice of a few for each excerpt."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from attrs import field, frozen

from crossfoot.core import FieldValue, ReviewedExcerpt

from ._fields import Field
from ._support import Wording, tokens

DEFAULT_COUNT = 2
DEFAULT_CHARACTERS = 4000

# A word's list is cut here, so that choosing costs the same however many examples there are.
_MOST_EXAMPLES_FOR_A_WORD = 48
# Scores are whole numbers, so that every machine chooses alike and a replay finds its answers.
_SCALE = 100
_WORTH_OF_A_NEW_WORD, _WORTH_OF_A_REPEAT = 10, 3
_TAKEN = -1


@frozen(kw_only=True)
class Example:
    id: str
    version: str
    excerpt: str = field(repr=False)
    answer: str = field(repr=False)
    """The JSON that the model is shown."""

    @property
    def size(self) -> int:
        return len(self.excerpt) + len(self.answer)


def independent_teaching(
    teaching: Iterable[ReviewedExcerpt],
    holdouts: Sequence[ReviewedExcerpt],
    *,
    forwarded: bool = True,
) -> list[ReviewedExcerpt]:
    """The rows that share neither a conversation nor their wording with any holdout."""
    conversations = {_conversation_key(row) for row in holdouts} - {""}
    wordings = {_wording_key(row.text) for row in holdouts}
    return [
        row
        for row in teaching
        if _conversation_key(row) not in conversations and _wording_key(row.text) not in wordings
    ]


class ExampleBank:
    """Examples indexed by their words. It never changes, so threads may share it."""

    def __init__(
        self,
        rows: Iterable[ReviewedExcerpt],
        fields: Sequence[Field],
        *,
        count: int = DEFAULT_COUNT,
        characters: int = DEFAULT_CHARACTERS,
    ) -> None:
        """`count` and `characters` limit what one prompt holds. No example is ever cut."""
        self._count, self._characters = count, characters
        distinct: dict[str, Example] = {}
        for row in sorted(rows, key=lambda row: (len(row.text), row.text, row.id)):
            example = Example(
                id=row.id, version=row.version, excerpt=row.text, answer=_answer(row, fields)
            )
            if example.size <= characters:
                distinct.setdefault(_wording_key(row.text), example)
        self.examples = tuple(distinct.values())

        terms = [_terms(example.excerpt) for example in self.examples]
        holders: dict[str, list[int]] = defaultdict(list)
        for position, own in enumerate(terms):
            for term in own:
                holders[term].append(position)
        self._terms = [frozenset(own) for own in terms]
        # A long example shares more words by chance, and costs more to read.
        self._brevity = [math.ceil(_SCALE**2 / math.sqrt(len(own) + 1)) for own in terms]
        self._index = {
            term: (_rarity(term, len(found) / len(terms)), found[:_MOST_EXAMPLES_FOR_A_WORD])
            for term, found in holders.items()
        }

    def choose(self, excerpt: str) -> tuple[Example, ...]:
        """The examples that between them share most rare words with it, the closest last."""
        unseen = [term for term in _terms(excerpt) if term in self._index]
        # Short examples stand by, since even an unrelated one shows the conventions.
        scores = dict.fromkeys(range(min(len(self.examples), 2 * self._count)), 0)
        self._credit(scores, unseen, _WORTH_OF_A_NEW_WORD)
        chosen: list[Example] = []
        room = self._characters
        while scores and len(chosen) < self._count:
            best = max(scores, key=scores.__getitem__)
            if scores[best] <= _TAKEN:
                break
            scores[best] = _TAKEN
            if self.examples[best].size <= room:
                chosen.append(self.examples[best])
                room -= self.examples[best].size
                shown = self._terms[best]
                repeats = [term for term in unseen if term in shown]
                self._credit(scores, repeats, _WORTH_OF_A_REPEAT - _WORTH_OF_A_NEW_WORD)
                unseen = [term for term in unseen if term not in shown]
        return tuple(reversed(chosen))

    def _credit(self, scores: dict[int, int], terms: Iterable[str], share: int) -> None:
        brevity = self._brevity
        for term in terms:
            rarity, holders = self._index[term]
            worth = rarity * share
            for position in holders:
                scores[position] = scores.get(position, 0) + worth * brevity[position]


def _terms(text: str) -> list[str]:
    return list(dict.fromkeys(tokens(text)))


def _rarity(term: str, share: float) -> int:
    rarity = round(_SCALE * math.log1p(1 / share))
    # Most numbers are prices and counts, and two offers with the same count are hardly alike.
    return rarity // 4 + 1 if term.isdigit() else rarity


def _conversation_key(row: ReviewedExcerpt) -> str:
    return row.conversation.strip().casefold()


def _wording_key(text: str) -> str:
    """The letters and digits alone, so that a repost with other spacing or emoji is the same."""
    return "".join(tokens(text)) or "".join(text.split())


def _answer(row: ReviewedExcerpt, fields: Sequence[Field]) -> str:
    wording = Wording(row.text)

    def shown(label: Mapping[str, Sequence[FieldValue | None]]) -> dict[str, FieldValue]:
        item: dict[str, FieldValue] = {}
        for declared in fields:
            value = next((v for v in label.get(declared.name, ()) if v is not None), None)
            if declared.numeric and isinstance(value, int | float) and not declared.values:
                # Models copy better than they multiply.
                value = wording.shorthand(declared, value) or value
            if value is not None:
                item[declared.name] = value
        return item

    items = [item for label in row.items if (item := shown(label))]
    return json.dumps({"items": items}, ensure_ascii=False, separators=(",", ":"))
