"""Approved examples, and the choice of a few for each excerpt."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

from attrs import field, frozen

from crossfoot.core import MULTIPLIERS, FieldValue, InputError, Label, ReviewedExcerpt

from ._conventions import first_values
from ._fields import Field, check_fields
from ._parts import SHORT_ROWS, split_message
from ._placing import place_items
from ._rows import read_layout
from ._teaching import TeachingRow, teaching_rows, wording_key
from ._vocabulary import tokens
from ._wording import Wording

DEFAULT_COUNT = 2
DEFAULT_CHARACTERS = 4000

# A word's list is cut here, so that choosing costs the same however many examples there are.
_MOST_EXAMPLES_FOR_A_WORD = 48
# Scores are whole numbers, so that every machine chooses alike and a replay finds its answers.
_SCALE = 100
_WORTH_OF_A_NEW_WORD, _WORTH_OF_A_REPEAT = 10, 3
_TAKEN = -1
_ROWS_OF_A_PART = 4
_MOST_ITEMS_WHOLE = 12


class Unusable(StrEnum):
    """Why a teaching row gives no example."""

    REPEATED = "repeated"
    """Another row has the same wording."""
    TOO_LONG = "too_long"
    """It is larger than `example_size`, and is no list whose items each have their row."""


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


class ExampleBank:
    """Examples indexed by their words. It never changes, so threads may share it."""

    def __init__(
        self,
        rows: Iterable[TeachingRow],
        fields: Sequence[Field],
        *,
        count: int = DEFAULT_COUNT,
        characters: int = DEFAULT_CHARACTERS,
        split: bool = True,
    ) -> None:
        """`count` and `characters` limit what one prompt holds.

        With `split`, a long list gives an example for every few rows. No other text is ever cut.
        """
        check_fields(fields, "The fields")
        self._count, self._characters = count, characters
        self.usable_rows = 0
        self.unusable_rows: Counter[Unusable] = Counter()
        distinct: dict[str, Example] = {}
        for row in sorted(teaching_rows(rows, fields), key=lambda r: (len(r.text), r.text, r.id)):
            own = [_example(row, row.text, row.items, fields)]
            if split and (own[0].size > characters or len(row.items) > _MOST_ITEMS_WHOLE):
                own = list(_in_parts(row, fields)) or own
            fitting, known = [one for one in own if one.size <= characters], len(distinct)
            for example in fitting:
                distinct.setdefault(wording_key(example.excerpt), example)
            if len(distinct) > known:
                self.usable_rows += 1
            else:
                self.unusable_rows[Unusable.REPEATED if fitting else Unusable.TOO_LONG] += 1
        self.examples = tuple(distinct.values())

        terms = [_terms(example.excerpt) for example in self.examples]
        holders: dict[str, list[int]] = defaultdict(list)
        for position, words in enumerate(terms):
            for term in words:
                holders[term].append(position)
        self._terms = [frozenset(own) for own in terms]
        # A long example shares more words by chance, and costs more to read.
        self._brevity = [math.ceil(_SCALE**2 / math.sqrt(len(own) + 1)) for own in terms]
        self._index = {
            term: (_rarity(term, len(found) / len(terms)), found[:_MOST_EXAMPLES_FOR_A_WORD])
            for term, found in holders.items()
        }

    def choose(
        self, excerpt: str, *, count: int | None = None, beside: Sequence[Example] = ()
    ) -> tuple[Example, ...]:
        """The examples that between them share most rare words with it, the closest last.

        `beside` are in the prompt already. They are not chosen again, and take up room.
        """
        count = self._count if count is None else count
        if not isinstance(excerpt, str):
            raise InputError(f"A message must be text, not {type(excerpt).__name__}.")
        if not count:
            return ()
        unseen = [term for term in _terms(excerpt) if term in self._index]
        # Short examples stand by, since even an unrelated one shows the conventions.
        scores = dict.fromkeys(range(min(len(self.examples), 2 * count)), 0)
        self._credit(scores, unseen, _WORTH_OF_A_NEW_WORD)
        chosen: list[Example] = []
        room = self._characters - sum(example.size for example in beside)
        while scores and len(chosen) < count:
            best = max(scores, key=scores.__getitem__)
            if scores[best] <= _TAKEN:
                break
            scores[best] = _TAKEN
            if self.examples[best].size <= room and self.examples[best] not in beside:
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


def _in_parts(row: ReviewedExcerpt, fields: Sequence[Field]) -> Iterator[Example]:
    """None unless each item has its row, since a part would otherwise teach leaving one out."""
    layout = read_layout(row.text, fields)
    places = place_items(list(map(first_values, row.items)), layout, layout.rows, fields)
    if len(row.items) <= SHORT_ROWS or not all(place.rows for place in places):
        return
    for part in split_message(layout, _ROWS_OF_A_PART):
        own = [
            (label, p) for label, p in zip(row.items, places, strict=True) if p.rows[0] in part.rows
        ]
        if own and all(one in part.rows for _, place in own for one in place.rows):
            yield _example(row, part.text, [label for label, _ in own], fields)


def _example(
    row: ReviewedExcerpt, text: str, labels: Sequence[Label], fields: Sequence[Field]
) -> Example:
    wording = Wording(text) if any(one.numeric for one in fields) else None

    def shown(values: dict[str, FieldValue]) -> dict[str, FieldValue]:
        return {f.name: _shorthand(wording, f, values[f.name]) for f in fields if f.name in values}

    items = [item for label in labels if (item := shown(first_values(label)))]
    answer = json.dumps({"items": items}, ensure_ascii=False, separators=(",", ":"))
    return Example(id=row.id, version=row.version, excerpt=text, answer=answer)


def _shorthand(wording: Wording | None, one: Field, value: FieldValue) -> FieldValue:
    """A number as printed with its multiplier, since models copy better than they multiply."""
    if wording and one.numeric and not one.values:
        for number in wording.numbers_for(one):
            word = number.multiplier
            allowed = word in MULTIPLIERS or word in one.units
            if number.readings == (value,) and number.numeral[:1].isdigit() and allowed:
                return f"{number.numeral}{' ' if len(word) > 2 else ''}{word}"
    return value
