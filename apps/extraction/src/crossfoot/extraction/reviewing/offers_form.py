"""A message's form. An answer labels its row of the dataset."""

import json
from collections.abc import Iterator, Sequence
from itertools import count, takewhile
from pathlib import Path

from attrs import frozen

from crossfoot.core import Label, ReviewedExcerpt, column_key, write_private
from crossfoot.offers import Example, Extraction, Field, Span, conform_labels
from crossfoot.review import LabelForm, Typed, Undo, watched
from crossfoot.runner import Results
from crossfoot.scoring import CaseScore
from crossfoot.snapshots import Reviews, read_reviews, set_item_labels

from ..offers_suite.suite import Items, OffersSuite
from .marking import Pieces, first_span, marked_pieces
from .offer_table import ItemRow, OfferTable, as_text


@frozen(kw_only=True)
class MessageView:
    message: Pieces
    fields: Sequence[Field]
    rows: list[ItemRow]
    examples: list[tuple[Example, list[str]]]
    """Each with the arms that were sent it."""


class OffersForm(LabelForm):
    """If `dataset` does not exist, the first answer makes it from `reviews`."""

    template = Path(__file__).with_name("offers.html")

    def __init__(
        self,
        suite: OffersSuite,
        results: Results[str, Items, Extraction, CaseScore],
        reviews: Reviews,
        dataset: Path,
    ) -> None:
        self._suite, self._attempts = suite, results.attempts
        self._reviews, self._dataset = reviews, dataset
        self._messages = {case.id: case.input for case in results.cases}
        self._labelled = watched(dataset, self._read_labelled)

    def view(self, case: str, typed: Typed) -> MessageView:
        message, rows = self._messages[case], self._rows(case, typed)
        if not rows or "add" in typed:
            rows.append(self._table(case).blank_row(len(rows) + 1))
        sent: dict[Example, list[str]] = {}
        for arm in self._attempts[case]:
            for example in self._suite.examples_for(arm, message):
                sent.setdefault(example, []).append(arm)
        return MessageView(
            message=marked_pieces(message, self._marks(case)),
            fields=self._suite.fields,
            rows=rows,
            examples=sorted(sent.items(), key=lambda one: (one[0].id, one[0].excerpt)),
        )

    def stored(self, case: str) -> Items | None:
        row = self._labelled().get(case)
        return row.items if row else None

    def label(self, case: str) -> Items | None:
        if (row := self._labelled().get(case)) is None:
            return None
        [conformed] = conform_labels([row], self._suite.fields, declared=False)
        return conformed.items

    def save(self, case: str, typed: Typed) -> Undo:
        table, written = self._table(case), self.stored(case) or ()
        asked = {column_key(one.name) for one in table.fields}
        items: list[Label] = []
        for at, row in enumerate(self._rows(case, typed)):
            if (label := table.label_from(row, typed)) is not None:
                old = written[at] if at < len(written) else {}
                items.append({**label, **{k: old[k] for k in old if column_key(k) not in asked}})
        if not self._dataset.exists():
            write_private(self._dataset, _dataset_lines(self._reviews))
        before = set_item_labels(self._dataset, case, items)

        def undo() -> None:
            set_item_labels(self._dataset, case, before)

        return undo

    def _read_labelled(self) -> dict[str, ReviewedExcerpt]:
        reviews = read_reviews(self._dataset) if self._dataset.exists() else self._reviews
        return {row.id: row for row in reviews.holdouts}

    def _table(self, case: str) -> OfferTable:
        return OfferTable(case=case, message=self._messages[case], fields=self._suite.fields)

    def _answers(self, case: str) -> list[Extraction | None]:
        return [one.result for attempts in self._attempts[case].values() for one in attempts]

    def _rows(self, case: str, typed: Typed) -> list[ItemRow]:
        """The label's rows, or else the arms'; and then those that the person has added."""
        table, label = self._table(case), self.label(case)
        if label is None:
            rows = table.rows_of_answers(self._answers(case))
        else:
            rows = table.rows_of_label(label)
        blanks = map(table.blank_row, count(len(rows) + 1))
        return [*rows, *takewhile(lambda row: row.name in typed, blanks)]

    def _marks(self, case: str) -> Iterator[tuple[Span, str]]:
        """Where the arms' values are printed, and the label's values that none of them gave."""
        placed = set()
        for item in (item for one in self._answers(case) if one for item in one.items):
            for name, span in item.spans.items():
                placed.add((name, item.values.get(name)))
                yield span, name
        for label in self.label(case) or ():
            for name, (value, *_) in label.items():
                found = first_span(self._messages[case], as_text([value]))
                if found and (name, value) not in placed:
                    yield found, name


def _dataset_lines(reviews: Reviews) -> Iterator[str]:
    """A database's reviews. An ineligible holdout has no label, and still bars teaching rows."""
    for partition, rows, is_labelled in (
        ("teaching", reviews.teaching, True),
        ("holdout", reviews.holdouts, True),
        ("holdout", reviews.unlabelled_holdouts + reviews.ineligible_holdouts, False),
    ):
        for row in rows:
            items = [{k: v if v[1:] else v[0] for k, v in item.items()} for item in row.items]
            names = {"id": row.id, "version": row.version, "conversation": row.conversation}
            rest = {"partition": partition, "excerpt": row.text}
            yield json.dumps(names | rest | {"items": items if is_labelled else None}) + "\n"
