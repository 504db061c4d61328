"""The prompts and vocabularies that ship with the package, read on first use."""

from functools import cache
from importlib.resources import files


@cache
def data_text(name: str) -> str:
    return files(__package__).joinpath("data", name).read_text(encoding="utf-8").strip()
