"""The `crossfoot-receipts` command line."""

import atexit
import gc
import io
import os
import sys

import typer

from .commands import cases, doctor, evaluate, identify, ingest

app = typer.Typer(
    help="Compare models on identifying the products on receipts.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Rich tracebacks can show local variables, which hold users' text.
    pretty_exceptions_enable=False,
)
app.command("eval")(evaluate.command)
app.command("ingest")(ingest.command)
app.command("cases")(cases.command)
app.command("identify")(identify.command)
app.command("doctor")(doctor.command)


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
        app()
    except Exception as error:
        from crossfoot.runner import report_error

        sys.exit(report_error(error, sys.stderr))
