import json
import socket
import stat
from pathlib import Path

import pytest

from support.cli import ROOT, run_cli
from support.reviews import execute, review, store_reviews, write_lines


def offer(name, partition, number, **more):
    item = {"brand": f"LABELCANARY{number}", "price": number * 1000}
    return review(name, partition, f"TEXTCANARY lot {number} at {number}k", item, **more)


HOLDOUTS = [offer(f"h{n:02}", "holdout", n) for n in range(1, 31)]
TEACHING = [offer(f"t{n}", "teaching", n) for n in range(101, 105)]
ROWS = HOLDOUTS + TEACHING


def assisted(chat):
    return len(chat["messages"]) > 2


def helped_by_examples(chat):
    number = chat["messages"][-1]["content"].split()[2]
    brand = f"LABELCANARY{number}" if assisted(chat) else "OUTPUTCANARY"
    return json.dumps({"items": [{"brand": brand, "price": f"{number}k"}]})


@pytest.fixture
def offers(fake_ollama, tmp_path):
    fake_ollama.answer = helped_by_examples

    def run(*flags, rows=ROWS, **settings):
        if "DATABASE_URL" not in settings:
            flags += ("--dataset", write_lines(tmp_path / "d.jsonl", rows))
        settings.setdefault("OLLAMA_HOST", fake_ollama.host)
        fake_ollama.requests.clear()
        names_arms = "--model" in flags or "--baseline" in flags
        common = ("offers", "--run", "--json", *(() if names_arms else ("--model", "fake:1b")))
        return run_cli("extraction", *common, *flags, **settings)

    return run


def on_call(server, number, action):
    def answer(chat):
        changed = action() if len(server.chats) == number else None
        return changed if isinstance(changed, str | tuple) else helped_by_examples(chat)

    server.answer = answer


def assert_void(result, reason):
    report = result.json
    assert result.status != 0
    assert (report["status"], report["reason"]) == ("failed", reason)
    assert not any(report[key] for key in ("arms", "verdict", "cases", "scores"))


def test_five_cases_make_ten_alternating_requests_each_between_checks(offers, fake_ollama):
    result = offers()
    assert (result.status, result.json["status"]) == (0, "completed")
    assert [assisted(chat) for chat in fake_ollama.chats] == ([False, True, True, False] * 3)[:10]
    paths = [path for path, _ in fake_ollama.requests]
    assert paths[-22:] == ["/api/tags", "/api/chat"] * 10 + ["/api/tags"] * 2
    baseline, helped = result.json["arms"].values()
    assert [baseline[key] for key in ("correct", "wrong", "unsupported", "f1")] == [5, 5, 0, 0.5]
    assert (helped["correct"], result.json["cases_with_examples"]) == (10, 5)
    assert result.json["verdict"]["difference"] == 0.5
    assert not Path(".model-evals").exists()


def test_concurrency_changes_no_figure(offers):
    one, many = offers("--all").json, offers("--all", "--concurrency", 4).json
    assert one["verdict"]["outcome"] == "better"
    assert (one["arms"], one["verdict"]) == (many["arms"], many["verdict"])


def test_until_decided_stops_early(offers, fake_ollama):
    verdict = offers("--until-decided").json["verdict"]
    assert (verdict["outcome"], verdict["anytime"]) == ("better", True)
    assert len(fake_ollama.chats) == 2 * verdict["cases"] < 40


def test_cases_that_share_an_example_run_side_by_side(offers, fake_ollama):
    words = ["red", "blue"] * 2
    rows = [review(f"h{n}", "holdout", f"a b {n} {word}", {"a": 1}) for n, word in enumerate(words)]
    rows += [review(word, "teaching", word, {"a": 1}) for word in words[:2]]
    report = offers("--examples", 1, rows=rows).json
    shown = [chat["messages"][1]["content"] for chat in fake_ollama.chats if assisted(chat)]
    assert shown == ["blue", "blue", "red", "red"]
    assert [case["id"] for case in report["cases"]] == ["h0", "h1", "h2", "h3"]


def test_no_holdout_teaches_even_past_the_limit_or_when_ineligible(offers, fake_ollama, tmp_path):
    unreviewed = offer("x", "holdout", 77) | {"reviewed_by": "gone"}
    leaks = [
        offer("same-talk", "teaching", 55, conversation="talk-h30"),
        offer("repost", "teaching", 29) | {"excerpt": HOLDOUTS[28]["excerpt"].upper() + "!"},
        offer("ineligible-talk", "teaching", 56, conversation="talk-x"),
    ]
    url = store_reviews(f"sqlite:///{tmp_path}/db", [*HOLDOUTS, unreviewed, *leaks, TEACHING[0]])
    report = offers("--limit", 1, "--examples", 9, DATABASE_URL=url).json
    assert report["cases"][0]["examples"] == {"t101": "1"}
    assert report["dataset"]["overlapping_rows"] == 3
    assert json.dumps(fake_ollama.chats).count("LABELCANARY") == 1


@pytest.mark.parametrize(
    ("rows", "status"),
    [
        ([], "no_holdouts"),
        (TEACHING, "no_holdouts"),
        (HOLDOUTS, "no_examples"),
        ([*HOLDOUTS, offer("t", "teaching", 1)], "no_examples"),
    ],
)
def test_with_nothing_to_measure_nothing_is_sent_or_saved(offers, fake_ollama, rows, status):
    result = offers("--output", "out", rows=rows)
    assert (result.status, result.json["status"], result.json["arms"]) == (1, status, None)
    assert not fake_ollama.requests
    assert not Path("out").exists()


@pytest.mark.parametrize("bad", ["OUTPUTCANARY", (500, {"error": "ERRORCANARY"})])
def test_a_failure_is_scored_not_retried_and_no_text_escapes(offers, fake_ollama, bad):
    on_call(fake_ollama, 2, lambda: bad)
    result = offers("--output", "out", MODEL_API_KEY="KEYCANARY")
    assert (result.status, result.json["status"]) == (1, "completed_with_failures")
    helped = result.json["arms"]["assisted"]
    assert [helped[k] for k in ("failures", "missing", "missing_items", "recall")] == [1, 2, 1, 0.8]
    assert len(fake_ollama.chats) == 10
    saved = list(Path("out").glob("*/*"))
    assert {stat.S_IMODE(path.stat().st_mode) for path in saved} == {0o600}
    everything = "".join([result.stdout, result.stderr, *(path.read_text() for path in saved)])
    assert "canary" not in everything.lower()


def test_a_servers_error_text_is_not_shown(offers, fake_ollama):
    fake_ollama.routes["/api/tags"] = lambda reply: reply.send_json(500, {"error": "CANARY"})
    result = offers()
    assert_void(result, "server_error")
    assert "CANARY" not in result.stdout + result.stderr


@pytest.mark.parametrize("call", [1, 10])
def test_a_changed_model_or_file_voids_every_score_at_once(offers, fake_ollama, tmp_path, call):
    for reason, change in (
        ("model_changed", lambda: fake_ollama.install("fake:1b", digest="other")),
        ("data_changed", lambda: write_lines(tmp_path / "d.jsonl", ROWS[:-1])),
    ):
        on_call(fake_ollama, call, change)
        assert_void(offers(), reason)
        assert len(fake_ollama.chats) == call


def test_postgresql_gives_the_files_figures_until_it_is_disturbed(
    offers, fake_ollama, postgres_url
):
    store_reviews(postgres_url, ROWS)
    assert offers(DATABASE_URL=postgres_url).json["arms"] == offers().json["arms"]
    drop = (
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        "WHERE application_name = 'crossfoot' AND datname = current_database()"
    )
    revoke = "UPDATE administrators SET active = false"
    for reason, sql in (("database_unreachable", drop), ("data_changed", revoke)):
        on_call(fake_ollama, 3, lambda sql=sql: execute(postgres_url, sql))
        assert_void(offers(DATABASE_URL=postgres_url), reason)
        assert len(fake_ollama.chats) == 3


def test_a_missing_sqlite_file_is_not_created(offers):
    assert_void(offers(DATABASE_URL="sqlite:///absent.sqlite"), "database_unreachable")
    assert not Path("absent.sqlite").exists()


def test_bad_configuration_is_failed_with_exit_2_and_sends_nothing(offers, fake_ollama):
    Path("other.toml").write_text("[weight]")
    Path("file").touch()
    for flags, reason in (
        (("--fields", "other.toml"), "bad_input"),
        (("--against", "absent"), "bad_input"),
        (("--model", "big:cloud"), "cloud_model"),
        (("--baseline", "fake:1b", "--model", "fake:1b"), "bad_input"),
        (("--output", "file/out"), "unwritable"),
    ):
        result = offers(*flags)
        assert_void(result, reason)
        assert (result.status, fake_ollama.requests) == (2, [])


@pytest.mark.parametrize(
    "arguments",
    [
        ["--model", "fake:1b"],
        ["--model", "fake:1b", "--dataset", "d.jsonl"],
        ["DATABASE_URL=sqlite:///db"],
        ["--run", "--model", "fake:1b"],
        ["--run", "--dataset", "d.jsonl"],
        ["--limit", "21"],
        ["--limit", "2", "--all"],
    ],
)
def test_part_of_a_live_run_does_nothing(fake_ollama, tmp_path, arguments):
    write_lines(tmp_path / "d.jsonl", ROWS)
    result = run_cli("extraction", "offers", *arguments, OLLAMA_HOST=fake_ollama.host)
    assert (result.status, fake_ollama.requests) == (2, [])
    assert "bundled" not in result.stderr


def test_a_recording_resumes_replays_and_spares_the_baseline(offers, fake_ollama):
    on_call(fake_ollama, 4, lambda: (503, {}))
    offers("--record", "kept")
    fake_ollama.answer = helped_by_examples
    resumed = offers("--record", "kept").json
    assert (resumed["status"], len(fake_ollama.chats)) == ("completed", 1)

    replayed = offers("--replay", "kept").json
    assert (replayed["arms"], replayed["replayed"]) == (resumed["arms"], True)
    assert_void(offers("--replay", "kept", "--all"), "not_recorded")
    assert not fake_ollama.requests

    offers("--record", "kept", rows=[*HOLDOUTS, offer("new", "teaching", 200)])
    assert [assisted(chat) for chat in fake_ollama.chats] == [True] * 5


def test_a_server_without_digests_is_asked_again_and_voids_a_swap(offers, fake_ollama):
    served = {"model": "fake:1b", "choices": [{"message": {"content": '{"items": []}'}}]}
    fake_ollama.routes = {
        "/api/version": lambda reply: reply.send_json(404, {}),
        "/v1/models": lambda reply: reply.send_json(200, {"data": [{"id": "fake:1b"}]}),
        "/v1/chat/completions": lambda reply: reply.send_json(200, served),
    }
    for _ in range(2):
        result = offers("--backend", "openai", "--record", "kept")
        assert (result.status, result.json["reused_calls"]) == (0, 0)
    assert result.json["model"]["weights_proven"] is False
    served["model"] = "other"
    assert_void(offers("--backend", "openai"), "model_changed")


def test_against_lists_what_broke(offers, fake_ollama):
    earlier = Path("out") / offers("--output", "out").json["run_id"]
    on_call(fake_ollama, 2, lambda: '{"items": []}')
    against = offers("--against", earlier).json["against"]
    assert (against["fixed"], against["broke"]) == ([], ["h01"])


def test_the_bundled_example_replays_with_no_socket_and_no_unnamed_env_file(monkeypatch):
    Path(".env.dev").write_text("DATABASE_URL=sqlite:///db")
    monkeypatch.setattr(socket, "socket", None)
    result = run_cli("extraction", "offers", "--json")
    report = result.json
    assert (report["replayed"], report["model"]["name"]) == (True, "granite3.3:2b")
    assert (result.status, report["status"]) == (0, "completed")
    assert (report["verdict"]["cases"], report["dataset"]["examples"]) == (47, 79)
    assert [round(arm["f1"], 3) for arm in report["arms"].values()] == [0.950, 0.982]
    assert "bundled example" in result.stderr
    assert "replay" in run_cli("extraction", "offers").stdout


def test_an_answer_that_never_ends_stays_in_the_denominators(offers, fake_ollama):
    endless = {"done_reason": "length"}
    fake_ollama.answer = lambda chat: helped_by_examples(chat) if assisted(chat) else endless
    result = offers()
    assert (result.status, result.json["status"]) == (1, "completed_with_failures")
    baseline = result.json["arms"]["baseline"]
    assert (baseline["failures"], baseline["cases"], baseline["missing"]) == (5, 5, 10)


def test_a_recording_of_format_1_replays_whole_with_its_long_list_and_its_forwarded_copy():
    folder = ROOT / "tests" / "stored" / "offers-recording-format-1"
    arguments = "--dataset", folder / "dataset.jsonl", "--fields", "phones", "--replay", folder
    report = run_cli("extraction", "offers", *arguments, "--all", "--json").json
    assert (report["status"], report["reused_calls"]) == ("completed", 6)
    assert list(report["cases"][0]["examples"]) == ["t48", "t90"]
    assert report["arms"]["assisted"]["expected_items"] == 16
