"""The bundled example. After a change to prompts or ranking, run `just receipts-example`."""

import pytest

from support.cli import run_cli
from support.shop import grades


@pytest.fixture
def report():
    return run_cli("receipts", "eval", "--json").json


def test_the_hard_cases_end_as_they_should(report):
    found = {case["input"]["id"]: case["control"]["identification"] for case in report["cases"]}
    salsa = found["salsa-with-decoy"]
    assert salsa["product"]["title"].startswith("Old El Paso Salsa Picante")
    assert any("Cepacol" in candidate["title"] for candidate in salsa["candidates"])
    assert len(found["ambiguous-pack-size"]["ambiguous"]) == 2
    assert found["does-not-add-up"]["reasons"] == ["arithmetic_failed"]
    assert found["not-in-catalogue"]["product"] is None
    assert found["not-in-catalogue"]["candidates"][0]["confidence"] <= 0.5


def test_no_arm_recommends_a_wrong_product(report):
    assert len(report["cases"]) >= 12
    for arm in ("control", "baseline", "candidate"):
        assert "wrong" not in grades(report, arm)


def test_the_example_s_own_run_replays(report):
    again = run_cli("receipts", "eval", "--replay", "latest", "--json").json
    assert again["cases"] == report["cases"]
