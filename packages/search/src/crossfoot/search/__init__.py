"""Product search through Brave, SearXNG or a local catalogue."""

from ._capture import CapturedSearch
from ._catalog import Catalog, Product
from ._open import open_search
from ._web import Brave, SearXNG

__all__ = ["Brave", "CapturedSearch", "Catalog", "Product", "SearXNG", "open_search"]
