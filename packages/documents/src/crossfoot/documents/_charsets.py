"""Text in the encoding that a page or a mail declares."""

import codecs
import re
from contextlib import suppress

from crossfoot.core import MIB

from ._plain import decoded

_DECLARATION = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(?:meta|\?xml)[^<>]*?(?:charset|encoding)\s*=\s*["']?([\w.:-]+)""",
    re.IGNORECASE | re.DOTALL,
)
# Python also has codecs that are no character sets, such as punycode.
_CHARACTER_SET = re.compile(r"cp\d|iso|koi8|mac-|gb|big5|euc_|shift_jis|tis-|ascii")
# As in browsers: these names are used for the wider sets of Windows.
_MEANT = {"ascii": "cp1252", "iso8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}


def decoded_markup(data: bytes) -> str:
    """HTML or XML, which say their own encoding."""
    declared = (found[1] for found in _DECLARATION.finditer(data[:MIB]) if found[1])
    return decoded_as(data, next(declared, b"").decode())


def decoded_as(data: bytes, charset: str | None) -> str:
    """A file that was saved again as Unicode still holds its old declaration, which then yields."""
    if charset and not _is_unicode(data):
        with suppress(LookupError, ValueError):
            name = codecs.lookup(re.sub(r"(?i)^(?:x-)?(?:windows-|cp)", "cp", charset)).name
            if _CHARACTER_SET.match(name):
                data = data.decode(_MEANT.get(name, name), "replace").encode()
    return decoded(data)


def _is_unicode(data: bytes) -> bool:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    try:
        return not data.decode().isascii()
    except UnicodeDecodeError:
        return False
