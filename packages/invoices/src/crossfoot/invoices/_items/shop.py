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
_MOST_SITES = 8
_END_OF_NAME = re.compile(r"[!,;:*|#(]|\.(?:\s|$)|\s[-–]\s|\s{3}|\s\d{3}")
_AT = re.compile(r"^at\s+", re.IGNORECASE)
_BRANCH = re.compile(r"(?:\bstore\s*#?|#)\s*\d+", re.IGNORECASE)
_SITE = re.compile(r"([a-z][a-z-]{3,30})\.(?:com|ca|co\.uk)\b")


def find_shop(page: Page, vendor: Finding[str] | None, items: Sequence[int]) -> str | None:
    """The shop's name. `vendor` is the invoice reader's, and `items` the lines that name one."""
    parts = map(str.strip, _BRANCH.split(vendor.value if vendor else ""))
    heading = next(filter(None, parts), "")
    if find_company(heading) and names_a_shop(heading):
        return heading
    is_among_items = bool(vendor and items and items[0] <= (vendor.line or 0) <= items[-1])
    if is_among_items or not names_a_shop(heading):
        heading = ""
    named = _greeted(page) or _named_by_its_site(page, as_a_line=True)
    if named and not _share_a_name(heading, named):
        return named
    return heading or _named_by_its_site(page, as_a_line=False) or _initials(page)


def _greeted(page: Page) -> str | None:
    """The name in "Thank you for shopping at ...", which may run over to the next line."""
    texts = [line.text[:_LONGEST_LINE] for line in page.lines]
    for text, below in reversed(list(pairwise([*texts, ""]))):
        folded = fold(text)
        found = till_pattern("before_a_shop").search(folded)
        if not found or len(folded) != len(text):
            continue
        rest = text[found.end() :].strip(" :")
        # "Thank you for shopping" is a whole sentence, so only an "at" leads on to the next line.
        goes_on = words_of(text)[-1] not in ("shopping", "visiting") or _AT.match(below)
        if not rest and goes_on and not any(map(str.isdigit, below)):
            rest = _AT.sub("", below)
        if name := _name_in(rest):
            return name
    return None


def _name_in(text: str) -> str | None:
    name = _END_OF_NAME.split(text.strip(" *"))[0]
    if end := till_pattern("after_a_shop").search(fold(name)):
        name = name[: end.start()]
    name = " ".join(name.split())
    is_a_name = 0 < len(name.split()) <= _MOST_WORDS and sum(map(str.isalpha, name)) > 2
    return name if is_a_name and not name.islower() and names_a_shop(name) else None


def _share_a_name(heading: str, greeted: str) -> bool:
    joined = "".join(words_of(heading))
    return any(len(word) > 3 and word in joined for word in words_of(greeted)[:2])


def _named_by_its_site(page: Page, *, as_a_line: bool) -> str | None:
    """A name that the receipt prints both as its web address and as a word, or a whole line."""
    before, after = (
        (r"(?<=\n)\W{0,9}", r"\W{0,9}\n") if as_a_line else (r"(?<![\w.@/])", r"(?![\w.])")
    )
    text = page.text.lower()
    for site in list(dict.fromkeys(_SITE.findall(text + text.replace(" ", ""))))[:_MOST_SITES]:
        spelt = "[ '’&-]{0,3}".join(site.replace("-", ""))
        if found := re.search(rf"(?i){before}({spelt}){after}", f"\n{page.text}\n"):
            return found[1]
    return None


def _initials(page: Page) -> str | None:
    """A first line such as "A&P", which has no word for the invoice reader to take."""
    first = page.lines[0].text if page.lines else ""
    return first if re.fullmatch(r"[A-Z](?:[-&. ]{1,3}[A-Z]){1,4}\.?", first) else None
