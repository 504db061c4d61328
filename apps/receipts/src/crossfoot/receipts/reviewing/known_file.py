"""The file of confirmed lines, changed one answer at a time."""

from collections.abc import Sequence
from pathlib import Path

from attrs import asdict, fields_dict

from crossfoot.collaboration import Confirmation
from crossfoot.core import edit_table, read_table

_REQUIRED = ("line", "title", "url")


def swap_confirmations(
    path: Path, old: Sequence[Confirmation], new: Sequence[Confirmation]
) -> list[Confirmation]:
    """Remove the last row of each of `old`, append `new`, and give those that were removed."""
    lines = _last_lines(path) if old and path.exists() else {}
    removed = [row for row in old if row in lines]
    if removed or new:
        change = dict.fromkeys(lines[row] for row in removed)
        edit_table(path, required=_REQUIRED, change=change, append=list(map(asdict, new)))
    return removed


def _last_lines(path: Path) -> dict[Confirmation, int]:
    table = read_table(path, required=_REQUIRED)
    places = {n: at for n in fields_dict(Confirmation) if (at := table.position(n)) is not None}
    return {
        Confirmation(**{name: cells[at] for name, at in places.items()}): line
        for line, cells in table.rows
    }
