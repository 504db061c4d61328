"""Untrusted files are decoded in workers that have limits, and that end with their parent."""

import contextlib
import signal
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import psutil
import pytest
from attrs import evolve

from crossfoot.core import MIB, Cause, DocumentError, InputError
from crossfoot.documents import (
    _html,
    _mail,
    _pages,
    read_document,
    render_pages,
    text_pdf,
    text_png,
)
from support.pdfs import pdf_with

PDF = text_pdf(["Total   5.00"])


@cache
def bomb():
    """A few kilobytes that unpack, through three filters, to millions of strokes."""
    packed = zlib.compress(zlib.compress(b"0 0 m 9 9 l S " * (4 * MIB), 1)).hex() + ">"
    return pdf_with(packed, stream="/Filter [/ASCIIHexDecode /Fl /Fl]")


def workers(parent=None):
    found = []
    for child in (parent or psutil.Process()).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [child] if "crossfoot.documents" in " ".join(child.cmdline()) else []
    return found


def alive(processes):
    found = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            found += [process] if process.status() != psutil.STATUS_ZOMBIE else []
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_bomb_behind_chained_filters_costs_only_its_own_request():
    with ThreadPoolExecutor(2) as threads:
        refused, read = threads.submit(read_document, bomb()), threads.submit(read_document, PDF)
    assert refused.exception().cause is Cause.SOURCE_TOO_LARGE
    assert read.result().text.text == read_document(PDF).text.text == "Total  5.00"


def test_rendering_has_a_limit_on_memory(monkeypatch):
    monkeypatch.setattr(_pages, "PICTURE", evolve(_pages.PICTURE, memory=64 * MIB))
    with pytest.raises(DocumentError, match="limit of 64 MiB of memory"):
        render_pages(bomb(), [1])


def test_ocr_has_a_limit_on_time(monkeypatch):
    monkeypatch.setattr(_pages, "OCR", evolve(_pages.OCR, seconds=0.05))
    with pytest.raises(DocumentError, match=r"^a.png: .*limit of 0.05 seconds"):
        read_document(text_png(["A line that takes a while"] * 40), "a.png")


@pytest.mark.parametrize(
    ("module", "name", "data"),
    [
        (_html, "a.html", b"<style>" + b"* *," * 100_000 + b"a{color:red}</style>" + b"<b>" * 400),
        (_html, "a.html", b"<div>" * 300_000),
        (_mail, "a.eml", b"Content-Type: text/plain" + b";" * 30_000 + b"\n\nHello"),
    ],
    ids=["selectors", "nesting", "headers"],
)
def test_markup_and_mail_that_are_slow_to_parse_have_a_limit_too(monkeypatch, module, name, data):
    monkeypatch.setattr(module, "TEXT", evolve(module.TEXT, seconds=0.3))
    with pytest.raises(DocumentError, match="seconds"):
        read_document(data, name)


def test_a_worker_that_hangs_is_ended(monkeypatch):
    read_document(PDF)
    stopped = workers()
    monkeypatch.setattr(_pages, "TEXT", evolve(_pages.TEXT, seconds=0.01))
    for worker in stopped:
        worker.suspend()
    with pytest.raises(DocumentError, match="seconds"):
        read_document(PDF)
    assert len(alive(stopped)) == len(stopped) - 1
    for worker in alive(stopped):
        worker.resume()


def test_workers_are_reused_and_replaced_when_they_die():
    read_document(PDF)
    first = workers()
    read_document(text_pdf(["Another"]))
    assert workers() == first != []
    for worker in first:
        worker.kill()
        worker.wait()
    assert read_document(PDF).text.rows


def test_a_python_that_does_not_start_is_no_fault_of_the_document(monkeypatch):
    for worker in workers():
        worker.kill()
        worker.wait()
    monkeypatch.setattr(sys, "executable", "false")
    with pytest.raises(InputError, match=r"sys\.executable"):
        read_document(PDF)


FORKING = """
import os
from crossfoot.documents import read_document, text_pdf
read_document(text_pdf(["before"]))
child = os.fork()
for n in range(50):
    assert read_document(text_pdf([f"{child} {n}"])).text.text == f"{child} {n}"
if child:
    assert os.wait()[1] == 0
"""


def test_a_server_that_forks_shares_no_worker():
    subprocess.run([sys.executable, "-c", FORKING], check=True)


@pytest.mark.parametrize(
    ("app", "command", "ending"),
    [("receipts", "ingest", signal.SIGKILL), ("extraction", "read", signal.SIGINT)],
)
def test_ending_a_command_leaves_no_process_running(app, command, ending):
    Path("inbox").mkdir()
    for n in range(3):
        Path(f"inbox/{n}.png").write_bytes(text_png([f"Line {n} of a long receipt   1.00"] * 150))
    start = f"from crossfoot.{app}.cli import main; main()"
    process = psutil.Popen([sys.executable, "-c", start, command, "inbox"])
    try:
        eventually(lambda: any(child.cpu_times().user > 0.5 for child in workers(process)))
        started = process.children(recursive=True)
        process.send_signal(ending)
        process.wait(60)
    finally:
        if process.poll() is None:
            process.kill()
    eventually(lambda: not alive(started))
