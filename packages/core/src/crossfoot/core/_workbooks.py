"""The cells of an Excel workbook, as the text that a CSV of it would hold."""

import datetime
import io
import re
from collections.abc import Iterator
from typing import Any

from ._errors import InputError, require_extra

_MAX_UNPACKED_MIB = 1024
_MAX_CELLS = 50_000_000
_SHEET_EXTENT = re.compile(rb'<dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,7})"')


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in data


def sheet_rows(data: bytes, where: str) -> Iterator[Iterator[tuple[int, list[str]]]]:
    """For each visible sheet, its rows with their numbers."""
    require_extra("python_calamine", package="core", extra="xlsx")
    import zipfile
    import zlib

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _refuse_huge(data, where)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                rows: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                yield ((number, list(map(_text, row))) for number, row in enumerate(rows, 1))
    except (CalamineError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{where}: the workbook is damaged; save it again") from None


def _refuse_huge(data: bytes, where: str) -> None:
    """Calamine reserves memory for a sheet's whole rectangle, which one stray cell can stretch."""
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) >> 20 > _MAX_UNPACKED_MIB:
            raise InputError(f"{where}: it unpacks to more than {_MAX_UNPACKED_MIB} MiB")
        for name in archive.namelist():
            with archive.open(name) as part:
                extent = _SHEET_EXTENT.search(part.read(4096))
            if extent:
                columns = sum((c - 64) * 26**i for i, c in enumerate(reversed(extent[1])))
                if columns * int(extent[2]) > _MAX_CELLS:
                    corner = (extent[1] + extent[2]).decode()
                    raise InputError(
                        f"{where}: a sheet reaches to {corner}; "
                        "delete the rows and columns beyond its table"
                    )


def _text(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.15g}"  # All the digits that Excel keeps, and no ".0".
        case datetime.date() | datetime.time():
            return cell.isoformat().removesuffix("T00:00:00")
    return str(getattr(cell, "value", cell))  # An error cell's value is its text, such as #NAME?.
