"""Each case's evidence and images, prepared once for all the arms."""

from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from crossfoot.core import (
    Box,
    Cause,
    DocumentError,
    Image,
    InputError,
    ItemEvidence,
    Reading,
    ServiceError,
    digest,
    write_private,
)
from crossfoot.documents import render_pages, verified_source
from crossfoot.reports import CaseInput, StoredImage
from crossfoot.snapshots import ItemSelector, load_evidence

from .case_file import Case
from .plan import Job

_MAX_PAGES = 2
_LINES_AROUND_CROP = 1
_LINES_AROUND_PREVIEW = 4
_PREVIEW_PIXELS = 640


def read_inputs(job: Job, cases: Sequence[Case], database_url: str | None) -> list[CaseInput]:
    """The database is closed again when this returns."""
    if job.workflow == "paired":
        return [CaseInput(id=case.id, evidence=_typed_evidence(case)) for case in cases]
    if database_url is None:
        raise InputError("A live run needs DATABASE_URL, or else --workflow paired.")
    if unplaced := [case.id for case in cases if not case.receipt_filename]:
        raise InputError(f"{job.cases}: the case '{unplaced[0]}' needs receipt_filename")
    selectors = [
        ItemSelector(receipt_filename=c.receipt_filename, names=c.spellings) for c in cases
    ]
    try:
        found = load_evidence(
            database_url, selectors, queries=Path(job.queries) if job.queries else None
        )
    except ServiceError as error:
        return [CaseInput(id=case.id, evidence=None, failure=error.failure) for case in cases]
    return [
        CaseInput(id=case.id, evidence=evolve(item, merchant=case.merchant or item.merchant))
        for case, item in zip(cases, found, strict=True)
    ]


def with_images(case: CaseInput, job: Job, folder: Path) -> CaseInput:
    """Check the source, and render it to the run's folder so that no image waits in memory."""
    evidence = case.evidence
    if evidence is None or job.workflow == "paired":
        return case
    placed = next((reading for reading in evidence.readings if reading.box), None)
    pages = sorted({reading.page for reading in evidence.readings})[:_MAX_PAGES] or [1]
    line = placed.box if placed else None
    shown = [placed.page] if placed else pages[:1]
    strip = _around(line, _LINES_AROUND_PREVIEW)
    try:
        data = read_source(evidence, job)
        images: list[Image] = []
        if job.sends_images and job.crop and line:
            images = render_pages(data, shown, region=_around(line, _LINES_AROUND_CROP))
        elif job.sends_images:
            images = render_pages(data, pages)
        [preview] = render_pages(data, shown, region=strip, max_pixels=_PREVIEW_PIXELS)
    except DocumentError as error:
        return evolve(case, failure=error.failure)
    return evolve(
        case,
        evidence=evolve(evidence, source_verified=evidence.source_sha256 is not None),
        images=tuple(_store(image, folder) for image in images),
        preview=_store(preview, folder),
        highlight=line and strip and _within(line, strip),
    )


def read_source(evidence: ItemEvidence, job: Job) -> bytes:
    if evidence.source_reference is None:
        raise DocumentError(f"The receipt of {evidence.name} has no file.", Cause.SOURCE_MISSING)
    root = Path(job.receipt_root)
    return verified_source(root, evidence.source_reference, evidence.source_sha256)


def load_image(stored: StoredImage, folder: Path) -> Image:
    data = (folder / stored.file).read_bytes()
    if digest(data) != stored.sha256:
        raise InputError(f"{folder / stored.file} changed after it was rendered.")
    return Image(key=stored.key, data=data)


def _typed_evidence(case: Case) -> ItemEvidence:
    readings = (Reading(id=f"typed{n}", text=text) for n, text in enumerate(case.spellings, 1))
    return ItemEvidence(merchant=case.merchant, name=case.spellings[0], readings=tuple(readings))


def _store(image: Image, folder: Path) -> StoredImage:
    stored = StoredImage(key=image.key, sha256=digest(image.data))
    if not (folder / stored.file).exists():
        write_private(folder / stored.file, image.data)
    return stored


def _around(line: Box | None, lines: int) -> Box | None:
    if line is None or line.height <= 0:
        return None
    top = max(line.y - lines * line.height, 0)
    bottom = min(line.y + (lines + 1) * line.height, 1)
    return Box(x=0, y=round(top, 4), width=1, height=round(bottom - top, 4))


def _within(line: Box, strip: Box) -> Box:
    return evolve(line, y=(line.y - strip.y) / strip.height, height=line.height / strip.height)
