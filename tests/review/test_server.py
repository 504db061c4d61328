import os
import socket
import subprocess
import sys
from pathlib import Path
from unittest import mock

import httpx
import psutil
import pytest

from support.cli import ROOT, run_cli


@pytest.fixture
def folder():
    Path("in").mkdir()
    Path("in/a.txt").write_text("TEXTCANARY Ltd\nTotal  EUR 5.00\n")
    return "in"


def test_only_the_printed_address_is_answered(review, folder):
    running = review("extraction", folder)
    [listener] = psutil.Process(running.process.pid).net_connections()
    assert listener.laddr.ip == "127.0.0.1"
    page, token = running.get(), {"token": running.token}
    assert "TEXTCANARY" in page.text
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none';")
    assert (page.headers["Cache-Control"], page.headers.get("Set-Cookie")) == ("no-store", None)
    for path in "/", "/case/0", "/case/0/picture/0", "/overview", "/style.css":
        for params, headers in (
            ({}, {}),
            ({"token": "é" + running.token[1:]}, {}),
            (token, {"Host": "shop.example"}),
            (token, {"Origin": "http://shop.example"}),
        ):
            refused = running.client.get(path, params=params, headers=headers)
            assert refused.status_code == 403 and "CANARY" not in refused.text
    for origin in "null", "http://127.0.0.1:1":
        running.client.headers["Origin"] = origin
        assert running.answer(page).status_code == 403
    assert not Path("in/a.json").exists()
    running.client.headers["Origin"] = running.origin
    for path in "/case/1", "/case/0/picture/0", "/in/a.txt", "/static/a.txt":
        assert running.get(path).status_code == 404
    assert running.answer(page).status_code == 200
    Path("in/a.json").write_text('{"TEXTCANARY": 1}')
    assert "Mend it, and reload" in running.get("/case/0").text
    printed = running.stop()
    assert running.process.returncode == 0
    assert "CANARY" not in printed and printed.count(running.token) == 1


def test_a_port_that_is_taken_is_named(folder):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1]
        result = run_cli("extraction", "review", folder, "--port", port)
    assert result.status == 2 and f"Cannot listen on port {port}" in result.stderr


def test_the_bundled_example_is_shown_and_never_changed(review):
    run_cli("extraction", "invoices", "--output", ".model-evals")
    fixtures = {path: path.read_bytes() for path in ROOT.glob("fixtures/invoices/*.json")}
    running = review("extraction")
    refused = running.answer(running.get("/case/0"), vendor="Another")
    assert refused.status_code == 422 and "bundled example" in refused.text
    assert fixtures == {path: path.read_bytes() for path in fixtures}


@pytest.mark.parametrize("app", ["receipts", "extraction"])
def test_what_is_missing_is_named(app):
    nothing = run_cli(app, "review")
    assert nothing.status == 2 and "run 'latest', here or in .model-evals" in nothing.stderr
    with mock.patch("crossfoot.core._errors.find_spec", return_value=None):
        assert f"crossfoot-{app}[review]" in run_cli(app, "review").stderr


def test_a_terminal_opens_the_browser_with_an_address_that_works_once(folder, monkeypatch):
    os.mkfifo("opened")
    Path("fake-browser").write_text('#!/bin/sh\necho "$1" > opened\n')
    Path("fake-browser").chmod(0o700)
    monkeypatch.setenv("BROWSER", "./fake-browser")
    ours, terminal = os.openpty()
    main = "from crossfoot.extraction.cli import main; main()"
    with subprocess.Popen(
        [sys.executable, "-c", main, "review", folder], stdout=terminal
    ) as process:
        try:
            os.close(terminal)
            assert os.read(ours, 4) == b"Open"
            address = Path("opened").read_text().strip()
            first, second = (
                httpx.get(address, follow_redirects=True, trust_env=False) for _ in range(2)
            )
        finally:
            process.kill()
            os.close(ours)
    assert "TEXTCANARY" in first.text and second.status_code == 403
