import contextlib
import hashlib
import io
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from crossfoot.core import MIB, Cause, DocumentError, InputError
from crossfoot.documents import read_document, render_pages, text_pdf, text_png, verified_source
from support.pdfs import pdf_with

PDF = text_pdf(["Total   5.00"])
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -1 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"


def picture(kind):
    encoded = io.BytesIO()
    Image.linear_gradient("L").resize((32, 32)).save(encoded, kind)
    return encoded.getvalue()


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    real = picture("PNG")
    return real[:12] + header + struct.pack(">I", zlib.crc32(header)) + real[33:]


@pytest.mark.parametrize(
    ("name", "data", "cause", "words"),
    [
        ("empty.pdf", b"", Cause.SOURCE_UNREADABLE, "empty or damaged"),
        ("cut.pdf", PDF[:60], Cause.SOURCE_UNREADABLE, "damaged"),
        ("locked.pdf", pdf_with("", trailer=LOCK), Cause.SOURCE_UNREADABLE, "password"),
        ("cut.png", picture("PNG")[:50], Cause.SOURCE_UNREADABLE, "damaged"),
        ("vast.png", png_claiming(60_000, 60_000), Cause.SOURCE_TOO_LARGE, "pixels"),
        ("sheet.xlsx", b"PK\x03\x04", Cause.SOURCE_UNSUPPORTED, "supported"),
        ("binary.txt", b"\x01\x02\x03\x04\0", Cause.SOURCE_UNSUPPORTED, "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_document_is_named_with_its_cause(name, data, cause, words):
    Path(name).write_bytes(data)
    with pytest.raises(DocumentError, match=f"^{name}: .*{words}") as raised:
        read_document(Path(name))
    assert raised.value.cause is cause


UNDER_A_CAP = """
import pathlib, resource, sys
from crossfoot.core import DocumentError
from crossfoot.documents import read_document
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
for name in sys.argv[1:]:
    try:
        print("truncated" if read_document(pathlib.Path(name)).text.truncated else "read")
    except DocumentError as error:
        print(error.cause)
"""


def test_hostile_sizes_under_a_cap_on_memory_and_time():
    files = {
        "sparse.pdf": (b"", "source_too_large"),
        "pages.pdf": (text_pdf(*[[]] * 5000), "too_many_pages"),
        "one-row.pdf": (text_pdf(["a  " * 10_000]), "read"),
        "vast.png": (png_claiming(30_000, 30_000), "source_too_large"),
        "long.txt": (b"a line of some forty letters, many times\n" * 100_000, "truncated"),
        "nested.html": (b"<table><tr><td>a" * 20_000, "read"),
        "unclosed.html": (b"<a " * 100_000, "read"),
    }
    for name, (data, _) in files.items():
        Path(name).write_bytes(data)
    os.truncate("sparse.pdf", 4096 * MIB)
    output = subprocess.check_output([sys.executable, "-c", UNDER_A_CAP, *files], text=True)
    assert output.split() == [outcome for _, outcome in files.values()]


@settings(max_examples=150)
@given(
    st.sampled_from([PDF, *map(picture, ["PNG", "JPEG", "WEBP", "TIFF"])]),
    st.lists(st.tuples(st.integers(8, 700), st.integers(0, 255)), max_size=6),
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damage_gives_a_picture_or_a_document_error(data, changes):
    damaged = bytearray(data)
    for position, value in changes:
        damaged[position % len(damaged)] = value
    with contextlib.suppress(DocumentError):
        assert render_pages(bytes(damaged), [1], max_pixels=32)[0].data.startswith(b"\xff\xd8")


MARKUP = ["<table>", "</table>", "<tr>", "<td>", "<span>", "</span>", "<pre>", "<dd>", "<p hidden>"]
MARKUP += ["</p>", "<![", "<!--", "&#0;", "&#1;", "&#x110000;", "<", ">", "a", "1", " ", "\n"]


@given(st.lists(st.sampled_from(MARKUP), max_size=30).map("".join))
def test_any_markup_gives_rows_without_empty_cells(markup):
    with contextlib.suppress(DocumentError):
        rows = read_document(markup.encode(), "a.html").text.rows
        assert all(cell.text.strip() for row in rows for cell in row.cells)


@pytest.fixture
def root():
    Path("inbox/may").mkdir(parents=True)
    Path("inbox/may/a.pdf").write_bytes(PDF)
    Path("secret.pdf").write_bytes(PDF)
    Path("inbox/inside.pdf").symlink_to("may/a.pdf")
    Path("inbox/outside.pdf").symlink_to("../secret.pdf")
    Path("inbox/up").symlink_to("..")
    Path("inbox/loop.pdf").symlink_to("loop.pdf")
    os.mkfifo("inbox/pipe.pdf")
    return Path("inbox")


def test_a_source_inside_the_root_with_its_hash(root):
    sha256 = hashlib.sha256(PDF).hexdigest().upper()
    for reference in ("may/a.pdf", "inside.pdf", str(root.resolve() / "may/a.pdf")):
        assert verified_source(root, reference, sha256) == PDF


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("../secret.pdf", Cause.SOURCE_OUTSIDE_ROOT),
        ("{here}/secret.pdf", Cause.SOURCE_OUTSIDE_ROOT),
        ("outside.pdf", Cause.SOURCE_OUTSIDE_ROOT),
        ("up/secret.pdf", Cause.SOURCE_OUTSIDE_ROOT),
        ("absent.pdf", Cause.SOURCE_MISSING),
        ("may/a.pdf", Cause.SOURCE_CHANGED),
        ("may", Cause.SOURCE_UNREADABLE),
        ("loop.pdf", Cause.SOURCE_UNREADABLE),
        ("pipe.pdf", Cause.SOURCE_UNREADABLE),
        ("a\0.pdf", Cause.SOURCE_UNREADABLE),
    ],
)
def test_any_other_source_is_refused(root, reference, cause):
    with pytest.raises(DocumentError) as raised:
        verified_source(root, reference.format(here=Path.cwd()), "0" * 64)
    assert raised.value.cause is cause


def test_a_page_that_does_not_exist():
    with pytest.raises(DocumentError, match="no page 2"):
        render_pages(PDF, [2])


@pytest.mark.parametrize(("module", "extra"), [("pypdfium2", "pdf"), ("rapidocr", "ocr")])
def test_a_missing_extra_says_how_to_add_it(monkeypatch, module, extra):
    data = PDF if extra == "pdf" else text_png(["a"])
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"install .*documents\[{extra}\]"):
        read_document(data)
