from pathlib import Path

import pytest

from support.cli import run_cli
from support.products import SALSA, TITLES, choose, url_of


def identify(lines, *arguments, **environment):
    rows = "".join(f"{url_of(title)};{title}\n" for title in TITLES)
    Path("catalog.csv").write_text(f"URL;Title\n{rows}", encoding="utf-8-sig")
    Path("lines.txt").write_bytes(lines if isinstance(lines, bytes) else lines.encode())
    return run_cli(
        "receipts", "identify", "--catalog", "catalog.csv", "lines.txt", *arguments, **environment
    )


def test_json_has_one_entry_for_each_line_in_order():
    text = "Oep Pic Med\r\n\r\n RDFLD KTCHP \r\n???\r\nOep Pic Med"
    result = identify(text.encode("utf-16"), "--json")
    salsa, ketchup, nothing, again = result.json
    assert (result.status, result.stderr, again) == (0, "", salsa)
    assert (salsa["title"], salsa["url"], salsa["verified"]) == (SALSA, url_of(SALSA), True)
    assert (ketchup["line"], ketchup["verified"]) == ("RDFLD KTCHP", False)
    assert "Ketchup" in ketchup["title"] and len(ketchup["ambiguous"]) == 2
    assert [(row["status"], row["name"]) for row in (salsa, ketchup, nothing)] == [
        ("product", SALSA),
        ("family", "Redfield Tomato Ketchup"),
        ("review", None),
    ]
    assert (nothing["title"], nothing["url"], nothing["confidence"]) == (None, None, 0)


def test_the_screen_lists_equal_fits_and_shows_control_characters_harmlessly():
    screen = identify("RDFLD KTCHP\nBANANAS\n\x1b[2Jtea\n").stdout
    assert (
        "[family: Redfield Tomato Ketchup]" in screen and "750 mL" in screen and "1.25 L" in screen
    )
    assert "1/3 verified" in screen and "\x1b" not in screen
    assert "catalogue catalog.csv" in screen


def test_known_lines_need_no_review():
    Path("known.csv").write_text(f"line,title,url\nDIP 7,{SALSA},{url_of(SALSA)}\n")
    [row] = identify("DIP 7", "--known", "known.csv", "--json").json
    assert (row["status"], row["url"]) == ("product", url_of(SALSA))


def test_a_profile_lets_its_model_decide_within_the_output_limit(fake_ollama):
    Path("sure.toml").write_text('model = "fake:1b"\ndecides = true\n')
    fake_ollama.answer = lambda _: choose(TITLES[4], "line")
    flags = ("--model", "sure.toml", "--output-limit", "777", "--json")
    [row] = identify("RDFLD KTCHP", *flags, OLLAMA_HOST=fake_ollama.host).json
    assert (row["status"], row["name"], row["url"]) == ("product", TITLES[4], url_of(TITLES[4]))
    assert fake_ollama.chats[0]["options"]["num_predict"] == 777


def test_a_settings_file_adds_categories():
    Path("rules.toml").write_text('[[categories]]\nname = "Dips"\nkeywords = ["salsa"]\n')
    assert identify("Oep Pic Med", "--rules", "rules.toml", "--json").json[0]["category"] == "Dips"


@pytest.mark.parametrize(
    ("answer", "reasons"),
    [(choose(SALSA, "line"), []), (choose(None), ["abstained"]), ("?", ["incomplete_calls"])],
)
def test_a_named_model_reviews_each_match(fake_ollama, answer, reasons):
    fake_ollama.answer = lambda _: answer
    result = identify("Oep Pic Med", "--model", "fake:1b", "--json", OLLAMA_HOST=fake_ollama.host)
    [row] = result.json
    assert (row["title"], row["reasons"], row["verified"]) == (SALSA, reasons, not reasons)
    assert ("invalid_output" in result.stderr) == (answer == "?")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("\n \n", "no line"),
        (b"\x89PNG\r\n\x1a\n\0\0", "PNG"),
        (b"SQLite format 3\0", "database"),
    ],
)
def test_a_bad_line_list_is_a_usage_error(lines, cause):
    result = identify(lines, "--json")
    assert (result.status, result.stdout) == (2, "")
    assert "lines.txt" in result.stderr and cause in result.stderr
