import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from crossfoot.core import Box, InputError, TextOrigin
from crossfoot.documents import read_document, render_pages, text_pdf
from support.pdfs import at, pdf_with


def rows_of(data, name=""):
    return [[cell.text for cell in row.cells] for row in read_document(data, name).text.rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_plain_text_as_editors_save_it(encoding, newline):
    data = "Café Nord\n\n  Total\t9,50 €  \nTo\u200btal   1\n".replace("\n", newline)
    rows = rows_of(data.encode(encoding, "ignore"), "A.TXT")
    assert rows == [["Café Nord"], ["Total", "9,50 €"], ["Total", "1"]]


@pytest.mark.parametrize(
    ("html", "rows"),
    [
        ("<table><tr><td>Total<td><b>9</b>.50<tr><td>Tax<td>1", [["Total", "9.50"], ["Tax", "1"]]),
        ("<tr><td>Net<br>Tax</td><td><p>8</p><p>2</p></td></tr>", [["Net", "8"], ["Tax", "2"]]),
        ("<tr><td>Total<td><table><tr><td>€<td>9</table></tr>", [["Total", "€", "9"]]),
        ("<p>Fish\n   &amp; <i>chips</i></p>next", [["Fish & chips"], ["next"]]),
        ("<div><span>Tax</span><span>1.00</span></div>", [["Tax 1.00"]]),
        ("<span>9</span><span>.50</span>", [["9.50"]]),
        ("<dl><dt>Date</dt><dd>today</dd></dl>", [["Date", "today"]]),
        ("<pre>Tea    2\nBun    3</pre>", [["Tea", "2"], ["Bun", "3"]]),
        ("<title>a</title><style>b</style><script>c</script><!-- d -->e", [["e"]]),
        ('<div style="display: none"><div>Total 1</div>2</div>Total <s>4</s>3', [["Total 3"]]),
        ("<div><p hidden>never closed</div>shown", [["shown"]]),
    ],
)
def test_html_is_read_as_it_is_shown(html, rows):
    assert rows_of(html.encode(), "mail.html") == rows


def test_text_needs_no_heavy_library():
    code = (
        "import sys; from crossfoot.documents import read_document;"
        "read_document(b'<p>a', 'a.html'); read_document(b'a');"
        "print({'PIL', 'pypdfium2', 'numpy', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_rows_follow_the_page_not_the_order_of_drawing():
    content = at(200, 78.5, "2.00") + at(200, 91, "8.00") + at(20, 90, "Net") + at(20, 78, "Tax")
    content += at(20, 150, "Invoice", 24) + at(200, 150, "No. 7")
    assert rows_of(pdf_with(content)) == [["Invoice", "No. 7"], ["Net", "8.00"], ["Tax", "2.00"]]


def test_a_word_in_pieces_is_joined_and_fake_bold_is_read_once():
    content = at(38, 90, "al") + at(20, 90, "Tot") + at(20, 60, "Paid") + at(20.2, 60, "Paid")
    assert rows_of(pdf_with(content)) == [["Total"], ["Paid"]]


def test_what_was_typed_into_a_form_is_read():
    typed = at(2, 5, "5.00")
    field = f"""5 0 obj << /Subtype /Widget /FT /Tx /Rect [150 85 250 105] /F 4
        /AP << /N 6 0 R >> >> endobj
        6 0 obj << /Subtype /Form /BBox [0 0 100 20] /Length {len(typed)} /Resources
        << /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Courier >> >> >> >>
        stream\n{typed}\nendstream endobj"""
    form = {"catalog": "/AcroForm << /Fields [5 0 R] >>", "page": "/Annots [5 0 R]"}
    assert rows_of(pdf_with(at(20, 90, "Total"), objects=field, **form)) == [["Total", "5.00"]]


def test_spaced_out_letters_make_words():
    assert rows_of(pdf_with("5 Tc " + at(20, 90, "INVOICE", 20))) == [["INVOICE"]]
    assert rows_of(text_pdf(["I N V O I C E", "1 2 3 4 5"])) == [["INVOICE"], ["1 2 3 4 5"]]


def test_stamps_and_unseen_text_stay_out_of_rows():
    content = at(20, 90, "Total 5.00") + at(900, 90, "off the page")
    content += "BT /F1 10 Tf .7 .7 -.7 .7 100 80 Tm (COPY) Tj ET "
    content += "BT /F1 10 Tf 0 1 -1 0 290 80 Tm (margin) Tj ET "
    content += "3 Tr " + at(150, 90, "invisible")
    assert rows_of(pdf_with(content)) == [["Total 5.00"], ["margin"]]


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("matrix", ["1 0 0 1 0 0", "0 1 -1 0 250 0", "-1 0 0 -1 300 200"])
def test_a_turned_page_reads_the_same_and_its_rows_are_placed_on_the_ink(rotate, matrix):
    content = f"{matrix} cm " + at(40, 150, "Total") + at(120, 150, "5.00")
    data = pdf_with(content, page=f"/Rotate {rotate} /CropBox [10 20 290 190]")
    assert rows_of(data) == [["Total", "5.00"]]
    [place] = read_document(data).readings[0].places
    picture = Image.open(io.BytesIO(render_pages(data, [1])[0].data)).convert("L")
    left, top, right, bottom = picture.point(lambda value: value < 128).getbbox()
    ink = [left / picture.width, top / picture.height]
    ink += [right / picture.width, bottom / picture.height]
    edges = [place.x, place.y, place.x + place.width, place.y + place.height]
    assert ink == pytest.approx(edges, abs=0.02)


WORDS = st.text("abcXYZ019.,()\\€é", min_size=1, max_size=8)
TABLES = st.lists(st.lists(WORDS, min_size=1, max_size=4), min_size=1, max_size=6)


@settings(max_examples=50)
@given(TABLES)
def test_a_written_table_is_read_back(table):
    data = text_pdf(["   ".join(f"{word:>9}" for word in row) for row in table])
    assert rows_of(data) == table
    assert read_document(data).text.origin is TextOrigin.PDF


def test_a_letter_that_the_font_lacks_is_refused():
    with pytest.raises(InputError, match="no '円'"):
        text_pdf(["100円"])


def test_many_threads_read_and_render_pdfs():
    def work(number):
        data = text_pdf([f"Receipt {number}"])
        return rows_of(data), len(render_pages(data, [1], max_pixels=64))

    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(work, range(100)))
    assert results == [([[f"Receipt {number}"]], 1) for number in range(100)]


def test_an_image_is_named_by_what_it_shows_and_keeps_to_its_size():
    data = text_pdf(["one"], ["two"])
    images = [
        *render_pages(data, [1, 2]),
        *render_pages(data, [1], max_pixels=100),
        *render_pages(data, [1], region=Box(x=0, y=0, width=1, height=0.25)),
        *render_pages(text_pdf(["other"]), [1]),
    ]
    assert len({image.key for image in images}) == 5
    assert render_pages(data, [2])[0].key == images[1].key
    whole, _, small, strip, _ = (Image.open(io.BytesIO(image.data)) for image in images)
    assert max(small.size) == 100
    assert strip.size == (whole.width, whole.height // 4)


def test_a_rendered_photo_is_upright_and_has_no_metadata():
    exif, photo = Image.Exif(), io.BytesIO()
    exif[0x0112], exif[0x010E] = 6, "secret place"
    Image.new("RGB", (80, 40)).save(photo, "JPEG", exif=exif, comment="secret note")
    [image] = render_pages(photo.getvalue(), [1])
    assert Image.open(io.BytesIO(image.data)).size == (40, 80)
    assert b"secret" not in image.data
