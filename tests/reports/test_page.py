"""report.html in a real browser, and users' text in each rendering."""

import json
import os
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.shop import PRODUCTS, Shop, fake_answer, question

HOSTILE = '<img src=x onerror="alert(1)"><script>alert(2)</script>'
# The page itself allows no script, so a second page looks at it through a frame.
PROBE = """
<iframe src="report.html" style="width: 360px; height: 800px; border: 0"></iframe><pre></pre>
<script>
onload = () => {
  const frame = frames[0], page = frame.document, seen = {};
  const all = (selector) => [...page.querySelectorAll(selector)];
  for (const label of all("label").reverse()) {
    label.click();
    seen[label.htmlFor] = all(".case").filter((c) => c.offsetHeight).length;
  }
  all("details").forEach((details) => (details.open = true));
  seen.overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  seen.heading = page.querySelector("h1").textContent;
  seen.scripts = all("script, [onerror]").length;
  seen.sources = all("[src]").map((element) => element.src.slice(0, 15));
  seen.links = all("a").map((a) => a.protocol);
  seen.highlights = all(".scan span").length;
  seen.background = frame.getComputedStyle(page.body).backgroundColor;
  seen.text = page.body.textContent;
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>
"""


def look_at(folder, *flags):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("Chromium is not installed")
    (folder / "probe.html").write_text(PROBE)
    command = [
        *(browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *("--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files"),
        *(f"--user-data-dir={Path('profile').absolute()}", *flags),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *("--dump-dom", (folder / "probe.html").absolute().as_uri()),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return json.loads(unescape(re.search("<pre>(.*?)</pre>", dom, re.DOTALL)[1]))


@pytest.fixture
def run_folder(fake_ollama):
    shop = Shop(fake_ollama)
    shop.cases[0] |= {"id": HOSTILE, "expected_product_name": HOSTILE}
    shop.cases[2]["expected_product_url"] = "javascript:alert(3)"
    shop.save_cases()

    def answer(body):
        line = question(body)["content"]
        if "2b" in body["model"] and "MDW" in line:
            return HOSTILE
        return fake_answer(body, abstain="2b" in body["model"] and "HRBR" in line)

    fake_ollama.answer = answer
    return Path(".model-evals", shop.report()["run_id"])


def test_the_page_filters_fits_a_phone_and_keeps_text_as_text(run_folder):
    seen = look_at(run_folder)
    assert seen["heading"].startswith("Collect more")
    filters = [seen[name] for name in ("all", "regression", "disagreement", "incomplete")]
    assert filters == [3, 2, 1, 1]
    assert (seen["overflow"], seen["scripts"], seen["highlights"]) == (0, 0, len(PRODUCTS))
    assert set(seen["sources"]) == {"data:image/jpeg"}
    assert set(seen["links"]) == {"https:"}
    assert HOSTILE in seen["text"]
    assert "smkd → smoked" in seen["text"].lower()


def test_the_page_follows_dark_mode(run_folder):
    background = look_at(run_folder, "--blink-settings=preferredColorScheme=0")["background"]
    assert max(map(int, re.findall("[0-9]+", background))) < 60


def test_text_is_inert_in_markdown_junit_and_the_terminal(fake_ollama):
    shop = Shop(fake_ollama)
    shop.cases[0]["id"] = "a|b [x](https://a.example) @team <b>\x1b[2J\nnext"
    shop.save_cases()
    fake_ollama.answer = lambda body: fake_answer(body, abstain="2b" in body["model"])
    assert "\x1b" not in shop.run().stdout
    [folder] = Path(".model-evals").glob("2*")
    markdown = (folder / "summary.md").read_text()
    assert markdown.startswith("**Collect more: ")
    for live in ("a|b", "[x]", "https://", "@team", "<b>", "\x1b", "\nnext"):
        assert live not in markdown
    [suite] = ElementTree.parse(folder / "junit.xml").getroot()
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("3", "3", "0")
    assert suite.find("testcase").get("name").startswith("a|b [x]")
