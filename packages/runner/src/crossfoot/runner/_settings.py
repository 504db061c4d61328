"""Settings from `NAME=value` arguments, the environment and an env file, in that order."""

import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import field, fields, frozen

from crossfoot.core import MIB, InputError, read_text

_ENV_FILE = "EVAL_ENV_FILE"


@frozen(kw_only=True)
class Settings:
    """The only keys that Crossfoot reads. Each is named in capitals wherever it is set."""

    baseline: str | None = None
    candidate: str | None = None
    receipt_root: str | None = None
    ollama_host: str | None = None
    model_backend: str | None = None
    model_threads: str | None = None
    searxng_url: str | None = field(default=None, repr=False)
    database_url: str | None = field(default=None, repr=False)
    brave_search_api_key: str | None = field(default=None, repr=False)
    model_api_key: str | None = field(default=None, repr=False)
    cloudflare_account_id: str | None = field(default=None, repr=False)
    cloudflare_api_token: str | None = field(default=None, repr=False)

    def describe(self) -> str:
        """Which keys are set, without their values."""
        return ", ".join(key for key in _KEYS if getattr(self, key.lower())) or "none is set"

    @property
    def threads(self) -> int | None:
        if self.model_threads and not re.fullmatch("[1-9][0-9]{0,3}", self.model_threads):
            raise InputError("MODEL_THREADS must be a whole number above 0.")
        return int(self.model_threads) if self.model_threads else None


_KEYS = tuple(setting.name.upper() for setting in fields(Settings))


def load_settings(
    environment: Mapping[str, str],
    *,
    assignments: Sequence[str] = (),
    env_file: Path | None = None,
    default_env_file: Path | None = None,
) -> Settings:
    """An env file that is named must exist. `default_env_file` is read only if it does."""
    given = {key: environment[key] for key in (*_KEYS, _ENV_FILE) if key in environment}
    key = ""
    for assignment in assignments:
        if key.upper() == "RECEIPT_ROOT" and "=" not in assignment:
            given["RECEIPT_ROOT"] += f" {assignment}"  # The shell split a path at its space.
            continue
        key, equals, value = assignment.partition("=")
        if not equals or key.upper() not in (*_KEYS, _ENV_FILE):
            # Only the name is quoted, since the value may be a secret.
            shown = key if key.isidentifier() else "An argument"
            raise InputError(f"{shown} is not NAME=value with one of: {', '.join(_KEYS)}.")
        given[key.upper()] = value
    named = given.pop(_ENV_FILE, None)
    path = env_file or (Path(named) if named else None)
    if path is None and default_env_file and default_env_file.exists():
        path = default_env_file
    values = (_read_env_file(path) if path else {}) | given
    return Settings(**{key.lower(): value.strip() or None for key, value in values.items()})


def _read_env_file(path: Path) -> dict[str, str]:
    from dotenv.parser import parse_stream

    values = {}
    for binding in parse_stream(io.StringIO(read_text(path, limit=MIB))):
        key = (binding.key or "").upper()
        if key in _KEYS and binding.value is not None:
            values[key] = binding.value
            continue
        # Other programs' lines are none of our business, but a line meant for us must not be lost.
        text = binding.original.string
        if ours := re.match(rf"(?i)\s*(?:(?:export|set) +|\$env:)?({'|'.join(_KEYS)})\b", text):
            line = binding.original.line + text.count("\n", 0, ours.start(1))
            raise InputError(f"{path}, line {line}: write it as {ours[1].upper()}=value")
    return values
