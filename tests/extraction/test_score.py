import pytest

from support.cli import run_cli
from support.reviews import write_lines

EXPECTED = [
    {"id": 1, "items": [{"brand": "Acme", "price": 5}], "excerpt": "acme at 5"},
    {"id": "2", "items": [{"brand": "Bolt", "price": None}]},
]


def score(tmp_path, predicted, *flags):
    expected = write_lines(tmp_path / "e.jsonl", EXPECTED)
    predicted = write_lines(tmp_path / "p.jsonl", predicted)
    return run_cli("extraction", "score", "--expected", expected, "--predicted", predicted, *flags)


def test_a_case_without_a_prediction_is_a_failure_in_the_denominators(tmp_path):
    predicted = [{"id": "1", "items": [{"brand": "ACME", "price": 6}]}]
    m = score(tmp_path, predicted, "--json").json
    assert [m[k] for k in ("correct", "wrong", "missing", "unsupported", "failures")] == [1] * 5
    assert m["recall"] == 1 / 3
    assert score(tmp_path, predicted, "--json", "--exact").json["correct"] == 0
    assert "1/3 (33.3%)" in score(tmp_path, predicted).stdout


def test_a_list_of_guesses_is_wrong(tmp_path):
    predicted = [{"id": "2", "items": [{"brand": ["Acme", "Bolt"]}]}]
    assert score(tmp_path, predicted, "--json").json["wrong"] == 1


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([{"id": "9", "items": []}], "the id 9 is not in"),
        ([{"id": "1", "items": []}] * 2, "line 2: the id 1 is also used"),
        ([{"id": "1"}], "line 1: 'items' is missing"),
    ],
)
def test_bad_predictions_are_a_usage_error(tmp_path, predicted, message):
    result = score(tmp_path, predicted, "--json")
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr
