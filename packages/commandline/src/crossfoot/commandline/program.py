"""An app's commands as one program, with its errors turned into exit statuses."""

import atexit
import gc
import io
import os
import sys
from collections import Counter
from importlib import import_module
from typing import Any

from typer import BadParameter, Typer
from typer.core import TyperCommand

from .urls import UrlGuardedCommand, refuse_url_as_command


class _OneValueCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a second value for a flag that takes one, which would silently win."""
        *_, given = self.make_parser(ctx).parse_args(args=list(args))
        for flag, count in Counter(given).items():
            if count > 1 and not (flag.multiple or getattr(flag, "is_flag", False)):
                raise BadParameter(f"{flag.opts[0]} takes one value, but is given twice.")
        return super().parse_args(ctx, args)


class _Command(UrlGuardedCommand, _OneValueCommand):
    pass


def build(app: str, only: str | None = None) -> Typer:
    """The app's program. If `only` names one of its commands, the others are not even imported."""
    commands = import_module(f"crossfoot.{app}.commands")
    program = Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        # Rich tracebacks can show local variables, which hold users' text.
        pretty_exceptions_enable=False,
    )
    program.callback(help=commands.HELP)(lambda: None)
    for name, module in commands.MODULES.items():
        if only == name or only not in commands.MODULES:
            program.command(name, cls=_Command)(import_module(module, commands.__name__).command)
    return program


def run(app: str) -> None:
    # Garbage collection would be a fifth of a short run's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # NumPy would start a thread for each core, for work that we never give it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = "utf-8" if "--csv" in sys.argv else None
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        refuse_url_as_command(sys.argv[1:2])
        build(app, only=next(iter(sys.argv[1:]), None))()
    except Exception as error:
        from crossfoot.runner import report_error

        sys.exit(report_error(error, sys.stderr))
