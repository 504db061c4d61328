"""`crossfoot-extraction invoices`."""

import sys
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ..invoicing.options import Locale
from ..options import AgainstReport, Json, Margin, Scheduler


class Witnesses(StrEnum):
    BOTH = auto()
    RULES = auto()
    MODEL = auto()


def command(
    folder: Annotated[
        Path | None, Option("--dir", help="A folder of fixtures, in place of the bundled ones.")
    ] = None,
    src: Annotated[
        Path | None, Option(help="Score another checkout of Crossfoot, beside this one.")
    ] = None,
    reader: Annotated[
        Witnesses, Option(case_sensitive=False, help="Score one witness alone, beside both.")
    ] = Witnesses.BOTH,
    locale: Locale = None,
    against: AgainstReport = None,
    margin: Margin = 0.02,
    output: Annotated[Path | None, Option(help="Save a report under this folder.")] = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Score the invoice reader on fixtures, offline. Exits 1 on a wrong field or decision."""
    from attrs import evolve

    from crossfoot import reports
    from crossfoot.core import printable
    from crossfoot.invoices import Reader, date_order_of

    from ..invoicing.fixtures import load_fixtures
    from ..invoicing.suite import EXAMPLE, evaluate, evaluate_checkout

    if locale:
        date_order_of(locale)
    earlier = reports.load_earlier(against, "invoices") if against else None
    earlier_rows = reports.load_invoice_rows(against).rows if against else ()
    notices = [] if folder else ["This is the bundled example, replayed from recorded answers."]
    folder = (folder or EXAMPLE).absolute()
    fixtures, broken = load_fixtures(folder)
    if untied := sum(bool(f.clairic and not f.clairic_request_sha256) for f in fixtures):
        notices.append(f"Clairic answers with no hash to show whether they are stale: {untied}.")
    run_id = reports.new_run_id()
    saved = reports.new_run_folder(output, run_id) if output else None

    readers = list(dict.fromkeys([Reader(reader)] if src else [Reader.BOTH, Reader(reader)]))
    rows, unrun = evaluate(fixtures, readers, locale, scheduler)
    arms = dict(zip(map(str, readers), rows, strict=True))
    broken += unrun
    if src:
        settings = {"--dir": folder, "--reader": reader, "--locale": locale}
        other = evaluate_checkout(src, [f"{k}={value}" for k, value in settings.items() if value])
        arms = {"this checkout": rows[0], f"checkout {src}": list(other.rows)}
        broken = list(other.broken)

    report = reports.invoice_report(arms, broken, margin)
    summary = reports.invoice_summary(report, arms, notices)
    if earlier:
        summary = evolve(
            summary,
            against=earlier.against(summary.cases, margin=margin),
            notes=(*reports.changed_decisions(earlier_rows, report.rows), *summary.notes),
        )
    if saved:
        reports.save_report(saved, report, summary)
    if not as_json:
        print(*reports.invoice_lines(report), "", sep="\n")
    reports.show_report(run_id, report, summary, saved, as_json, sys.stdout, sys.stderr)
    for fixture in broken:
        print(printable(f"Error: {fixture.problem}"), file=sys.stderr)
    raise Exit(2 if broken else int(report.regressed))
