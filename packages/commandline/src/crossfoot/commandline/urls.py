"""A URL may hold a password, so one in the wrong place is refused without being quoted."""

import os
import re
from typing import Any

from typer.core import TyperCommand

_URL = re.compile(r"(?i)^[^/]*\w\w:/|\b(?:password|pwd)\s*=|^[^/\s]+:.*@(?!sha256)")
_MAY_BE_URLS = frozenset({"source", "assignments", "scheduler"})
# Ollama takes a model's address as its name, but never with a password.
_ARMS = frozenset({"baseline", "candidates", "model"})
_PASSWORD = re.compile(r"(?i):[^/]*@(?!sha256)|(?:password|pwd)\s*=")


def is_url(text: str) -> bool:
    """Whether a text is a database's address in any spelling, rather than a path or a name."""
    return "://" in text or (bool(_URL.search(text)) and not os.path.lexists(text))


def refuse_url_as_command(names: list[str]) -> None:
    if any(map(is_url, names)):
        from crossfoot.core import InputError

        raise InputError("Name a command first, such as purchases or cases.")


class UrlGuardedCommand(TyperCommand):
    """Checks its arguments before any message can quote one, or any folder be named after one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        holds_a_url = any(map(is_url, args)) and "--help" not in args
        if not holds_a_url:
            return super().parse_args(ctx, args)
        from crossfoot.core import InputError

        try:
            rest = super().parse_args(ctx, args)
        except Exception:
            raise InputError(
                "The arguments do not fit this command; see --help. "
                "They are not shown, because a URL may hold a password."
            ) from None
        for parameter in self.params:
            value = ctx.params.get(parameter.name)
            values = value if isinstance(value, list | tuple) else [value]
            is_refused = _PASSWORD.search if parameter.name in _ARMS else is_url
            if parameter.name not in _MAY_BE_URLS and any(is_refused(str(v)) for v in values):
                raise InputError(
                    f"{parameter.opts[0]} does not take a URL. Crossfoot only reads databases, "
                    "as the SOURCE of purchases or cases or as DATABASE_URL, and writes to files."
                )
        return rest
