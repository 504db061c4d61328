"""The package's data files."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


def data_text(name: str) -> str:
    return files(__package__).joinpath("data", name).read_text(encoding="utf-8")


def data_table(name: str) -> dict[str, Any]:
    return tomllib.loads(data_text(f"{name}.toml"))


def listed(words: str) -> list[str]:
    """The entries of a list that a data file writes with commas, on one line or several."""
    return [" ".join(entry.split()) for entry in words.split(",") if entry]


@cache
def tables_in(folder: str) -> tuple[str, ...]:
    """The names of the tables in a folder, such as the codes of languages or countries."""
    names = (entry.name for entry in files(__package__).joinpath("data", folder).iterdir())
    return tuple(sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml")))


def languages() -> tuple[str, ...]:
    """The codes of the languages that have a file of labels."""
    return tables_in("labels")
