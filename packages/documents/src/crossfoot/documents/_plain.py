"""Rows from plain text."""

from crossfoot.core import Cause, DocumentError, DocumentText, InputError, TextOrigin, decode_text

from ._source import MAX_CHARACTERS


def plain_text(data: bytes) -> DocumentText:
    return from_lines(decoded(data), TextOrigin.PLAIN)


def decoded(data: bytes) -> str:
    try:
        text = decode_text(data)
    except InputError as error:
        raise DocumentError(str(error), Cause.SOURCE_UNSUPPORTED) from None
    if "\0" in text:
        raise DocumentError("not text, a PDF or an image", Cause.SOURCE_UNSUPPORTED)
    return text


def from_lines(text: str, origin: TextOrigin, *, truncated: bool = False) -> DocumentText:
    rows = DocumentText.from_plain(text[:MAX_CHARACTERS]).rows
    return DocumentText(rows=rows, origin=origin, truncated=truncated or len(text) > MAX_CHARACTERS)
