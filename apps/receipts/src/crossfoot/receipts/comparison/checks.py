"""What `doctor` checks, through the code that a run would use."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from crossfoot.collaboration import load_rules
from crossfoot.core import DocumentError, InputError, ModelIdentity, Search, ServiceError
from crossfoot.reports import CaseInput, describe_model
from crossfoot.runner import Checkup, Settings

from ..wiring import open_server
from .case_file import CaseFile, read_case_file
from .inputs import read_inputs, read_source
from .plan import Job
from .runs import open_job_search, open_model

_LOOKUP_SECONDS = 10


def check_job(checkup: Checkup, job: Job, settings: Settings) -> None:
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
    for role, name in (("baseline", job.baseline), ("candidate", job.candidate)):
        checkup.check(role, partial(_model, job, settings, role, name), _describe_sight)
    checkup.check(
        "retailers and categories",
        lambda: load_rules(Path(job.rules) if job.rules else None),
        lambda _: job.rules or "built in",
    )
    checkup.check("search", partial(open_job_search, job, settings), _describe_search)


def _cases(job: Job) -> CaseFile:
    if not job.cases:
        raise InputError("Name one with --cases. 'crossfoot-receipts cases' writes a starter.")
    return read_case_file(Path(job.cases))


def _evidence(job: Job, case_file: CaseFile, settings: Settings) -> list[CaseInput]:
    inputs = read_inputs(job, case_file.cases, settings.database_url)
    if failure := inputs[0].failure:
        raise ServiceError(failure.detail, failure.cause)
    return inputs


def _sources(job: Job, inputs: Sequence[CaseInput]) -> int:
    sources = {case.evidence.source_reference: case.evidence for case in inputs if case.evidence}
    problems = []
    for evidence in sources.values():
        try:
            read_source(evidence, job)
        except DocumentError as error:
            problems.append(error)
    if problems:
        count = f"{len(problems)} of {len(sources)} cannot be used."
        raise DocumentError(f"{count} {problems[0]}", problems[0].cause)
    return len(sources)


def _model(job: Job, settings: Settings, role: str, name: str) -> ModelIdentity:
    if not name:
        raise InputError(f"Name it with --{role} or {role.upper()}.")
    with open_server(settings, backend=job.backend, timeout=_LOOKUP_SECONDS) as server:
        return open_model(server, name, job).identity


def _describe_sight(model: ModelIdentity) -> str:
    sight = {True: "It has vision.", False: "It has no vision.", None: "Its vision is unknown."}
    return f"{describe_model(model)} {sight[model.vision]}"


def _describe_search(search: Search) -> str:
    return f"{type(search).__name__} is set up; no search was made"
