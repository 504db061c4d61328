"""Taking a forwarder's note and headers off a mail's body, lest they be read as the bill."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from attrs import evolve

from crossfoot.core import DocumentText

_USUAL_HEADERS = 4
_QUOTE_MARKS = re.compile(r"^(?:> ?)+")


def without_forwarding(body: DocumentText, subject: str) -> DocumentText:
    """What follows the last block of forwarded headers. A reply's quoted headers are left."""
    lines = [_QUOTE_MARKS.sub("", row.text).strip() for row in body.rows]
    prefixes, words = re.findall(r"\b(\w{1,6}) ?:", subject.lower()), body.text.lower()
    is_forwarded = any(prefix in prefixes for prefix in _words()["prefixes"]) or any(
        announcement in words for announcement in _words()["announcements"]
    )
    blocks = list(_header_blocks(lines)) if is_forwarded else []
    if not blocks:
        return body
    # An invoice may itself print "From:" and "Subject:", but seldom with more, or with an address.
    sure = [b for b in blocks if len(b) >= _USUAL_HEADERS or any("@" in lines[at] for at in b)]
    block, end = sure[-1] if sure else blocks[0], len(lines)
    if body.rows[block.start].text.startswith(">"):  # The rest is the forwarder's signature.
        end = max(at for at, row in enumerate(body.rows) if row.text.startswith(">")) + 1
    return evolve(body, rows=DocumentText.from_plain("\n".join(lines[block.stop : end])).rows)


def _header_blocks(lines: Sequence[str]) -> Iterator[range]:
    """A header that comes again ends a block, since the original's own "Date:" may follow."""
    start, seen = 0, set[str]()
    for at, line in enumerate([*lines, ""]):
        label, colon, _ = line.partition(":")
        header = _headers().get(label.strip("* ").lower()) if colon else None
        is_wrapped = header is None and "@" in line and "subject" not in seen
        if header in seen or not (header or is_wrapped):
            if seen >= {"from", "subject"}:
                yield range(start, at)
            seen = set()
        if header:
            start = start if seen else at
            seen.add(header)


@cache
def _headers() -> dict[str, str]:
    return {label: name for name, labels in _words()["headers"].items() for label in labels}


@cache
def _words() -> dict[str, Any]:
    return tomllib.loads((files("crossfoot.documents") / "data/forwards.toml").read_text("utf-8"))
