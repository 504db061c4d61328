import contextlib
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from crossfoot.core import Cause, DocumentError
from crossfoot.documents import documents_in, read_document, text_pdf
from support.bills import UBL, filled, mail

PDF = text_pdf(["Total 5.00"])
RECEIPT = "Sample Stall\nDate: 2026-04-23\nTotal  5.00"


def picture(width, height):
    encoded = io.BytesIO()
    Image.new("L", (width, height), 255).save(encoded, "PNG")
    return encoded.getvalue()


def names_in(message):
    return [file.name for file in documents_in(message.as_bytes(), "m.eml")]


def text_of(message):
    return read_document(message.as_bytes(), "m.eml").text.text


def test_each_attachment_is_a_document_named_after_its_mail():
    attached = [("a.pdf", PDF), ("..\\a.pdf", PDF), ("b.xml", filled(UBL).encode())]
    attached += [("scan", picture(600, 900)), ("logo.png", picture(180, 60)), ("c.docx", b"PK")]
    message = mail("Hello", *attached)
    message.add_attachment(b"0", "application", "pkcs7-signature", filename="smime.p7s")
    own_names = ["a.pdf", "2/a.pdf", "b.xml", "scan", "c.docx"]
    assert names_in(message) == [f"m.eml/{name}" for name in own_names]
    first, *_, unknown = documents_in(message.as_bytes(), "m.eml")
    assert (first.data, first.has_pages, first.read().text.text) == (PDF, True, "Total 5.00")
    with pytest.raises(DocumentError, match=r"^m\.eml/c\.docx: not a supported kind"):
        unknown.read()
    with pytest.raises(DocumentError, match=r"^m\.eml: the mail holds 5 documents"):
        text_of(message)


def test_without_an_attached_document_the_body_is_read():
    assert text_of(mail(RECEIPT, ("logo.png", picture(180, 60)))) == RECEIPT
    assert names_in(mail(RECEIPT, ("c.docx", b"PK"))) == ["m.eml", "m.eml/c.docx"]
    assert text_of(mail("Open this in a browser", html="<table><td>Total<td>5.00")) == "Total  5.00"


@pytest.mark.parametrize(
    ("words", "size", "name"),
    [
        ("From lunch", (600, 900), "m.eml/photo.png"),
        ("From lunch", (1200, 300), "m.eml"),
        ("Total 5.00", (600, 900), "m.eml"),
    ],
)
def test_a_picture_in_the_body_is_the_document_only_if_the_body_is_not(words, size, name):
    message = mail("", html=f"<p>{words}<img src=cid:1>")
    options = {"cid": "<1>", "filename": "photo.png", "disposition": "inline"}
    message.get_body().add_related(picture(*size), "image", "png", **options)
    assert names_in(message) == [name]


def test_a_stray_byte_in_the_body_costs_nothing():
    assert text_of(mail("Hello\0", ("a.pdf", PDF))) == "Total 5.00"
    assert text_of(mail(f"{RECEIPT}\0")) == RECEIPT


def test_mail_within_mail_is_opened():
    assert text_of(mail("FYI", mail("FYI", mail("Hello", ("a.pdf", PDF))))) == "Total 5.00"
    assert text_of(mail("FYI", ("first.eml", mail(RECEIPT).as_bytes()))) == RECEIPT
    both = mail("FYI", mail(RECEIPT), mail("Hello", ("a.pdf", PDF)))
    assert names_in(both) == ["m.eml/attached mail", "m.eml/a.pdf"]


NOTE = "Please book this.\nExample Tea Rooms Ltd\n\n"
GMAIL = (
    "----- Forwarded message -----\nFrom: A <a@a.example>\nDate: 2 May 2026\nSubject: R\nTo: b\n"
)
OUTLOOK = "Von: A <a@a.example>\nGesendet: 2. Mai 2026\nAn: b\nBetreff: R\n"
APPLE = "Begin forwarded message:\nFrom: A\nSubject: R\nDate: 2 May 2026\nTo: b\n\n"


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Lunch", NOTE + GMAIL + RECEIPT),
        ("WG: R", NOTE + OUTLOOK + RECEIPT),
        ("Fwd: WG: R", NOTE + GMAIL + NOTE + OUTLOOK + RECEIPT),
        ("Fwd: R", NOTE + "> " + (APPLE + RECEIPT).replace("\n", "\n> ") + "\n" + NOTE),
    ],
)
def test_what_a_forwarder_added_is_left_out(subject, body):
    assert text_of(mail(body, subject=subject)) == RECEIPT
    assert text_of(mail("", subject=subject, html=f"<pre>{body}")) == RECEIPT


def test_an_invoice_keeps_its_own_headings_and_date():
    for invoice in ("From: Sample Stall\nSubject: Plums\nTotal 5.00", "Date: 2026-04-23\nTotal 5"):
        assert text_of(mail(f"{NOTE}{GMAIL}\n{invoice}", subject="Fwd: R")) == invoice


def test_a_reply_keeps_what_stands_above_the_quoted_mail():
    assert text_of(mail(f"{RECEIPT}\n{OUTLOOK}Send it", subject="AW: R")).startswith(RECEIPT)


SAVED_PAGE = b"""From: <Saved by Blink>
MIME-Version: 1.0
Content-Type: multipart/related; type="text/html"; boundary="b"

--b
Content-Type: text/html
Content-Transfer-Encoding: quoted-printable
Content-Location: https://shop.example/order

<meta charset=3Diso-8859-2><link rel=3Dstylesheet href=3D"cid:css-1">
<p>=A3=F3d=BC<p class=3Dold>Total 9.00<p>Total 5.00
--b
Content-Type: text/css
Content-Location: cid:css-1

.old { display: none }
--b
Content-Type: text/html
Content-ID: <frame-2>

<p>An advertisement in a frame
--b
Content-Type: application/octet-stream
Content-Location: https://shop.example/letters.woff2

wOF2
--b--
"""


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_saved_page_is_read_with_its_style_sheets(newline):
    text = read_document(SAVED_PAGE.replace(b"\n", newline), "order.mhtml").text
    assert text.text == "Łódź\nTotal 5.00"


def test_mail_past_the_limits_is_refused():
    nested = b"Content-Type: message/rfc822\n\n" * 30 + b"\nTotal 5.00"
    many = mail("Hello", *[("a.txt", b"1")] * 201).as_bytes()
    for data in (nested, many):
        with pytest.raises(DocumentError, match="limit") as raised:
            documents_in(data, "m.eml")
        assert raised.value.cause is Cause.SOURCE_TOO_LARGE


WHOLE = mail("Café", ("a.txt", b"Total 5.00"), mail(RECEIPT), html="<p>Café").as_bytes()


@given(st.lists(st.tuples(st.integers(0, len(WHOLE) - 1), st.sampled_from(b'\n";=*\xff\0<'))))
def test_a_damaged_mail_gives_text_or_a_document_error(changes):
    damaged = bytearray(WHOLE)
    for position, value in changes:
        damaged[position] = value
    with contextlib.suppress(DocumentError):
        for file in documents_in(bytes(damaged), "m.eml"):
            assert file.name.encode().startswith(b"m.eml")
            file.read()
