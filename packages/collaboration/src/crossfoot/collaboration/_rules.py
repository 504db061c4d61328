"""Retailers and categories: the built-in ones, and those that a user adds."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from urllib.parse import urlsplit

from attrs import evolve, frozen

from crossfoot.core import Hit, InputError, is_on_site, read_toml, search_words, structure, web_host

from ._abbreviation import singular
from ._categories import Department
from ._data import data_file
from ._title import Title

_MAX_HEADING = 120
_DISTINCTIVE_LETTERS = 6
_AS_LETTERS = str.maketrans("0158", "olsb")


@frozen(kw_only=True)
class Retailer:
    name: str
    domain: str
    product_path: str = "/"
    """Text that the path of a product page holds, and that of other pages does not."""
    aliases: tuple[str, ...] = ()
    """Other names that head its receipts."""

    def sells_at(self, url: str) -> bool:
        return is_on_site(url, self.domain) and self.product_path in urlsplit(url).path


@frozen(kw_only=True)
class Category:
    name: str
    keywords: tuple[str, ...]
    subcategory: str | None = None


@frozen(kw_only=True)
class Rules:
    """In both lists, the first entry that matches wins. The categories are a user's own."""

    retailers: tuple[Retailer, ...] = ()
    categories: tuple[Category, ...] = ()

    def retailer(self, merchant: str) -> Retailer | None:
        """The retailer that a receipt's heading names, however it is spaced or punctuated."""
        for retailer in self.retailers:
            if any(names(merchant, name) for name in (retailer.name, *retailer.aliases)):
                return retailer
        return None

    def is_same_shop(self, one: str, other: str) -> bool:
        """Whether two headings may be one shop's. An empty heading may be any shop's."""
        if not one or not other or names(one, other) or names(other, one):
            return True
        retailer = self.retailer(one)
        return retailer is not None and retailer == self.retailer(other)

    def category(self, title: str) -> str | None:
        department = self.department(Title(Hit(title=title, url="")))
        return department.category if department else None

    def department(self, title: Title) -> Department | None:
        """A user's keywords decide, or else the catalogue's column, or else general English."""
        own, general = self._by_keyword(title.hit.title), title.department
        if own is None and (listing := title.hit.listing) and listing.category:
            own = Department(listing.category, listing.subcategory)
        if own and general and own == Department(general.category):
            return general
        return own or general

    def _by_keyword(self, title: str) -> Department | None:
        for category in self.categories:
            if any(_singular_text(word) in _singular_text(title) for word in category.keywords):
                return Department(category.name, category.subcategory)
        return None


def load_rules(path: Path | None = None) -> Rules:
    """The entries of a TOML settings file, if one is named, and then the built-in ones."""
    built_in = _built_in()
    if path is None:
        return built_in
    own = structure(read_toml(path), Rules, str(path))
    for category in own.categories:
        _require_words((category.name, *category.keywords), f"{path}: category {category.name!r}")
    return Rules(
        retailers=(*(_checked(retailer, path) for retailer in own.retailers), *built_in.retailers),
        categories=own.categories,
    )


def names(heading: str, name: str) -> bool:
    """Whether a heading holds a name as whole words, or begins with it, for OCR drops spaces."""
    words, wanted = _heading_words(heading), "".join(_heading_words(name))
    if len(wanted) >= _DISTINCTIVE_LETTERS and "".join(words).startswith(wanted):
        return True
    return any(wanted in accumulate(words[start:]) for start in range(len(words)))


@cache
def _built_in() -> Rules:
    # Not through `structure`, whose import is a tenth of a command's start.
    entries = data_file("rules")["retailers"]
    return Rules(
        retailers=tuple(Retailer(**e | {"aliases": tuple(e.get("aliases", ()))}) for e in entries)
    )


def _checked(retailer: Retailer, path: Path) -> Retailer:
    where = f"{path}: retailer {retailer.name!r}"
    _require_words((retailer.name, *retailer.aliases), where)
    typed = retailer.domain.strip()
    domain = web_host(typed if "://" in typed else f"https://{typed}").removeprefix("www.")
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)+", domain):
        raise InputError(f"{where}: {typed!r} is not a domain such as shop.example")
    return evolve(retailer, domain=domain)


def _require_words(names: Sequence[str], where: str) -> None:
    if not all(map(search_words, names)):
        raise InputError(f"{where}: a name or keyword is empty")


@lru_cache(maxsize=4096)
def _heading_words(heading: str) -> list[str]:
    return [word.translate(_AS_LETTERS) for word in search_words(heading[:_MAX_HEADING])]


@lru_cache(maxsize=4096)
def _singular_text(text: str) -> str:
    return f" {' '.join(map(singular, search_words(text)))} "
