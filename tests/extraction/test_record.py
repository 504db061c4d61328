import json
import stat
from functools import partial

import httpx
import pytest

from crossfoot.transport import Clairic
from support.cli import run_cli

TEXT = """Elm Tools Ltd
Invoice number E-41
Invoice date 14 May 2026
Labour  £10.00
VAT 20%  £2.00
Altogether  £12.00
"""
KEYS = {"about": "Only a model finds the total.", "expected": {"total_minor": 1200}}


@pytest.fixture
def fixture(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    (tmp_path / "a.json").write_text(json.dumps(KEYS))
    return tmp_path / "a.json"


@pytest.fixture
def record(fake_ollama):
    fake_ollama.answer = lambda body: json.dumps({"net": 10, "total": 12})
    return partial(run_cli, "extraction", "record", OLLAMA_HOST=fake_ollama.host)


def replay(folder="."):
    return run_cli("extraction", "invoices", "--dir", folder)


@pytest.mark.parametrize("name", ["a", "a.txt", "a.json"])
def test_an_answer_is_stored_and_replayed_with_no_request(fixture, record, fake_ollama, name):
    fixture.chmod(0o640)
    assert replay().status == 1

    assert record(name, "--model", "fake:1b").status == 0

    stored = json.loads(fixture.read_text())
    assert stored.pop("recorded")["model"]["name"] == "fake:1b"
    assert stored == KEYS
    assert stat.S_IMODE(fixture.stat().st_mode) == 0o640
    assert replay().status == 0
    assert len(fake_ollama.chats) == 1


def test_a_profiles_prompt_is_sent_and_kept_with_the_answer(fixture, record, fake_ollama):
    fixture.with_name("short.prompt").write_text("Copy the fields.")
    fixture.with_name("short.toml").write_text('model = "fake:1b"\nprompt = "short.prompt"')

    assert record("a", "--model", "short.toml").status == 0

    assert fake_ollama.chats[0]["messages"][0]["content"].startswith("Copy the fields.")
    assert json.loads(fixture.read_text())["recorded"]["settings"] == {"prompt": "Copy the fields."}
    assert replay().status == 0


def test_a_changed_document_makes_the_recording_stale(fixture, record):
    record("a", "--model", "fake:1b")
    fixture.with_suffix(".txt").write_text(TEXT.replace("E-41", "E-42"))

    result = replay()

    assert result.status == 2
    assert "stale" in result.stderr


def test_a_recording_survives_a_move_and_other_line_ends(fixture, record, tmp_path):
    record("a", "--model", "fake:1b")
    (tmp_path / "moved").mkdir()
    fixture.rename(tmp_path / "moved/b.json")
    (tmp_path / "moved/b.txt").write_bytes(TEXT.replace("\n", "\r\n").encode())

    assert replay("moved").status == 0


def test_it_never_writes_expected(fixture, record):
    fixture.unlink()

    record("a.txt", "--model", "fake:1b")

    assert list(json.loads(fixture.read_text())) == ["recorded"]


def test_a_failed_call_changes_nothing(fixture, record, fake_ollama):
    fake_ollama.answer = lambda body: (500, {"error": "out of memory"})

    assert record("a", "--model", "fake:1b").status != 0
    assert json.loads(fixture.read_text()) == KEYS


def test_clairic_is_asked_only_by_name(fixture, record, monkeypatch):
    sent = []
    sure = {"confidence": 1, "p_null": 0}
    result = {"answers": {"total": {"value": 12, **sure}, "net": {"value": 10, **sure}}}

    def fake_cloudflare(request):
        sent.append(request)
        return httpx.Response(200, json={"success": True, "result": result})

    mocked = partial(Clairic, transport=httpx.MockTransport(fake_cloudflare))
    monkeypatch.setattr("crossfoot.extraction.invoicing.reading.Clairic", mocked)
    account = {"CLOUDFLARE_ACCOUNT_ID": "acct", "CLOUDFLARE_API_TOKEN": "secret"}

    assert (record("a", **account).status, sent) == (2, [])
    assert record("a", "--clairic", **account).status == 0

    assert json.loads(fixture.read_text())["clairic"] == result
    assert replay().status == 0
    fixture.with_suffix(".txt").write_text(TEXT + "Thank you")
    assert "stale" in replay().stderr
