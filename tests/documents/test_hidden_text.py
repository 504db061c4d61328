"""Only what a person sees is read, and raised cents stay cents."""

import pytest

from crossfoot.core import TextOrigin
from crossfoot.documents import read_document
from support.pdfs import at, pdf_with

KEPT = at(20, 150, "Total 5.00")
OLD = at(20, 90, "Date 1 May")
PATCH = "q 1 g 15 85 200 16 re f Q "
BAND = "q 0 0 .3 rg 15 85 200 16 re f Q "
WHITE_PICTURE = "q 90 0 0 16 15 85 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID ff> EI Q "
BARS = "".join(f"{x} 90 1 7 re f " for x in range(20, 80, 3))
RESOURCES = """/ExtGState << /Clear << /ca 0 >> /Marker << /ca 0.4 >> >>
    /Properties << /Off 5 0 R >> /XObject << /Form 6 0 R >>"""


def pdf(content, form="", page=""):
    objects = f"""5 0 obj << /Type /OCG /Name (Old) >> endobj
        6 0 obj << /Subtype /Form /BBox [0 0 300 200] /Length {len(form)} >>
        stream\n{form}\nendstream endobj"""
    layers = "/OCProperties << /OCGs [5 0 R] /D << /OFF [5 0 R] >> >>"
    return pdf_with(content, catalog=layers, page=page, resources=RESOURCES, objects=objects)


def lines_of(data, name=""):
    return read_document(data, name).text.text.splitlines()


HIDDEN_IN_A_PDF = {
    "white": f"1 g {OLD}",
    "nearly white": f".99 .98 .99 rg {OLD}",
    "white in CMYK": f"0 0 0 0 k {OLD}",
    "the colour of its band": f"{BAND} 0 0 .3 rg {OLD}",
    "white across a rule": f"15 93 m 200 93 l S 1 g {OLD}",
    "white across an upright rule": f"30 80 m 30 110 l S 1 g {OLD}",
    "transparent": f"/Clear gs {OLD}",
    "covered": OLD + PATCH,
    "covered but for its tails": at(20, 90, "paying July") + "1 g 15 90 200 12 re f",
    "blacked out": OLD + BAND,
    "under a picture": OLD + WHITE_PICTURE,
    "clipped": f"0 0 10 10 re W n {OLD}",
    "on a layer that is off": f"/OC /Off BDC {OLD} EMC",
    "tiny": at(20, 90, "Date 1 May", 1),
    "invisible": f"3 Tr {OLD}",
    "a stencil for nothing": f"7 Tr {OLD}",
    "off the page": at(-500, 90, "Date 1 May"),
    "white before a figure": "1 g " + at(50, 150, "9"),
    "white under other text": "1 g " + at(23, 151, "Date 1 May"),
}


@pytest.mark.parametrize("content", HIDDEN_IN_A_PDF.values(), ids=HIDDEN_IN_A_PDF)
@pytest.mark.parametrize("page", ["", "/Rotate 90 /CropBox [5 20 290 190]"])
def test_hidden_pdf_text_is_left_out(content, page):
    assert lines_of(pdf(f"q {content} Q {KEPT}", page=page)) == ["Total 5.00"]
    assert lines_of(pdf(f"/Form Do {KEPT}", form=content, page=page)) == ["Total 5.00"]


SEEN_IN_A_PDF = {
    "white on a dark band": f"{BAND} 1 g {OLD}",
    "light grey": f".85 g {OLD}",
    "red on a green as bright": f"q 0 .51 0 rg 15 85 200 16 re f Q 1 0 0 rg {OLD}",
    "under a marker pen": f"{OLD} /Marker gs 1 1 0 rg 15 85 200 16 re f",
    "outlined": f"1 g 1 Tr {OLD}",
    "with one letter nearly lost": at(20, 90, "Date 1 Ma") + ".97 g " + at(74, 90, "y"),
    "small print": at(20, 90, "Date 1 May", 4),
    "drawn twice": OLD + OLD,
    "drawn again a little lower": OLD + at(0, 0, " ") * 9 + at(20.4, 89.4, "Date 1 May"),
    "typed over a patch": at(20, 90, "Date 9 July") + PATCH + OLD,
    "typed again over a patch": OLD + PATCH + OLD,
    "with a white shadow": f"q 1 g {at(20.5, 89.5, 'Date 1 May')} Q {OLD}",
    "spaced out": f"1.6 Tc -3 Tw {OLD}",
}


@pytest.mark.parametrize("content", SEEN_IN_A_PDF.values(), ids=SEEN_IN_A_PDF)
def test_visible_pdf_text_is_read_once(content):
    assert lines_of(pdf(f"q {content} Q {KEPT}")) == ["Total 5.00", "Date 1 May"]


@pytest.mark.parametrize("spacing", [1.8, 2.6, 3.2])
def test_widely_spaced_text_keeps_every_letter_and_stays_one_cell(spacing):
    content = f"q {spacing} Tc {at(20, 90, 'Lilac Circle Ltd')} Q {KEPT}"
    assert lines_of(pdf(content))[1:] == ["Lilac Circle Ltd"]


@pytest.mark.parametrize("heading", [f"7 Tr {OLD} {BAND}", f"{BARS} /Clear gs {OLD}"])
def test_a_heading_that_is_drawn_as_a_shape_is_read(heading):
    assert lines_of(pdf(f"q {heading} Q {KEPT}"))[1:] == ["Date 1 May"]


def test_a_faint_point_that_is_drawn_by_itself_stays_in_its_amount():
    pieces = at(20, 90, "12", 6) + at(27.2, 90, ".", 6) + at(30.8, 90, "50", 6)
    assert lines_of(pdf(f".8 g {pieces}")) == ["12.50"]


@pytest.mark.parametrize("layer", ["3 Tr {text} {picture}", "{text} {picture}"])
def test_a_scan_is_read_from_its_picture_and_not_from_the_scanners_text(layer):
    picture = WHITE_PICTURE.replace("90 0 0 16 15 85", "300 0 0 200 0 0")
    text = read_document(pdf(layer.format(text=KEPT, picture=picture))).text
    assert (text.origin, text.rows) == (TextOrigin.OCR, ())


def test_stamps_are_kept_apart_from_the_rows():
    slanting = "BT /F1 30 Tf .7 .7 -.7 .7 100 40 Tm (NOT PAID) Tj ET "
    stamp = "/Annots [<< /Subtype /Stamp /Name /SBVoid /Rect [200 10 290 40] >>]"
    text = read_document(pdf(KEPT + slanting, page=stamp)).text
    assert (text.text, text.stamps) == ("Total 5.00", ("NOT PAID", "Void"))


@pytest.mark.parametrize(
    ("figure", "after", "read"),
    [
        ("59", at(32, 93, "99", 6), "59⁹⁹"),
        ("59", at(34, 94, "99", 6), "59⁹⁹"),
        ("59", at(32, 90, "99", 6), "59⁹⁹"),
        ("59", at(32, 93, "99"), "59⁹⁹"),
        ("59", at(32, 93, "9", 6) + at(35.6, 93, "9", 6), "59⁹⁹"),
        ("59", at(32, 90, "99"), "5999"),
        ("59", at(35, 90, "17", 6), "59 17"),
        ("5.", at(32, 93, "99", 6), "5.99"),
        ("5.00", at(44, 93, "1", 6), "5.00¹"),
        ("21", at(32, 93, "st", 6), "21st"),
    ],
)
def test_raised_digits_in_a_pdf(figure, after, read):
    assert lines_of(pdf(at(20, 90, figure) + after)) == [read]
    assert lines_of(pdf(after + KEPT + at(20, 90, figure))) == ["Total 5.00", read]


def page(sheet, body):
    return f"<!doctype html><style>{sheet}</style>{body}<p>Total 5.00".encode()


@pytest.mark.parametrize(
    "style",
    [
        *("display: none", "DISPLAY:NONE!important", "visibility:hidden", "opacity:0"),
        *("font-size:0", "font-size:1px", "font:0/0 a", "color:#FFF", "color:transparent"),
        *("color:rgb(254, 254, 254)", "color:rgba(0,0,0,0)", "color:navy;background:navy"),
        *("max-height:0;overflow:hidden", "position:absolute;left:-9999px", "text-indent:-999em"),
        *("position:absolute;clip:rect(0 0 0 0)", "clip-path:inset(50%)", "transform:scale(0)"),
        "text-decoration:line-through",
    ],
)
def test_html_that_a_style_hides_is_left_out(style):
    inline = page("", f'<div style="{style}"><p>Date 1 May</div>')
    by_rule = page(f"/* }} */ h1, body > .old {{ {style} }}", "<div class=old><p>Date 1 May</div>")
    assert lines_of(inline, "a.html") == lines_of(by_rule, "a.html") == ["Total 5.00"]


@pytest.mark.parametrize(
    ("sheet", "body", "is_seen"),
    [
        ("", "<p hidden>@", False),
        ("", "<details>@</details>", True),
        ("", "<dialog>@</dialog>", False),
        ("", "<font color=white>@</font>", False),
        ("", "<table><td bgcolor=#003366><font color=white>@</font></table>", True),
        ("div{background:#222} div p{color:white}", "<div><p>@</div>", True),
        ("div{background:url(a.png);color:#fff}", "<div>@</div>", True),
        ("div{color:#fff}", "<link rel=stylesheet href=a.css><div class=band>@</div>", True),
        ("div{font-size:0} b{font-size:14px}", "<div><b>@</b></div>", True),
        ("div{visibility:hidden} b{visibility:visible}", "<div>a<b>@</b></div>", True),
        ("div{height:0}", "<div>@</div>", True),
        ("#a{display:block} .b{display:none}", "<div id=a class=b>@</div>", True),
        (".b{display:none}", "<div class=b style='display:block'>@</div>", True),
        (".b{display:none !important}", "<div class=b style='display:block'>@</div>", False),
        ("@media (max-width: 600px) { div {display:none} }", "<div>@</div>", True),
        ("@media screen and (min-width:40em){div{display:none}}", "<div>@</div>", False),
        ("@media print { div {display:none} }", "<div>@</div>", True),
        ("div:hover, div::after, div:nonsense( {display:none}", "<div>@</div>", True),
    ],
)
def test_styles_cascade_as_on_a_screen(sheet, body, is_seen):
    lines = lines_of(page(sheet, body.replace("@", "Date")), "a.html")
    assert lines == ["Date"] * is_seen + ["Total 5.00"]


@pytest.mark.parametrize(
    ("html", "read"),
    [
        ("£59<sup>99</sup>", "£59⁹⁹"),
        ("59 <sup> 99</sup> €", "59⁹⁹ €"),
        ("<b>1.259</b><small>99 €</small>", "1.259⁹⁹ €"),
        ("<style>i{font-size:60%}</style>59<i>99</i>", "59⁹⁹"),
        ("59<span style='vertical-align:super'>99</span>", "59⁹⁹"),
        ("<span>59</span><span class=price-fraction>99</span>", "59⁹⁹"),
        ("59.<sup>99</sup>", "59.99"),
        ("5.00<sup>1</sup>", "5.00¹"),
        ("21<sup>st</sup>", "21st"),
        ("<span style='font-size:9pt'>20</span><span style='font-size:9pt'>26</span>", "2026"),
        ("Invoice 2041 <small>17 March 2026</small>", "Invoice 2041 17 March 2026"),
    ],
)
def test_raised_digits_in_html(html, read):
    assert lines_of(html.encode(), "a.html") == [read]


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ('<meta charset="iso-8859-2">', "iso-8859-2", "Łódź"),
        ("<meta charset=ISO-8859-1>", "cp1252", "9 €"),
        (
            "<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'>",
            "cp932",
            "請求書",
        ),
        ('<?xml version="1.0" encoding="windows-1251"?>', "cp1251", "Счёт"),
        ("<!-- <meta charset=koi8-r> --><meta charset=iso-8859-15>", "iso-8859-15", "9 €"),
        ("<meta charset=windows-1252>", "utf-8", "Café"),
        ("<meta charset=windows-1252>", "utf-16", "Café"),
        ("<meta charset=punycode>", "utf-8", "Tea"),
    ],
)
def test_a_page_is_decoded_as_it_declares_unless_it_was_saved_again(declaration, encoding, text):
    assert lines_of(f"{declaration}<p>{text}".encode(encoding), "a.html") == [text]
