"""Named SELECT statements, which users can replace to fit their own schema."""

import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from attrs import frozen

from crossfoot.core import MIB, InputError, read_text

_HEADING = re.compile(r"^[ \t]*--[ \t]*name[ \t]*:[ \t]*([\w-]+).*$", re.IGNORECASE | re.MULTILINE)


@frozen(kw_only=True)
class Statement:
    name: str
    sql: str
    """Parameters are written `:name` for both engines."""


def parse_queries(text: str, where: str) -> dict[str, Statement]:
    """Split a file at its `-- name: NAME` lines."""
    preamble, *parts = _HEADING.split(text)
    if not parts or any(line.strip()[:2] not in ("", "--") for line in preamble.splitlines()):
        raise InputError(f"{where}: start each statement with a line such as '-- name: items'")
    statements: dict[str, Statement] = {}
    for heading, sql in zip(parts[::2], parts[1::2], strict=True):
        name = heading.lower().replace("-", "_")
        if name in statements:
            raise InputError(f"{where}: two statements are named '{name}'")
        statements[name] = Statement(name=name, sql=sql.strip())
    return statements


def replace_queries(defaults: Mapping[str, Statement], path: Path | None) -> dict[str, Statement]:
    own = parse_queries(read_text(path, limit=MIB), str(path)) if path else {}
    if unknown := sorted(own.keys() - defaults.keys()):
        raise InputError(f"{path}: '{unknown[0]}' is none of the queries {', '.join(defaults)}")
    return {**defaults, **own}


def bundled_sql(name: str) -> str:
    return (files(__package__) / "sql" / name).read_text(encoding="utf-8")
