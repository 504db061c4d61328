"""The invoice suite: replay each fixture through the production reader, and score it."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from crossfoot.core import DocumentError, InputError, digest, parse_json, structure
from crossfoot.documents import read_document
from crossfoot.invoices import Invoice, Reader, read_invoice, unreadable
from crossfoot.reports import BrokenFixture, InvoiceRow, InvoiceRows, score_invoice_field

from .files import CRASHED, map_documents
from .fixtures import Fixture

EXAMPLE = Path(__file__).parents[1] / "examples" / "invoices"

# These would make another checkout run this one's code.
_OUR_ENVIRONMENT = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "UV_NO_SYNC", "PYTHONPATH")


def evaluate(
    fixtures: Sequence[Fixture],
    readers: Sequence[Reader],
    locale: str | None,
    scheduler: str | None,
) -> tuple[list[list[InvoiceRow]], list[BrokenFixture]]:
    """The rows for each reader, and the fixtures that could not be run."""
    work = partial(_evaluate, readers=readers, locale=locale)
    paths = [fixture.document for fixture in fixtures]
    outcomes = list(map_documents(work, fixtures, paths, scheduler, _crashed))
    scored = [outcome for outcome in outcomes if isinstance(outcome, list)]
    broken = [outcome for outcome in outcomes if isinstance(outcome, BrokenFixture)]
    return [[rows[n] for rows in scored] for n in range(len(readers))], broken


def evaluate_checkout(checkout: Path, arguments: Sequence[str]) -> InvoiceRows:
    """Run another checkout's own `invoices` command, in that checkout's environment."""
    if not (checkout / "packages" / "invoices" / "pyproject.toml").is_file():
        raise InputError(f"{checkout}: not a checkout of Crossfoot")
    uv = os.environ.get("UV") or shutil.which("uv")
    if uv is None:
        raise InputError("--src needs uv, to set up the other checkout's environment.")
    # Not its console script: in a copied folder, that still names the original's Python.
    start = "from crossfoot.extraction.cli import main; main()"
    command = [uv, "run", "--no-dev", "--project", str(checkout.resolve()), "python", "-Ic", start]
    done = subprocess.run(
        [*command, "invoices", "--json", *arguments],
        env={key: value for key, value in os.environ.items() if key not in _OUR_ENVIRONMENT},
        capture_output=True,
        check=False,
    )
    if not done.stdout:
        last_words = done.stderr.decode(errors="replace").strip()[-500:]
        raise InputError(f"{checkout}: its evaluation did not run: {last_words}")
    where = f"The report of {checkout}"
    return structure(parse_json(done.stdout, where), InvoiceRows, where, extra_keys=True)


def _evaluate(
    fixture: Fixture, readers: Sequence[Reader], locale: str | None
) -> list[InvoiceRow] | BrokenFixture:
    try:
        document = read_document(fixture.document)
        answer = fixture.answer(document) if set(readers) != {Reader.RULES} else None
    except DocumentError as error:
        return [_row(fixture, unreadable(error), error.cause, 0) for _ in readers]
    except InputError as error:
        return BrokenFixture(name=fixture.name, problem=str(error))
    return [
        _row(
            fixture,
            read_invoice(
                document.text, answer=answer, locale=locale, reread=document.reread, reader=reader
            ),
            document.sha256,
            answer.input_tokens if answer and reader is not Reader.RULES else 0,
        )
        for reader in readers
    ]


def _crashed(fixture: Fixture) -> list[InvoiceRow] | BrokenFixture:
    return BrokenFixture(name=fixture.name, problem=f"{fixture.document}: {CRASHED}")


def _row(fixture: Fixture, invoice: Invoice, content: str, tokens: int) -> InvoiceRow:
    values, sources = invoice.values(), invoice.sources()
    pinned = fixture.expect_reasons
    return InvoiceRow(
        name=fixture.name,
        review=invoice.review,
        reasons=tuple(map(str, invoice.reasons)),
        fields={
            name: score_invoice_field(name, values[name], want, sources[name])
            for name, want in fixture.expected.items()
        },
        expect_review=fixture.expect_review,
        expect_reasons=pinned,
        decision_ok=fixture.expect_review in (None, invoice.review)
        and (pinned is None or set(pinned) == set(invoice.reasons)),
        fingerprint=digest([content, fixture.expected, fixture.expect_review, pinned]),
        clairic_tokens=tokens,
    )
