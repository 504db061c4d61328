"""The only I/O in core: bounded reads of users' files, and private writes."""

import json
import os
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ._convert import parse_json
from ._errors import Cause, InputError

MIB = 1024 * 1024
MAX_FILE_BYTES = 256 * MIB


def read_text(path: Path, *, limit: int = MAX_FILE_BYTES) -> str:
    """The text of a Unicode file, with its line ends made `\\n`."""
    too_large = InputError(f"{path}: larger than the limit of {limit / MIB:g} MiB")
    try:
        if path.stat().st_size > limit:
            raise too_large
        with path.open("rb") as file:
            # In pieces, because a pipe has no size and `read(limit)` would reserve it all.
            data = bytearray()
            while piece := file.read(MIB):
                data += piece
                if len(data) > limit:
                    raise too_large
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    try:
        return decode_text(data)
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def decode_text(data: bytes | bytearray) -> str:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: the encoding is not UTF-8; save as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_json(path: Path, *, limit: int = MAX_FILE_BYTES) -> Any:
    return parse_json(read_text(path, limit=limit), str(path))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, limit=MIB))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not TOML ({error})") from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a full disk or a missing permission into an error that names the path."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}", Cause.UNWRITABLE) from None


def make_private_folder(path: Path) -> None:
    """Create a folder and its missing parents as 0700. Existing folders keep their mode."""
    with writing(path):
        for folder in (*reversed(path.parents), path):
            if not folder.is_dir():
                folder.mkdir(mode=0o700, exist_ok=True)


def write_private(path: Path, content: str | bytes | Iterable[str]) -> None:
    """Write a file that is 0600 from its creation, and appears whole or not at all."""
    make_private_folder(path.parent)
    draft = path.with_name(f".{os.urandom(8).hex()}.draft")
    with writing(path):
        try:
            with os.fdopen(
                os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb"
            ) as file:
                for part in [content] if isinstance(content, str | bytes) else content:
                    file.write(part if isinstance(part, bytes) else part.encode(errors="replace"))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
