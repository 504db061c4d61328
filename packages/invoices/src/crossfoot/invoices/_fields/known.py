"""The sellers that a person has confirmed."""

import json
from pathlib import Path
from typing import Self

from attrs import frozen

from crossfoot.core import MIB, read_json, structure, unstructure


@frozen(kw_only=True)
class KnownSellers:
    names: tuple[str, ...] = ()

    @classmethod
    def load(cls, path: Path) -> Self:
        return structure(read_json(path, limit=64 * MIB), cls, str(path))

    def to_json(self) -> str:
        return json.dumps(unstructure(self), ensure_ascii=False)
