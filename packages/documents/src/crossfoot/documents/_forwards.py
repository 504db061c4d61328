"""Taking a forwarder's note and headers off a mail's body, lest they be read as the bill."""

import re
from itertools import takewhile

from attrs import evolve

from crossfoot.core import DocumentText

# As mail programs write them in English, German, French, Spanish, Portuguese, Italian, Dutch,
# the Nordic languages, Polish, Czech and Indonesian.
_SUBJECT = re.compile(r"(?i)\b(?:fwd?|wg|tr|rv|enc|i|doorst|vb|vs|vl|pd|trs) ?:")
_ANNOUNCEMENT = re.compile(
    r"(?i)forwarded message|weitergeleitete|transféré|réexpédié|reenviado|encaminhada|inoltrato"
    r"|doorgestuurd|vidarebefordrat|videresendt|välitetty|przekazana|přeposlaná|diteruskan"
)
_FROM = re.compile(r"(?i)\*?(?:from|von|de|da|van|från|fra|lähettäjä|od|dari) ?:")
_ABOUT = re.compile(
    r"(?i)\*?(?:subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|aihe|temat"
    r"|předmět|subjek|perihal) ?:"
)
_OTHER_HEADER = re.compile(
    r"(?i)\*?(?:(?P<to>to|an|à|pour|para|a|aan|till|til|do|komu|kepada)|(?P<copy>cc|kopie)"
    r"|(?P<reply>reply-to|antwort an|répondre à)|(?P<importance>importance)|(?P<date>date|sent"
    r"|datum|gesendet|envoyé|fecha|enviad[oa]|data|dato|inviato|verzonden|skickat|tanggal)) ?:"
)
_QUOTE_MARKS = re.compile(r"^(?:> ?)+")
_MOST_HEADERS = 8


def without_forwarding(body: DocumentText, subject: str) -> DocumentText:
    """What follows the last block of forwarded headers. A reply's quoted headers are left."""
    lines = [_QUOTE_MARKS.sub("", row.text).strip() for row in body.rows]
    if not (_SUBJECT.search(subject) or any(map(_ANNOUNCEMENT.search, lines))):
        return body
    subjects = (at for at in reversed(range(len(lines))) if _ABOUT.match(lines[at]))
    blocks = (
        at for at in subjects if any(map(_FROM.match, lines[max(at - _MOST_HEADERS, 0) : at]))
    )
    if (about := next(blocks, None)) is None:
        return body
    start = about + 1
    # The original's own "Date:" may follow at once, so a header that came earlier ends the block.
    seen = set(takewhile(bool, map(_header, reversed(lines[:about]))))
    while start < len(lines) and (header := _header(lines[start])) and header not in seen:
        seen.add(header)
        start += 1
    end = len(lines)
    if body.rows[about].text.startswith(">"):  # What is not quoted is the forwarder's signature.
        end = max(at for at, row in enumerate(body.rows) if row.text.startswith(">")) + 1
    return evolve(body, rows=DocumentText.from_plain("\n".join(lines[start:end])).rows)


def _header(line: str) -> str | None:
    """Which of a mail's other headers a line is."""
    found = _OTHER_HEADER.match(line)
    return found.lastgroup if found else None
