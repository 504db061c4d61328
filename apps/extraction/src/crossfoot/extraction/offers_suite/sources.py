"""Where the offers comparison gets its reviews, its fields and its model."""

from contextlib import ExitStack
from pathlib import Path

from attrs import frozen

from crossfoot.core import InputError, ModelLimits
from crossfoot.offers import Field, load_fields, phone_fields
from crossfoot.runner import Settings
from crossfoot.snapshots import Database, Reviews, query_reviews, read_reviews
from crossfoot.transport import LiveModel, RecordedModel, Recordings

from ..wiring import open_server

_BUNDLED = Path(__file__).parents[1] / "examples" / "offers"
_PHONES = Path("phones")


@frozen(kw_only=True)
class Sources:
    model: str | None = None
    dataset: Path | None = None
    fields: Path | None = None
    queries: Path | None = None
    record: Path | None = None
    replay: Path | None = None

    @classmethod
    def bundled(cls) -> "Sources":
        return cls(dataset=_BUNDLED / "dataset.jsonl", fields=_PHONES, replay=_BUNDLED)

    def check(self, settings: Settings) -> None:
        if not (self.dataset or settings.database_url):
            raise InputError("Name the reviews, with --dataset or DATABASE_URL.")
        if not (self.model or self.replay):
            raise InputError("Name the model, with --model.")
        if self.record and self.replay:
            raise InputError("Give --record or --replay, not both.")
        if self.dataset and self.queries:
            raise InputError("--queries is for a database; it has no use with --dataset.")

    def declared_fields(self) -> tuple[Field, ...] | None:
        if self.fields == _PHONES:
            return phone_fields()
        return load_fields(self.fields) if self.fields else None

    def open_reviews(self, settings: Settings, stack: ExitStack) -> Reviews:
        if self.dataset:
            return read_reviews(self.dataset)
        database = stack.enter_context(Database(settings.database_url or ""))
        return query_reviews(database, self.queries)

    def open_model(
        self,
        settings: Settings,
        stack: ExitStack,
        *,
        backend: str | None,
        timeout: float,
        limits: ModelLimits,
    ) -> LiveModel | RecordedModel:
        if self.replay:
            return Recordings(self.replay).replay(self.model)
        server = stack.enter_context(open_server(settings, backend=backend, timeout=timeout))
        model = server.model(self.model or "", limits)
        return Recordings(self.record).record(model) if self.record else model
