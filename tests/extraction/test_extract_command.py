import csv
import io
import json

import pytest

from crossfoot.snapshots import read_reviews
from support.cli import run_cli
from support.price_lists import fake_items, price_list
from support.reviews import review, write_lines

LIST, ITEMS = price_list(40)
MESSAGES = [LIST, "Salam", "=Q1 4/64 👉 9,500\nA25 8/256 61k"]


@pytest.fixture
def extract(fake_ollama, tmp_path):
    fake_ollama.answer = lambda body: json.dumps(
        {"items": fake_items(body["messages"][-1]["content"])}
    )
    chat = "".join(f"1{n}/03/2026, 09:05 - Ali: {text}\n" for n, text in enumerate(MESSAGES))
    (tmp_path / "chat.txt").write_text(chat)

    def run(*arguments, model="fake:1b"):
        command = ["extract", "chat.txt", "--model", model, *arguments]
        return run_cli("extraction", *command, OLLAMA_HOST=fake_ollama.host)

    return run


def test_json_has_one_object_for_each_message(extract):
    result = extract("--json")
    whole, chatter, missed = result.json
    assert result.status == 0
    assert [item["values"] for item in whole["items"]] == ITEMS
    assert (whole["sender"], whole["text"], whole["unread"]) == ("Ali", LIST, [])
    assert (chatter["items"], chatter["unread"]) == ([], [])
    assert missed["unread"] == ["A25 8/256 61k"]


def test_text_shows_offers_chatter_and_what_was_missed(extract):
    shown = extract().stdout
    assert "brand Samsung, model Q1, ram 4, storage 64" in shown
    assert "Ali: Salam\n  no offer" in shown
    assert "unread: A25 8/256 61k" in shown
    assert "Messages: 3, offers: 41" in shown


def test_a_drafted_sheet_is_pending_until_marked_and_then_comes_back_as_labels(extract, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(extract("--csv").stdout)
    drafted = read_reviews(sheet)
    assert (drafted.teaching, drafted.holdouts) == ((), ())
    assert [row.text for row in drafted.unlabelled_holdouts] == MESSAGES

    lines = list(csv.DictReader(io.StringIO(sheet.read_text("utf-8-sig"))))
    assert not any(cell.startswith("=") for line in lines for cell in line.values())
    with sheet.open("w", newline="") as file:
        writer = csv.DictWriter(file, lines[0])
        writer.writeheader()
        writer.writerows(line | {"reviewed": "x"} for line in lines)
    marked = read_reviews(sheet)
    labels = {row.text: row.items for row in marked.teaching + marked.holdouts}
    assert [len(labels[text]) for text in MESSAGES] == [40, 0, 1]
    assert labels[LIST][39]["price"] == ("23900",)


def test_a_profile_and_the_flags_decide_the_request(extract, fake_ollama, tmp_path):
    taught = review("t", "teaching", "taught 5k", {"price": 5000})
    write_lines(tmp_path / "rows.jsonl", [taught, review("h", "holdout", "secret", {"price": 1})])
    (tmp_path / "p.toml").write_text('model = "fake:2b"\nteaching = "rows.jsonl"\n')
    for arguments, model in (([], "p.toml"), (["--dataset", "rows.jsonl"], "fake:2b")):
        assert extract("--output-limit", "2000", *arguments, model=model).status == 0
        body = fake_ollama.chats[-1]
        assert (body["model"], body["options"]["num_predict"]) == ("fake:2b:local", 2000)
        assert [message["content"] for message in body["messages"][1::2]] == [
            "taught 5k",
            MESSAGES[2],
        ]


def test_a_failed_message_is_told_from_chatter_and_loses_no_other(extract, fake_ollama):
    answer = fake_ollama.answer
    fake_ollama.answer = lambda body: "oops" if "A25" in str(body["messages"][-1]) else answer(body)
    result = extract("--json")
    assert result.status == 1
    assert [one["failures"] for one in result.json] == [[], [], ["invalid_output"]]
    assert len(result.json[2]["unread"]) == 2


@pytest.mark.parametrize("content", [b"", b"x" * 70_000, b"\x89PNG\r\n\x1a\n\0\0", None])
def test_a_bad_file_is_named_before_any_request(extract, fake_ollama, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.txt").write_bytes(content)
    result = extract("bad.txt")
    assert (result.status, fake_ollama.chats) == (2, [])
    assert "bad.txt" in result.stderr
