"""Bytes to text, as editors, Windows and Excel save it."""

import re

from ._errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_UTF_8_AS_1252 = re.compile("Ã[¡-¿]|Â[£°]|â€|â‚¬|ï»¿")
_NOT_TEXT = {
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"%PDF-": "a PDF",
    b"SQLite format 3\0": "an SQLite database",
    b"PGDMP": "a PostgreSQL dump",
    b"PK\x03\x04": "a zip archive, such as an Excel or Word file",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"\x1f\x8b": "a gzip archive",
}


def decode_text(data: bytes) -> str:
    """The text of UTF-8, UTF-16 or Windows-1252 bytes, with its line ends made `\\n`."""
    text, _ = text_and_encoding(data)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text_and_encoding(data: bytes) -> tuple[str, str]:
    """The text as it is, and the codec that writes it back."""
    for signature, kind in _NOT_TEXT.items():
        if data.startswith(signature):
            raise InputError(f"it is {kind}, not text")
    if data.isascii() and b"\0" not in data:
        return data.decode(), "ascii"  # Spares most commands an import of 20 ms.

    from charset_normalizer import from_bytes

    # Its scores suit prose, and would refuse or misread "£5", so only its decoding counts.
    found = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    match = min(found, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252")
    text = str(match)
    if (position := text.find("\0")) >= 0:
        raise InputError(f"it is not text: line {_line(text, position)} holds a zero byte")
    if match.encoding == "cp1252" and (garbled := _UTF_8_AS_1252.search(text)):
        raise InputError(
            f"line {_line(text, garbled.start())} is UTF-8, but the rest is not; "
            "mend its accents and save it as UTF-8"
        )
    return text, "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
