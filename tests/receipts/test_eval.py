import itertools
import json
import stat
from decimal import Decimal
from pathlib import Path

import psycopg
import pytest

from support.cli import run_cli
from support.fake_ollama import FakeOllama
from support.postgres import copy_evidence
from support.shop import IDEAS, Shop, causes, fake_answer, grades, question


@pytest.fixture
def shop(fake_ollama):
    return Shop(fake_ollama)


def only_candidate(answer):
    return lambda body: answer(body) if "2b" in body["model"] else fake_answer(body)


def test_a_comparison_shows_each_arm_and_the_regressions(shop):
    shop.ollama.answer = only_candidate(lambda body: fake_answer(body, abstain=True))
    result = shop.run()
    assert result.status == 0
    assert "Inconclusive: too few cases to tell fake:2b from fake:1b" in result.stdout
    assert "0-0: right (Harbour Smoked Trout 150 g) → sent to review (abstained)" in result.stdout
    assert "75% in GPU memory" in result.stdout
    assert "\x1b" not in result.stdout
    report = json.loads(next(Path(".model-evals").glob("*/report.json")).read_text())
    assert grades(report, "control") == grades(report, "baseline") == ["right"] * 3
    assert (report["format"], report["verdict"]["difference"]) == (1, -1)


def test_each_model_takes_all_its_cases_in_a_row_and_sees_the_same_images(shop):
    shop.report()
    chats = shop.ollama.chats
    assert [name for name, _ in itertools.groupby(chat["model"] for chat in chats)] == [
        "fake:1b:local",
        "fake:2b:local",
    ]
    assert [chat["messages"] for chat in chats[:3]] == [chat["messages"] for chat in chats[3:]]
    assert all(question(chat)["images"] for chat in chats)


def test_a_run_is_private_and_holds_no_secret_and_no_prompt_holds_a_reference(shop, postgres_url):
    copy_evidence("evidence.sqlite", postgres_url)
    for case in shop.cases:
        case |= {"expected_product_name": "CANARY-name", "expected_category": "CANARY-category"}
        case["expected_product_url"] = "https://www.sobeys.com/products/CANARY-url"
    shop.save_cases()
    url = postgres_url.replace("postgres@", "postgres:SECRET-password@")
    result = shop.run(DATABASE_URL=url, BRAVE_SEARCH_API_KEY="SECRET-key", MODEL_API_KEY="SECRET")
    assert "Wrong recommendations" in result.stdout
    assert shop.ollama.chats
    assert "CANARY" not in json.dumps(shop.ollama.requests)
    for path in [Path(".model-evals"), *Path(".model-evals").rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600)
        if path.is_file():
            assert b"SECRET" not in path.read_bytes()
            assert b"postgresql://" not in path.read_bytes()


def test_the_database_is_closed_before_any_request(shop, postgres_url):
    copy_evidence("evidence.sqlite", postgres_url)
    transactions = []

    def tags(handler):
        with psycopg.connect(postgres_url) as watcher:
            query = "SELECT xact_start FROM pg_stat_activity WHERE application_name = 'crossfoot'"
            transactions.append([start for (start,) in watcher.execute(query) if start])
        handler.send_json(*shop.ollama.respond("/api/tags", None))

    shop.ollama.routes["/api/tags"] = tags
    assert shop.report(DATABASE_URL=postgres_url)["status"] == "completed"
    assert transactions
    assert not any(transactions)


@pytest.mark.parametrize("workflow", ["collaboration", "paired"])
def test_the_pools_stay_apart_while_identical_searches_are_made_once(fake_ollama, workflow):
    shop = Shop(fake_ollama, {"ZZQX WVVK": "Unrelated Thing"})
    [case] = shop.report("--workflow", workflow)["cases"]
    asked = {
        arm: [search["query"]["text"] for search in case[arm]["identification"]["searches"]]
        for arm in ("control", "baseline", "candidate")
    }
    for arm, own, other in (
        ("baseline", "fake:1b", "fake:2b"),
        ("candidate", "fake:2b", "fake:1b"),
    ):
        assert IDEAS[own] in asked[arm]
        assert IDEAS[other] not in json.dumps(case[arm])
        assert IDEAS[other] not in str([c for c in fake_ollama.chats if own in c["model"]])
    captured = [capture["query"] for capture in case["captured_searches"]]
    assert len({json.dumps(query) for query in captured}) == len(captured)
    assert {query["text"] for query in captured} == set(itertools.chain(*asked.values()))


def test_the_paired_workflow_needs_no_database_files_or_vision(shop):
    shop.ollama.install("fake:1b", vision=False)
    report = shop.report("--workflow", "paired", DATABASE_URL="", RECEIPT_ROOT="nowhere")
    assert grades(report, "baseline") == ["right"] * 3


def test_vision_is_required_unless_text_only(shop):
    shop.ollama.install("fake:2b", vision=False)
    refused = shop.run()
    assert refused.status == 2
    assert "--text-only" in refused.stderr
    assert "Text only" in shop.run("--text-only").stdout
    assert "images" not in {key for c in shop.ollama.chats for m in c["messages"] for key in m}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"total": Decimal(9)}, "arithmetic_failed"),
        ({"total": None}, "arithmetic_missing"),
        ({"artifact_error": "a pass was lost"}, "ocr_artifact_error"),
        ({"source_sha256": None}, "source_unverified"),
    ],
)
def test_doubtful_evidence_is_a_review_and_costs_no_call(fake_ollama, changes, reason):
    report = Shop(fake_ollama, **changes).report()
    assert report["cases"][0]["candidate"]["identification"]["reasons"] == [reason]
    assert fake_ollama.chats == []


def test_invalid_output_is_incomplete_and_never_a_loss(shop):
    shop.ollama.answer = only_candidate(lambda body: "not JSON")
    report = shop.report()
    assert (report["status"], report["verdict"]["lost"]) == ("incomplete", 0)
    assert "fake:2b: 3 × invalid_output" in shop.run().stdout


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (Path.unlink, "source_missing"),
        (lambda path: path.write_bytes(b"%PDF-another"), "source_changed"),
        (lambda path: path.symlink_to(path.rename("out.pdf").absolute()), "source_outside_root"),
    ],
)
def test_a_bad_source_is_incomplete(shop, spoil, cause):
    spoil(Path("in box/0.pdf"))
    assert causes(shop.report(), "baseline") == {cause}
    assert shop.ollama.chats == []


def test_what_is_out_of_reach_is_incomplete_with_its_remedy(shop):
    with FakeOllama() as stopped:
        pass
    for setting, remedy in [
        ({"CANDIDATE": "absent:1b"}, "ollama pull"),
        ({"OLLAMA_HOST": stopped.host}, "Start the model server"),
        ({"DATABASE_URL": "sqlite:///absent.sqlite"}, "correct DATABASE_URL"),
    ]:
        result = shop.run(**setting)
        assert result.status == 0
        assert remedy in result.stdout
        assert run_cli("receipts", "eval", "--replay", "latest", "--json").json["status"] == (
            "incomplete"
        )
    assert shop.ollama.chats == []


def test_a_model_that_changes_has_no_score_live_or_replayed(shop):
    def swap_at_the_end(body):
        if len(shop.ollama.chats) == 6:
            shop.ollama.install("fake:1b", digest="retrained")
        return fake_answer(body)

    shop.ollama.answer = swap_at_the_end
    live = shop.report()
    replayed = run_cli("receipts", "eval", "--replay", live["run_id"], "--json").json
    for report in (live, replayed):
        assert grades(report, "baseline") == ["incomplete"] * 3
        assert causes(report, "baseline") == {"model_changed"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--candidate", "big:cloud"], "cloud model"),
        (["--output", "cases.json/runs"], "Cannot write"),
        (["--cases", "absent.json"], "--cases takes one value"),
        (["--candidate", "absent.toml"], "absent.toml"),
        (["--against", "cases.json"], "not a report"),
        (["--replay", "absent"], "not a receipts run"),
        (["BASLINE=a"], "BASLINE"),
        (["--baseline", "postgresql://me:PW@db/x"], "--baseline does not take a URL"),
        (["--workflow", "other"], "other"),
    ],
)
def test_a_mistake_is_an_error_before_any_call(shop, arguments, message):
    result = shop.run(*arguments)
    assert (result.status, result.stdout, shop.ollama.chats) == (2, "", [])
    assert message in result.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"receipt_item": "EGGS"}, "No item matches EGGS"),
        ({"expected_url": "x"}, "expected_url"),
        ({"id": "0-1"}, "2 cases have the id '0-1'"),
        ({"receipt_item": ""}, "needs receipt_item"),
    ],
)
def test_a_bad_case_is_named(shop, change, message):
    shop.cases[0] |= change
    shop.save_cases()
    result = shop.run()
    assert result.status == 2
    assert message in result.stderr


def test_a_case_file_as_people_type_it_gives_the_same_result(shop):
    first = shop.cases[0]
    first["ID"] = len(first.pop("id"))
    first["item_names"] = f" {first.pop('receipt_item').lower()} "
    first["expected_category"] = ""
    first["expected_product_url"] = first["expected_product_url"].replace("www.", "") + "/?utm_a=b"
    Path("cases.json").write_text(json.dumps({"Cases": shop.cases}), encoding="utf-16")
    assert grades(shop.report(), "baseline") == ["right"] * 3


def test_a_case_without_a_reference_stays_out_of_the_verdict(shop):
    shop.cases[0]["expected_product_url"] = None
    shop.save_cases()
    report = shop.report()
    assert grades(report, "baseline") == ["unchecked", "right", "right"]
    assert (report["verdict"]["cases"], report["verdict"]["incomplete"]) == (2, 0)


@pytest.mark.parametrize("setting", [{"BASELINE": "a"}, {"DATABASE_URL": "sqlite:///a"}])
def test_naming_part_of_a_live_run_never_falls_back_to_the_example(setting):
    result = run_cli("receipts", "eval", **setting)
    assert result.status == 2
    assert "--candidate or CANDIDATE" in result.stderr


def test_settings_and_default_files_are_enough(shop):
    Path(".receipt-test").mkdir()
    for old, new in [("in box", "inbox"), ("cases.json",) * 2, ("catalog.csv",) * 2]:
        Path(old).rename(f".receipt-test/{new}")
    Path(".env.dev").write_text(f"DATABASE_URL={shop.database_url}\nBASELINE=fake:1b\n")
    result = run_cli(
        "receipts", "eval", "CANDIDATE=fake:2b", "--json", OLLAMA_HOST=shop.ollama.host
    )
    assert grades(result.json, "candidate") == ["right"] * 3


def test_doctor_says_what_to_fix_without_inference(shop):
    assert shop.run(command="doctor").status == 0
    Path("in box/0.pdf").unlink()
    shop.ollama.install("fake:2b", vision=False)
    result = shop.run(command="doctor", BASELINE="absent")
    fixes = [line.split(":")[0] for line in result.stdout.splitlines() if line.startswith("FIX")]
    assert fixes == ["FIX   receipt files", "FIX   baseline", "FIX   candidate"]
    assert (result.status, shop.ollama.chats) == (1, [])
