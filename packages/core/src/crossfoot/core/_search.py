"""What production code asks of a product search."""

from collections.abc import Sequence
from typing import Protocol

from attrs import frozen


@frozen(kw_only=True)
class Query:
    text: str
    site: str | None = None
    """The retailer's domain, which results must be on."""


@frozen(kw_only=True)
class Hit:
    title: str
    url: str
    snippet: str = ""


class Search(Protocol):
    def search(self, query: Query) -> Sequence[Hit]:
        """Raises `ServiceError` when the search fails, which is not the same as no hits."""
