"""Resuming, replaying, stopping early and comparing with an earlier run."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from support.cli import run_cli
from support.shop import Shop, fake_answer, grades, question


@pytest.fixture
def shop(fake_ollama):
    return Shop(fake_ollama)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_resuming_repeats_only_the_call_in_flight(shop, interruption):
    def interrupt_the_fifth(body):
        if len(shop.ollama.chats) == 5:
            process.send_signal(interruption)
            process.wait()
        return fake_answer(body)

    shop.ollama.answer = interrupt_the_fifth
    settings = {"OLLAMA_HOST": shop.ollama.host, "DATABASE_URL": shop.database_url}
    process = subprocess.Popen(
        [
            *(Path(sys.executable).with_name("crossfoot-receipts"), "eval"),
            *("BASELINE=fake:1b", "CANDIDATE=fake:2b", "RECEIPT_ROOT=in box"),
            *("--cases", "cases.json", "--catalog", "catalog.csv"),
        ],
        env=os.environ | settings,
        stderr=subprocess.PIPE,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    _, errors = process.communicate()
    assert (b"--resume" in errors) == (interruption == signal.SIGINT)
    assert b"Traceback" not in errors
    assert not list(Path(".model-evals").glob("*/report.*"))

    resumed = run_cli("receipts", "eval", "--resume", "latest", "--json", **settings)
    assert resumed.status == 0, resumed.stderr
    assert grades(resumed.json, "candidate") == ["right"] * 3
    assert len(shop.ollama.chats) == 7


def change_the_evidence(shop, monkeypatch):
    with closing(sqlite3.connect("evidence.sqlite", isolation_level=None)) as database:
        database.execute("UPDATE receipt_ocr_lines SET text = text || ' C'")


def change_the_prompts(shop, monkeypatch):
    monkeypatch.setattr("crossfoot.collaboration.ProductIdentifier.digest", "edited")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda shop, _: shop.ollama.install("fake:2b", digest="new"), "the model fake:2b"),
        (lambda *_: Path("catalog.csv").write_text("title,url\na,https://a.example"), "catalogue"),
        (change_the_evidence, "the evidence"),
        (change_the_prompts, "the prompts"),
    ],
)
def test_resuming_is_refused_after_a_change(shop, monkeypatch, change, named):
    run_id = shop.report()["run_id"]
    change(shop, monkeypatch)
    result = shop.run("--resume", run_id)
    assert (result.status, len(shop.ollama.chats)) == (2, 6)
    assert named in result.stderr


def test_a_replay_needs_nothing_but_its_folder_and_takes_new_labels(shop):
    live = shop.report()
    moved = Path(".model-evals", live["run_id"]).rename("moved")
    for file in ("evidence.sqlite", "catalog.csv", "in box/0.pdf"):
        Path(file).unlink()
    requests = len(shop.ollama.requests)
    replayed = run_cli("receipts", "eval", "--replay", moved, "--json")
    assert replayed.json["cases"] == live["cases"]
    assert "This is a replay" in replayed.stderr

    shop.cases[0]["expected_product_url"] = "https://www.sobeys.com/products/other"
    shop.save_cases()
    relabelled = run_cli("receipts", "eval", "--replay", moved, "--cases", "cases.json", "--json")
    assert grades(relabelled.json, "baseline") == ["wrong", "right", "right"]
    assert len(shop.ollama.requests) == requests


def test_a_replay_reads_afresh_each_label_that_was_given_after_the_run(shop):
    right = shop.cases[0].pop("expected_product_url")
    shop.cases[0] = {key: v for key, v in shop.cases[0].items() if not key.startswith("expected")}
    shop.save_cases()
    shop.report()
    for url, grade in (("https://www.sobeys.com/products/other", "wrong"), (right, "right")):
        shop.cases[0]["expected_product_url"] = url
        shop.save_cases()
        replayed = run_cli("receipts", "eval", "--replay", "latest", "--json")
        assert grades(replayed.json, "baseline")[0] == grade


def test_a_replay_refuses_an_id_that_now_names_another_line(shop):
    shop.report()
    shop.cases[0]["id"], shop.cases[1]["id"] = shop.cases[1]["id"], shop.cases[0]["id"]
    shop.save_cases()
    result = run_cli("receipts", "eval", "--replay", "latest", "--cases", "cases.json")
    assert (result.status, "another line" in result.stderr) == (2, True)


def test_a_missing_recording_is_an_error_and_never_a_call(shop):
    calls = Path(".model-evals", shop.report()["run_id"], "calls.jsonl")
    calls.write_text(calls.read_text().rpartition("\n")[0])
    result = run_cli("receipts", "eval", "--replay", "latest", OLLAMA_HOST=shop.ollama.host)
    assert (result.status, len(shop.ollama.chats)) == (2, 6)
    assert "no answer from fake:2b" in result.stderr


def test_against_lists_what_was_fixed_and_what_broke(shop):
    def abstaining_on(word):
        return lambda body: fake_answer(body, abstain=word in question(body)["content"])

    shop.ollama.answer = abstaining_on("HRBR")
    earlier = Path(".model-evals", shop.report()["run_id"], "report.json")
    shop.ollama.answer = abstaining_on("MDW")
    shop.cases[2]["expected_product_name"] = "A new label"
    shop.save_cases()
    against = shop.report("--against", earlier)["against"]
    assert (against["fixed"], against["broke"], against["unmatched"]) == (["0-0"], ["0-1"], 1)
