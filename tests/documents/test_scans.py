import io
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image
from pillow_heif import from_pillow

from crossfoot.core import TextOrigin
from crossfoot.documents import read_document, render_pages, text_pdf, text_png
from support.cli import ROOT, run_cli

SCANS = ROOT / "fixtures" / "scans"
FILES = ROOT / "fixtures" / "files"
LINES = ["Sample Stall", "Plums               4.25"]
ROWS = ["Sample Stall", "Plums  4.25"]


def rows_of(document):
    return [row.text for row in document.text.rows]


def small_scan():
    return Image.open(io.BytesIO(text_png(LINES))).crop((0, 50, 520, 200))


def saved(picture, kind, **options):
    encoded = io.BytesIO()
    picture.save(encoded, kind, **options)
    return encoded.getvalue()


def test_every_kind_of_fault_is_read_right():
    result = run_cli("extraction", "invoices", "--dir", SCANS, "--reader", "rules", "--json")
    fields = {(r["name"], name): f for r in result.json["rows"] for name, f in r["fields"].items()}
    assert {key: field["got"] for key, field in fields.items() if not field["ok"]} == {}
    assert len(fields) == 3 * len(list(SCANS.glob("*.json"))) > 0


def test_webp_heic_and_deep_png_are_read_by_their_content_not_their_name():
    heic = io.BytesIO()
    from_pillow(small_scan().convert("RGB")).save(heic)
    deep = small_scan().convert("I").point(lambda value: value * 257).convert("I;16")
    files = [saved(small_scan(), "WEBP"), heic.getvalue(), saved(deep, "PNG")]
    with ThreadPoolExecutor(3) as threads:
        documents = list(threads.map(lambda data: read_document(data, "photo.jpg"), files))
    assert [rows_of(document) for document in documents] == [ROWS] * 3


def test_a_tiff_has_pages():
    blank = Image.new("1", (64, 64), 1)
    document = read_document(saved(blank, "TIFF", save_all=True, append_images=[small_scan()]))
    assert [(row.page, row.text) for row in document.text.rows] == [(2, row) for row in ROWS]


def test_a_pdf_with_a_text_page_and_a_scanned_page():
    both = pypdfium2.PdfDocument(text_pdf(["Covering note"]))
    both.import_pages(pypdfium2.PdfDocument(saved(small_scan(), "PDF", resolution=200)))
    encoded = io.BytesIO()
    both.save(encoded)
    document = read_document(encoded.getvalue())
    assert rows_of(document) == ["Covering note", *ROWS]
    assert [row.page for row in document.text.rows] == [1, 2, 2]
    assert document.text.origin is TextOrigin.OCR
    assert document.reread(document.text.rows[0]) == ()


def test_a_row_of_a_turned_page_is_placed_on_the_picture_and_can_be_read_again():
    data = saved(small_scan().rotate(180), "PNG")
    document = pickle.loads(pickle.dumps(read_document(data)))
    row, place = document.text.rows[1], document.readings[0].places[1]
    assert row.box.y + row.box.height / 2 > 0.5 > place.y + place.height / 2
    assert [again.text for again in document.reread(row)] == [ROWS[1]] * 2
    [crop] = render_pages(data, [1], region=place)
    upright = Image.open(io.BytesIO(crop.data)).rotate(180)
    paper = Image.new("L", (640, 200), 255)
    paper.paste(upright, (40, 80))
    assert rows_of(read_document(saved(paper, "PNG"))) == [ROWS[1]]


@pytest.mark.parametrize("size", [(1, 1), (40_000, 2)])
def test_a_blank_picture_has_no_rows(size):
    assert read_document(saved(Image.new("L", size, 255), "PNG")).text.rows == ()


WATCH = """
import os, sys
def watch(event, arguments):
    if event.startswith("socket."):
        print(event, file=open("seen", "a"))
    if event == "import" and arguments[0] == "onnxruntime":
        print("telemetry off:", os.environ.get("ORT_DISABLE_TELEMETRY"), file=open("seen", "a"))
sys.addaudithook(watch)
"""
READ = """
import sys
from crossfoot.documents import read_document, text_png
document = read_document(text_png(["Plums"]))
print(document.reread(document.text.rows[0])[0].text, {"PIL", "numpy", "cv2"} & set(sys.modules))
"""


def test_ocr_stays_in_its_worker_opens_no_socket_and_turns_telemetry_off_in_time(monkeypatch):
    Path("sitecustomize.py").write_text(WATCH)
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    assert subprocess.check_output([sys.executable, "-c", READ], text=True) == "Plums set()\n"
    assert Path("seen").read_text() == "telemetry off: 1\n"


@pytest.mark.parametrize("kind", ["TIFF", "JPEG", "PNG", "WEBP", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_tag_gives_the_upright_picture(kind, orientation):
    upright = Image.new("RGB", (120, 40), "white")
    upright.paste("black", (0, 0, 30, 20))
    turn = Image.Transpose
    ways = [None, turn.FLIP_LEFT_RIGHT, turn.ROTATE_180, turn.FLIP_TOP_BOTTOM, turn.TRANSPOSE]
    way = [*ways, turn.ROTATE_90, turn.TRANSVERSE, turn.ROTATE_270][orientation - 1]
    stored = upright if way is None else upright.transpose(way)
    exif, data = Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    (from_pillow(stored) if kind == "HEIF" else stored).save(
        data, exif=exif.tobytes(), **({} if kind == "HEIF" else {"format": kind})
    )
    shown = Image.open(io.BytesIO(render_pages(data.getvalue())[0].data)).convert("L")
    assert shown.size == (120, 40)
    assert shown.point(lambda value: value < 128).getbbox() == (0, 0, 30, 20)


def test_every_kind_of_file_is_read_right():
    result = run_cli("extraction", "invoices", "--dir", FILES, "--json")
    assert len(result.json["rows"]) == len(list(FILES.glob("*.json"))) > 0
    assert result.status == 0, result.stdout


def test_a_script_that_ocr_cannot_read_is_noticed():
    assert read_document(FILES / "scan-cyrillic.png").text.illegible
    assert not read_document(text_png(LINES)).text.illegible
