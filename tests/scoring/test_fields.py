import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from crossfoot.scoring import score_case, total_metrics


def labels(*items):
    return [{k: tuple(v) if isinstance(v, list) else (v,) for k, v in i.items()} for i in items]


def measure(expected, predicted, **options):
    return total_metrics([score_case(labels(*expected), predicted, **options)])


def test_every_kind_of_value_is_counted_by_its_definition():
    expected = {"a": "x", "b": ["y", "z"], "c": "x", "d": "x", "e": None, "f": None, "g": None}
    predicted = {"a": "x", "b": "z", "c": "y", "e": "x", "f": None, "g": "x", "unscored": "x"}
    m = measure([expected], [predicted], unsupported=["e"])
    assert (m.correct, m.wrong, m.missing, m.spurious, m.unsupported) == (2, 1, 1, 2, 1)
    assert (m.precision, m.recall) == (2 / 5, 2 / 4)
    assert m.f1 == pytest.approx(2 / (5 / 2 + 4 / 2))
    assert (m.fields["e"].spurious, m.fields["e"].unsupported) == (1, 1)
    assert "f" not in m.fields


def test_null_among_alternatives_makes_a_value_optional():
    marks = [measure([{"a": ["x", None]}], [{"a": value}]) for value in (None, "x", "y")]
    assert [(m.correct, m.wrong, m.missing) for m in marks] == [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


@pytest.mark.parametrize(
    ("want", "got", "normalised", "exact"),
    [
        ("Navy Blue", " navy\u00a0 BLUE", True, False),
        ("Café", "Cafe\u0301", True, False),
        (118000, 118000.0, True, True),
        (118000, "118,000", True, False),
        (118000, "118k", True, False),
        (True, "true", True, False),
        (1, True, False, False),
        (12, 12.99, False, False),
        ("007", "7", False, False),
        ("iPhone 14 Pro", "iPhone 15 Pro", False, False),
        ("S24+", "S24", False, False),
    ],
)
def test_matching_is_exact_after_normalisation(want, got, normalised, exact):
    assert measure([{"a": want}], [{"a": got}]).correct == normalised
    assert measure([{"a": want}], [{"a": got}], exact=True).correct == exact


def test_a_failure_stays_in_the_denominators():
    expected = labels({"a": "x", "b": None}, {"a": "y"})
    m = total_metrics([score_case(expected, None), score_case(expected, [{"a": "x"}, {"a": "y"}])])
    assert (m.failures, m.cases, m.missing, m.recall) == (1, 2, 2, 0.5)
    assert (m.missing_items, m.expected_items) == (2, 4)


def test_spurious_values_and_extra_items_lower_a_cases_score():
    expected = labels({"a": "x", "b": "x", "c": None})
    case = score_case(expected, [{"a": "other"}, {"a": "x", "b": "x", "c": "x"}])
    assert (case.score, case.extra_items) == (2 / 4, 1)


def test_nothing_for_nothing_is_right_unless_the_call_failed():
    assert [score_case([], answer).score for answer in ([], None, [{"a": 1}])] == [1, 0, 0]
    assert measure([], []).f1 == 0


ITEMS = st.lists(
    st.dictionaries(st.sampled_from("abcd"), st.sampled_from([1, 2, None])), max_size=6
)


@given(ITEMS, ITEMS)
def test_items_are_matched_as_well_as_scipy_matches_them(expected, predicted):
    right = [
        [sum(v is not None and got.get(k) == v for k, v in want.items()) for got in predicted]
        for want in expected
    ]
    pairs = linear_sum_assignment(right, maximize=True) if expected and predicted else ([], [])
    assert measure(expected, predicted).correct == sum(
        right[row][column] for row, column in zip(*pairs, strict=True)
    )


@given(ITEMS, ITEMS, st.integers())
def test_the_order_of_items_changes_no_count_of_values(expected, predicted, seed):
    def counts():
        m = measure(expected, predicted)
        return m.correct, m.wrong, m.missing, m.spurious, m.extra_items

    before = counts()
    random.Random(seed).shuffle(expected)
    random.Random(seed + 1).shuffle(predicted)
    assert counts() == before


def test_an_item_is_wholly_right_only_with_nothing_wrong_missing_or_spurious():
    expected = [{"id": n, "a": "x", "b": None} for n in range(5)]
    given = [{"a": "x"}, {"a": "y"}, {}, {"a": "x", "b": "x"}]
    assert measure(expected, [item | {"id": n} for n, item in enumerate(given)]).perfect_items == 1
