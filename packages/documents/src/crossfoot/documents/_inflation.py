"""Refusing a small PDF that unpacks to a huge one, which PDFium would hold in memory whole."""

import re
import zlib
from contextlib import suppress

from crossfoot.core import MIB, Cause, DocumentError

_MAX_STREAM_BYTES = 32 * MIB
_MAX_TOTAL_BYTES = 512 * MIB
_STREAM = re.compile(rb">>\s{0,32}stream\r?\n")
# Pictures have a limit on pixels instead, and attachments are never opened.
_EXEMPT = re.compile(rb"/Subtype\s*/Image|/EmbeddedFile")
_LONGEST_DICTIONARY = 4096


def check_inflation(data: bytes) -> None:
    total = end = 0
    while start := _STREAM.search(data, end):
        dictionary = data[max(end, start.start() - _LONGEST_DICTIONARY) : start.start()]
        end = data.find(b"endstream", start.end())
        end = len(data) if end < 0 else end
        if _EXEMPT.search(dictionary.rpartition(b" obj")[2]):
            continue
        content = data[start.end() : end]
        with suppress(zlib.error):
            while len(content) <= _MAX_STREAM_BYTES and total <= _MAX_TOTAL_BYTES and content:
                content = zlib.decompressobj().decompress(content, _MAX_STREAM_BYTES + 1)
                total += max(len(content), 1024)
        if len(content) > _MAX_STREAM_BYTES or total > _MAX_TOTAL_BYTES:
            raise DocumentError(
                f"the PDF unpacks to more than the limit of {_MAX_STREAM_BYTES // MIB} MiB a part "
                f"or {_MAX_TOTAL_BYTES // MIB} MiB in all",
                Cause.SOURCE_TOO_LARGE,
            )
