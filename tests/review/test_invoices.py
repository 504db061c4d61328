import json
import re
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.core import InputError
from crossfoot.documents import text_pdf
from crossfoot.extraction.reviewing.invoice_values import shown_value, typed_value
from support.cli import run_cli


def bill(number, day="14 March 2026", heading="Invoice"):
    return [
        *("Example Supplies Ltd", heading, f"Invoice number: A-{number}", f"Invoice date: {day}"),
        *(f"Net  EUR {number}00.00", f"VAT 20%  EUR {number * 20}.00"),
        f"Total  EUR {number * 120}.00",
    ]


def save(name, lines):
    path = Path("in", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text_pdf(lines) if path.suffix == ".pdf" else "\n".join(lines).encode())


def read(known):
    readings = run_cli("extraction", "read", "in", "--known", known, "--json").json
    return {one["file"].removeprefix("in/"): one for one in readings}


def test_a_folder_is_corrected_by_keyboard_with_the_doubtful_first(review, tab):
    save("a.txt", [*bill(1), "<script>alert(1)</script>"])
    save("b.pdf", bill(2, day="03/04/2026"))
    save("c.txt", bill(3, heading="Credit note"))
    assert read("in")["b.pdf"]["reasons"] == ["uncertain_issue_date"]
    tab.goto(review("extraction", "in").address)
    assert tab.inner_text("h1") == "b.pdf"
    assert tab.inner_text(".notice").startswith("The date can be read in more than one way")
    assert tab.evaluate("document.querySelector('.scan img').naturalWidth") > 0
    assert tab.input_value("[name=total_minor]") == "240.00"
    assert "Invoice date: 03/04/2026" in tab.inner_text("tr:has([name=issue_date])")
    tab.keyboard.press("e")
    tab.keyboard.type("03/04/2026")
    tab.fill("[name=vendor]", "Example Supplies")
    tab.submit("Enter")
    assert tab.inner_text(".problem") == "Date: write it as YYYY-MM-DD."
    assert not Path("in/b.json").exists()
    tab.fill("[name=issue_date]", "4 March 2026")
    tab.submit("Enter")
    assert tab.inner_text("h1") == "c.txt" and tab.is_checked("[name=needs_a_person]")
    tab.submit("Enter")
    tab.submit("u")
    assert not Path("in/c.json").exists()
    tab.submit("Enter")
    assert "<script>alert(1)</script>" in tab.inner_text("pre")
    assert tab.fits_a_phone()
    tab.submit("Enter")
    assert tab.inner_text("h1") == "Nothing waits for you"
    mended = read("in")["b.pdf"]
    assert not mended["review"] and mended["fields"]["issue_date"]["value"] == "2026-03-04"
    assert mended["fields"]["vendor"]["value"] == "Example Supplies"
    rows = run_cli("extraction", "invoices", "--dir", "in", "--json").json["rows"]
    assert {one["name"]: one["expect_review"] for one in rows} == {"a": None, "b": None, "c": True}


@pytest.mark.parametrize(("flags", "copies"), [((), "in/confirmed"), (("--known", "k"), "k")])
def test_attachments_and_namesakes_each_get_a_fixture(review, flags, copies):
    save("same.txt", bill(1))
    save("same.pdf", bill(2))
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "billing@example.com", "Invoices"
    mail.set_content("Both are attached.")
    for number in 3, 4:
        pdf = text_pdf(bill(number))
        mail.add_attachment(pdf, maintype="application", subtype="pdf", filename="../bill.pdf")
    Path("in/mail.eml").write_bytes(mail.as_bytes())
    running = review("extraction", "in", *flags)
    page, names = running.get(), []
    while "/case/" in page.url.path:
        names.append(running.heading(page))
        page = running.answer(page, invoice_number=f"N-{len(names)}")
    readings = read(flags[1] if flags else "in")
    numbers = [readings[name]["fields"]["invoice_number"]["value"] for name in names]
    assert numbers == ["N-1", "N-2", "N-3", "N-4"]
    rows = run_cli("extraction", "invoices", "--dir", copies, "--json").json["rows"]
    assert sorted(one["fields"]["total_minor"]["want"] for one in rows) == [
        12000,
        24000,
        36000,
        48000,
    ]
    again = review("extraction", "in", *flags).get().text
    assert "0 left" in again and "All 4 cases" in again


def test_a_correction_keeps_the_rest_of_a_fixture(review):
    save("a.txt", bill(1))
    keys = {"about": "mine", "expected": {"vendor": ["Example", "Ex"], "total_minor": "99"}}
    Path("in/a.json").write_text(before := json.dumps(keys | {"expect_reasons": ["vat_mismatch"]}))
    running = review("extraction", "in")
    page = running.answer(running.case("a.txt"), total_minor="1.200,50")
    keys["expected"]["total_minor"] = 120050
    unset = {"expect_review": None, "expect_reasons": None}
    assert json.loads(Path("in/a.json").read_text()) == keys | unset
    running.undo(page)
    assert Path("in/a.json").read_text() == before
    page = running.case("a.txt")
    save("a.txt", bill(2))
    assert "has changed since it was read" in running.answer(page).text
    assert Path("in/a.json").read_text() == before


def test_a_run_asks_only_about_the_field_on_which_the_arms_differ(review):
    save("agreed.txt", bill(1))
    Path("in/broken.pdf").write_text("not a PDF")
    save("disputed.txt", bill(2, day="03/04/2026"))
    for arm, locale in ("british", "en_GB"), ("american", "en_US"):
        Path(f"{arm}.toml").write_text(f'locale = "{locale}"')
    arms = "--baseline", "british.toml", "--candidate", "american.toml"
    run_cli("extraction", "invoices", "--dir", "in", "--unlabelled", *arms)
    running = review("extraction")
    assert "empty or damaged" in running.case("broken").text
    page = running.get()
    assert running.heading(page) == "disputed" and page.text.count('class="disputed"') == 1
    assert not re.search("british|american|rules alone", page.text)
    option = re.search(r"<kbd>(\d)</kbd> 2026-03-04", page.text)[1]
    page = running.answer(page, {"issue_date.option": option})
    assert re.search(r"british</h2>\s*<p[^>]*>Mistakes in 1 labelled case:\s*Date ×1", page.text)
    assert re.search(r"american</h2>\s*<p[^>]*>No mistake", page.text)
    replayed = run_cli("extraction", "invoices", "--replay", "latest", "--json").json
    assert (replayed["to_label"], replayed["verdict"]["won"]) == ([], 1)


@given(st.integers(-(10**13), 10**13), st.sampled_from(["EUR", "JPY", "KWD", None]))
def test_an_amount_that_is_left_as_shown_keeps_its_value(minor, currency):
    shown = shown_value("total_minor", minor, currency)
    assert typed_value("total_minor", shown, currency) == minor


@pytest.mark.parametrize("text", ["1.230", "12.5O", "1.2345", "12 or 13"])
def test_an_amount_with_two_readings_or_none_is_refused(text):
    with pytest.raises(InputError, match="Total: write it as a plain number"):
        typed_value("total_minor", text, "EUR")
