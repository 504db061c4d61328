"""A run or a folder of receipts, opened for review. No model is asked, and nothing is sent."""

import shlex
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path, PurePosixPath

from attrs import evolve

from crossfoot.collaboration import LineStatus, ProductIdentifier
from crossfoot.commandline.evaluation import continued_session, given
from crossfoot.commandline.flags import Flags
from crossfoot.commandline.models import profile_from
from crossfoot.core import InputError, ItemEvidence, column_key, printable
from crossfoot.documents import render_pages
from crossfoot.review import FolderQueue, Labelling, RunQueue
from crossfoot.runner import Settings, evaluate, progress
from crossfoot.search import Catalog

from ..archive import Archive, open_archive
from ..comparison.case_file import LineCase, written_cases
from ..comparison.format1 import ReceiptsFolder
from ..comparison.inputs import CaseInput
from ..comparison.job import EXAMPLE, ReceiptsJob
from ..comparison.suite import ReceiptsSuite
from ..purchases import Purchase, identify_purchases, list_purchases
from ..scans import TEXT_SUFFIXES, ScanFolder, around
from ..starter import starter_cases
from .form import ReceiptsForm
from .lines import WHOLE_PAGE, LineScan, LineToReview, line_mistakes

_NEW_CASE_FILE = ".receipt-test/cases.json"
_LINES_AROUND = 4
_STRIP_PIXELS = 1200

ShopAndLine = tuple[str, str]


def open_run(run: Path, cases: Path | None, known: Path, catalog: Path | None) -> Labelling:
    flags, own = Flags(replay=str(run)), given(cases=cases)
    replay = continued_session(
        "receipts", flags, ReceiptsJob, own, labels=own, open_run=ReceiptsFolder
    )
    assert replay and isinstance(replay.job, ReceiptsJob)
    session, job = evolve(replay, folder=None, decides_again=False), replay.job
    if not (cases := Path(job.cases)).exists():
        raise InputError(f"There is no case file {cases}. Name the run's with --cases.")
    evaluation = evaluate(ReceiptsSuite(session, job, Settings(), relabels=True), session)
    lines = {
        case.id: LineToReview(
            evidence=case.input.evidence,
            found=tuple(
                attempt.result
                for attempts in evaluation.results.attempts[case.id].values()
                for attempt in attempts
                if attempt.result
            ),
            scan=_stored_scan(case.input, run),
        )
        for case in evaluation.results.taken
        if case.input.evidence
    }
    if job.catalog and not catalog and Path(job.catalog).exists():
        catalog = Path(job.catalog)
    opener = partial(Catalog.read, catalog) if catalog else None
    return Labelling(
        title=f"Receipts, run {run.name}",
        form=ReceiptsForm(lines, cases=cases, known=known, open_catalog=opener),
        queue=RunQueue(evaluation, line_mistakes),
        saved_in=() if cases.is_relative_to(EXAMPLE) else (cases, known),
        command=shlex.join(
            ["crossfoot-receipts", "eval", "--replay", str(run), "--cases", str(cases)]
        ),
    )


def open_folder(source: str, job: ReceiptsJob, known: Path) -> Labelling:
    """`source` is a folder of scans or an evidence file."""
    if job.catalog is None:
        raise InputError("Name your products with --catalog. The review page never asks the web.")
    cases, products = Path(job.cases or _NEW_CASE_FILE), Catalog.read(Path(job.catalog))
    options = given(known=known if known.exists() else None, rules=job.rules)
    identifier = ProductIdentifier(profile_from(None, **options))
    existing = written_cases(cases) if cases.exists() else []
    steps = partial(progress, stream=sys.stderr)
    archive = open_archive(source, progress=steps)
    sys.stderr.writelines(f"{printable(notice)}\n" for notice in archive.notices())
    if not (purchases := list_purchases(archive)):
        raise InputError(f"{source}: no purchase could be read")
    repeats = defaultdict(list)
    identified = identify_purchases(purchases, identifier, products, progress=steps)
    for purchase, found in zip(purchases, identified, strict=True):
        repeats[_key(purchase.shop, purchase.line)].append((purchase, found))
    scans = ScanFolder(archive.folder or Path(job.receipt_root))
    case_of, drafts = _cases_by_line(archive, existing)
    lines = {}
    for key, printed in sorted(repeats.items(), key=lambda item: -len(item[1])):
        purchase, found = max(printed, key=lambda one: one[1].status is LineStatus.REVIEW)
        case = case_of.get(key) or _new_case(purchase)
        lines[case.id] = LineToReview(
            evidence=purchase.evidence,
            found=(found,),
            scan=_scan(purchase.evidence, scans),
            purchases=len(printed),
            # `cases` passes over a receipt that the file draws on, so its other lines come too.
            drafts=tuple(dict.fromkeys([*drafts[case.receipt_filename], case])),
        )
    form = ReceiptsForm(lines, cases=cases, known=known, open_catalog=lambda: products)
    doubtful = (case for case, line in lines.items() if line.found[0].status is LineStatus.REVIEW)
    flags = ["--catalog", job.catalog, "--known", str(known)]
    return Labelling(
        title=f"Receipts in {source}",
        form=form,
        queue=FolderQueue(list(lines), [case for case in doubtful if form.label(case) is None]),
        saved_in=(cases, known),
        command=shlex.join(["crossfoot-receipts", "purchases", source, *flags]),
    )


def _key(shop: str | None, line: str) -> ShopAndLine:
    return column_key(shop or ""), column_key(line)


def _cases_by_line(
    archive: Archive, existing: list[LineCase]
) -> tuple[dict[ShopAndLine, LineCase], dict[str, list[LineCase]]]:
    """The case of each line that has one or would be drafted one; and the drafts, by receipt."""
    case_of = {_key(case.merchant, line): case for case in existing for line in case.spellings}
    drafts = defaultdict(list)
    for draft, purchase in starter_cases(archive, existing):
        case_of.setdefault(_key(purchase.shop, purchase.line), draft)
        drafts[draft.receipt_filename].append(draft)
    return case_of, drafts


def _new_case(purchase: Purchase) -> LineCase:
    return LineCase(
        id=f"{purchase.file} {purchase.line}",
        merchant=purchase.shop or "",
        receipt_filename=purchase.file,
        receipt_item=purchase.line,
    )


def _stored_scan(case: CaseInput, run: Path) -> LineScan | None:
    if (preview := case.preview) is None:
        return None
    return LineScan(render=lambda: preview.load(run).data, strip=WHOLE_PAGE, line=case.highlight)


def _scan(evidence: ItemEvidence, scans: ScanFolder) -> LineScan | None:
    reference = evidence.source_reference
    if reference is None or PurePosixPath(reference).suffix.lower() in TEXT_SUFFIXES:
        return None
    placed = next((reading for reading in evidence.readings if reading.box), None)
    line, page = (placed.box, placed.page) if placed else (None, 1)
    strip = around(line, _LINES_AROUND)

    def render() -> bytes:
        data = scans.read(reference, evidence.source_sha256)
        return render_pages(data, [page], region=strip, max_pixels=_STRIP_PIXELS)[0].data

    return LineScan(render=render, strip=strip or WHOLE_PAGE, line=line)
