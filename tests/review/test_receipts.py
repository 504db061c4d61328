import json
import re
from pathlib import Path

import pytest

from support.cli import run_cli
from support.receipts import save_pdf, till_slip
from support.shop import PRODUCTS, Shop, fake_answer, url_of

HOSTILE = "=Zesty <script>alert(1)</script> 'Lime' \"Fizz\""
CATALOGUE = [HOSTILE, "Harbour Smoked Trout 150 g", "Quince Paste 200 g"]
KNOWN = Path(".receipt-test/known.csv")


@pytest.fixture
def shop(fake_ollama):
    """A run without labels, in which the candidate abstains on every line."""
    shop = Shop(fake_ollama)
    for case in shop.cases:
        del case["expected_product_url"]
        case["note"] = "mine"
    shop.save_cases()
    fake_ollama.answer = lambda body: fake_answer(body, abstain="2b" in body["model"])
    shop.to_label = shop.report()["to_label"]
    fake_ollama.requests.clear()
    return shop


def saved_cases(path="cases.json"):
    return {case["id"]: case for case in json.loads(Path(path).read_text())["cases"]}


def test_a_run_is_labelled_by_keyboard(shop, review, tab):
    first, second, third = shop.to_label
    line = saved_cases()[first]["receipt_item"]
    running = review("receipts")
    tab.goto(running.address)
    assert tab.inner_text("h1") == first
    assert tab.evaluate("document.querySelector('.scan img').naturalWidth") > 0
    assert tab.locator(".scan rect").is_visible()
    assert not re.search("fake:|search alone|chose none", tab.content())
    tab.submit("Enter")
    assert saved_cases()[first]["expected_product_url"] == url_of(PRODUCTS[line])
    assert KNOWN.read_text().splitlines()[1:] == [
        f"{line},{PRODUCTS[line]},{url_of(PRODUCTS[line])},Sobeys"
    ]
    tab.submit("u")
    assert (tab.inner_text("h1"), KNOWN.read_text().splitlines()[1:]) == (first, [])
    tab.submit("Enter")
    tab.submit("c")
    assert "2 answered · 1 left" in tab.inner_text(".counter")
    assert tab.fits_a_phone()
    tab.submit("n")
    assert saved_cases()[second]["cannot_tell"] and saved_cases()[third]["not_in_catalogue"]
    assert {case["note"] for case in saved_cases().values()} == {"mine"}
    assert "sent to review ×1" in tab.locator(".mistakes", has_text="fake:2b").inner_text()
    assert "product ×1" in tab.locator(".mistakes", has_text="fake:1b").inner_text()
    command = tab.inner_text("section code")
    assert command in running.stop() and command.endswith("cases.json")
    verdict = run_cli("receipts", *command.split()[1:], "--json").json["verdict"]
    assert (verdict["cases"], verdict["won"], verdict["lost"]) == (2, 1, 1)
    assert shop.ollama.requests == []


def test_a_changed_answer_replaces_its_confirmation_and_keeps_the_others(shop, review):
    Path("mine.csv").write_text("Line;Title;URL;who\r\nOLD;Old thing;;me\r\n", newline="")
    running = review("receipts", "--known", "mine.csv")
    running.answer(running.case("0-0"), answer="family", family="Trout")
    stale = running.case("0-0")
    page = running.answer(running.case("0-0"), answer="family", family="Smoked trout")
    assert running.answer(stale, answer="cannot_tell").status_code == 409
    kept = b"Line;Title;URL;who;shop\r\nOLD;Old thing;;me\r\n"
    assert Path("mine.csv").read_bytes() == kept + b"HRBR SMKD TROUT;Smoked trout;;;Sobeys\r\n"
    running.undo(page)
    assert Path("mine.csv").read_bytes() == kept + b"HRBR SMKD TROUT;Trout;;;Sobeys\r\n"
    assert saved_cases()["0-0"]["expected_family"] == "Trout"


def test_an_answer_that_cannot_be_saved_changes_nothing(shop, review):
    Path("known.csv").write_text("not,a,known,file\n")
    before = Path("cases.json").read_bytes()
    running = review("receipts", "--known", "known.csv")
    assert "Type the words of the family" in running.answer(running.get(), answer="family").text
    refused = running.answer(running.get(), answer="family", family="Trout")
    assert refused.status_code == 422 and "no header row names the columns" in refused.text
    assert Path("cases.json").read_bytes() == before


def test_one_answer_settles_a_folders_repeats(review, tab):
    rows = (f'"{title.replace(chr(34), chr(34) * 2)}",{url_of(title)}' for title in CATALOGUE)
    Path("catalog.csv").write_text("\n".join(["title,url", *rows]))
    save_pdf("in/a.pdf", till_slip("XQZ 0RIG  3.00", "HRBR SMKD TROUT  5.00", "VVK  1.00"))
    save_pdf("in/b.pdf", till_slip("XQZ 0RIG  3.50", when="03/15/26 08:00am", number="18"))
    tab.goto(review("receipts", "in", "--catalog", "catalog.csv").address)
    assert "2 left" in tab.inner_text(".counter")
    assert "holds for all 2 purchases" in tab.inner_text("section")
    assert tab.evaluate("document.querySelector('.scan img').naturalWidth") > 0
    tab.keyboard.press("e")
    tab.keyboard.type("XQZ ORIGINAL")
    tab.keyboard.press("Escape")
    tab.keyboard.press("/")
    tab.keyboard.type("lime fizz")
    tab.submit("Enter")
    assert HOSTILE in tab.inner_text(".choice")
    tab.submit("1")
    tab.keyboard.press("f")
    tab.keyboard.type("Vinegar")
    tab.submit("Enter")
    assert tab.inner_text("h1") == "Nothing waits for you"
    purchases = run_cli("receipts", *tab.inner_text("section code").split()[1:], "--json").json
    assert [one["name"] for one in purchases] == [HOSTILE, CATALOGUE[1], "Vinegar", HOSTILE]
    cases = saved_cases(".receipt-test/cases.json")
    assert len(cases) == 3 and cases["a-xqz-0rig"]["corrected_line"] == "XQZ ORIGINAL"
    assert "0 left" in review("receipts", "in", "--catalog", "catalog.csv").get().text


def test_a_line_whose_scan_is_missing_can_still_be_answered(shop, review):
    Path("catalog.csv").write_text("title,url\nQuince Paste 200 g,https://shop.example/1\n")
    running = review(
        "receipts", "evidence.sqlite", "--catalog", "catalog.csv", "--cases", "cases.json"
    )
    page = running.get()
    assert "The scan cannot be shown. 0.pdf: no such file" in page.text
    running.answer(page, answer="not_in_catalogue")
    assert [case.get("not_in_catalogue") for case in saved_cases().values()] == [True, None, None]
