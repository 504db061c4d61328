"""The lines that a person confirmed, and the file that holds them."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from attrs import astuple, fields_dict, frozen

from crossfoot.core import MIB, InputError, parse_table, read_text

from ._tokens import parse_line

MAX_BYTES = 16 * MIB


@frozen(kw_only=True)
class Confirmation:
    """What a person says that a line stood for, on one purchase."""

    line: str
    title: str
    url: str = ""
    """Empty for a family, whose name is then the title."""
    shop: str = ""
    """Empty when it holds for every shop."""


class KnownLines:
    """Confirmations, oldest first."""

    def __init__(self, confirmations: Iterable[Confirmation] = ()) -> None:
        self.confirmations = tuple(confirmations)

    def __len__(self) -> int:
        return len(self.confirmations)

    def without(self, lines: Iterable[str]) -> "KnownLines":
        """All but the confirmations of these lines."""
        left_out = {parse_line(line).text for line in lines}
        return KnownLines(c for c in self.confirmations if parse_line(c.line).text not in left_out)

    def to_csv(self) -> str:
        """The text of a file that `read_known` reads."""
        text = io.StringIO()
        csv.writer(text).writerows([fields_dict(Confirmation), *map(astuple, self.confirmations)])
        return text.getvalue()


def read_known(path: Path) -> KnownLines:
    """Read a table with the columns `line`, `title`, `url` and optionally `shop`."""
    table = parse_table(read_text(path, limit=MAX_BYTES), str(path), required=("line", "title"))
    places = {name: table.position(name) for name in fields_dict(Confirmation)}
    confirmations = []
    for number, cells in table.rows:
        row = Confirmation(**{name: cells[at] for name, at in places.items() if at is not None})
        if not row.line or not row.title:
            raise InputError(f"{path}, line {number}: a confirmation needs a line and a title")
        confirmations.append(row)
    return KnownLines(confirmations)
