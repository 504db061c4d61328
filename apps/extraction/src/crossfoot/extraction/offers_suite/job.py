"""The offers evaluation's own flags, and the reviews and fields that they name."""

from contextlib import ExitStack
from pathlib import Path

from attrs import frozen

from crossfoot.core import InputError
from crossfoot.offers import Field, load_fields, phone_fields
from crossfoot.runner import Settings
from crossfoot.snapshots import Database, Reviews, query_reviews, read_reviews

EXAMPLE = Path(__file__).parents[1] / "examples" / "offers"
PHONES = "phones"


@frozen(kw_only=True)
class OffersJob:
    model: str | None = None
    """The one arm that runs without and with examples, when no others are named."""
    dataset: str | None = None
    queries: str | None = None
    fields: str | None = None
    limit: int | None = None
    take_all: bool = False
    examples: int | None = None
    example_size: int | None = None

    def declared_fields(self) -> tuple[Field, ...] | None:
        if self.fields == PHONES:
            return phone_fields()
        return load_fields(Path(self.fields)) if self.fields else None

    def open_reviews(self, settings: Settings, stack: ExitStack) -> Reviews:
        if self.dataset and self.queries:
            raise InputError("--queries is for a database; it has no use with --dataset.")
        if self.dataset:
            return read_reviews(Path(self.dataset))
        if not settings.database_url:
            raise InputError("Name the reviews, with --dataset or DATABASE_URL.")
        database = stack.enter_context(Database(settings.database_url))
        return query_reviews(database, Path(self.queries) if self.queries else None)
