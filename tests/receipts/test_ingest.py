import json
import shutil
import stat
from decimal import Decimal
from pathlib import Path

import pytest

from crossfoot.core import CheckResult
from crossfoot.documents import text_pdf, text_png
from crossfoot.snapshots import ItemSelector, load_evidence, load_receipts
from support.cli import run_cli

GROCER = ["Sample Grocer", "", "RYE BRD     3.98 F", "  2 @ 1.99", "COUPON     -0.50"]
GROCER += ["SUBTOTAL    3.48", "TAX         0.17", "TOTAL       3.65"]
STALL = ["Specimen Stall", "", "PLUMS       2.00", "SUBTOTAL    3.00", "TOTAL       3.00"]


def ingest(folder, database, *options):
    return run_cli("receipts", "ingest", folder, "--into", database, *options)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    home = tmp_path_factory.mktemp("ingest")
    inbox = home / "inbox"
    (inbox / "may").mkdir(parents=True)
    (inbox / "may/grocer.PNG").write_bytes(text_png(GROCER))
    (inbox / "stall.pdf").write_bytes(text_pdf(STALL))
    (inbox / "stall2.pdf").write_bytes(text_pdf(STALL))
    (inbox / "broken\x1b.jpg").write_bytes(b"\xff\xd8\xff")
    (inbox / "._stall.pdf").write_bytes(b"left by macOS")
    (inbox / "notes.docx").write_bytes(b"PK")
    (home / "private.pdf").write_bytes(text_pdf(["Private"]))
    (inbox / "link.pdf").symlink_to(home / "private.pdf")
    return inbox, home / "evidence.sqlite", ingest(inbox, home / "evidence.sqlite", "--json")


def test_good_files_are_stored_once_and_bad_ones_are_named(first_run):
    _, database, result = first_run
    assert result.status == 0
    assert result.json == {
        "added": 2,
        "already_stored": 1,
        "items": 3,
        "items_add_up": 1,
        "total_adds_up": 1,
        "skipped": [
            {"file": "link.pdf", "cause": "source_outside_root"},
            {"file": "broken\x1b.jpg", "cause": "source_unreadable"},
        ],
    }
    assert "the JPEG is damaged" in result.stderr
    assert "\x1b" not in result.stderr
    assert stat.S_IMODE(database.stat().st_mode) == 0o600


def test_an_item_has_its_checks_and_a_reading_from_each_pass(first_run):
    selectors = [
        ItemSelector(receipt_filename="may/grocer.PNG", names=("RYE BRD",)),
        ItemSelector(receipt_filename="stall.pdf", names=("PLUMS",)),
    ]
    bread, plums = load_evidence(f"sqlite:///{first_run[1]}", selectors)
    assert (bread.merchant, bread.quantity) == ("Sample Grocer", "2")
    assert Decimal(bread.unit_cost) == Decimal("1.99")
    assert (bread.line_check, bread.receipt_check) == (CheckResult.PASS, CheckResult.PASS)
    assert plums.receipt_check is CheckResult.FAIL
    assert [reading.variant for reading in bread.readings] == ["page", "roomy", "inked"]
    assert [reading.variant for reading in plums.readings] == ["text-layer"]
    assert all("PLUMS" in reading.text for reading in plums.readings)


def test_running_again_adds_only_new_files(first_run):
    shutil.copytree(first_run[0], "inbox", symlinks=True)
    shutil.copy(first_run[1], "again.sqlite")
    Path("inbox/new.pdf").write_bytes(text_pdf(["A covering note"]))
    assert "1 added, 3 already stored, 2 skipped" in ingest("inbox", "again.sqlite").stdout
    *old, new = load_receipts("sqlite:///again.sqlite")
    assert (new.filename, old) == ("new.pdf", load_receipts(f"sqlite:///{first_run[1]}"))


def test_a_dask_cluster_stores_the_same(first_run):
    from distributed import LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster:
        result = ingest(
            first_run[0], "d.sqlite", "--json", "--scheduler", cluster.scheduler_address
        )
    assert result.json == first_run[2].json
    assert load_receipts("sqlite:///d.sqlite") == load_receipts(f"sqlite:///{first_run[1]}")


@pytest.mark.parametrize(("folder", "words"), [("absent", "not a folder"), (".", "no PDF")])
def test_a_folder_without_scans_is_an_error_and_makes_no_database(folder, words):
    result = ingest(folder, "evidence.sqlite")
    assert (result.status, list(Path().iterdir())) == (2, [])
    assert words in result.stderr


def test_it_fails_when_no_file_can_be_read():
    Path("blank.pdf").write_bytes(text_pdf([]))
    result = ingest(".", "evidence.sqlite")
    assert result.status == 1
    assert "blank.pdf: no text was found" in result.stderr


def test_starter_cases_leave_the_products_open_and_never_overwrite(first_run):
    assert run_cli("receipts", "cases", first_run[1]).status == 0
    path = Path(".receipt-test/cases.json")
    cases = json.loads(path.read_text())["cases"]
    assert [case["id"] for case in cases] == ["stall-plums", "grocer-rye-brd"]
    assert {v for case in cases for k, v in case.items() if k.startswith("expected")} == {None}
    path.write_text("my labels")
    assert run_cli("receipts", "cases", first_run[1]).status == 2
    assert path.read_text() == "my labels"


def test_starter_cases_can_be_evaluated_as_they_are(first_run, fake_ollama):
    inbox, database, _ = first_run
    run_cli("receipts", "cases", database)
    Path("catalog.csv").write_text("title,url\nRye Bread,https://samplegrocer.example/p/1\n")
    first, second = list(fake_ollama.models)[:2]
    result = run_cli(
        *("receipts", "eval", "--baseline", first, "--candidate", second, "--text-only"),
        *("--catalog", "catalog.csv", "--receipt-root", inbox),
        DATABASE_URL=f"sqlite:///{database}",
        OLLAMA_HOST=fake_ollama.host,
    )
    assert result.status == 0, result.stderr
    [report] = Path(".model-evals").glob("*/report.json")
    assert "Rye Bread" in report.read_text()
