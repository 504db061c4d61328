"""The purchases that a receipt lists."""

from .receipt import Receipt, read_receipt
from .table import LineItem
from .words import names_a_product, names_a_shop

__all__ = ["LineItem", "Receipt", "names_a_product", "names_a_shop", "read_receipt"]
