"""What stands around a name: an address, a telephone number, a registration, a domain."""

import re
from collections.abc import Iterator

from attrs import frozen

from .companies import name_key
from .dates import find_dates
from .labels import Label, Tag
from .phrases import phrase

BARE_REGISTRATION = re.compile(r"\(?\s*[A-Z]{0,3}\s?\d{5,}\s?-?\s?[A-Z]?\s*\)?")
POSTCODE = re.compile(r"\b\d{4,6}\b|\b[A-Z]{1,2}\d[A-Z\d]?[ -]?\d[A-Z][A-Z\d]\b|\b\d\d-\d{3}\b")
PHONE = re.compile(
    r"(?<![\w/.,-])(?:\(?\d{3}(?:\) ?-? ?| ?[-.] ?| )\d{3} ?[-. ] ?\d{4}"
    r"|\+ ?\d[\d ()-]{7,16}\d|0\d{1,3}[- ]\d{3,4} ?\d{3,4})(?![\w/-])"
)
_DOMAIN = re.compile(
    r"(?:(?P<mailbox>[\w.+-]{1,40})@|www\.|://|(?<![\w.@-])(?=[a-z\d-]{3,40}\.(?:com|net|org)\b))"
    r"(?P<host>(?:[a-z\d-]{1,40}\.){1,4}[a-z]{2,12})\b"
)
_MAY_HOLD_A_DOMAIN = re.compile(r"[a-z\d]\.[a-z]{2}")
_SECOND_LEVELS = frozenset({"co", "com", "net", "org", "gov", "edu", "ac", "ltd"})
_SHORTEST_SPELLING = 4


@frozen(kw_only=True)
class Domain:
    host: str
    """As it is registered, without "www." or "shop."."""
    mailbox: str | None

    @property
    def name(self) -> str:
        return self.host.partition(".")[0]

    def spells(self, name: str) -> bool:
        """Whether it is a business's name, or starts as that does."""
        own, key = name_key(self.name), name_key(name)
        words = [word for word in map(name_key, name.split()) if len(word) >= _SHORTEST_SPELLING]
        is_start = len(own) > 2 and key.startswith(own)
        return is_start or any(own.startswith(word) for word in (*words[:1], *[key] * bool(key)))


def find_domains(text: str) -> Iterator[Domain]:
    text = text.lower()
    for match in _DOMAIN.finditer(text) if _MAY_HOLD_A_DOMAIN.search(text) else ():
        parts = match["host"].removeprefix("www.").split(".")
        length = 3 if len(parts) > 2 and parts[-2] in _SECOND_LEVELS else 2
        yield Domain(host=".".join(parts[-length:]), mailbox=match["mailbox"])


def is_address(text: str, label: Label) -> bool:
    has_digits = any(map(str.isdigit, text))
    if Tag.STREET in label.tags:
        return has_digits or Tag.TRADE not in label.tags
    if has_digits and phrase("street_short", r"#?\d[\w\s.-]{0,30}[\s-]").match(text):
        return True
    return has_digits and bool(
        label.unknown
        and (Tag.TRADE not in label.tags or "," in text)
        and not find_dates(text)
        and (
            POSTCODE.search(text) or phrase("street_end", "", r"\.? \d").search(text) or "," in text
        )
    )
