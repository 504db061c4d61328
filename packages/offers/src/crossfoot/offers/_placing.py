"""Which row of a message each item came from, and so which text may support its values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from attrs import frozen

from crossfoot.core import CURRENCY_WORDS, FieldValue, read_number

from ._fields import Field
from ._records import Span
from ._rows import Layout, OfferRow
from ._vocabulary import tokens, vocabulary
from ._wording import Wording

Values = Mapping[str, FieldValue]

# A price weighs least, so that a swapped price is what gets flagged, and not the product's name.
_WORTH_OF_A_TERM, _WORTH_OF_A_PRICE, _COST_OF_A_TAKEN_ROW = 10, 8, 9
_MOST_JOINED_ROWS = 4


@frozen(kw_only=True)
class Place:
    rows: Sequence[OfferRow]
    """The item's row, and those that go on with it. An invented item may have none."""
    scope: Sequence[Wording]
    """The text that may support its values, nearest first."""

    @property
    def prices(self) -> list[Span]:
        return [price for row in self.rows for price in row.line.prices]


def place_items(
    items: Sequence[Values], layout: Layout, rows: Sequence[OfferRow], fields: Sequence[Field]
) -> list[Place]:
    """A place among `rows` for each item."""
    is_one_offer = len(items) == 1 and not any(row.line.prices for row in layout.rows)
    if len(layout.rows) <= 1 or (is_one_offer and len(rows) == len(layout.rows)):
        near = [line for row in rows for line in (row.line, *layout.around(row))]
        scope = [line.wording for line in dict.fromkeys([*near, *layout.lines])]
        return [Place(rows=rows, scope=scope)] * len(items)
    chosen = _best_rows(items, rows, {one.name for one in fields if one.is_price})
    taken = set(chosen.values())
    places = []
    for number in range(len(items)):
        own = list(_with_its_rest(rows, chosen[number], taken)) if number in chosen else []
        lines = [row.line for row in own] + [line for row in own for line in layout.around(row)]
        scope = [line.wording for line in dict.fromkeys(lines)]
        places.append(Place(rows=own, scope=scope + [row.ditto for row in own if row.ditto]))
    return places


def _best_rows(
    items: Sequence[Values], rows: Sequence[OfferRow], prices: set[str]
) -> dict[int, int]:
    """The row that prints most of each item. The surest items choose first."""
    holders: dict[object, list[int]] = defaultdict(list)
    for position, row in enumerate(rows):
        for term in set(_row_terms(row)):
            holders[term].append(position)
    scores: list[Counter[int]] = [Counter() for _ in items]
    for item, score in zip(items, scores, strict=True):
        for name, value in item.items():
            worth = _WORTH_OF_A_PRICE if name in prices else _WORTH_OF_A_TERM
            is_text = isinstance(value, str)
            terms = _with_pairs(tokens(str(value))) if is_text else [value]
            for term in terms:
                for position in holders.get(term, ()):
                    score[position] += worth // len(terms) if name in prices else worth
    chosen: dict[int, int] = {}
    taken: set[int] = set()
    for number in sorted(range(len(items)), key=lambda n: -max(scores[n].values(), default=0)):
        expected = number * len(rows) / len(items)
        ranks = {
            at: (score - _COST_OF_A_TAKEN_ROW * (at in taken), -abs(at - expected))
            for at, score in scores[number].items()
        }
        if ranks:
            chosen[number] = max(ranks, key=ranks.__getitem__)
            taken.add(chosen[number])
    return chosen


def _row_terms(row: OfferRow) -> Iterator[object]:
    near = [line.wording for line in (row.line, *row.remarks, *row.headings)]
    for wording in [*near, row.ditto] if row.ditto else near:
        yield from _with_pairs(wording.words)
        for number in wording.numbers:
            # Also the 69 of `69k`, since a model may drop the multiplier.
            yield from number.readings + (read_number(number.numeral) if number.multiplier else ())


def _with_pairs(words: Sequence[str]) -> list[object]:
    return [*words, *pairwise(words)]


def _with_its_rest(rows: Sequence[OfferRow], position: int, taken: set[int]) -> Iterator[OfferRow]:
    """A row, and the free rows next to it in its paragraph that bring no second offer's price."""
    yield rows[position]
    has_price = bool(rows[position].line.prices)
    for step in (1, -1):
        for at in range(position + step, position + step * _MOST_JOINED_ROWS, step):
            if at in taken or not 0 <= at < len(rows):
                break
            line, later = rows[at].line, rows[max(at, at - step)]
            if any(one.opens_paragraph for one in (*later.above, later.line)):
                break
            if line.prices and (step < 0 or (has_price and not _is_only_a_price(line.wording))):
                break
            has_price = has_price or bool(line.prices)
            yield rows[at]


def _is_only_a_price(line: Wording) -> bool:
    labels = vocabulary().prices
    others = [word for word in line.words if word.isalpha() and word not in labels | CURRENCY_WORDS]
    return len(others) <= 1 and not labels.isdisjoint(line.words)
