"""A catalogue's file: its rows as products, however a spreadsheet saved their barcodes."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from attrs import frozen

from crossfoot.core import MIB, InputError, column_key, read_table

MAX_BYTES = 128 * MIB
MAX_PRODUCTS = 1_000_000
MAX_TITLE = 1000
_CODE_COLUMN = re.compile(
    "(?:product|item)?(?:(?:bar|plu|sku)(?:code)?|ean|gtin|upc[ae]?)(?:code|number|no)?[0-9]*s?"
    "|(?:item|article)(?:number|no|code)"
)
_CATEGORY_COLUMNS = ("category", "product category", "department")
_SPREADSHEET_NUMBER = re.compile(r"""=?["'’]?([0-9][0-9 -]*)(?:[.,]0{1,2})?["']?""")
_SCIENTIFIC = re.compile(r"([0-9])[.,]?([0-9]*)[eE]\+([0-9]{1,2})")


@frozen(kw_only=True)
class Product:
    title: str
    url: str
    codes: tuple[str, ...] = ()
    """Barcodes and item numbers, besides any in the address."""
    category: str | None = None
    subcategory: str | None = None


def read_products(path: Path) -> list[Product]:
    table = read_table(path, required=("title", "url"), limit=MAX_BYTES)
    keys = [column_key(column) for column in table.columns]
    title, url = keys.index("title"), keys.index("url")
    code_columns = [place for place, key in enumerate(keys) if _CODE_COLUMN.fullmatch(key)]
    named = [place for place in map(table.position, _CATEGORY_COLUMNS) if place is not None]
    levels = [*named[:1], table.position("subcategory")]
    category_columns = [place for place in levels if place is not None]
    products: list[Product] = []
    for line, cells in table.rows:
        if len(cells[title]) > MAX_TITLE:
            raise InputError(f"{path}, line {line}: the title is over {MAX_TITLE} characters")
        if len(products) == MAX_PRODUCTS:
            raise InputError(f"{path}: more than the limit of {MAX_PRODUCTS:,} products")
        if not cells[title]:
            continue
        codes = [code for at in code_columns for code in _codes(cells[at], f"{path}, line {line}")]
        category, subcategory = _levels(tuple([cells[at] for at in category_columns]))
        products.append(
            Product(
                title=" ".join(cells[title].split()),
                url=cells[url],
                codes=tuple(codes),
                category=category,
                subcategory=subcategory,
            )
        )
    if not products:
        raise InputError(f"{path}: no row under the header has a title")
    return products


@lru_cache(maxsize=4096)
def _levels(cells: tuple[str, ...]) -> tuple[str | None, str | None]:
    """The category and subcategory. A shop's export may write "Groceries > Dairy > Milk"."""
    parts = [part.strip() for cell in cells for part in cell.split(">")]
    category, subcategory, *_ = [*filter(None, parts), None, None]
    return category, subcategory


def _codes(cell: str, where: str) -> Iterator[str]:
    """The digits of each barcode in a cell, without what a spreadsheet adds to a number."""
    if scientific := _SCIENTIFIC.fullmatch(cell):
        first, rest, exponent = scientific.groups()
        if len(rest) != int(exponent):
            raise InputError(
                f"{where}: the barcode {cell} has lost its digits, because a spreadsheet saved it "
                "as a number; format the column as text and export it again, or remove the column"
            )
        yield first + rest
        return
    for text in re.split(r"[;|/]|,(?! ?0{1,2}$)|(?<=[0-9]{8}) (?=[0-9]{8})", cell):
        if number := _SPREADSHEET_NUMBER.fullmatch(text.strip()):
            yield re.sub("[ -]", "", number[1])
