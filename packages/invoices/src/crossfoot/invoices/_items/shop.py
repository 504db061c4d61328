"""The shop of a till receipt, whose name is often only a logo at the top and a thank-you below."""

import re
from collections.abc import Sequence
from itertools import pairwise

from .._layout.page import Page
from .._records import Finding
from .._text.companies import find_company
from .._text.labels import fold, words_of
from .words import names_a_shop, till_pattern

_LONGEST_LINE = 120
_MOST_WORDS = 5
_END_OF_NAME = re.compile(r"[!,;:*|#(]|\.(?:\s|$)|\s[-–]\s|\s{3}|\s\d{3}")
_BRANCH = re.compile(r"(?:\bstore\s*#?|#)\s*\d+", re.IGNORECASE)
_SITE = re.compile(r"([a-z][a-z-]{3,30})\.(?:com|ca|co\.uk|com\.au)\b")


def find_shop(page: Page, vendor: Finding[str] | None, items: Sequence[int]) -> str | None:
    """The shop's name. `vendor` is the invoice reader's, and `items` the lines that name one."""
    heading = next(filter(None, map(str.strip, _BRANCH.split(vendor.value))), "") if vendor else ""
    is_among_items = bool(vendor and items and items[0] <= (vendor.line or 0) <= items[-1])
    if is_among_items or not names_a_shop(heading):
        heading = ""
    greeted = _greeted(page)
    if greeted and not find_company(heading) and not _share_a_name(heading, greeted):
        return greeted
    return heading or _named_by_its_site(page)


def _greeted(page: Page) -> str | None:
    """The name in "Thank you for shopping at ...", which may run over to the next line."""
    texts = [line.text[:_LONGEST_LINE] for line in page.lines]
    for text, below in reversed(list(pairwise([*texts, ""]))):
        folded = fold(text)
        found = till_pattern("before_a_shop").search(folded)
        if not found or len(folded) != len(text):
            continue
        rest = text[found.end() :].strip(" :")
        if not rest and not any(map(str.isdigit, below)):
            # "Thank you for shopping" is a whole sentence, so only its "at" leads on.
            is_whole = words_of(text)[-1] in ("shopping", "visiting")
            rest = (
                re.sub(r"(?i)^at\s+", "", below) if not is_whole or _starts_with_at(below) else ""
            )
        if name := _name_in(rest):
            return name
    return None


def _starts_with_at(text: str) -> bool:
    return words_of(text)[:1] == ["at"]


def _name_in(text: str) -> str | None:
    name = _END_OF_NAME.split(text.strip(" *"))[0]
    if end := till_pattern("after_a_shop").search(fold(name)):
        name = name[: end.start()]
    name = " ".join(name.split())
    is_a_name = 0 < len(name.split()) <= _MOST_WORDS and sum(map(str.isalpha, name)) > 2
    return name if is_a_name and names_a_shop(name) else None


def _share_a_name(heading: str, greeted: str) -> bool:
    joined = "".join(words_of(heading))
    return any(len(word) > 3 and word in joined for word in words_of(greeted)[:2])


def _named_by_its_site(page: Page) -> str | None:
    """A word that the receipt prints both by itself and as its web address."""
    for site in dict.fromkeys(_SITE.findall(page.text.lower())):
        if found := re.search(rf"(?i)(?<![\w.@/]){site}(?![\w.])", page.text):
            return found[0]
    return None
