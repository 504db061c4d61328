"""An e-invoice's values as rows, for a person to read. The invoice reader parses the XML itself."""

import re
from html import unescape

from attrs import evolve

from crossfoot.core import Cause, DocumentError, DocumentText, TextOrigin

from ._charsets import decoded_markup
from ._plain import from_lines
from ._source import is_e_invoice

_LONGEST_VALUE = 2000  # A longer one is an attachment.
_VALUE = re.compile(rf"<(?:[\w.-]+:)?(\w++)[^<>]*+>([^<]{{1,{_LONGEST_VALUE}}}+)</")


def xml_text(data: bytes) -> DocumentText:
    if not is_e_invoice(data):
        raise DocumentError("XML, but no invoice in UBL or CII", Cause.SOURCE_UNSUPPORTED)
    markup = decoded_markup(data)
    values = ((name, " ".join(unescape(value).split())) for name, value in _VALUE.findall(markup))
    lines = "\n".join(f"{name}\t{value}" for name, value in values if value)
    return evolve(from_lines(lines, TextOrigin.XML), xml=markup)
