"""Teaching rows, as an application gives them and as a saved profile keeps them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from attrs import evolve

from crossfoot.core import (
    InputError,
    ReviewedExcerpt,
    column_key,
    digest,
    is_reviewed,
    parse_json,
    read_item_labels,
    read_text,
)

from ._fields import Field
from ._labels import conform_teaching
from ._vocabulary import tokens

TeachingRow: TypeAlias = ReviewedExcerpt | Mapping[str, Any]
"""A plain row has an `excerpt` and `items`, and may have an `id` and a `version`."""

# Fewer words and numbers than this, such as `iphone 13 pro`, are in many texts by chance.
_SHORTEST_COPY = 5


def teaching_rows(rows: Iterable[TeachingRow], fields: Sequence[Field]) -> list[ReviewedExcerpt]:
    """The rows, checked and with their fields' types. A dataset's other rows are passed over."""
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InputError("The teaching rows must be a list of rows.")
    placed = ((f"The teaching row {number}", row) for number, row in enumerate(rows, 1))
    return conform_teaching(list(_checked(placed)), fields)


def independent_teaching(
    teaching: Iterable[ReviewedExcerpt],
    holdouts: Sequence[ReviewedExcerpt],
    *,
    forwarded: bool = True,
) -> list[ReviewedExcerpt]:
    """The rows that share neither a conversation nor their wording with any holdout.

    With `forwarded`, that includes a row that contains a holdout's text or is contained in one.
    """
    conversations = {row.conversation.strip().casefold() for row in holdouts} - {""}
    wordings = {wording_key(row.text) for row in holdouts}
    kept = [
        row
        for row in teaching
        if row.conversation.strip().casefold() not in conversations
        and wording_key(row.text) not in wordings
    ]
    if not forwarded:
        return kept
    own, held = ([tuple(tokens(row.text)) for row in rows] for rows in (kept, holdouts))
    copies = {whole for whole, _ in _containing(own, held)}
    copies |= {inner for _, inner in _containing(held, own)}
    return [row for row, words in zip(kept, own, strict=True) if words not in copies]


def wording_key(text: str) -> str:
    """The letters and digits alone, so that a repost with other spacing or emoji is the same."""
    return "".join(tokens(text)) or "".join(text.split())


def _containing(
    wholes: Sequence[tuple[str, ...]], inners: Sequence[tuple[str, ...]]
) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Each text with each other that it contains. Indexed, so that no two lists are multiplied."""
    known = set(inners)
    lengths: dict[tuple[str, ...], set[int]] = defaultdict(set)
    for inner in known:
        if len(inner) >= _SHORTEST_COPY:
            lengths[inner[:_SHORTEST_COPY]].add(len(inner))
    for whole in wholes:
        for start in range(len(whole) - _SHORTEST_COPY + 1):
            for length in lengths.get(whole[start : start + _SHORTEST_COPY], ()):
                if whole[start : start + length] in known:
                    yield whole, whole[start : start + length]


def read_teaching(path: Path) -> list[ReviewedExcerpt]:
    """The teaching rows in a JSON Lines file."""
    lines = ((f"{path}, line {n}", line) for n, line in enumerate(read_text(path).split("\n"), 1))
    return list(_checked((at, parse_json(line, at)) for at, line in lines if line.strip()))


def teaching_lines(rows: Iterable[ReviewedExcerpt]) -> str:
    """The file that `read_teaching` reads back as these rows, without their conversations."""
    plain = ({"id": r.id, "version": r.version, "excerpt": r.text, "items": r.items} for r in rows)
    return "".join(json.dumps(row) + "\n" for row in plain)


def _checked(rows: Iterable[tuple[str, object]]) -> Iterator[ReviewedExcerpt]:
    for number, (place, row) in enumerate(rows, 1):
        if isinstance(row, ReviewedExcerpt) and isinstance(row.text, str):
            yield evolve(row, items=read_item_labels(row.items, place), place=row.place or place)
        elif not isinstance(row, Mapping) or not isinstance(row.get("excerpt"), str):
            raise InputError(f"{place}: a row must have an 'excerpt' of text, and 'items'")
        elif column_key(str(row.get("partition", "teaching"))) == "teaching" and is_reviewed(
            row, place
        ):
            items = read_item_labels(row.get("items"), place)
            yield ReviewedExcerpt(
                id=str(row.get("id", number)),
                version=str(row.get("version") or digest([row["excerpt"], items])[:12]),
                conversation=str(row.get("conversation", "")),
                text=row["excerpt"],
                items=items,
                place=place,
            )
