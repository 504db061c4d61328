import json
import re
import signal
from pathlib import Path

import pytest

from support.cli import run_cli
from support.reviews import review as row
from support.reviews import store_reviews, write_lines

FIELDS = '[brand]\n[price]\ntype = "number"\n[colour]\n'
HOSTILE = '<img src=x onerror="alert(1)"></pre><script>alert(2)</script>'
TEACHING = [row("t1", "teaching", "TEACHCANARY nokia grey 900k", {"brand": "nokia", "price": 9e5})]
ARMS = "--baseline", "fake:1b", "--candidate", "fake:2b"


def unlabelled(number, more=""):
    text = f"TEXTCANARY acme{number} price {number}k was {number + 1000}k {more}"
    return row(f"h{number}", "holdout", text.strip()) | {"items": None, "mine": [number]}


def fake_extractor(is_hard):
    """Both models read the price, but fake:1b takes the old one on a hard message."""

    def answer(chat):
        number = int(re.search(r"acme(\d+)", chat["messages"][-1]["content"])[1])
        slips = is_hard(number) and "1b" in chat["model"]
        item = {"brand": f"acme{number}", "price": f"{number + 1000 * slips}k"}
        return json.dumps({"items": [item]})

    return answer


@pytest.fixture
def run(fake_ollama):
    def run(rows, *flags, arms=ARMS, answer=None, **settings):
        fake_ollama.answer = answer or fake_extractor(lambda number: True)
        Path("fields.toml").write_text(FIELDS)
        if rows:
            flags += "--dataset", write_lines(Path("d.jsonl"), [*rows, *TEACHING])
        common = "offers", "--run", "--json", "--fields", "fields.toml", *arms
        result = run_cli("extraction", *common, *flags, OLLAMA_HOST=fake_ollama.host, **settings)
        assert result.status == 0, result.stderr
        return result.json

    return run


def rows_in(path="d.jsonl"):
    return {one["id"]: one for one in map(json.loads, Path(path).read_text().splitlines())}


def right_option(page, running):
    price = int(running.heading(page).removeprefix("h")) * 1000
    return {"item-1.1.option": re.search(rf"<kbd>(\d)</kbd> {price}<", page.text)[1]}


def replay(printed):
    return run_cli(
        "extraction", *re.search("crossfoot-extraction (.*)", printed)[1].split(), "--json"
    )


def test_300_unlabelled_cases_take_at_most_15_labels_and_no_further_call(run, review, fake_ollama):
    hard = fake_extractor(lambda number: number % 25 < 2)
    report = run(map(unlabelled, range(1, 301)), "--unlabelled", answer=hard)
    assert len(report["to_label"]) == 24
    fake_ollama.requests.clear()
    running = review("extraction")
    page, asked, progress, options = running.get(), [], [], set()
    while "/case/" in page.url.path:
        assert not re.search("fake:|baseline|candidate", page.text)
        asked.append(running.heading(page))
        progress.append(int(re.search(r"(\d+)% of the way", page.text)[1]))
        options |= set(right_option(page, running).values())
        page = running.answer(page, right_option(page, running))
    assert asked == report["to_label"][: len(asked)]
    assert len(asked) <= 15
    assert progress == sorted(progress) and progress[0] < progress[-1]
    assert options == {"1", "2"}
    assert running.heading(page).startswith("Use fake:2b")
    assert f"price ×{len(asked)}" in page.text
    printed = running.stop()
    assert f"{len(asked)} answers saved" in printed and "CANARY" not in printed
    again = replay(printed)
    assert again.json["verdict"]["outcome"] == "better"
    assert "CANARY" not in again.stdout
    assert fake_ollama.requests == []


def test_the_page_is_the_same_whichever_arm_said_what(run, review):
    def answer(chat):
        items = [{"brand": "acme1", "price": "1k"}, {"brand": "bolt", "price": "7k"}]
        return json.dumps({"items": items if "2b" in chat["model"] else [{"price": "1001k"}]})

    forms = []
    for arms in ARMS, ("--baseline", "fake:2b", "--candidate", "fake:1b"):
        report = run([unlabelled(1, "\nbolt 7k")], "--unlabelled", arms=arms, answer=answer)
        running = review("extraction", report["run_id"])
        forms.append(running.get().text.partition('id="answer"')[2].replace(running.token, ""))
    assert forms[0] == forms[1]
    assert forms[0].count('class="disputed"') == 3 and "checked" not in forms[0]
    refused = running.answer(running.get())
    assert refused.status_code == 422 and "Choose or type a value for brand" in refused.text
    chosen = {"item-1.0": "acme1", "item-1.1": "1k"}
    assert "Say whether to keep or drop item 2" in running.answer(running.get(), chosen).text
    assert rows_in()["h1"]["items"] is None


def test_a_message_is_labelled_by_keyboard(run, review, tab):
    run([unlabelled(1, HOSTILE), unlabelled(2, HOSTILE)], "--unlabelled")
    before = Path("d.jsonl").read_bytes()
    tab.goto(review("extraction").address)
    first = tab.inner_text("h1")
    number = int(first[1:])
    assert HOSTILE in tab.text_content("pre")
    assert tab.locator("mark").all_inner_texts() == [f"acme{number}", f"{number}k", f"100{number}k"]
    assert "TEACHCANARY" in tab.text_content("details")
    tab.keyboard.press(re.search(rf"(\d) {number}000\b", tab.inner_text(".disputed"))[1])
    tab.submit("Enter")
    label = {"brand": f"acme{number}", "price": number * 1000, "colour": None}
    assert rows_in()[first] == unlabelled(number, HOSTILE) | {"items": [label]}
    tab.submit("u")
    assert (tab.inner_text("h1"), Path("d.jsonl").read_bytes()) == (first, before)

    tab.submit("s")
    assert "counts no answer past a skipped case" in tab.inner_text(".notice")
    second = tab.inner_text("h1")
    tab.submit("a")
    tab.keyboard.press("e")
    tab.type_across("1.5 lac", "?", "", "bolt", "lots")
    tab.submit("Enter")
    assert tab.inner_text(".problem") == "Item 2: the value of 'price' is not a number"
    tab.fill("[name='item-2.1']", "7k")
    tab.submit("Enter")
    assert rows_in()[second]["items"] == [
        {"brand": f"acme{3 - number}", "price": 150000},
        {"brand": "bolt", "price": 7000, "colour": None},
    ]
    tab.keyboard.press("1")
    tab.submit("Enter")
    tab.click(f".mistakes >> text={second}")
    assert "missing item: expected bolt 7000, got none" in tab.inner_text(".sides")
    assert tab.fits_a_phone()


def test_a_second_tab_overwrites_nothing_and_a_kill_loses_nothing(run, review):
    run([unlabelled(1), unlabelled(2)], "--unlabelled")
    running = review("extraction")
    one, other = running.case("h1"), running.case("h1")
    saved = running.answer(one, {"item-1.1": "5"})
    late = running.answer(other, {"item-1.1": "6"})
    assert late.status_code == 409 and 'value="5"' in late.text
    running.answer(late, {"item-1.1": "7"})
    assert running.undo(saved).status_code == 409
    running.answer(running.case("h2"), {"item-1.1": "8"})
    running.stop(signal.SIGKILL)
    assert [rows_in()[name]["items"][0]["price"] for name in ("h1", "h2")] == [7, 8]
    assert "0 left" in review("extraction").get().text


def test_a_correction_keeps_alternatives_and_fields_that_are_not_asked(run, review):
    item = {"brand": ["acme1", "Acme One"], "price": 5, "warranty": "none"}
    run([unlabelled(1) | {"items": [item]}], "--record", "answers", "--output", ".model-evals")
    running = review("extraction")
    page = running.case("h1")
    assert re.search("price: expected <[^>]+>5</span>, got <[^>]+>1001000<", page.text)
    running.answer(page, {"item-1.1": "1k"})
    assert rows_in()["h1"]["items"] == [item | {"price": 1000}]


def test_a_database_is_never_written_to(run, review, monkeypatch):
    wrong = unlabelled(1) | {"items": [{"price": 5}]}
    url = store_reviews(f"sqlite:///{Path('db.sqlite').absolute()}", [wrong, *TEACHING])
    run([], "--record", "answers", "--output", ".model-evals", DATABASE_URL=url)
    before = Path("db.sqlite").read_bytes()
    monkeypatch.setenv("DATABASE_URL", url)
    running = review("extraction")
    running.answer(running.case("h1"), {"item-1.1": "1k"})
    assert Path("db.sqlite").read_bytes() == before
    assert replay(running.stop()).json["verdict"]["won"] == 1


def test_a_run_that_kept_no_answers_says_so(run):
    run([unlabelled(1) | {"items": []}], "--output", ".model-evals")
    result = run_cli("extraction", "review")
    assert result.status == 2 and "--record FOLDER or --unlabelled" in result.stderr


def test_a_sheet_keeps_its_other_columns_and_undoes_step_by_step(run, review):
    header = "id,conversation,partition,excerpt,reviewed,brand,price,colour,note\n"
    Path("d.csv").write_text(header + "h1,c,holdout,acme1 price 1k was 1001k,,,,,mine\n")
    run([], "--unlabelled", "--dataset", "d.csv")
    running = review("extraction")
    page = running.answer(running.get(), {"item-1.1": "1k", "item-2": "", "item-2.0": "=bolt"})
    labelled = Path("d.csv").read_text()
    assert "acme1,1000,,mine" in labelled and "'=bolt" in labelled
    page = running.answer(running.case("h1"), {"item-2.dropped": "yes"})
    assert "bolt" not in Path("d.csv").read_text()
    page = running.undo(page)
    assert Path("d.csv").read_text() == labelled
    assert "0 answered · 1 left" in running.undo(page).text
