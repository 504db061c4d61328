"""Product search through Brave, SearXNG or a local catalogue."""

from ._capture import CapturedSearch
from ._catalog import Catalog
from ._open import open_search
from ._products import Product
from ._web import Brave, SearXNG
from ._words import WordSearch

__all__ = ["Brave", "CapturedSearch", "Catalog", "Product", "SearXNG", "WordSearch", "open_search"]
