"""The choice of a provider from settings."""

from pathlib import Path

from crossfoot.core import InputError, Search

from ._catalog import Catalog
from ._web import Brave, SearXNG


def open_search(
    *, catalog: Path | None, searxng_url: str | None, brave_key: str | None, timeout: float
) -> Search:
    """The most private provider of those given. Opening one makes no request."""
    if catalog is not None:
        return Catalog.read(catalog)
    if searxng_url:
        return SearXNG(searxng_url, timeout=timeout)
    if brave_key:
        return Brave(brave_key, timeout=timeout)
    raise InputError(
        "No product search is set: pass --catalog, or set SEARXNG_URL or BRAVE_SEARCH_API_KEY."
    )
