"""Where receipt lines are looked up. A catalogue wins, so that none leaves the machine unasked."""

from pathlib import Path

from crossfoot.core import InputError, Search, web_host
from crossfoot.runner import Settings
from crossfoot.search import WordSearch, open_search

from .options import Provider

DEFAULT_CATALOG = Path(".receipt-test/catalog.csv")


def chosen_catalog(catalog: Path | None, provider: Provider | None) -> Path | None:
    """The catalogue to search, or None for the web provider of the settings."""
    if provider is Provider.WEB:
        if catalog:
            raise InputError("Give --catalog or --search web, not both.")
        return None
    is_default = provider is not None or DEFAULT_CATALOG.exists()
    return catalog or (DEFAULT_CATALOG if is_default else None)


def open_provider(
    catalog: Path | None, settings: Settings, timeout: float, provider: Provider | None = None
) -> tuple[Search, str]:
    """The search, and a sentence that names it."""
    if catalog and provider is Provider.WORDS:
        return WordSearch.read(
            catalog
        ), f"Search: whole words in {catalog.name}, standing in for the web."
    search = open_search(
        catalog=catalog,
        searxng_url=settings.searxng_url,
        brave_key=settings.brave_search_api_key,
        timeout=timeout,
    )
    if catalog:
        return search, f"Search: the catalogue {catalog}."
    host = web_host(settings.searxng_url or "")
    name = f"SearXNG{host and f' at {host}'}" if settings.searxng_url else "Brave"
    return search, f"Search: {name}. Receipt lines are sent to the web."
