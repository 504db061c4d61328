"""Which of one case's predicted values are right."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, TypeAlias

from attrs import frozen

from crossfoot.core import FieldValue, Label, fold_text, read_number

from ._matching import best_pairs

Prediction: TypeAlias = Mapping[str, FieldValue | None]
Mark: TypeAlias = Literal[
    "correct", "wrong", "missing", "spurious", "unsupported", "withheld", "predicted"
]

_MARKS_OF_WITHHELD: tuple[Mark, ...] = ("withheld", "predicted")


@frozen(kw_only=True)
class CaseScore:
    marks: dict[str, dict[Mark, int]]
    """How many values of each field got each mark. It holds no value."""
    right: int
    scored: int
    """The expected values, plus the spurious ones and the extra items."""
    expected_items: int
    predicted_items: int
    missing_items: int
    extra_items: int
    perfect_items: int = 0
    failed: bool

    @property
    def score(self) -> float:
        return self.right / self.scored if self.scored else float(not self.failed)


def score_case(
    expected: Sequence[Label],
    predicted: Sequence[Prediction] | None,
    *,
    unsupported: Iterable[str] = (),
    withheld: Sequence[str] = (),
    exact: bool = False,
) -> CaseScore:
    """Score one case. `predicted` is None for a failure, which misses every expected value.

    `unsupported` names the field of each value that failed the support check, and `withheld`
    the field of each of those that was therefore left out of `predicted`.
    """
    expected = [
        {name: tuple([_normal(value, exact) for value in values]) for name, values in label.items()}
        for label in expected
    ]
    answers = [
        {name: value for name, raw in item.items() if (value := _normal(raw, exact)) is not None}
        for item in predicted or ()
    ]
    pairs = _paired(expected, answers, exact)
    marks: Counter[tuple[str, Mark]] = Counter()
    missing_items = perfect_items = 0
    for position, label in enumerate(expected):
        found = list(_marks(label, answers[pairs[position]] if position in pairs else {}, exact))
        marks.update(found)
        missing_items += bool(found) and position not in pairs
        perfect_items += position in pairs and all(mark == "correct" for _, mark in found)
    right = sum(count for (_, mark), count in marks.items() if mark == "correct")
    extra_items = len(answers) - len(pairs)
    scored = marks.total() + extra_items
    marks.update([(name, "predicted") for answer in answers for name in answer])
    marks.update([(name, "unsupported") for name in unsupported])
    marks.update([(name, mark) for name in withheld for mark in _MARKS_OF_WITHHELD])
    by_field: dict[str, dict[Mark, int]] = {}
    for (name, mark), count in marks.items():
        by_field.setdefault(name, {})[mark] = count
    return CaseScore(
        marks=by_field,
        right=right,
        scored=scored,
        expected_items=len(expected),
        predicted_items=len(answers),
        missing_items=missing_items,
        extra_items=extra_items,
        perfect_items=perfect_items,
        failed=predicted is None,
    )


def _normal(value: FieldValue | None, exact: bool) -> FieldValue | None:
    return value if exact or not isinstance(value, str) else fold_text(value) or None


def _paired(
    expected: Sequence[Label], answers: Sequence[Mapping[str, FieldValue]], exact: bool
) -> dict[int, int]:
    """Most values right, then fewest spurious, missing and wrong, so that order cannot matter."""
    if len(expected) == len(answers) == 1:
        return {0: 0}
    base = sum(map(len, expected)) + 1
    weights = {"correct": base**3, "spurious": -(base**2), "missing": -base, "wrong": -1}

    def worth(label: Label, answer: Mapping[str, FieldValue]) -> int:
        return sum(weights[mark] for _, mark in _marks(label, answer, exact))

    unpaired = [worth(label, {}) for label in expected]
    return best_pairs(
        [
            [worth(label, answer) - alone for answer in answers]
            for label, alone in zip(expected, unpaired, strict=True)
        ]
    )


def _marks(
    label: Label, answer: Mapping[str, FieldValue], exact: bool
) -> Iterator[tuple[str, Mark]]:
    for name, accepted in label.items():
        if name not in answer:
            if None not in accepted:
                yield name, "missing"
        elif accepted.count(None) == len(accepted):
            yield name, "spurious"
        else:
            right = any(_same(value, answer[name], exact) for value in accepted)
            yield name, "correct" if right else "wrong"


def _same(want: FieldValue | None, got: FieldValue, exact: bool) -> bool:
    if want == got:
        return isinstance(want, bool) is isinstance(got, bool)
    text, other = (want, got) if isinstance(want, str) else (got, want)
    if exact or not isinstance(text, str) or isinstance(other, str):
        return False
    if isinstance(other, bool):
        return text == str(other).lower()
    return read_number(text)[:1] == (other,)
