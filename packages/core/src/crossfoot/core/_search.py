"""What production code asks of a product search, and the words that both sides compare."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Protocol
from urllib.parse import urlsplit

from attrs import frozen

from ._errors import Failure

_WORD = re.compile(r"[0-9]*\.[0-9]+|[0-9]+|[^\W0-9_]+|%")
_SILENT = re.compile("['’`´®™©\u0300-\u036f]|(?<=[1-9]),(?=[0-9]{3}(?![0-9]))")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_NOTICE = re.compile(r"^\s*(?:\([^()]*\)|\[[^\[\]]*\])(?=\s*\w)")
_SIMILAR = (
    "0odq", "1il", "2z", "5s", "6g", "8b", "br", "ce", "cg", "co", "ef", "fp", "hmn", "it", "uv",
    "vy",
)  # fmt: skip

LOOKALIKES = {
    letter: "".join(
        other for group in _SIMILAR if letter in group for other in group if other != letter
    )
    for letter in "".join(_SIMILAR)
}
"""For each character, those that OCR mistakes it for."""


@frozen(kw_only=True)
class Query:
    text: str
    site: str | None = None
    """The retailer's domain, which results must be on."""


@frozen(kw_only=True)
class Listing:
    """What a catalogue knows about one of its products, which a web search does not."""

    rarity: tuple[int, ...]
    """For each word of its `product_name`: about one title in 2 ** rarity holds it."""
    nouns: tuple[int, ...]
    """For each word, in tenths: how often it ends a title, as a kind of product does."""
    brand_words: int = 0
    """How many of those words, from the first, are a brand."""
    codes: tuple[str, ...] = ()
    """The numbers in the query that are this product's barcode or item number."""
    catalog_size: int = 0
    category: str | None = None
    subcategory: str | None = None
    """Both are the catalogue's own."""


@frozen(kw_only=True)
class Hit:
    title: str
    url: str
    snippet: str = ""
    listing: Listing | None = None


@frozen(kw_only=True)
class Capture:
    """A search's one response, as every arm of a case saw it."""

    query: Query
    hits: tuple[Hit, ...] = ()
    failure: Failure | None = None
    seconds: float = 0.0


class Search(Protocol):
    def search(self, query: Query) -> Sequence[Hit]:
        """Raises `ServiceError` when the search fails, which is not the same as no hits."""


def is_catalog(search: Search) -> bool:
    """Whether a search says that it is the user's own list of products, which suits any shop."""
    return getattr(search, "is_catalog", False)


def fold_for_search(text: str) -> str:
    """Text without case, accents, apostrophes or trade marks, and with decimal points."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.replace("™", "").replace("´", ""))
    text = _SILENT.sub("", text.casefold())
    return _DECIMAL_COMMA.sub(".", text) if "," in text else text


def search_words(text: str) -> list[str]:
    """The folded words, numbers and percent signs of a text."""
    return _WORD.findall(fold_for_search(text))


def product_name(title: str) -> str:
    """A title without the shop's notice before it, such as "(New)", which would hide the brand."""
    return _NOTICE.sub("", title)


def web_host(url: str) -> str:
    """The host of an http(s) address, or "" when it has none that every browser would agree on."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    is_plain = parts.scheme in ("http", "https") and "\\" not in parts.netloc
    return (parts.hostname or "") if is_plain else ""


def is_on_site(url: str, site: str) -> bool:
    return f".{web_host(url)}".endswith(f".{site}")
