"""The `crossfoot-extraction` command line."""

import atexit
import gc
import io
import sys

import typer

from .commands import doctor, invoices, offers, read, record, samples, score

app = typer.Typer(
    help="Evaluate the extraction of supplier offers and invoice fields.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Rich tracebacks can show local variables, which hold users' text.
    pretty_exceptions_enable=False,
)
app.command("offers")(offers.command)
app.command("score")(score.command)
app.command("invoices")(invoices.command)
app.command("read")(read.command)
app.command("record")(record.command)
app.command("samples")(samples.command)
app.command("doctor")(doctor.command)


def main() -> None:
    # Garbage collection and httpx's own command line would be a third of a short run's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except Exception as error:
        from crossfoot.runner import report_error

        sys.exit(report_error(error, sys.stderr))
