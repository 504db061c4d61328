"""A file of receipt lines."""

from pathlib import Path

from crossfoot.core import MIB, InputError, read_text

MAX_BYTES = 16 * MIB
MAX_LINES = 100_000


def read_lines(path: Path) -> list[str]:
    """The lines that are not blank, trimmed, in order."""
    text = read_text(path, limit=MAX_BYTES)
    lines = [line for raw in text.split("\n") if (line := raw.strip())]
    if not lines:
        raise InputError(f"{path}: there is no line to identify")
    if len(lines) > MAX_LINES:
        raise InputError(f"{path}: more than the limit of {MAX_LINES:,} lines")
    return lines
