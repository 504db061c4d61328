"""Profiles as arms, and a run's life: resumed, replayed, labelled and deployed."""

import itertools
import json
import time
from pathlib import Path

import pytest

from crossfoot.core import Cause, ServiceError
from crossfoot.offers import OfferExtractor
from crossfoot.transport import ModelServer
from support.cli import run_cli
from support.reviews import review, write_lines

ARMS = ("--baseline", "fake:1b", "--candidate", "fake:2b")


def lot(number, partition="holdout", **changes):
    row = review(
        f"r{number}", partition, f"CANARY lot {number} at {number}k", {"price": number * 1000}
    )
    return row | changes


ROWS = [*map(lot, range(1, 21)), lot(101, "teaching"), lot(102, "teaching")]


def number_in(chat):
    return int(chat["messages"][-1]["content"].split()[2])


def answer(chat, is_right):
    return json.dumps({"items": [{"price": f"{number_in(chat)}k"}] * is_right})


@pytest.fixture
def offers(fake_ollama):
    fake_ollama.answer = lambda chat: answer(chat, "2b" in chat["model"])
    write_lines(Path("d.jsonl"), ROWS)

    def run(*flags):
        fake_ollama.requests.clear()
        if not {"--replay", "--resume"} & set(flags):
            flags += ("--run", "--all", "--dataset", "d.jsonl")
        return run_cli("extraction", "offers", "--json", *flags, OLLAMA_HOST=fake_ollama.host)

    return run


def test_two_prompts_and_a_model_meet_in_one_run_and_one_recording(offers, fake_ollama):
    Path("strict.txt").write_text("PROMPTCANARY costs $5")
    Path("strict.toml").write_text('model = "fake:1b"\nprompt = "strict.txt"\ntemperature = 0.2')
    fake_ollama.answer = lambda chat: answer(chat, "PROMPTCANARY" in chat["messages"][0]["content"])
    arms = (*ARMS, "--candidate", "strict.toml")
    result = offers(*arms, "--record", "kept", "--output", "out")
    outcomes = {arm: verdict["outcome"] for arm, verdict in result.json["verdicts"].items()}
    assert outcomes == {"fake:2b": "inconclusive", "strict": "better"}
    assert result.stderr.startswith("Use strict: ")
    assert len(list(itertools.groupby(chat["model"] for chat in fake_ollama.chats))) == 3
    assert any(line.startswith("temperature: ") for line in result.json["differences"])
    assert not any("CANARY" in path.read_text() for path in Path("out").glob("*/*"))
    replayed = offers(*arms, "--replay", "kept", "--all", "--dataset", "d.jsonl")
    assert (replayed.json["arms"], fake_ollama.requests) == (result.json["arms"], [])


def test_production_sends_the_bytes_that_were_measured(offers, fake_ollama):
    Path("warm.txt").write_text("Read the offer.\n$fields")
    Path("warm.toml").write_text(
        'model = "fake:2b"\nprompt = "warm.txt"\ntemperature = 0.3\nexamples = 1'
    )
    flags = "--baseline", "fake:1b", "--candidate", "warm.toml", "--output-limit", 333
    assert offers(*flags, "--save-profile", "deploy").status == 0
    measured = [json.dumps(chat) for chat in fake_ollama.chats if "2b" in chat["model"]]
    for file in ("warm.txt", "warm.toml", "d.jsonl"):
        Path(file).unlink()
    fake_ollama.requests.clear()
    with ModelServer(fake_ollama.host) as server:
        extract = OfferExtractor.load("deploy/profile.toml", server)
        for row in ROWS[:20]:
            extract(row["excerpt"])
        assert [json.dumps(chat) for chat in fake_ollama.chats] == measured
        fake_ollama.install("fake:2b", digest="retrained")
        with pytest.raises(ServiceError) as refused:
            extract("a lot 1")
    assert refused.value.cause is Cause.MODEL_CHANGED


def test_no_profile_is_saved_without_advice_or_over_a_users_files(offers):
    undecided = offers(
        "--baseline", "fake:2b", "--candidate", "fake:2b", "--save-profile", "deploy"
    )
    assert "No profile was saved" in undecided.stderr
    assert not Path("deploy").exists()
    Path("fields.toml").write_text("mine")
    assert offers(*ARMS, "--save-profile", ".").status == 2
    assert Path("fields.toml").read_text() == "mine"


def test_a_saved_profile_never_teaches_the_case_that_it_is_scored_on(offers, fake_ollama):
    offers(*ARMS, "--save-profile", "deploy")
    write_lines(Path("d.jsonl"), [lot(101), lot(5)])
    offers("--baseline", "deploy/profile.toml", "--candidate", "fake:1b")
    examples = [
        message["content"] for chat in fake_ollama.chats for message in chat["messages"][1:-1]
    ]
    assert any("lot 102" in example for example in examples)
    assert not any("lot 101" in example for example in examples)


def test_repeats_use_other_seeds_average_within_a_case_and_list_the_unstable(offers, fake_ollama):
    fake_ollama.answer = lambda c: answer(c, number_in(c) != 3 or c["options"]["seed"] == 42)
    report = offers(*ARMS, "--repeats", 4, "--record", "kept").json
    assert sorted({chat["options"]["seed"] for chat in fake_ollama.chats}) == [42, 43, 44, 45]
    assert (len(fake_ollama.chats), report["verdict"]["cases"]) == (160, 20)
    assert (report["unstable"], report["scores"][2]["score"]) == (["r3"], 0.25)


def test_copies_count_once(offers):
    copies = [lot(7, id=f"c{n}", conversation=f"k{n}") for n in range(12)]
    copies[3]["excerpt"] = copies[3]["excerpt"].lower() + " !"
    write_lines(Path("d.jsonl"), copies)
    verdict = offers(*ARMS).json["verdict"]
    assert (verdict["outcome"], verdict["cases"]) == ("inconclusive", 1)


def test_a_failing_server_is_no_win_and_a_resume_asks_only_for_what_is_missing(offers, fake_ollama):
    fake_ollama.answer = lambda c: (
        (503, {}) if "1b" in c["model"] and number_in(c) % 5 < 2 else answer(c, True)
    )
    report = offers(*ARMS, "--output", "out").json
    assert (report["verdict"]["outcome"], report["advice"]["action"]) == ("inconclusive", "repair")
    assert report["arms"]["fake:1b"]["failures"] == 8
    fake_ollama.answer = lambda chat: answer(chat, True)
    resumed = offers("--resume", "latest", "--output", "out").json
    assert (resumed["status"], resumed["run_id"]) == ("completed", report["run_id"])
    assert len(fake_ollama.chats) == 8


def test_against_a_run_with_no_answers_nothing_is_claimed(offers, fake_ollama):
    working, fake_ollama.answer = fake_ollama.answer, lambda chat: (500, {})
    offers(*ARMS, "--output", "out")
    fake_ollama.answer = working
    against = offers(*ARMS, "--output", "out", "--against", "latest").json["against"]
    assert (against["verdict"]["outcome"], against["fixed"]) == ("inconclusive", [])


def test_one_failed_check_is_tried_again(offers, fake_ollama):
    checks = itertools.count()

    def tags(reply):
        reply.send_json(
            *(503, {}) if next(checks) == 30 else fake_ollama.respond("/api/tags", None)
        )

    fake_ollama.routes["/api/tags"] = tags
    assert (offers(*ARMS).json["status"], len(fake_ollama.chats)) == ("completed", 40)


def test_a_silent_server_is_asked_only_a_few_times(offers, fake_ollama):
    fake_ollama.answer = lambda chat: time.sleep(1.5) or "{}"
    result = offers(*ARMS, "--timeout", 0.5, "--output", "out")
    assert (len(fake_ollama.chats), result.json["advice"]["action"]) == (3 + 1, "repair")
    assert f"--resume out/{result.json['run_id']}" in result.stderr
    assert result.json["cases"][0]["attempts"]["fake:1b"]["seconds"] > 0


def test_one_slow_model_does_not_silence_another(offers, fake_ollama):
    fake_ollama.answer = lambda chat: time.sleep("1b" in chat["model"]) or answer(chat, True)
    standings = offers(*ARMS, "--timeout", 0.5).json["standings"]
    assert [s["failures"] for s in standings.values()] == [{"timeout": 20}, {}]


def test_a_resume_without_some_of_its_cases_is_refused_and_loses_none(offers):
    live = offers(*ARMS, "--output", "out").json
    write_lines(Path("d.jsonl"), ROWS[5:])
    refused = offers("--resume", "latest", "--output", "out")
    assert (refused.status, "without 5 cases" in refused.stderr) == (2, True)
    write_lines(Path("d.jsonl"), ROWS)
    assert offers("--resume", "latest", "--output", "out").json["scores"] == live["scores"]


@pytest.mark.parametrize("name", ["profile.toml", "examples.jsonl"])
def test_saving_a_profile_replaces_only_what_was_saved_before(offers, name):
    for _ in range(2):
        assert offers(*ARMS, "--save-profile", "saved").status == 0
    Path("own").mkdir()
    own = {"profile.toml": 'model = "fake:2b"'} | {name: "# my own"}
    for file, text in own.items():
        Path("own", file).write_text(text)
    assert offers(*ARMS, "--save-profile", "own").status == 2
    assert {path.name: path.read_text() for path in Path("own").iterdir()} == own


def test_a_replay_takes_new_labels_for_some_cases_and_a_resume_keeps_them(offers, fake_ollama):
    offers(*ARMS, "--record", "kept", "--output", "out")
    write_lines(Path("new.jsonl"), [lot(1, items=[]), lot(2), *ROWS[20:]])
    for flags in (("--replay", "latest", "--dataset", "new.jsonl"), ("--resume", "latest")):
        report = offers(*flags, "--output", "out").json
        assert ([saved["score"] for saved in report["scores"]], fake_ollama.chats) == ([0, 1], [])


def test_without_a_recording_a_replay_keeps_its_scores_but_cannot_take_new_labels(offers):
    live = offers(*ARMS, "--output", "out").json
    assert offers("--replay", "latest", "--output", "out").json["arms"] == live["arms"]
    write_lines(Path("d.jsonl"), [lot(1, items=[]), *ROWS[1:]])
    refused = offers("--replay", "latest", "--output", "out")
    assert (refused.status, "--record" in refused.stderr) == (2, True)


def test_labelling_in_order_reaches_a_verdict_with_no_more_calls(offers, fake_ollama):
    rows = {f"r{n}": lot(n, items=None) for n in range(1, 101)}
    write_lines(Path("d.jsonl"), rows.values())
    Path("price.toml").write_text('[price]\ntype = "number"')
    fake_ollama.answer = lambda chat: answer(chat, "2b" in chat["model"] or number_in(chat) % 8 > 0)
    first = offers(*ARMS, "--unlabelled", "--fields", "price.toml").json
    assert (first["advice"]["action"], len(first["to_label"]), first["arms"]) == (
        "collect",
        12,
        None,
    )
    for case in first["to_label"][:8]:
        rows[case] = lot(int(case[1:]))
    write_lines(Path("d.jsonl"), rows.values())
    report = offers("--replay", "latest").json
    assert (report["advice"]["arm"], report["to_label"]) == ("fake:2b", first["to_label"][8:])
    assert (report["arms"], fake_ollama.requests) == (None, [])


def test_only_fail_if_worse_turns_a_verdict_into_an_exit_status(offers):
    arms = "--baseline", "fake:2b", "--candidate", "fake:1b"
    assert [offers(*arms, *flag).status for flag in ((), ("--fail-if-worse",))] == [0, 1]
    assert offers(*ARMS, "--fail-if-worse").status == 0


def test_a_flag_that_takes_one_value_is_refused_twice(offers, fake_ollama):
    result = offers("--model", "fake:1b", "--model", "fake:2b")
    assert (result.status, fake_ollama.requests) == (2, [])


def test_runs_lists_them_newest_first(offers):
    ids = [offers(*ARMS, "--output", ".model-evals").json["run_id"] for _ in range(3)]
    lines = run_cli("extraction", "runs").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ids[::-1]
    assert "Use fake:2b" in lines[0]
