"""Tables as people and spreadsheets save them: CSV and Excel workbooks."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from attrs import frozen

from ._encodings import decode_text, text_and_encoding
from ._errors import InputError
from ._files import MAX_FILE_BYTES, naming, read_bytes, replace_file
from ._workbooks import is_workbook, sheet_rows

_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 20
_FORMULA_START = re.compile(r"'*\s*[=+\-@]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def column_key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


@frozen(kw_only=True)
class Sheet:
    columns: tuple[str, ...]
    rows: Iterator[tuple[int, list[str]]]
    """Each row that is not empty: its line number, and one trimmed cell for each column."""

    def position(self, name: str) -> int | None:
        keys = [column_key(column) for column in self.columns]
        return keys.index(column_key(name)) if column_key(name) in keys else None


def read_table(path: Path, *, required: Collection[str], limit: int = MAX_FILE_BYTES) -> Sheet:
    """The table in a CSV or .xlsx file whose header names the `required` columns."""
    return parse_table(read_bytes(path, limit=limit), str(path), required=required)


def parse_table(content: str | bytes, where: str, *, required: Collection[str]) -> Sheet:
    """`read_table`, for a file's bytes or a CSV's text."""
    if isinstance(content, bytes) and is_workbook(content):
        for rows in sheet_rows(content, where):
            for line, cells in islice(rows, _MAX_TITLE_ROWS + 1):
                if _is_header(cells, required, f"{where}, line {line}"):
                    return _table(cells, rows)
        raise _no_header(where, required)
    with naming(where):
        text = decode_text(content) if isinstance(content, bytes) else content
    layout = _find_layout(text, where, required)
    return _table(layout.header, ((line, cells) for line, _, cells in layout.rows(text, where)))


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV that opens rightly in Excel, to be written as UTF-8. None is an empty cell.

    Text that begins like a formula gets an apostrophe, which `read_table` takes off again.
    """
    text = "".join(_csv_line(map(_guarded, row), ",") + "\n" for row in (columns, *rows))
    # Without the mark, Excel reads UTF-8 as Windows-1252. ASCII is the same in both.
    return text if text.isascii() else f"\ufeff{text}"


def edit_table(
    path: Path,
    *,
    required: Collection[str],
    change: Mapping[int, Mapping[str, object] | None] | None = None,
    append: Sequence[Mapping[str, object]] = (),
) -> None:
    """Change rows of a user's CSV by their line numbers, and append others. None deletes a row.

    All else stays as it was saved. A column that is missing is added, and so is the file.
    """
    where, change = str(path), change or {}
    data = read_bytes(path) if path.exists() else b""
    if is_workbook(data):
        raise InputError(f"{where}: a workbook cannot be changed here; save it as CSV")
    with naming(where):
        text, encoding = text_and_encoding(data)
    text = text if text.strip() else csv_text(list(required), [])
    layout = _find_layout(text, where, required)
    lines = list(io.StringIO(text, newline=""))
    header_line = lines[layout.header_line - 1].rstrip("\r\n")
    end = lines[layout.header_line - 1].removeprefix(header_line) or "\n"
    lines[-1] += "" if lines[-1].endswith(("\r", "\n")) else end
    keys = [column_key(name) for name in layout.header]
    for name in (name for values in (*change.values(), *append) for name in values or ()):
        if column_key(name) not in keys:
            keys.append(column_key(name))
            header_line += layout.separator + _csv_line([name], layout.separator)
    lines[layout.header_line - 1] = header_line + end

    def written(cells: list[str], values: Mapping[str, object]) -> str:
        cells = cells + [""] * (len(keys) - len(cells))
        for name, value in values.items():
            cells[keys.index(column_key(name))] = _guarded(value)
        return _csv_line(cells, layout.separator) + end

    rows = {first: (last, cells) for first, last, cells in layout.rows(text, where)}
    for first in sorted(change, reverse=True):
        if first not in rows:
            raise InputError(f"{where}, line {first}: no row starts here; the file has changed")
        (last, cells), values = rows[first], change[first]
        lines[first - 1 : last] = [] if values is None else [written(cells, values)]
    text = "".join(lines) + "".join(written([], values) for values in append)
    try:
        content = text.encode(encoding)
    except UnicodeEncodeError:
        content = text.encode("utf_8_sig", errors="replace")
    replace_file(path, content)


@frozen(kw_only=True)
class _CsvLayout:
    header: list[str]
    header_line: int
    separator: str

    def rows(self, text: str, where: str) -> Iterator[tuple[int, int, list[str]]]:
        """The first and last line of each row under the header, and its cells as saved."""
        lines = islice(io.StringIO(text, newline=""), self.header_line, None)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        first = self.header_line + 1
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells[len(self.header) :]):
                    raise InputError(
                        f"{where}, line {first}: more cells than the header has; "
                        f"put quotes around text that holds {self.separator!r}"
                    )
                last = self.header_line + reader.line_num
                yield first, last, cells
                first = last + 1
        except csv.Error as error:
            raise InputError(f"{where}, line {first}: broken quotes or cell ({error})") from None


def _find_layout(text: str, where: str, required: Collection[str]) -> _CsvLayout:
    """The header, and so the separator, is the one that names the required columns."""
    for number, line in enumerate(islice(io.StringIO(text, newline=""), _MAX_TITLE_ROWS + 1), 1):
        for separator in _SEPARATORS:
            cells = _cells(line, separator)
            if _is_header(cells, required, f"{where}, line {number}"):
                return _CsvLayout(header=cells, header_line=number, separator=separator)
    raise _no_header(where, required, is_empty=not text.strip())


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _is_header(cells: list[str], required: Collection[str], where: str) -> bool:
    keys = [key for cell in cells if (key := column_key(cell))]
    if not {column_key(name) for name in required} <= set(keys):
        return False
    if repeated := sorted(key for key in set(keys) if keys.count(key) > 1):
        raise InputError(f"{where}: two columns are '{repeated[0]}'")
    return True


def _no_header(where: str, required: Collection[str], *, is_empty: bool = False) -> InputError:
    empty = "it is empty, so " if is_empty else ""
    return InputError(f"{where}: {empty}no header row names the columns {', '.join(required)}")


def _table(header: list[str], rows: Iterable[tuple[int, list[str]]]) -> Sheet:
    columns = list(map(_unguarded, header))
    width = len(columns)

    def filled() -> Iterator[tuple[int, list[str]]]:
        for line, saved in rows:
            cells = list(map(_unguarded, saved[:width]))
            if any(cells) and cells != columns:
                yield line, cells + [""] * (width - len(cells))

    return Sheet(columns=tuple(columns), rows=filled())


def _csv_line(cells: Iterable[str], separator: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def _guarded(value: object) -> str:
    text = "" if value is None else str(value).replace("\0", "")
    is_number = isinstance(value, int | float) or _NEGATIVE_NUMBER.fullmatch(text)
    return f"'{text}" if _FORMULA_START.match(text) and not is_number else text


def _unguarded(cell: str) -> str:
    cell = cell.strip()
    return cell[1:].strip() if cell[:1] == "'" and _FORMULA_START.match(cell) else cell
