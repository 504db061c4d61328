"""Reviewed excerpts from a file or a database, and the check that they have not changed."""

import re
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

from attrs import frozen

from crossfoot.core import (
    Cause,
    FieldValue,
    InputError,
    Label,
    ReviewedExcerpt,
    ServiceError,
    decode_text,
    digest,
    is_workbook,
    naming,
    parse_table,
    read_bytes,
    read_item_labels,
    read_text,
)

from . import _reviews_csv as spreadsheet
from . import _reviews_rows as rows
from ._database import Database
from ._queries import Statement, bundled_sql, parse_queries, replace_queries

T = TypeVar("T")

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
# A database's other errors can quote the value that it choked on.
_ABOUT_THE_SCHEMA = re.compile(
    r"The query '\w+' (must select the column |failed[\w -]*: "
    r"(no such (table|column): |(column|relation) \S+ does not exist|permission denied"
    r"|syntax error|near \S+ syntax error))"
)


@frozen(kw_only=True)
class Reviews:
    source: str
    """jsonl, csv, xlsx, sqlite or postgresql."""
    teaching: tuple[ReviewedExcerpt, ...]
    holdouts: tuple[ReviewedExcerpt, ...]
    ineligible_holdouts: tuple[ReviewedExcerpt, ...]
    """Without their labels. They are not scored, but are still kept out of teaching."""
    unlabelled_holdouts: tuple[ReviewedExcerpt, ...]
    """Holdouts with null items, and pending rows. They too are kept out of teaching."""
    typed: bool
    """False when every value is a spreadsheet's text."""
    fingerprint: str
    recheck: Callable[[bool], None]
    """Raises `ServiceError` unless the rows are as they were read. True forces a full read."""

    @property
    def every_holdout(self) -> tuple[ReviewedExcerpt, ...]:
        """All that no teaching row may overlap."""
        return self.holdouts + self.ineligible_holdouts + self.unlabelled_holdouts


@frozen(kw_only=True)
class Expectation:
    items: tuple[Label, ...]
    excerpt: str


def read_reviews(path: Path) -> Reviews:
    """The reviews in a JSON Lines, CSV or .xlsx file."""
    watch = _Watch(lambda: _file_state(path), lambda: read_bytes(path))
    source, typed, found = file_rows(watch.content, path)
    return _reviews(source, found, watch.recheck, typed=typed)


def file_rows(content: bytes, path: Path) -> tuple[str, bool, Iterator[rows.Row]]:
    """A file's format, whether its values have types, and its rows."""
    where = str(path)
    with naming(where):
        text = None if is_workbook(content) else decode_text(content)
    if text is not None and (text.lstrip()[:1] in "{[" or path.suffix.lower() in _JSON_SUFFIXES):
        return "jsonl", True, rows.json_rows(text, where, rows.COLUMNS)
    table = parse_table(text or content, where, required=spreadsheet.REQUIRED)
    source = "xlsx" if text is None else "csv"
    return source, table.position("items") is not None, spreadsheet.table_rows(table, where)


def query_reviews(database: Database, queries: Path | None = None) -> Reviews:
    """The reviews in a database, which must stay open for as long as they are rechecked."""
    defaults = parse_queries(bundled_sql("review_queries.sql"), "The defaults")
    statements = replace_queries(defaults, queries)

    def select(statement: Statement, *columns: str) -> list[dict[str, Any]]:
        with _without_values(statement), database.snapshot() as snapshot:
            return snapshot.rows(statement, columns)

    def token() -> object:
        own = statements["change_token"]
        return select(own, "token") if own.sql else database.change_token()

    def read() -> list[dict[str, Any]]:
        found = select(statements["reviews"], *rows.COLUMNS, "version", "eligible")
        if any(row["eligible"] not in (True, False, None) for row in found):
            raise InputError("The query 'reviews' must give true or false as 'eligible'.")
        return [row for row in found if row["eligible"] or rows.partition_of(row) == rows.HOLDOUT]

    # A query with no ORDER BY may give the same rows in another order.
    watch = _Watch(token, read, lambda found: sorted(found, key=lambda row: str(row["id"])))
    placed = ((f"The review {row['id']}", row) for row in watch.content)
    return _reviews(database.dialect, placed, watch.recheck, eligible=lambda row: row["eligible"])


def read_expectations(path: Path) -> dict[str, Expectation]:
    """The labels, by id, in a file of `{"id", "items"}` lines, with any `excerpt` beside them."""
    return {
        name: Expectation(
            items=read_item_labels(row["items"], place), excerpt=rows.text_of(row, "excerpt", place)
        )
        for name, place, row in _id_rows(path)
    }


def read_predictions(path: Path) -> dict[str, tuple[dict[str, FieldValue | None], ...] | None]:
    """The items, by id, in a file of `{"id", "items"}` lines. Null items stand for a failure."""
    return {
        name: None if row["items"] is None else rows.predictions(row["items"], place)
        for name, place, row in _id_rows(path)
    }


class _Watch(Generic[T]):
    """Reads once, then again only when a cheap token has moved."""

    def __init__(
        self,
        token: Callable[[], object],
        read: Callable[[], T],
        canonical: Callable[[T], T] = lambda content: content,
    ) -> None:
        self._token, self._read, self._canonical = token, read, canonical
        self._seen = token()
        self.content = read()

    def recheck(self, full: bool) -> None:
        try:
            token = self._token()
            if token == self._seen and not full:
                return
            same = self._canonical(self._read()) == self._canonical(self.content)
        except InputError:
            same = False  # It could be read before.
        if not same:
            raise ServiceError("The reviews changed during the run.", Cause.DATA_CHANGED)
        self._seen = token


def _reviews(
    source: str,
    found: Iterable[rows.Row],
    recheck: Callable[[bool], None],
    *,
    typed: bool = True,
    eligible: Callable[[Mapping[str, Any]], bool] = lambda row: True,
) -> Reviews:
    parts: dict[str, list[ReviewedExcerpt]] = {rows.TEACHING: [], rows.HOLDOUT: []}
    ineligible, unlabelled = [], []
    for name, place, row in rows.with_ids(found):
        part = parts.get(rows.partition_of(row, place))
        if part is None:
            raise InputError(f"{place}: 'partition' must be teaching or holdout")
        if eligible(row) and rows.is_unlabelled(row, place):
            unlabelled.append(rows.reviewed_excerpt(name, place, row))
        elif eligible(row):
            part.append(rows.reviewed_excerpt(name, place, row))
        else:
            conversation = rows.conversation_of(row, place)
            text = rows.text_of(row, "excerpt", place)
            ineligible.append(
                ReviewedExcerpt(id=name, version="", conversation=conversation, text=text, items=())
            )
    return Reviews(
        source=source,
        teaching=tuple(parts[rows.TEACHING]),
        holdouts=tuple(parts[rows.HOLDOUT]),
        ineligible_holdouts=tuple(ineligible),
        unlabelled_holdouts=tuple(unlabelled),
        typed=typed,
        fingerprint=digest([_content(p) for p in (*parts.values(), ineligible + unlabelled)]),
        recheck=recheck,
    )


def _content(part: Iterable[ReviewedExcerpt]) -> list[object]:
    ordered = sorted(part, key=lambda row: row.id)
    return [(row.id, row.version, row.conversation, row.text, row.items) for row in ordered]


def _id_rows(path: Path) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
    return rows.with_ids(rows.json_rows(read_text(path), str(path), ("id", "items")))


def _file_state(path: Path) -> object:
    try:
        state = path.stat()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not stat.S_ISREG(state.st_mode):
        raise InputError(f"{path}: a dataset must be a regular file, so that it can be rechecked")
    return state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns


@contextmanager
def _without_values(statement: Statement) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if _ABOUT_THE_SCHEMA.match(str(error)):
            raise
        raise InputError(
            f"The query '{statement.name}' failed as a read-only SELECT. The database's message "
            "may quote private text, so run the query yourself to see it.",
            error.cause,
        ) from None
