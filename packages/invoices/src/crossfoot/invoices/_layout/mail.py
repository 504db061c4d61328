"""The header of a mail that was printed or pasted above a document."""

import re
from itertools import takewhile

from attrs import frozen

from .._text.letterheads import find_domains
from .._text.phrases import phrase
from .page import Line, Page

_MOST_LINES = 60
_LONGEST_HEADER = 8
_FIELD = r"\**\s*:\**\s*(.*)"
_QUOTED = r"[>*\s]*"
_ADDRESS = re.compile(r"[<\[(].*|\S+@.*")


@frozen(kw_only=True)
class MailHeader:
    lines: list[int]
    sender_line: int
    sender: str
    """The name before the sender's address, if there is one."""
    is_forward: bool
    """Whoever sent it is passing on, or answering, what another wrote."""


def find_mail_headers(page: Page) -> list[MailHeader]:
    headers: list[MailHeader] = []
    for line in page.lines[:_MOST_LINES]:
        if line.amounts and line.label.names_a_sum:
            break
        if _introduces_a_quote(page, line):
            headers.append(
                MailHeader(lines=[line.index], sender_line=line.index, sender="", is_forward=True)
            )
        if ":" not in line.text or (sender := _value(line, "mail_from")) is None:
            continue
        earlier = reversed(page.lines[max(line.index - _LONGEST_HEADER, 0) : line.index])
        later = page.lines[line.index + 1 : line.index + _LONGEST_HEADER]
        fields = [*takewhile(_is_field, earlier), *takewhile(_is_field, later)]
        taken = {index for header in headers for index in header.lines}
        fields = [field for field in fields if field.index not in taken]
        subjects = [text for field in fields if (text := _value(field, "mail_subject")) is not None]
        # An invoice may say "From:" and "To:" too, but it has no subject and no mailboxes there.
        own = {domain.host for domain in find_domains(sender) if domain.mailbox}
        others = {d.host for field in fields for d in find_domains(field.text) if d.mailbox}
        if subjects or (own and others):
            is_marked = any(map(phrase("forwarded", r"(?:\[.*\] ?)?", r" ?:").match, subjects))
            header = MailHeader(
                lines=sorted(field.index for field in (line, *fields)),
                sender_line=line.index,
                sender=_ADDRESS.sub("", sender).strip(" \"'*"),
                is_forward=is_marked or (bool(own) and own == others),
            )
            headers.append(header)
    return headers


def covering_note(page: Page, headers: list[MailHeader]) -> range:
    """The lines that a forwarder wrote above the mail that is passed on."""
    start = headers[-1].lines[0] if headers else 0
    is_announced = start and phrase("forward_mark").search(page.lines[start - 1].text)
    is_quoted = bool(headers) and _introduces_a_quote(page, page.lines[start])
    is_forwarded = is_announced or is_quoted or any(h.is_forward for h in headers[:-1])
    return range(start if is_forwarded else 0)


def _introduces_a_quote(page: Page, line: Line) -> bool:
    """As "On Monday, Ann wrote:" does, or any line above a bill that is quoted to its end."""
    if line.text.endswith(":") and phrase("wrote").search(line.text):
        return line.has_digits or "@" in line.text or page.lines[line.index - 1].has_digits
    if line.index in page.quoted or line.index + 1 not in page.quoted:
        return False
    below = page.lines[line.index + 1 : line.index + _MOST_LINES]
    quoted = takewhile(lambda other: other.index in page.quoted, below)
    return sum(bool(other.amounts) and other.label.names_a_sum for other in quoted) > 1


def _is_field(line: Line) -> bool:
    return any(_value(line, kind) is not None for kind in ("mail_field", "mail_subject"))


def _value(line: Line, kind: str) -> str | None:
    match = phrase(kind, _QUOTED, _FIELD).match(line.text[:300])
    return match[1] if match else None
