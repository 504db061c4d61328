"""The four ways to start a run: live, resumed, replayed, and the bundled example."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from attrs import evolve, frozen

from crossfoot.collaboration import load_rules, prompt_digest
from crossfoot.core import (
    Cause,
    Failure,
    InputError,
    Search,
    ServiceError,
    digest,
    read_json,
    structure,
    unstructure,
    write_private,
)
from crossfoot.reports import CaseInput, ReceiptsReport, new_run_folder, new_run_id
from crossfoot.runner import Settings, progress
from crossfoot.search import open_search
from crossfoot.transport import LiveModel, ModelServer, RecordedModel, Recordings

from ..wiring import open_server
from .case_file import CaseFile, read_case_file
from .inputs import read_inputs, with_images
from .plan import Job, Plan, load_plan
from .suite import compare_models

EXAMPLE = Path(__file__).parents[1] / "examples" / "receipts"
_CALLS_FILE = "calls.jsonl"
_VOID_MODELS_FILE = "void-models.json"
_SEARCH_SECONDS = 30.0


@frozen(kw_only=True)
class Run:
    folder: Path
    report: ReceiptsReport
    margin: float


def run_live(
    job: Job,
    settings: Settings,
    output: Path,
    *,
    timeout: float,
    concurrency: int = 1,
    resume: Path | None = None,
    block: int | None = None,
) -> Run:
    case_file = read_case_file(Path(job.cases))
    search = open_job_search(job, settings)
    inputs = read_inputs(job, case_file.cases, settings.database_url)
    with ExitStack() as stack:
        live = _open_models(job, settings, timeout, stack)
        folder = resume or new_run_folder(output, new_run_id())
        plan = _plan(job, case_file, inputs, folder, live, type(search).__name__)
        if resume:
            if unreachable := next((c.failure for c in inputs if c.failure), None):
                raise ServiceError(unreachable.detail, unreachable.cause)
            earlier = load_plan(resume)
            earlier.refuse_changes(plan)
            plan = evolve(plan, identities=earlier.identities | plan.identities)
        plan.save(folder)
        recordings = Recordings(folder)
        models = {
            name: recordings.record(model) if isinstance(model, LiveModel) else model
            for name, model in live.items()
        }
        try:
            report = compare_models(
                plan, folder, models, search, concurrency=concurrency, block=block
            )
        except KeyboardInterrupt:
            print(f"Interrupted. To go on, run again with: --resume {folder}", file=sys.stderr)
            raise
    # A replay must not score a model that this run could not vouch for.
    void = {m.name: m.failure for m in (report.baseline, report.candidate) if m.failure}
    write_private(folder / _VOID_MODELS_FILE, json.dumps(unstructure(void)))
    return Run(folder=folder, report=report, margin=job.margin)


def run_replay(
    source: Path, output: Path, *, cases: Path | None, adjust: Callable[[Job], Job]
) -> Run:
    """Decide and score again from what `source` stored, with new labels if `cases` is given."""
    plan = load_plan(source)
    plan = evolve(plan, job=adjust(plan.job), prompt_digest=prompt_digest())
    if cases:
        case_file = read_case_file(cases)
        references = {case.id: case.reference for case in case_file.cases}
        if references.keys() != plan.references.keys():
            raise InputError(f"{cases}: these are not the cases of {source.name}")
        plan = evolve(plan, references=references, reference_note=case_file.reference_note)
    models: dict[str, RecordedModel | Failure] = {}
    if (void := source / _VOID_MODELS_FILE).exists():
        models |= structure(read_json(void), dict[str, Failure], str(void))
    recordings = Recordings(source)
    models |= {name: recordings.replay(name) for name in plan.identities if name not in models}
    folder = new_run_folder(output, new_run_id())
    for pattern in ("*.jsonl", _VOID_MODELS_FILE, "images/*.jpg"):
        for file in source.glob(pattern):
            write_private(folder / file.relative_to(source), file.read_bytes())
    plan.save(folder)
    report = compare_models(plan, folder, models, None, replay_of=f"run {source.name}")
    return Run(folder=folder, report=report, margin=plan.job.margin)


def example_job(folder: Path = EXAMPLE) -> Job:
    return Job(
        baseline="smollm2:360m",
        candidate="smollm2:1.7b",
        cases=str(folder / "cases.json"),
        receipt_root=str(folder / "inbox"),
        catalog=str(folder / "catalog.csv"),
        text_only=True,
    )


def run_example(output: Path, *, adjust: Callable[[Job], Job]) -> Run:
    """Everything is real but the models, whose answers are recorded."""
    job = adjust(example_job())
    case_file = read_case_file(Path(job.cases))
    search = open_job_search(job, Settings())
    inputs = read_inputs(job, case_file.cases, f"sqlite:///{EXAMPLE / 'evidence.sqlite'}")
    recordings = Recordings(EXAMPLE)
    models = {name: recordings.replay(name) for name in (job.baseline, job.candidate)}
    folder = new_run_folder(output, new_run_id())
    write_private(folder / _CALLS_FILE, (EXAMPLE / _CALLS_FILE).read_bytes())
    plan = _plan(job, case_file, inputs, folder, models, type(search).__name__)
    plan.save(folder)
    report = compare_models(plan, folder, models, search, replay_of="the bundled example")
    return Run(folder=folder, report=report, margin=job.margin)


def open_job_search(job: Job, settings: Settings) -> Search:
    return open_search(
        catalog=_path(job.catalog),
        searxng_url=settings.searxng_url,
        brave_key=settings.brave_search_api_key,
        timeout=_SEARCH_SECONDS,
    )


def open_model(server: ModelServer, name: str, job: Job) -> LiveModel:
    model = server.model(name, job.limits)
    if job.sends_images and model.identity.vision is False:
        raise InputError(f"{name} cannot see images.", Cause.NO_VISION)
    return model


def _open_models(
    job: Job, settings: Settings, timeout: float, stack: ExitStack
) -> dict[str, LiveModel | Failure]:
    models: dict[str, LiveModel | Failure] = {}
    server = None
    for name in (job.baseline, job.candidate):
        try:
            server = server or stack.enter_context(
                open_server(settings, backend=job.backend, timeout=timeout)
            )
            models[name] = open_model(server, name, job)
        except ServiceError as error:
            models[name] = error.failure
    return models


def _plan(
    job: Job,
    case_file: CaseFile,
    inputs: Sequence[CaseInput],
    folder: Path,
    models: Mapping[str, LiveModel | RecordedModel | Failure],
    provider: str,
) -> Plan:
    rules = load_rules(_path(job.rules))
    prepared = []
    with progress("Checking receipts", len(inputs), sys.stderr) as advance:
        for case in inputs:
            prepared.append(with_images(case, job, folder))
            advance()
    catalog = f" {digest(Path(job.catalog).read_bytes())}" if job.catalog else ""
    return Plan(
        job=job,
        rules=rules,
        search=provider + catalog,
        prompt_digest=prompt_digest(),
        identities={n: m.identity for n, m in models.items() if not isinstance(m, Failure)},
        inputs=tuple(prepared),
        references={case.id: case.reference for case in case_file.cases},
        reference_note=case_file.reference_note,
    )


def _path(text: str | None) -> Path | None:
    return Path(text) if text else None
