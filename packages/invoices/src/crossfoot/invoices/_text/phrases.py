"""The phrases of data/phrases.toml, as patterns."""

import re
from functools import cache

from .._data import data_table
from .labels import fold


@cache
def any_of(kind: str) -> str:
    """A regular expression for the phrases of one kind, in every language, the longest first."""
    listed = ",".join(table.get(kind, "") for table in _tables()).split(",")
    spellings = {spell(phrase.strip()) for phrase in listed for spell in (str, fold)} - {""}
    ordered = sorted(spellings, key=lambda phrase: (-len(phrase), phrase))
    return "(?i:{})".format("|".join(r"\s+".join(map(re.escape, p.split())) for p in ordered))


@cache
def phrase(kind: str, before: str = r"(?<!\w)", after: str = r"(?!\w)") -> re.Pattern[str]:
    """The pattern of any phrase of a kind, by default as whole words."""
    return re.compile(f"{before}{any_of(kind)}{after}")


@cache
def _tables() -> list[dict[str, str]]:
    return list(data_table("phrases").values())
