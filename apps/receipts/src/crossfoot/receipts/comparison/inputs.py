"""Each case's evidence and images, prepared once for all the arms."""

from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath

from attrs import evolve, field, frozen

from crossfoot.core import (
    Box,
    DocumentError,
    Failure,
    Image,
    InputError,
    ItemEvidence,
    Reading,
    ServiceError,
    digest,
    read_bytes,
    write_private,
)
from crossfoot.documents import render_pages
from crossfoot.scoring import ProductReference
from crossfoot.snapshots import ItemSelector, load_evidence

from ..scans import TEXT_SUFFIXES, ScanFolder, around, line_images
from .case_file import LineCase
from .job import ReceiptsJob

_LINES_AROUND_PREVIEW = 4
_PREVIEW_PIXELS = 640


@frozen(kw_only=True)
class StoredImage:
    key: str
    sha256: str

    @property
    def file(self) -> str:
        """Its place in the run's folder."""
        return f"images/{self.sha256}.jpg"

    def load(self, folder: Path) -> Image:
        data = read_bytes(folder / self.file)
        if digest(data) != self.sha256:
            raise InputError(f"{folder / self.file} changed after it was rendered.")
        return Image(key=self.key, data=data)


@frozen(kw_only=True)
class CaseInput:
    """All that the arms are given for one case. It holds no reference."""

    id: str
    evidence: ItemEvidence | None
    images: tuple[StoredImage, ...] = ()
    crops: tuple[StoredImage, ...] = ()
    preview: StoredImage | None = None
    highlight: Box | None = None
    """Where the line is in the preview."""
    failure: Failure | None = None
    """Why no arm can be given this case."""


@frozen(kw_only=True)
class KeptInputs:
    """What a replay needs besides the answers, so that the run's folder is enough."""

    inputs: tuple[CaseInput, ...]
    references: dict[str, ProductReference]
    reference_note: str | None
    search: str
    """A sentence that names the provider."""
    search_digest: str
    lines: dict[str, tuple[str, ...]] = field(factory=dict)
    """By case, the file and each spelling that named its line."""
    once_unlabelled: tuple[str, ...] = ()
    """The cases whose labels a replay reads afresh."""


def reference_of(case: LineCase) -> ProductReference:
    return ProductReference(
        urls=case.expected_product_url,
        name=case.expected_product_name,
        category=case.expected_category,
        family=case.expected_family,
        expect_review=case.expect_review,
        not_in_catalogue=case.not_in_catalogue,
    )


def typed_inputs(cases: Sequence[LineCase]) -> list[CaseInput]:
    """Evidence from the case file alone, for the paired workflow."""

    def evidence(case: LineCase) -> ItemEvidence:
        readings = (Reading(id=f"typed{n}", text=text) for n, text in enumerate(case.spellings, 1))
        return ItemEvidence(merchant=case.merchant, name=case.spellings[0], readings=(*readings,))

    return [CaseInput(id=case.id, evidence=evidence(case)) for case in cases]


def read_inputs(
    job: ReceiptsJob, cases: Sequence[LineCase], database_url: str | None
) -> list[CaseInput]:
    """The database is closed again when this returns."""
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


def with_images(
    case: CaseInput, scans: ScanFolder, crops: Collection[bool], folder: Path
) -> CaseInput:
    """Check the source, and render it to the run's folder so that no image waits in memory.

    `crops` holds False if any arm is shown pages, and True if any is shown the line alone.
    """
    if (evidence := case.evidence) is None:
        return case
    placed = next((reading for reading in evidence.readings if reading.box), None)
    line, page = (placed.box, placed.page) if placed else (None, 1)
    strip = around(line, _LINES_AROUND_PREVIEW)
    try:
        data = scans.read(evidence.source_reference, evidence.source_sha256)
        evidence = evolve(evidence, source_verified=evidence.source_sha256 is not None)
        if PurePosixPath(evidence.source_reference or "").suffix.lower() in TEXT_SUFFIXES:
            return evolve(case, evidence=evidence)
        shown = {crop: line_images(data, evidence, crop=crop) for crop in crops}
        [preview] = render_pages(data, [page], region=strip, max_pixels=_PREVIEW_PIXELS)
    except DocumentError as error:
        return evolve(case, failure=error.failure)
    return evolve(
        case,
        evidence=evidence,
        images=tuple(_store(image, folder) for image in shown.get(False, ())),
        crops=tuple(_store(image, folder) for image in shown.get(True, ())),
        preview=_store(preview, folder),
        highlight=line and strip and _within(line, strip),
    )


def _store(image: Image, folder: Path) -> StoredImage:
    stored = StoredImage(key=image.key, sha256=digest(image.data))
    if not (folder / stored.file).exists():
        write_private(folder / stored.file, image.data)
    return stored


def _within(line: Box, strip: Box) -> Box:
    return evolve(line, y=(line.y - strip.y) / strip.height, height=line.height / strip.height)
