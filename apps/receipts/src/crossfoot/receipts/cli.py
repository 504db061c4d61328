"""The `crossfoot-receipts` command line."""

import atexit
import gc
import io
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typer import Typer

_INTERRUPTED = 130


def build_app() -> "Typer":
    """The commands. They are imported here, where Ctrl-C during start-up is caught."""
    from typer import Typer

    from .commands import cases, doctor, evaluate, identify, ingest, purchases
    from .urls import UrlGuardedCommand

    app = Typer(
        help="List what receipts say was bought, and compare models on identifying it.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        # Rich tracebacks can show local variables, which hold users' text.
        pretty_exceptions_enable=False,
    )
    commands = {
        "eval": evaluate,
        "purchases": purchases,
        "ingest": ingest,
        "cases": cases,
        "identify": identify,
        "doctor": doctor,
    }
    for name, module in commands.items():
        app.command(name, cls=UrlGuardedCommand)(module.command)
    return app


def main() -> None:
    # Garbage collection and httpx's own command line would be a third of a short run's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    # NumPy would start a thread for each core, for work that we never give it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from .urls import refuse_url_as_command

        refuse_url_as_command(sys.argv[1:2])
        build_app()()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except Exception as error:
        from crossfoot.runner import report_error

        sys.exit(report_error(error, sys.stderr))


def __getattr__(name: str) -> "Typer":
    if name != "app":
        raise AttributeError(name)
    return build_app()
