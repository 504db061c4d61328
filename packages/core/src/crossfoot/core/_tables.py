"""CSV as people and spreadsheets save it."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import islice

from attrs import frozen

from ._errors import InputError

_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 20


def column_key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


@frozen(kw_only=True)
class Table:
    columns: tuple[str, ...]
    separator: str
    rows: Iterator[tuple[int, list[str]]]
    """Each row that is not empty: its line number, and one trimmed cell for each column."""

    def position(self, name: str) -> int | None:
        keys = [column_key(column) for column in self.columns]
        return keys.index(column_key(name)) if column_key(name) in keys else None


def parse_table(text: str, where: str, *, required: Collection[str]) -> Table:
    """Parse a table whose header, and so whose separator, is the one that names `required`."""
    wanted = {column_key(name) for name in required}
    for skipped, line in enumerate(islice(io.StringIO(text), _MAX_TITLE_ROWS + 1)):
        for separator in _SEPARATORS:
            header = _cells(line, separator)
            keys = [key for cell in header if (key := column_key(cell))]
            if not wanted <= set(keys):
                continue
            if repeated := sorted(key for key in set(keys) if keys.count(key) > 1):
                raise InputError(f"{where}, line {skipped + 1}: two columns are '{repeated[0]}'")
            rows = _rows(text, where, separator, header, skipped + 1)
            return Table(columns=tuple(header), separator=separator, rows=rows)
    raise InputError(f"{where}: no header row names the columns {', '.join(required)}")


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def _rows(
    text: str, where: str, separator: str, header: list[str], skipped: int
) -> Iterator[tuple[int, list[str]]]:
    lines = islice(io.StringIO(text), skipped, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    width = len(header)
    line = skipped + 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if any(cells[width:]):
                raise InputError(
                    f"{where}, line {line}: more cells than the header has; "
                    f"put quotes around text that holds {separator!r}"
                )
            if any(cells) and cells != header:
                yield line, cells[:width] + [""] * (width - len(cells))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{where}, line {line}: broken quotes or cell ({error})") from None
