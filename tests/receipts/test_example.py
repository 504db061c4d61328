"""The bundled example. After a change to prompts or ranking, run `just receipts-example`."""

from collections import Counter

import pytest

from support.cli import ROOT, run_cli
from support.shop import grades

ARMS = ("control", "baseline", "candidate")


@pytest.fixture
def report():
    return run_cli("receipts", "eval", "--json").json


def test_the_hard_cases_end_as_they_should(report):
    found = {case["input"]["id"]: case["control"]["identification"] for case in report["cases"]}
    assert len(found["ambiguous-pack-size"]["members"]) == 2
    assert found["variety-not-printed"]["name"] == "Coke 2 L"
    assert found["does-not-add-up"]["reasons"] == ["arithmetic_failed"]
    assert found["not-in-catalogue"]["product"] is None


def test_the_manual_gives_the_results_as_they_are(report):
    manual = (ROOT / "docs" / "receipts.md").read_text()
    counts = [Counter(grades(report, arm)) for arm in ARMS]
    assert f"| Of {len(report['cases'])} cases |" in manual
    for label, grade in {
        "Right product": "right",
        "Right family": "right_family",
        "Wrong": "wrong",
        "Sent to review": "review",
    }.items():
        assert f"| {label} | {' | '.join(str(count[grade]) for count in counts)} |" in manual


def test_the_example_s_own_run_replays(report):
    again = run_cli("receipts", "eval", "--replay", "latest", "--json").json
    assert again["cases"] == report["cases"]


def test_the_paired_workflow_is_recorded_too():
    report = run_cli("receipts", "eval", "--workflow", "paired", "--json").json
    assert not any("incomplete" in grades(report, arm) for arm in ARMS)
