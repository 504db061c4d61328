"""Reading documents that have no fixture, and showing what was read."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from attrs import frozen

from crossfoot.core import Cause, DocumentError, InputError, printable
from crossfoot.documents import read_document
from crossfoot.invoices import (
    FIELDS,
    Answer,
    Invoice,
    ask_clairic,
    decimals_of,
    read_invoice,
    unreadable,
)
from crossfoot.runner import Settings
from crossfoot.transport import Clairic

from .files import CRASHED, DOCUMENT_SUFFIXES, files_in

Ask = Callable[[str], Answer]


@frozen(kw_only=True)
class Reading:
    invoice: Invoice
    problem: str | None = None
    is_error: bool = False
    """The file was never looked at, as when it does not exist."""


def expand(paths: Sequence[Path]) -> list[Path]:
    """The files named, and the documents in the folders named."""
    files = []
    for path in paths:
        found = files_in(path, DOCUMENT_SUFFIXES) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: no documents in this folder")
        files += found
    return files


def open_clairic(settings: Settings, timeout: float) -> Clairic:
    return Clairic(
        account_id=settings.cloudflare_account_id or "",
        token=settings.cloudflare_api_token or "",
        timeout=timeout,
    )


def asking(clairic: Clairic) -> Ask:
    return lambda text: ask_clairic(lambda request: clairic.fill(request, date.today()), text)


def read_file(path: Path, locale: str | None, ask: Ask | None = None) -> Reading:
    try:
        document = read_document(path)
    except (DocumentError, InputError) as error:
        is_error = isinstance(error, InputError) or error.cause is Cause.SOURCE_MISSING
        return Reading(invoice=unreadable(error), problem=str(error), is_error=is_error)
    text = document.text
    answer = ask(text.text) if ask and text.rows else None
    return Reading(invoice=read_invoice(text, answer=answer, locale=locale, reread=document.reread))


def crashed(path: Path) -> Reading:
    error = DocumentError(f"{path}: {CRASHED}", Cause.SOURCE_UNREADABLE)
    return Reading(invoice=unreadable(error), problem=str(error))


def as_data(path: Path, reading: Reading) -> dict[str, Any]:
    invoice = reading.invoice
    values, sources = invoice.values(), invoice.sources()
    return {
        "file": str(path),
        "review": invoice.review,
        "reasons": list(invoice.reasons),
        "fields": {
            name: {
                "value": values[name],
                "source": sources[name],
                "settled": bool(finding and finding.settled),
                "line": getattr(finding, "line", None),
            }
            for name in FIELDS
            for finding in [getattr(invoice, name)]
        },
        "problem": reading.problem,
    }


def as_lines(path: Path, reading: Reading) -> Iterator[str]:
    invoice = reading.invoice
    decision = f"review: {', '.join(invoice.reasons)}" if invoice.review else "ready"
    yield printable(f"{path}  {decision}")
    decimals = decimals_of(invoice.currency.value if invoice.currency else None)
    for name in () if reading.problem else FIELDS:
        finding = getattr(invoice, name)
        label = name.removesuffix("_minor").removesuffix("_bps").replace("_", " ")
        if finding is None:
            yield f"  {label:16}-"
            continue
        shown = finding.value
        if name.endswith("_minor"):
            shown = Decimal(shown).scaleb(-decimals)
        elif name.endswith("_bps"):
            shown = f"{shown / 100:g}%"
        doubt = "" if finding.settled else ", uncertain"
        yield printable(f"  {label:16}{shown!s:34}  {finding.source}{doubt}")
