"""What the receipts evaluation advises, how it grades each kind of label, and what it deploys."""

import itertools
import json
from pathlib import Path

import pytest
from attrs import evolve

from crossfoot.collaboration import ProductIdentifier
from crossfoot.documents import render_pages
from crossfoot.search import Catalog
from crossfoot.snapshots import ItemSelector, load_evidence
from crossfoot.transport import ModelServer
from support.cli import run_cli
from support.shop import Shop, fake_answer, grades, question, url_of

BRANDS = ("Alder", "Birch", "Cedar", "Maple", "Rowan", "Larch")
GOODS = ("Butter", "Pickles", "Noodles", "Yogurt")
MANY = {f"{b} {g}".upper(): f"{b} {g} 500 g" for b, g in itertools.product(BRANDS, GOODS)}
FLAVOURS = {line: title.replace("500 g", "Tomato") for line, title in MANY.items()}


def choosing(pick):
    """A fake model that picks a candidate, by a function of its name and those that fit."""

    def answer(body):
        if "queries" in body["format"]["properties"]:
            return fake_answer(body)
        facts = json.loads(question(body)["content"])
        words = next(iter(facts["sources"].values())).removeprefix("OCR reading: ").split()[:2]
        fitting = [t for t in facts["candidates"] if t.upper().split()[:2] == words]
        title = pick(body["model"], fitting)
        return json.dumps({"title": title, "sources": [next(iter(facts["sources"]))]})

    return answer


def with_flavours(fake_ollama):
    shop = Shop(fake_ollama, FLAVOURS)
    others = [title.replace("Tomato", "Leek") for title in FLAVOURS.values()]
    rows = (f"{title},{url_of(title)}" for title in (*others, *FLAVOURS.values()))
    Path("catalog.csv").write_text("\n".join(["title,url", *rows]))
    return shop


def knows_the_labels(model, titles):
    return next(title for title in titles if ("Tomato" if "2b" in model else "Leek") in title)


def test_search_alone_is_advised_when_models_only_withhold(fake_ollama):
    shop = Shop(fake_ollama, MANY)
    fake_ollama.answer = choosing(
        lambda model, titles: titles[0] if "2b" in model and titles[0] < "M" else None
    )
    report = shop.report("--text-only")
    assert (report["verdict"]["outcome"], report["advice"]["arm"]) == ("better", "search alone")


def test_a_model_that_never_answers_validly_is_rejected(fake_ollama):
    shop = Shop(fake_ollama, MANY)
    valid = choosing(lambda model, titles: titles[0])
    fake_ollama.answer = lambda body: "not JSON" if "2b" in body["model"] else valid(body)
    report = shop.report("--text-only")
    assert set(grades(report, "candidate")) == {"incomplete"}
    assert (report["verdict"]["outcome"], report["verdict"]["more_cases"]) == ("inconclusive", None)
    assert report["advice"]["arm"] == "fake:1b"
    assert "fake:2b failed 24/24 of its answers (invalid_output)" in report["advice"]["reason"]


def test_when_no_model_was_asked_the_evidence_needs_repair(fake_ollama):
    result = Shop(fake_ollama, artifact_error="a pass was lost").run()
    assert result.stdout.startswith("Repair first: no model was asked")
    assert "ocr_artifact_error (3)" in result.stdout.splitlines()[0]


def test_until_decided_stops_early(fake_ollama):
    shop = Shop(fake_ollama, MANY)
    fake_ollama.answer = choosing(lambda model, titles: titles[0] if "2b" in model else None)
    report = shop.report("--until-decided", "--text-only", "--concurrency", "2")
    assert (report["verdict"]["outcome"], report["verdict"]["anytime"]) == ("better", True)
    assert len(report["cases"]) <= 16 < report["planned_cases"]
    again = run_cli("receipts", "eval", "--replay", "latest", "--json").json
    assert again["verdict"] == report["verdict"]


def test_one_line_on_many_receipts_counts_once(fake_ollama):
    assert Shop(fake_ollama, copies=4).report("--text-only")["verdict"]["cases"] == 3


def test_a_model_that_knows_the_labels_beats_one_that_does_not_on_suggestions(fake_ollama):
    shop = with_flavours(fake_ollama)
    fake_ollama.answer = choosing(knows_the_labels)
    report = shop.report("--text-only")
    assert grades(report, "candidate") == grades(report, "control")
    assert (report["verdict"]["won"], report["suggestions"]["verdict"]["outcome"]) == (0, "better")
    assert report["suggestions"]["arms"]["fake:2b"]["right"] == 24


def test_a_deciding_profile_is_deployed_as_it_was_measured(fake_ollama):
    shop = with_flavours(fake_ollama)
    fake_ollama.answer = choosing(knows_the_labels)
    Path("bold.toml").write_text('model = "fake:2b"\ndecides = true\ntemperature = 0.1')
    flags = "--candidate", "bold.toml"
    assert set(grades(shop.report(*flags), "candidate")) == {"right"}
    measured = next(chat for chat in fake_ollama.chats if "2b" in chat["model"])

    from_run = run_cli(
        "receipts", "eval", "--replay", "latest", "--save-profile", "deploy", "--json"
    )
    assert from_run.json["advice"]["arm"] == "bold"
    fake_ollama.requests.clear()
    [evidence] = load_evidence(
        shop.database_url, [ItemSelector(receipt_filename="0.pdf", names=("ALDER BUTTER",))]
    )
    with ModelServer(fake_ollama.host) as server:
        ProductIdentifier.load("deploy/profile.toml", server)(
            evolve(evidence, source_verified=True),
            search=Catalog.read(Path("catalog.csv")),
            images=render_pages(Path("in box/0.pdf").read_bytes(), [1]),
        )
    assert json.dumps(fake_ollama.chats[0]) == json.dumps(measured)


@pytest.mark.parametrize(
    ("label", "grade"),
    [
        (
            {"expected_product_url": url_of("Harbour Smoked Trout 150 g") + "?fulfillment=PICKUP"},
            "right",
        ),
        ({"expect_review": True}, "wrong"),
        ({"not_in_catalogue": True}, "wrong"),
        ({"expected_family": "Harbour Trout"}, "wrong"),
    ],
)
def test_each_kind_of_label_grades_a_recommendation(fake_ollama, label, grade):
    shop = Shop(fake_ollama)
    shop.cases[0] |= {"expected_product_url": None} | label
    shop.save_cases()
    assert grades(shop.report("--text-only"), "control")[0] == grade


def test_a_review_is_right_where_the_label_asks_for_one(fake_ollama):
    shop = Shop(fake_ollama, artifact_error="a pass was lost")
    shop.cases[0] |= {"expected_product_url": None, "expect_review": True}
    shop.save_cases()
    assert grades(shop.report(), "baseline") == ["right_review", "review", "review"]


def test_doctor_checks_labels_against_the_catalogue_and_probes_each_model(fake_ollama):
    shop = Shop(fake_ollama)
    shop.cases[1]["expected_product_url"] = "https://www.sobeys.com/products/gone"
    shop.save_cases()
    fake_ollama.answer = lambda body: "prose"
    lines = shop.run("--probe", command="doctor").stdout.splitlines()
    fixes = [line for line in lines if line.startswith("FIX")]
    assert [line.split(":")[0][6:] for line in fixes] == ["baseline", "candidate", "labels"]
    assert "1 of 3 expected products are not in the catalogue (0-1)" in fixes[2]


def test_the_default_catalogue_wins_over_a_web_provider_and_is_named(fake_ollama):
    shop = Shop(fake_ollama)
    Path(".receipt-test").mkdir()
    Path("catalog.csv").rename(".receipt-test/catalog.csv")
    result = run_cli(
        *("receipts", "eval", "BASELINE=fake:1b", "CANDIDATE=fake:2b", "RECEIPT_ROOT=in box"),
        *("--cases", "cases.json", f"SEARXNG_URL=http://{fake_ollama.host}"),
        OLLAMA_HOST=fake_ollama.host,
        DATABASE_URL=shop.database_url,
    )
    assert "Search: the catalogue" in result.stdout
    assert not any(path.startswith("/search") for path, _ in fake_ollama.requests)


def test_a_resume_keeps_the_labels_that_a_replay_corrected(fake_ollama):
    shop = Shop(fake_ollama)
    shop.report()
    corrected = [shop.cases[0] | {"expected_product_url": url_of("other")}, shop.cases[1]]
    Path("corrected.json").write_text(json.dumps({"cases": corrected}))
    settings = {"OLLAMA_HOST": fake_ollama.host, "DATABASE_URL": shop.database_url}
    for flags in (("--replay", "latest", "--cases", "corrected.json"), ("--resume", "latest")):
        report = run_cli("receipts", "eval", *flags, "--json", **settings).json
        assert (grades(report, "baseline"), len(fake_ollama.chats)) == (["wrong", "right"], 6)
