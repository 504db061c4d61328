import asyncio
import json
import re
import shutil
from pathlib import Path

import attrs
import httpx
import pytest

from crossfoot.core import write_private
from crossfoot.documents import text_pdf
from crossfoot.runner import Settings
from support import reference
from support.cli import ROOT, run_cli
from support.shop import PRODUCTS, Shop, fake_answer

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LIBRARY = ROOT / "docs" / "library.md"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run_examples(page):
    namespace = {}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), namespace)
    return namespace


@pytest.fixture
def api(fake_ollama, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", Shop(fake_ollama).database_url)
    monkeypatch.setenv("OLLAMA_HOST", fake_ollama.host)
    for suite, keys in (
        ("offers", 'model = "fake:1b"'),
        ("receipts", 'model = "fake:1b"'),
        ("invoices", ""),
    ):
        write_private(Path("deploy", suite, "profile.toml"), keys)
    shutil.move("in box", "inbox")
    example = run_examples(LIBRARY)
    with example["server"]:
        yield httpx.AsyncClient(
            transport=httpx.ASGITransport(example["app"]), base_url="http://api"
        )


def test_the_handlers_give_each_thread_its_own_answer(api, fake_ollama):
    def answer(body):
        if "items" not in body["format"]["properties"]:
            return fake_answer(body)
        price = re.search("[0-9]+k", body["messages"][-1]["content"])[0]
        return json.dumps({"items": [{"price": price}]})

    async def requests(number):
        line = list(PRODUCTS)[number % len(PRODUCTS)]
        pdf = text_pdf(["Example Supplies Ltd", f"Total  EUR {number}.00"])
        [offer] = (await api.post("/offers", json={"message": f"phone @ {number}k"})).json()[
            "items"
        ]
        invoice = (await api.post("/invoices/a.pdf", content=pdf)).json()
        found = (await api.get("/products", params={"receipt": "0.pdf", "item": line})).json()
        assert offer["values"] == {"price": number * 1000}
        assert invoice["fields"]["total_minor"] == number * 100
        assert found["product"]["title"] == PRODUCTS[line]

    async def at_once():
        # FastAPI runs each synchronous handler on a thread of its pool.
        await asyncio.gather(*map(requests, range(1, 25)))

    fake_ollama.answer = answer
    asyncio.run(at_once())


def test_the_handlers_turn_errors_into_causes(api, fake_ollama):
    fake_ollama.answer = lambda body: (503, {"error": "busy"})
    busy = asyncio.run(api.post("/offers", json={"message": "phone"}))
    broken = asyncio.run(api.post("/invoices/a.pdf", content=b"%PDF-1.7 broken"))
    assert (busy.status_code, busy.json()) == (503, {"cause": "server_error"})
    assert (broken.status_code, broken.json()) == (422, {"cause": "source_unreadable"})


def test_only_the_library_page_has_python_examples():
    assert [page for page in PAGES if blocks(page, "python")] == [LIBRARY]


def test_the_readme_shows_what_the_example_prints():
    printed = run_cli("receipts", "eval").stdout.splitlines()
    shown = blocks(ROOT / "README.md", "text")[0].splitlines()
    assert [line for line in shown if line not in printed] == []


def test_the_reference_is_current():
    page = reference.PAGE.read_text()
    assert page == reference.current_page(), "run: just reference"
    assert [key for key in attrs.fields_dict(Settings) if f"`{key.upper()}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
