"""The package's data files."""

import tomllib
from importlib.resources import files
from typing import Any


def data_text(name: str) -> str:
    return files(__package__).joinpath("data", name).read_text(encoding="utf-8")


def data_table(name: str) -> dict[str, Any]:
    return tomllib.loads(data_text(f"{name}.toml"))


def languages() -> list[str]:
    """The codes of the languages that have a file of labels."""
    names = (entry.name for entry in files(__package__).joinpath("data", "labels").iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))
