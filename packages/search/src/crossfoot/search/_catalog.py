"""A local catalogue, which unlike a web search can retrieve products from abbreviations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from crossfoot.core import Hit, InputError, Query, is_on_site, product_name, search_words

from ._counts import WordCounts
from ._products import Product, read_products

_MAX_HITS = 30
_CODE = re.compile(r"(?<![0-9.])[0-9]{4,14}(?![0-9]|\.[0-9])")
_URL_CODE = re.compile(r"(?<=[/=._-])[0-9]{4,14}(?![0-9a-zA-Z])")


class Catalog:
    """Retrieves the products that a query might abbreviate. Ranking them is the matcher's job."""

    is_catalog = True

    def __init__(self, products: Iterable[Product]) -> None:
        from ._index import Index  # NumPy is slow to import, and a replay needs none of it.

        listed = list(products)
        if not all(isinstance(product, Product) for product in listed):
            raise InputError("A Catalog takes Product records; for a file, use Catalog.read(path).")
        self._products = list(dict.fromkeys(listed))
        self._words = [search_words(product_name(product.title)) for product in self._products]
        self._index = Index(self._words)
        self._counts = WordCounts(self._words)
        self._on_site = lru_cache(maxsize=64)(
            lambda site: self._index.subset([is_on_site(p.url, site) for p in self._products])
        )

    @classmethod
    def read(cls, path: Path) -> "Catalog":
        """Read a CSV or .xlsx file with `title` and `url` columns."""
        return cls(read_products(path))

    @property
    def products(self) -> Sequence[Product]:
        return self._products

    def __len__(self) -> int:
        return len(self._products)

    def search(self, query: Query) -> list[Hit]:
        among = self._on_site(query.site) if query.site else None
        if among is not None and not among.any():
            return []
        coded = {
            row: (code,)
            for code in _CODE.findall(query.text)
            for row in self._rows_with_code(code)
            if among is None or among[row]
        }
        rows = dict.fromkeys([*coded, *self._index.best(query.text, _MAX_HITS, among)])
        return [self._hit(row, coded.get(row, ())) for row in list(rows)[:_MAX_HITS]]

    def _hit(self, row: int, codes: tuple[str, ...]) -> Hit:
        product = self._products[row]
        listing = self._counts.listing(product, self._words[row], codes)
        return Hit(title=product.title, url=product.url, listing=listing)

    def _rows_with_code(self, printed: str) -> list[int]:
        """Tills and shops each pad barcodes with zeros, and keep or drop the check digit."""
        spellings = [printed]
        if len(printed) >= 10:
            spellings.append(printed + _check_digit(printed))
            if printed[-1] == _check_digit(printed[:-1]):
                spellings.append(printed[:-1])
        return [row for code in spellings for row in self._codes.get(code.lstrip("0"), ())]

    @cached_property
    def _codes(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, product in enumerate(self._products):
            for code in {
                code.lstrip("0") for code in (*product.codes, *_URL_CODE.findall(product.url))
            }:
                rows[code].append(row)
        # A number that many addresses share is a store's or a category's.
        return {code: found for code, found in rows.items() if code and len(found) <= 3}


def _check_digit(digits: str) -> str:
    return str(-sum(int(d) * (1 if i % 2 else 3) for i, d in enumerate(reversed(digits))) % 10)
