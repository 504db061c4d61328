"""A canary key, quoted back by a fake service, must reach no message, log or file."""

import base64
import logging
import traceback
from datetime import date
from urllib.parse import quote

import httpx
import pytest

from crossfoot.core import CrossfootError, Query
from crossfoot.search import Brave, SearXNG
from crossfoot.transport import Clairic, ModelServer, Recordings
from support.asking import ask, cause_of

KEY = "sk-canary/0123&456789"
FORMS = [KEY, KEY[:14], quote(KEY, safe=""), base64.b64encode(KEY.encode()).decode()]
QUOTED = " ".join(FORMS)
QUERY = Query(text="milk", site="shop.example")


def assert_no_trace(text):
    assert "canary" not in text
    assert FORMS[-1] not in text


def everything_said(action):
    try:
        return repr(action())
    except CrossfootError as error:
        return "".join(traceback.format_exception(error)) + repr(error.failure)


@pytest.mark.parametrize("path", ["/api/tags", "/api/version", "/api/show", "/api/chat"])
@pytest.mark.parametrize(
    "reply",
    [
        *(f'HTTP/1.1 {status} No\r\n\r\n{{"error": "{QUOTED}"}}' for status in (400, 401, 500)),
        f'HTTP/1.1 200 OK\r\n\r\n{{"{QUOTED}": 1, "{QUOTED}": 2}}',
        f"HTTP/1.1 302 Found\r\nLocation: /{QUOTED}\r\n\r\n",
        f"{QUOTED}\r\n\r\n",
    ],
    ids=range(6),
)
def test_a_model_server_s_error(fake_ollama, tmp_path, monkeypatch, path, reply):
    def quote_the_key(handler):
        handler.wfile.write(reply.encode())
        handler.close_connection = True

    monkeypatch.setattr("time.sleep", lambda seconds: None)
    fake_ollama.routes[path] = quote_the_key
    with ModelServer(fake_ollama.host, api_key=KEY) as server:
        said = everything_said(
            lambda: Recordings(tmp_path).record(server.model("fake:1b")).chat(ask())
        )
    assert "The model server" in said
    assert_no_trace(said + "".join(file.read_text() for file in tmp_path.iterdir()))


def test_a_model_server_s_answer(fake_ollama, tmp_path):
    fake_ollama.version = f"0.24.0 for {KEY}"
    fake_ollama.answer = lambda body: f"Bearer {KEY}"
    with ModelServer(fake_ollama.host, api_key=KEY) as server:
        reply = Recordings(tmp_path).record(server.model("fake:1b")).chat(ask())
    assert reply.text == "Bearer [key]"
    assert_no_trace((tmp_path / "calls.jsonl").read_text())


def test_a_refused_key_names_its_setting(server, fake_ollama):
    fake_ollama.routes["/api/tags"] = lambda handler: handler.send_json(401, {})
    assert "MODEL_API_KEY" in cause_of(lambda: server.model("fake:1b")).remedy


@pytest.mark.parametrize("status", [200, 400, 401, 422, 500])
def test_the_other_services(caplog, status):
    caplog.set_level(logging.DEBUG)
    found = {"results": [{"title": KEY, "url": "https://shop.example/1", "content": KEY}]}
    body = found | {"web": found, "success": True, "result": {"vendor": KEY}}
    fake = httpx.MockTransport(lambda request: httpx.Response(status, json=body))
    searxng = f"https://me:{quote(KEY, safe='')}@search.example"
    clairic = Clairic(account_id="a", token=KEY, transport=fake)
    for action in (
        lambda: Brave(KEY, transport=fake).search(QUERY),
        lambda: SearXNG(searxng, transport=fake).search(QUERY),
        lambda: clairic.fill({}, date(2024, 5, 2)),
    ):
        assert_no_trace(everything_said(action) + caplog.text)


def test_a_login_in_searxng_s_address_is_sent_as_a_header():
    seen = []
    fake = httpx.MockTransport(
        lambda r: seen.append(r) or httpx.Response(200, json={"results": []})
    )
    SearXNG("me:p%40ss@search.example:8080", transport=fake).search(QUERY)
    assert seen[0].headers["authorization"] == f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    assert str(seen[0].url).startswith("http://search.example:8080/search?")
