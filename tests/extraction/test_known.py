import json

import pytest

from crossfoot.core import InputError
from crossfoot.documents import text_png
from crossfoot.extraction.invoicing import known
from crossfoot.invoices import read_invoice

NAME = "Bright & Daughters Ltd"


def receipt(total):
    return f"ELMWAY STORES\n3 Kiln Road, Derby DE1 2AB\n14/05/2026 10:20\nTotal  {total}.00"


def confirm_in(folder, name, content, **expected):
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(content)
    (folder / name).with_suffix(".json").write_text(json.dumps({"expected": expected}))


def test_the_fixtures_of_a_folder_make_their_sellers_known(tmp_path):
    confirm_in(tmp_path / "may", "a.txt", receipt(5).encode(), vendor=[NAME, "Bright"])
    (tmp_path / "not-yet-confirmed.txt").write_text(receipt(7))

    sellers = known.load_known(tmp_path)

    assert read_invoice(receipt(9), known=sellers).vendor.value == NAME
    assert sorted(path.name for path in tmp_path.iterdir()) == ["may", "not-yet-confirmed.txt"]


def test_a_folder_may_be_empty_but_not_missing_or_broken(tmp_path):
    assert known.load_known(tmp_path).documents == ()
    with pytest.raises(InputError, match="absent"):
        known.load_known(tmp_path / "absent")

    confirm_in(tmp_path, "a.txt", b"Elmway", total_minor="12.50")
    with pytest.raises(InputError, match=r"a\.json"):
        known.load_known(tmp_path)


def test_a_scan_is_read_once_and_its_text_goes_with_it(tmp_path, monkeypatch):
    confirm_in(tmp_path, "a.png", text_png(receipt(5).splitlines()), vendor=NAME)
    first = known.load_known(tmp_path)
    [cached] = (tmp_path / ".crossfoot-ocr").glob("*.json")

    monkeypatch.setattr(known, "read_document", None)
    assert known.load_known(tmp_path).documents == first.documents
    assert read_invoice(receipt(9), known=first).vendor.value == NAME
    assert cached.stat().st_mode & 0o077 == 0

    for name in ("a.png", "a.json"):
        (tmp_path / name).unlink()
    known.load_known(tmp_path)
    assert not cached.exists()
