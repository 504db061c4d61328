"""A message's items as a table of questions, and the labels that its answers come to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import field, frozen

from crossfoot.core import (
    FieldValue,
    InputError,
    Label,
    ReviewedExcerpt,
    digest,
    fold_text,
)
from crossfoot.offers import ExtractedItem, Extraction, Field, conform_labels
from crossfoot.review import NOT_SCORED, Mistake, Question, Typed
from crossfoot.scoring import best_pairs, score_case

_OR = " | "

Accepted = tuple[FieldValue | None, ...]


@frozen(kw_only=True)
class ItemRow:
    number: int
    cells: dict[str, Question]
    is_disputed: bool = False
    """Some arm has no such item."""
    meanings: dict[tuple[str, str], Accepted] = field(factory=dict)
    """What each field's offered texts stand for, so that one left as it is keeps its value."""

    @property
    def name(self) -> str:
        return f"item-{self.number}"


@frozen(kw_only=True)
class OfferTable:
    case: str
    message: str
    fields: Sequence[Field]

    def rows_of_label(self, items: Sequence[Label]) -> list[ItemRow]:
        return [self._row(number, [item]) for number, item in enumerate(items, 1)]

    def rows_of_answers(self, answers: Sequence[Extraction | None]) -> list[ItemRow]:
        """One row for each item that any arm gave. The arms' order changes nothing."""
        given = [[item for item in one.items if item.values] if one else [] for one in answers]
        groups: list[list[ExtractedItem]] = []
        for items in sorted(given, key=lambda items: digest([self.case, items])):
            shared = [[self._likeness(item, group[0]) for group in groups] for item in items]
            pairs = {at: to for at, to in best_pairs(shared).items() if shared[at][to]}
            for at, item in enumerate(items):
                if at in pairs:
                    groups[pairs[at]].append(item)
                else:
                    groups.append([item])
        groups.sort(key=lambda group: max(map(_printed_at, group)))
        return [
            self._row(number, map(self._as_label, group), is_disputed=len(group) < len(answers))
            for number, group in enumerate(groups, 1)
        ]

    def blank_row(self, number: int) -> ItemRow:
        return self._row(number, [self._as_label(ExtractedItem(values={}, unsupported=()))])

    def label_from(self, row: ItemRow, typed: Typed) -> Label | None:
        """None for a row that is dropped, or is empty."""
        dropped = typed.get(f"{row.name}.dropped")
        if dropped is None and row.is_disputed:
            raise InputError(f"Say whether to keep or drop item {row.number}.")
        if dropped:
            return None
        texts = {name: cell.answer(typed) for name, cell in row.cells.items()}
        label = {
            name: row.meanings.get((name, text)) or self._values(name, text, row)
            for name, text in texts.items()
            if text != NOT_SCORED
        }
        return label if any(texts.values()) else None

    def _row(self, number: int, items: Iterable[Label], *, is_disputed: bool = False) -> ItemRow:
        items, cells = list(items), {}
        meanings = {(key, as_text(v)): v for item in items for key, v in item.items()}
        for column, one in enumerate(self.fields):
            texts = (as_text(i[one.name]) if one.name in i else NOT_SCORED for i in items)
            cells[one.name] = Question.among(
                {fold_text(text): text for text in sorted(texts, reverse=True)}.values(),
                name=f"item-{number}.{column}",
                caption=f"{one.name} of item {number}",
                case=self.case,
            )
        return ItemRow(number=number, cells=cells, is_disputed=is_disputed, meanings=meanings)

    def _as_label(self, item: ExtractedItem) -> Label:
        return {one.name: (item.values.get(one.name),) for one in self.fields}

    def _likeness(self, item: ExtractedItem, other: ExtractedItem) -> int:
        """Nothing for items that end on different lines and differ in half of their values."""
        equal = len(_folded(item.values) & _folded(other.values))
        first, last = sorted(map(_printed_at, (item, other)))
        if first >= 0 and "\n" in self.message[first:last]:
            return equal if 2 * equal > min(len(item.values), len(other.values)) else 0
        return equal + 1

    def _values(self, name: str, text: str, row: ItemRow) -> Accepted:
        typed = ReviewedExcerpt(
            id=self.case,
            version="",
            conversation="",
            text="",
            items=({name: tuple(value.strip() or None for value in text.split(_OR))},),
            place=f"Item {row.number}",
        )
        return conform_labels([typed], self.fields, declared=True)[0].items[0][name]


def as_text(accepted: Iterable[FieldValue | None]) -> str:
    """A cell as a person would type it. A box holds one line."""
    texts = ("" if v is None else str(v).lower() if type(v) is bool else str(v) for v in accepted)
    return " ".join(_OR.join(texts).split())


def offer_mistakes(expected: Sequence[Label], extraction: Extraction) -> Iterator[Mistake]:
    got = extraction.offers
    pairs = best_pairs([[score_case([label], [one]).right for one in got] for label in expected])
    for at, label in enumerate(expected):
        if at not in pairs:
            yield Mistake(what="missing item", expected=_summary(label.values()), got="")
            continue
        item = got[pairs[at]]
        for name, accepted in label.items():
            if score_case([{name: accepted}], [item]).score < 1:
                yield Mistake(what=name, expected=as_text(accepted), got=as_text([item.get(name)]))
    for at, item in enumerate(got):
        if at not in pairs.values():
            yield Mistake(what="extra item", expected="", got=_summary(zip(item.values())))


def _summary(values: Iterable[Accepted]) -> str:
    return " ".join(filter(None, map(as_text, values)))


def _folded(values: Mapping[str, FieldValue]) -> set[tuple[str, str]]:
    return {(name, fold_text(str(value))) for name, value in values.items()}


def _printed_at(item: ExtractedItem) -> int:
    """Where its last value starts, which is in its own row and not in a heading."""
    return max((span.start for span in item.spans.values()), default=-1)
