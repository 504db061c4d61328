"""What `doctor` checks, through the code that a run would use."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from attrs import evolve

from crossfoot.collaboration import ProductIdentifier
from crossfoot.commandline.flags import Flags
from crossfoot.commandline.models import check_model, profile_from
from crossfoot.core import Cause, DocumentError, InputError, ServiceError, column_key
from crossfoot.runner import Checkup, Settings
from crossfoot.scoring import page_of
from crossfoot.search import Catalog, Product

from ..providers import open_provider
from ..scans import ScanFolder
from .case_file import CaseFile, read_case_file
from .inputs import CaseInput, read_inputs, reference_of
from .job import ReceiptsJob
from .suite import SEARCH_SECONDS

_MOST_NAMED = 5


def check_job(
    checkup: Checkup, job: ReceiptsJob, flags: Flags, settings: Settings, *, probing: bool
) -> None:
    case_file = checkup.check("case file", partial(_cases, job), lambda f: f"{len(f.cases)} cases")
    inputs = None
    if case_file:
        inputs = checkup.check(
            "database",
            partial(_evidence, job, case_file, settings),
            lambda _: "readable, and every case matches one item",
        )
    else:
        checkup.skip("database", "it is checked against the cases")
    if inputs:
        checkup.check(
            "receipt files", partial(_sources, job, inputs), lambda n: f"{n} found, and unchanged"
        )
    else:
        checkup.skip("receipt files", "the database names them")
    arms = [("baseline", flags.baseline), *(("candidate", a) for a in flags.candidates or [""])]
    for role, arm in arms:
        checkup.check(role, partial(_arm, job, settings, flags.backend, role, arm, probing), str)
    checkup.check(
        "retailers and categories",
        lambda: ProductIdentifier(profile_from(None, **job.options)),
        lambda _: job.rules or "built in",
    )
    catalog = Path(job.catalog) if job.catalog else None
    opened = checkup.check(
        "search",
        partial(open_provider, catalog, settings, SEARCH_SECONDS, job.search),
        lambda opened: f"{opened[1].removeprefix('Search: ')} No search was made.",
    )
    if case_file and opened and isinstance(opened[0], Catalog):
        checkup.check("labels", partial(_labels, case_file, opened[0]), str)


def _cases(job: ReceiptsJob) -> CaseFile:
    if not job.cases:
        raise InputError("Name one with --cases. 'crossfoot-receipts cases' writes a starter.")
    return read_case_file(Path(job.cases))


def _evidence(job: ReceiptsJob, case_file: CaseFile, settings: Settings) -> list[CaseInput]:
    inputs = read_inputs(job, case_file.cases, settings.database_url)
    if failure := inputs[0].failure:
        raise ServiceError(failure.detail, failure.cause)
    return inputs


def _sources(job: ReceiptsJob, inputs: Sequence[CaseInput]) -> int:
    found = (case.evidence for case in inputs if case.evidence)
    sources = dict.fromkeys((item.source_reference, item.source_sha256) for item in found)
    scans, problems = ScanFolder(Path(job.receipt_root)), []
    for source in sources:
        try:
            scans.read(*source)
        except DocumentError as error:
            problems.append(error)
    if problems:
        count = f"{len(problems)} of {len(sources)} cannot be used."
        raise DocumentError(f"{count} {problems[0]}", problems[0].cause)
    return len(sources)


def _arm(
    job: ReceiptsJob,
    settings: Settings,
    backend: str | None,
    role: str,
    arm: str | None,
    probing: bool,
) -> str:
    if not arm:
        raise InputError(f"Name it with --{role} or {role.upper()}.")
    profile = profile_from(arm, **job.options)
    options = ProductIdentifier(evolve(profile, model=None)).options
    sentence, vision = check_model(profile, settings, backend, probing=probing)
    if vision is False and options.sends_images:
        raise InputError(f"{profile.model} cannot see images.", Cause.NO_VISION)
    sight = {True: " It has vision.", False: " It has no vision.", None: ""}
    return sentence + sight[vision]


def _labels(case_file: CaseFile, catalog: Catalog) -> str:
    """A label that no row fits would make every arm's answer wrong."""
    rows: dict[str, list[Product]] = {}
    for product in catalog.products:
        for key in (page_of(product.url), column_key(product.title)):
            rows.setdefault(key, []).append(product)
    labels = {case.id: reference_of(case) for case in case_file.cases}
    named = {case: label for case, label in labels.items() if label.names_product}
    absent = [
        case
        for case, label in named.items()
        if not any(
            label.accepts(row)
            for key in (*map(page_of, label.urls), column_key(label.name or ""))
            for row in rows.get(key, ())
        )
    ]
    if absent:
        raise InputError(
            f"{len(absent)} of {len(named)} expected products are not in the catalogue "
            f"({', '.join(absent[:_MOST_NAMED])}). Correct them, or mark them not_in_catalogue."
        )
    return f"all {len(named)} expected products are in the catalogue"
