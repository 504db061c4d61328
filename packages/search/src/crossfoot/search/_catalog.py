"""A local catalogue, which unlike a web search can retrieve products from abbreviations."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path

from attrs import frozen

from crossfoot.core import (
    MIB,
    Hit,
    InputError,
    Query,
    column_key,
    is_on_site,
    parse_table,
    product_name,
    read_text,
    search_words,
)

from ._usage import Usage

MAX_BYTES = 128 * MIB
MAX_PRODUCTS = 1_000_000
MAX_TITLE = 1000
_MAX_HITS = 30
_CODE_COLUMNS = {"barcode", "ean", "gtin", "itemnumber", "plu", "sku", "upc"}
_CODE = re.compile(r"(?<![0-9.])[0-9]{4,14}(?![0-9]|\.[0-9])")
_URL_CODE = re.compile(r"(?<=[/=._-])[0-9]{4,14}(?![0-9a-zA-Z])")


@frozen(kw_only=True)
class Product:
    title: str
    url: str
    codes: tuple[str, ...] = ()
    """Barcodes and item numbers, besides any in the address."""


class Catalog:
    """Retrieves the products that a query might abbreviate. Ranking them is the matcher's job."""

    def __init__(self, products: Iterable[Product]) -> None:
        from ._index import Index  # NumPy is slow to import, and a replay needs none of it.

        self._products = list(dict.fromkeys(products))
        self._words = [search_words(product_name(product.title)) for product in self._products]
        self._index = Index(self._words)
        self._usage = Usage(self._words)
        self._on_site = lru_cache(maxsize=64)(
            lambda site: self._index.subset([is_on_site(p.url, site) for p in self._products])
        )

    @classmethod
    def read(cls, path: Path) -> "Catalog":
        """Read a CSV file with `title` and `url` columns, and optionally barcodes."""
        table = parse_table(read_text(path, limit=MAX_BYTES), str(path), required=("title", "url"))
        keys = [column_key(column) for column in table.columns]
        title, url = keys.index("title"), keys.index("url")
        code_columns = [position for position, key in enumerate(keys) if key in _CODE_COLUMNS]
        products: list[Product] = []
        for line, cells in table.rows:
            if len(cells[title]) > MAX_TITLE:
                raise InputError(f"{path}, line {line}: the title is over {MAX_TITLE} characters")
            if len(products) == MAX_PRODUCTS:
                raise InputError(f"{path}: more than the limit of {MAX_PRODUCTS:,} products")
            if cells[title]:
                codes = tuple(cells[position] for position in code_columns)
                products.append(
                    Product(title=" ".join(cells[title].split()), url=cells[url], codes=codes)
                )
        if not products:
            raise InputError(f"{path}: no row under the header has a title")
        return cls(products)

    def __len__(self) -> int:
        return len(self._products)

    def search(self, query: Query) -> list[Hit]:
        among = self._on_site(query.site) if query.site else None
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
        listing = self._usage.listing(product_name(product.title), self._words[row], codes)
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
