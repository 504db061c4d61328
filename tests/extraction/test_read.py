import json

import pytest

from support.cli import ROOT, run_cli

FIXTURES = ROOT / "fixtures/invoices"


def read(*arguments, **environment):
    return run_cli("extraction", "read", *arguments, **environment)


def test_a_person_sees_each_value_its_source_and_the_decision():
    result = read(FIXTURES / "three-decimals.txt", FIXTURES / "date-order-unknown.txt")

    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert result.status == 0
    assert lines[0].endswith("three-decimals.txt ready")
    assert {"total 137.500 document", "issue date 2026-06-05 document, uncertain"} <= set(lines)
    assert any(line.endswith("review: uncertain_issue_date") for line in lines)


def test_the_locale_settles_a_date():
    [found] = read(FIXTURES / "date-order-unknown.txt", "--locale", "en-US", "--json").json

    assert (found["review"], found["fields"]["issue_date"]["value"]) == (False, "2026-05-06")


def test_a_folder_is_read_past_a_bad_file(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7 and no more")
    (tmp_path / "b.pdf").write_bytes((FIXTURES / "nl-web-shop.pdf").read_bytes())

    result = read(tmp_path, "--json")

    assert [found["reasons"] for found in result.json] == [["unsupported_document"], []]
    assert "a.pdf" in result.stderr
    assert result.status == 0


def test_a_missing_file_is_an_error_after_the_others_are_read():
    result = read("absent.pdf", FIXTURES / "es-invoice.txt", "--json")

    assert [found["review"] for found in result.json] == [True, False]
    assert "absent.pdf" in result.stderr
    assert result.status == 2


def test_a_document_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "a.txt").write_text("Elm\u202e\x9b2J Tools Ltd\nTotal £1.00")

    shown = read("a.txt").stdout

    assert "Tools Ltd" in shown
    assert not {"\u202e", "\x9b"} & set(shown)


def test_a_private_model_is_the_second_witness(fake_ollama):
    fake_ollama.answer = lambda body: json.dumps({"net": 150, "total": 180})
    document = FIXTURES / "model-reads-plain-words.txt"

    [found] = read(document, "--model", "fake:1b", "--json", OLLAMA_HOST=fake_ollama.host).json

    assert (found["review"], found["fields"]["total_minor"]["source"]) == (False, "model")
    assert len(fake_ollama.chats) == 1


def test_a_cluster_reads_as_this_process_does():
    distributed = pytest.importorskip("distributed")
    documents = sorted(FIXTURES.glob("[fn]*.pdf"))
    options = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}

    with distributed.LocalCluster(processes=False, **options) as cluster:
        spread = read(*documents, "--json", "--scheduler", cluster.scheduler_address)

    assert spread.json == read(*documents, "--json").json
    assert len(spread.json) == len(documents) > 2
