"""What the offers comparison will send: its cases, and the independent examples for each."""

from collections import defaultdict
from collections.abc import Sequence

from attrs import frozen

from crossfoot.core import InputError, ReviewedExcerpt, digest
from crossfoot.offers import (
    Example,
    ExampleBank,
    Field,
    conform_labels,
    independent_teaching,
    infer_fields,
)
from crossfoot.reports import OffersDataset
from crossfoot.snapshots import Reviews


@frozen(kw_only=True)
class Case:
    holdout: ReviewedExcerpt
    examples: tuple[Example, ...]


@frozen(kw_only=True)
class Plan:
    fields: tuple[Field, ...]
    cases: tuple[Case, ...]
    dataset: OffersDataset


def plan_comparison(
    reviews: Reviews,
    declared: Sequence[Field] | None,
    *,
    limit: int | None,
    example_count: int,
    example_characters: int,
) -> Plan:
    every_holdout = reviews.holdouts + reviews.ineligible_holdouts
    independent = independent_teaching(reviews.teaching, every_holdout)
    selected = reviews.holdouts[:limit]
    fields: tuple[Field, ...] = ()
    teaching, holdouts = [], list(selected)
    if independent and selected:
        fields = tuple(declared or infer_fields(reviews.teaching, typed=reviews.typed))
        teaching = conform_labels(independent, fields, declared=bool(declared))
        holdouts = conform_labels(selected, fields, declared=bool(declared))
        if _label_count(selected) and not _label_count(holdouts):
            raise InputError("The holdouts use none of the fields that --fields declares.")
    bank = ExampleBank(teaching, fields, count=example_count, characters=example_characters)
    return Plan(
        fields=fields,
        cases=tuple(Case(holdout=row, examples=bank.choose(row.text)) for row in holdouts),
        dataset=OffersDataset(
            source=reviews.source,
            digest=reviews.fingerprint,
            examples_digest=digest([(e.id, e.version, e.excerpt, e.answer) for e in bank.examples]),
            holdouts=len(reviews.holdouts),
            selected=len(selected),
            teaching_rows=len(reviews.teaching),
            overlapping_rows=len(reviews.teaching) - len(independent),
            examples=len(bank.examples),
            unscored_values=_label_count(selected) - _label_count(holdouts),
        ),
    )


def paired_by_examples(cases: Sequence[Case]) -> list[Case]:
    """Cases in twos that begin with the same example, where there are such.

    As the arms alternate, two assisted requests follow each other, and the server then reads
    what they share only once.
    """
    alike: dict[tuple[Example, ...], list[Case]] = defaultdict(list)
    for case in sorted(cases, key=lambda case: [example.id for example in case.examples]):
        alike[case.examples[:1]].append(case)
    unpaired = [group.pop() for group in alike.values() if len(group) % 2]
    return [case for group in alike.values() for case in group] + unpaired


def _label_count(rows: Sequence[ReviewedExcerpt]) -> int:
    return sum(len(item) for row in rows for item in row.items)
