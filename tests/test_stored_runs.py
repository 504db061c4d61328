"""Runs, reports and fixtures that commit 5079331 wrote, less their pages and summaries."""

import json
import shutil
from pathlib import Path

import pytest

from support.cli import ROOT, run_cli
from support.shop import grades

STORED = ROOT / "tests" / "stored"


@pytest.fixture
def old():
    shutil.copytree(STORED / "runs-format-1", ".model-evals")
    reports = (json.loads(path.read_text()) for path in Path(".model-evals").glob("*/report.json"))
    return {report["suite"]: report for report in reports}


def test_they_are_listed(old):
    rows = run_cli("extraction", "runs", "--json").json
    assert {row["suite"]: row["run_id"] for row in rows} == {s: r["run_id"] for s, r in old.items()}
    assert "Verdict: inconclusive" in run_cli("receipts", "runs").stdout


def test_a_receipts_run_is_scored_again_from_its_decisions_and_left_unchanged(old):
    folder = Path(".model-evals", old["receipts"]["run_id"])
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    for _ in range(2):
        result = run_cli("receipts", "eval", "--replay", "latest", "--against", folder, "--json")
        assert "stored decisions" in result.stderr
        for arm in ("control", "baseline", "candidate"):
            assert grades(result.json, arm) == grades(old["receipts"], arm)
        assert result.json["scores"] == old["receipts"]["scores"]
        assert (result.json["against"]["unmatched"], result.json["against"]["broke"]) == (0, [])
        searches = [len(case["captured_searches"]) for case in result.json["cases"]]
        assert searches == [len(case["captured_searches"]) for case in old["receipts"]["cases"]]
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_a_receipts_run_takes_corrected_labels_for_some_of_its_cases(old):
    case = {"id": old["receipts"]["scores"][0]["case"], "receipt_item": "any"}
    Path("new.json").write_text(json.dumps({"cases": [case | {"expected_product_name": "Other"}]}))
    report = run_cli("receipts", "eval", "--replay", "latest", "--cases", "new.json", "--json").json
    assert grades(report, "control") == ["wrong"]


def test_fixtures_and_their_report_still_agree(old):
    fixtures = STORED / "fixtures-format-1"
    result = run_cli("extraction", "invoices", "--dir", fixtures, "--against", "latest", "--json")
    assert result.status == 0
    assert (result.json["against"]["verdict"]["cases"], result.json["against"]["broke"]) == (2, [])


def test_an_offers_report_is_compared_case_by_case(old, fake_ollama):
    fake_ollama.answer = lambda body: '{"items": []}'
    result = run_cli(
        *("extraction", "offers", "--run", "--baseline", "fake:1b", "--candidate", "fake:2b"),
        *("--dataset", STORED / "offers-holdouts-format-1.jsonl", "--fields", "phones"),
        *("--against", "latest", "--json"),
        OLLAMA_HOST=fake_ollama.host,
    )
    assert result.json["against"]["broke"] == ["h01", "h02", "h03"]
