"""Bounded reads of users' files, and private writes."""

import io
import os
import stat
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ._convert import parse_json
from ._encodings import decode_text
from ._errors import Cause, InputError

MIB = 1024 * 1024
MAX_FILE_BYTES = 256 * MIB
_PRIVATE_FILE = 0o600
_IGNORE_ALL = "# Crossfoot keeps private data in this folder.\n*\n"


def read_bytes(path: Path, *, limit: int = MAX_FILE_BYTES) -> bytes:
    too_large = InputError(f"{path}: larger than the limit of {limit / MIB:g} MiB")
    try:
        if path.stat().st_size > limit:
            raise too_large
        with path.open("rb") as file:
            # In pieces, because a pipe has no size and `read(limit)` would reserve it all.
            data = io.BytesIO()
            while piece := file.read(MIB):
                data.write(piece)
                if data.tell() > limit:
                    raise too_large
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return data.getvalue()


def read_text(path: Path, *, limit: int = MAX_FILE_BYTES) -> str:
    """A file's text, as `decode_text` gives it."""
    data = read_bytes(path, limit=limit)
    with naming(str(path)):
        return decode_text(data)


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


@contextmanager
def naming(where: str) -> Iterator[None]:
    """Say in which file an `InputError` arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}", error.cause) from None


def make_private_folder(path: Path, *, for_git: bool = False) -> None:
    """Create a folder and its missing parents as 0700. Existing folders stay as they are.

    Git ignores each new folder, unless it is `for_git`, as fixtures and samples are.
    """
    with writing(path):
        for folder in () if path.is_dir() else (*reversed(path.parents), path):
            if not folder.is_dir():
                folder.mkdir(mode=0o700, exist_ok=True)
                if not for_git:
                    _write_whole(folder / ".gitignore", _IGNORE_ALL, _PRIVATE_FILE)


def write_private(
    path: Path, content: str | bytes | Iterable[str], *, for_git: bool = False
) -> None:
    """Write a file that is 0600 from its creation, and appears whole or not at all."""
    make_private_folder(path.parent, for_git=for_git)
    with writing(path):
        _write_whole(path, content, _PRIVATE_FILE)


def replace_file(path: Path, content: str | bytes) -> None:
    """Replace a user's file whole or not at all, keeping its mode and any link to it."""
    if not path.exists():
        write_private(path, content)
        return
    with writing(path):
        # Opened first, because a rename would get past a file that its owner made read-only.
        with path.open("r+b") as file:
            mode = stat.S_IMODE(os.fstat(file.fileno()).st_mode)
        _write_whole(path.resolve(), content, mode)


def _write_whole(path: Path, content: str | bytes | Iterable[str], mode: int) -> None:
    draft = path.with_name(f".{os.urandom(8).hex()}.draft")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    try:
        with os.fdopen(os.open(draft, flags, _PRIVATE_FILE), "wb") as file:
            for part in [content] if isinstance(content, str | bytes) else content:
                file.write(part if isinstance(part, bytes) else part.encode(errors="replace"))
            file.flush()
            os.fsync(file.fileno())
        if mode != _PRIVATE_FILE:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
