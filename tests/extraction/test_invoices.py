import json
import os
import shutil
import stat
import subprocess
import sys

import pytest

from crossfoot.documents import text_pdf
from crossfoot.invoices import InvoiceReader
from crossfoot.transport import ModelServer
from support.cli import ROOT, run_cli

TEXT = """Elm Tools Ltd
Invoice number E-41
Invoice date 14 May 2026
Subtotal  £10.00
VAT 20%  £2.00
Total  £12.00
"""
GOOD = {"expected": {"vendor": "ELM TOOLS, LTD.", "total_minor": 1200}, "expect_review": False}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "set").mkdir()
    return tmp_path / "set"


def add(folder, name, keys=GOOD, text=TEXT):
    (folder / f"{name}.txt").write_text(text)
    (folder / f"{name}.json").write_text(keys if isinstance(keys, str) else json.dumps(keys))


def invoices(*arguments):
    return run_cli("extraction", "invoices", *arguments)


def test_every_bundled_decision_and_field_holds():
    result = invoices("--json")

    summary = result.json["summary"]
    assert [r["name"] for r in result.json["rows"] if not r["decision_ok"]] == []
    assert summary["fields_right"]["count"] == summary["fields_right"]["of"]
    assert summary["receipts"] >= 30
    assert result.status == 0
    assert "bundled example" in result.stderr


def test_the_recorded_model_decides_several_bundled_fixtures():
    result = invoices("--reader", "rules", "--json")

    decided = [row["name"] for row in result.json["rows"] if not row["decision_ok"]]
    assert len(decided) >= 3
    assert all(name.startswith("model-") for name in decided)
    assert result.json["baseline_summary"]["false_reviews"]["count"] == 0


def test_fixtures_in_subfolders_are_named_by_their_paths(folder):
    for month in ("may", "june"):
        (folder / month).mkdir()
        add(folder / month, "elm")

    rows = invoices("--dir", folder, "--json").json["rows"]

    assert sorted(row["name"] for row in rows) == ["june/elm", "may/elm"]


def test_a_mail_or_xml_beside_the_fixtures_is_left_alone(folder):
    add(folder, "elm")
    for name in ("elm.xml", "elm.eml", "junit.xml"):
        (folder / name).write_text("<other/>")

    result = invoices("--dir", folder, "--json")

    assert (result.status, [row["name"] for row in result.json["rows"]]) == (0, ["elm"])


def test_a_regression_exits_1_and_everything_is_printed(folder):
    add(folder, "a")
    add(folder, "b", {"expected": {"total_minor": [1, 2]}, "expect_review": True})
    add(folder, "c", {"expect_reasons": ["vat_mismatch"]}, TEXT.replace("12.00", "-12.00"))

    result = invoices("--dir", folder)

    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert result.status == 1
    assert lines[0].startswith("Repair first: 2/3 fixtures are not as expected")
    assert lines[2:6] == [
        "ok a ready -",
        "BAD b ready -",
        "expected: review",
        "wrong: total_minor got 1200, want [1, 2]",
    ]
    assert lines[6].startswith("BAD c review")
    assert {"Missed reviews 1/2 (50%)", "Approved but wrong 1/2 (50%)"} <= set(lines)


def test_the_json_has_both_vendor_rules_and_the_cost(folder):
    add(folder, "a", GOOD | {"clairic": {"answers": {}, "usage": {"input_tokens": 2000}}})

    report = invoices("--dir", folder, "--json").json

    [row] = report["rows"]
    assert (row["name"], row["review"], row["reasons"]) == ("a", False, [])
    assert row["fields"]["total_minor"] == {
        "got": 1200,
        "want": 1200,
        "ok": True,
        "source": "document",
    }
    assert report["summary"]["fields_right"] == {"count": 2, "of": 2}
    assert report["summary"]["fields_right_strict"] == {"count": 1, "of": 2}
    assert report["summary"]["clairic_dollars_a_receipt"] == pytest.approx(0.0002)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("{", "not JSON"),
        ("[]", "expected an object"),
        ({"expect_reveiw": True}, "did you mean `expect_review`"),
        ({"expected": {"total": 1200}}, "did you mean `total_minor`"),
        ({"expected": {"total_minor": 12.0}}, "whole number of minor units"),
        ({"expected": {"issue_date": "04/05/2026"}}, "YYYY-MM-DD"),
        ({"expect_review": "false"}, "true or false"),
        ({"expect_reasons": ["vat_mismach"]}, "did you mean `vat_mismatch`"),
        ({"expect_reasons": [], "expect_review": True}, "contradicts"),
        ({"about": "Nothing"}, "expects nothing"),
    ],
)
def test_a_broken_fixture_is_named_and_the_others_run(folder, keys, message):
    add(folder, "a", keys)
    add(folder, "b")

    result = invoices("--dir", folder, "--json")

    assert result.status == 2
    assert "a.json" in result.stderr
    assert message in result.stderr
    assert [row["name"] for row in result.json["rows"]] == ["b"]
    assert result.json["summary"]["broken"] == 1


def test_expected_values_may_be_typed_in_any_unambiguous_way(folder):
    typed = {"issue_date": "14 May 2026", "currency": " gbp", "total_minor": "1200"}
    add(
        folder,
        "a",
        {"expected": typed | {"vendor": "Cafe\u0301 Ltd"}},
        TEXT.replace("Elm Tools", "Café"),
    )

    assert invoices("--dir", folder).status == 0


@pytest.mark.parametrize("lost", ["a.txt", "a.json"])
def test_half_a_fixture_is_an_error(folder, lost):
    add(folder, "a")
    (folder / lost).unlink()

    result = invoices("--dir", folder)

    assert result.status == 2
    assert "BAD a" in result.stdout


@pytest.mark.parametrize("name", ["set", "absent"])
def test_a_folder_without_fixtures_is_an_error(folder, name):
    result = invoices("--dir", folder.parent / name)

    assert (result.status, result.stdout) == (2, "")
    assert name in result.stderr


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (text_pdf([]), "pdf_no_text"),
        (text_pdf(*[["A page"]] * 101), "pdf_too_many_pages"),
        (b"%PDF-1.7 and no more", "unsupported_document"),
    ],
    ids=["blank", "long", "corrupt"],
)
def test_an_unreadable_document_goes_to_review(folder, content, reason):
    (folder / "a.pdf").write_bytes(content)
    (folder / "a.json").write_text(json.dumps({"expect_reasons": [reason]}))

    assert invoices("--dir", folder).status == 0


def test_an_earlier_report_shows_what_was_fixed(folder, tmp_path):
    keys = {"expected": {"issue_date": "2026-03-04"}, "expect_review": False}
    text = TEXT.replace("14 May 2026", "03/04/2026").replace("£", "USD ")
    for n in range(12):
        add(folder, f"n{n}", keys, text.replace("E-41", f"E-{n}"))
    invoices("--dir", folder, "--output", "runs")
    [run] = (tmp_path / "runs").glob("2*")

    result = invoices("--dir", folder, "--locale", "en_US", "--against", run)

    assert result.status == 0
    assert "Better: this run" in result.stdout
    assert "Fixed: n0, n1" in result.stdout
    assert "The runs differ in locale: default (that run), en_US (this run)." in result.stdout
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in run.iterdir()}
    assert set(modes.values()) == {0o600}
    assert {"report.json", "report.html", "summary.md", "junit.xml", ".gitignore"} <= modes.keys()


def test_many_fixtures_give_the_same_rows_across_processes(folder):
    for n in range(400):
        add(
            folder,
            f"n{n:03}",
            {"expected": {"invoice_number": f"E-{n}"}},
            TEXT.replace("41", str(n)),
        )
    start = "from crossfoot.extraction.cli import main; main()"

    done = subprocess.run(
        [sys.executable, "-c", start, "invoices", "--dir", folder, "--json"],
        capture_output=True,
        check=True,
    )

    numbers = [row["fields"]["invoice_number"]["got"] for row in json.loads(done.stdout)["rows"]]
    assert numbers == [f"E-{n}" for n in range(400)]


def test_src_must_be_a_checkout(folder):
    add(folder, "a")

    result = invoices("--dir", folder, "--src", folder)

    assert result.status == 2
    assert "not a checkout" in result.stderr


@pytest.mark.install
def test_src_scores_the_other_checkouts_code(folder, tmp_path):
    other = tmp_path / "other"
    skipped = shutil.ignore_patterns(".*", "__pycache__")
    shutil.copytree(ROOT, other, symlinks=True, ignore=skipped)
    labels = other / "packages/invoices/src/crossfoot/invoices/data/headings/en.toml"
    words = labels.read_text()
    labels.write_text(words.replace("invoice, inv,", "inv,").replace("number, no,", "no,"))
    assert labels.read_text() != words
    add(folder, "a", {"expected": {"invoice_number": "E-41"}})

    result = run_cli(
        "extraction",
        "invoices",
        "--dir",
        folder,
        "--src",
        other / "src",
        "--json",
        PYTHONPATH=os.fspath(ROOT),
    )

    assert result.status == 1
    assert result.json["baseline_summary"]["fields_right"]["count"] == 1
    assert (result.json["verdict"]["won"], result.json["verdict"]["lost"]) == (1, 0)


def test_approving_what_should_go_to_review_is_worse_and_listed(folder):
    keys = {"expected": {"total_minor": 1200}, "expect_review": True}
    for n in range(12):
        add(
            folder,
            f"n{n}",
            keys,
            TEXT.replace("14 May 2026", "03/04/2026").replace("£", "USD ") + f"Ref {n}",
        )
    assert invoices("--dir", folder, "--output", "runs").status == 0

    result = invoices(
        "--dir", folder, "--locale", "en_US", "--against", "latest", "--output", "runs", "--json"
    )

    against = result.json["against"]
    assert (against["verdict"]["outcome"], len(against["broke"])) == ("worse", 12)
    assert result.json["advice"]["action"] == "repair"


def test_a_wrong_approval_scores_below_any_review(folder):
    wrong = {"expected": {"total_minor": 1, "currency": "GBP", "invoice_number": "E-41"}}
    add(folder, "approved", wrong)
    add(folder, "reviewed", {"expected": {"total_minor": 1}}, "Nothing to read")

    approved, reviewed = (
        saved["score"] for saved in invoices("--dir", folder, "--json").json["scores"]
    )

    assert approved < reviewed < 1


def test_fixtures_with_no_recorded_answer_are_incomplete_for_the_model_alone():
    report = invoices("--reader", "model", "--json").json

    answered = len(report["rows"])
    assert 0 < answered < report["baseline_summary"]["receipts"]
    assert report["verdict"]["incomplete"] == report["baseline_summary"]["receipts"] - answered
    assert (report["verdict"]["outcome"], report["advice"]["action"]) == ("inconclusive", "repair")


@pytest.fixture
def compared(folder, fake_ollama):
    """A saved run of two models, one of them from a profile's file."""
    add(folder, "elm")
    (folder.parent / "new.toml").write_text('model = "fake:2b"')
    fake_ollama.answer = lambda body: json.dumps(dict.fromkeys(body["format"]["properties"]))
    arms = "--baseline", "fake:1b", "--candidate", folder.parent / "new.toml"
    return invoices(
        "--dir", folder, *arms, "--output", "runs", "--json", f"OLLAMA_HOST={fake_ollama.host}"
    ).json


def test_a_replay_does_without_a_profile_that_is_gone(folder, compared):
    (folder.parent / "new.toml").unlink()

    replayed = invoices("--replay", "latest", "--output", "runs", "--json")

    assert replayed.json["rows"] == compared["rows"]


def test_a_replay_refuses_a_document_that_was_replaced(folder, compared):
    add(folder, "elm", text=TEXT.replace("E-41", "E-42"))

    replayed = invoices("--replay", "latest", "--output", "runs")

    assert (replayed.status, "elm has changed" in replayed.stderr) == (2, True)


def test_the_page_shows_a_failed_answer_whole_and_the_summary_does_not(folder, fake_ollama):
    add(folder, "elm")
    fake_ollama.answer = lambda body: "<b>" + "on and on " * 90 + "CANARY"
    arms = "--baseline", "fake:1b", "--candidate", "fake:2b", f"OLLAMA_HOST={fake_ollama.host}"

    report = invoices("--dir", folder, *arms, "--output", folder.parent / "runs", "--json").json

    run = folder.parent / "runs" / report["run_id"]
    assert "&lt;b&gt;" + "on and on " * 90 + "CANARY" in (run / "report.html").read_text()
    assert "CANARY" not in (run / "summary.md").read_text()


def test_a_broken_fixture_takes_no_figure_from_the_others(folder, fake_ollama):
    undated = TEXT.replace("Invoice date 14 May 2026", "3 May 2026\n14 May 2026")
    for n in range(9):
        dated = {"expected": {"issue_date": "2026-05-14"}}
        add(folder, f"n{n}", dated, undated.replace("41", str(n)))
    add(folder, "broken", "{")
    fake_ollama.answer = lambda body: json.dumps(
        dict.fromkeys(body["format"]["properties"])
        | ({"issue_date": "2026-05-14"} if "2b" in body["model"] else {})
    )
    arms = "--baseline", "fake:1b", "--candidate", "fake:2b", f"OLLAMA_HOST={fake_ollama.host}"

    report = invoices("--dir", folder, *arms, "--json").json

    assert (report["standings"]["fake:2b"]["cases"], report["verdict"]["outcome"]) == (9, "better")


def test_models_are_compared_beside_the_rules_and_the_winner_is_deployed(folder, fake_ollama):
    undated = TEXT.replace("Invoice date 14 May 2026", "3 May 2026\n14 May 2026")
    for n in range(10):
        add(
            folder,
            f"n{n}",
            {"expected": {"issue_date": "2026-05-14"}},
            undated.replace("41", str(n)),
        )
    fake_ollama.answer = lambda body: json.dumps(
        dict.fromkeys(body["format"]["properties"])
        | ({"issue_date": "2026-05-14"} if "2b" in body["model"] else {})
    )
    arms = "--baseline", "fake:1b", "--candidate", "fake:2b", f"OLLAMA_HOST={fake_ollama.host}"

    report = invoices(
        "--dir", folder, *arms, "--output", "runs", "--save-profile", "deploy", "--json"
    ).json

    assert (list(report["summaries"]), report["advice"]["arm"]) == (
        ["rules alone", "fake:1b", "fake:2b"],
        "fake:2b",
    )
    assert (
        invoices("--replay", "latest", "--output", "runs", "--json").json["rows"] == report["rows"]
    )
    measured = fake_ollama.chats[10]
    with ModelServer(fake_ollama.host) as server:
        InvoiceReader.load("deploy/profile.toml", server)(undated.replace("41", "0"))
    assert (len(fake_ollama.chats), json.dumps(fake_ollama.chats[-1])) == (21, json.dumps(measured))
