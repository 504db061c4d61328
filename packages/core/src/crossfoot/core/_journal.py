"""The store behind every recording: an append-only file of keyed JSON values."""

import json
import os
from pathlib import Path
from typing import Any

from ._convert import parse_json
from ._errors import InputError
from ._files import MIB, make_private_folder, read_bytes, writing

FORMAT = 1
_MAX_BYTES = 2048 * MIB


class Journal:
    """Each value is on disk when `put` returns. Threads and processes may share the file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._values: dict[str, Any] = {}
        data = read_bytes(path, limit=_MAX_BYTES) if path.exists() else b""
        for line in data.splitlines():
            try:
                entry = parse_json(line, str(path))
            except InputError:
                continue  # A kill or a full disk can tear a line; that call is simply not recorded.
            match entry:
                case {"format": version, "key": str(key), "value": value} if version == FORMAT:
                    self._values[key] = value
                case _:
                    raise InputError(f"{path}: not a recording in format {FORMAT}")

    def get(self, key: str) -> Any:
        """The latest value under `key`, or None."""
        return self._values.get(key)

    def put(self, key: str, value: object) -> None:
        # The newline comes first, so that an entry never continues a torn one.
        line = "\n" + json.dumps({"format": FORMAT, "key": key, "value": value})
        make_private_folder(self._path.parent)
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        with writing(self._path), os.fdopen(os.open(self._path, flags, 0o600), "wb") as file:
            file.write(line.encode())
        self._values[key] = value
