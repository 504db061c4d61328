"""A run or a folder of invoices, opened for review. No model is asked, and nothing is sent."""

import shlex
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from attrs import evolve

from crossfoot.commandline.evaluation import absolute, continued_session
from crossfoot.commandline.flags import Flags
from crossfoot.core import Cause, InputError, Profile, printable
from crossfoot.documents import DOCUMENT_SUFFIXES
from crossfoot.invoices import InvoiceReader
from crossfoot.review import FolderQueue, Labelling, RunQueue
from crossfoot.runner import Session, Settings, evaluate

from ..invoices_suite.decisions import InvoiceDecision
from ..invoices_suite.suite import InvoicesJob, InvoicesSuite
from ..invoicing.files import find_files
from ..invoicing.fixtures import locate
from ..invoicing.known import load_known
from ..invoicing.reading import FileReading, read_files
from ..offers_suite.job import EXAMPLE, OffersJob
from ..offers_suite.suite import OffersSuite
from .invoice_values import invoice_mistakes
from .invoices_form import InvoicesForm
from .offer_table import offer_mistakes
from .offers_form import OffersForm
from .papers import Paper, copy_name

Job = TypeVar("Job")

_PROGRAM = "crossfoot-extraction"
_COPIES = "confirmed"
"""The subfolder for a document that cannot have a fixture beside it."""


def open_offers_run(run: Path, dataset: Path | None, settings: Settings) -> Labelling:
    """The labels of a run from a database go to a dataset file beside the runs."""
    session, job = _replay("offers", run, OffersJob)
    if session.recording is None:
        raise InputError(
            f"The run {run.name} kept no answers, since they are private. "
            "To review a run, make it with --record FOLDER or --unlabelled."
        )
    named = dataset or job.dataset
    path = Path(named or run.parent / "labels" / f"{run.name}.jsonl")
    if named or path.exists():
        job = evolve(job, dataset=absolute(path), queries=None)
    with ExitStack() as stack:
        reviews = job.open_reviews(settings, stack)
        suite = OffersSuite(session, job, reviews)
        evaluation = evaluate(suite, session)
    by_arm = (one for case in evaluation.results.attempts.values() for one in case.values())
    if any(one.result is None and not one.failure for attempts in by_arm for one in attempts):
        raise InputError(
            f"The answers of the run {run.name} cannot be had from its recording, since its "
            "profiles, fields or teaching rows have changed. Put them back, or make a new run."
        )
    flags = [] if named and not dataset else ["--dataset", str(path)]
    return Labelling(
        title=f"Offers, run {run.name}",
        form=OffersForm(suite, evaluation.results, reviews, path),
        queue=RunQueue(evaluation, offer_mistakes),
        saved_in=() if path.is_relative_to(EXAMPLE) else [path],
        command=shlex.join([_PROGRAM, "offers", "--replay", str(run), *flags]),
    )


def open_invoices_run(run: Path) -> Labelling:
    session, job = _replay("invoices", run, InvoicesJob)
    evaluation = evaluate(InvoicesSuite(session, job), session)
    papers = {
        case.id: Paper(
            path=case.input,
            sha256=None if case.key in set(Cause) else case.key,
            decisions=[
                attempt.result
                for attempts in evaluation.results.attempts[case.id].values()
                for attempt in attempts
                if attempt.result
            ],
            json=locate(case.input)[1],
        )
        for case in evaluation.results.taken
        if not case.failure
    }
    return Labelling(
        title=f"Invoices, run {run.name}",
        form=InvoicesForm(papers),
        queue=RunQueue(evaluation, invoice_mistakes),
        saved_in=[Path(job.folder)] if job.folder else (),
        command=shlex.join([_PROGRAM, "invoices", "--replay", str(run)]),
    )


def open_folder(folder: Path, known: Path | None, profile: Profile) -> Labelling:
    """Each fixture goes beside its document or, with a copy of that, into `known`."""
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Name its folder, or a run.")
    known = known or folder
    is_beside = known.resolve() == folder.resolve()
    copies = folder / _COPIES if is_beside else known
    sellers = load_known(known, InvoiceReader(profile).options.buyer) if known.exists() else None
    readings = read_files(find_files([folder])[0], InvoiceReader(profile, known=sellers))
    documents_at = Counter(reading.path for reading in readings)
    papers, wanted = {}, []
    for reading in sorted(_documents(readings, copies), key=lambda one: not one.invoice.review):
        is_alone = documents_at[reading.path] == 1 and _has_its_stem(reading.path)
        copy = None if is_beside and is_alone else copies / copy_name(reading.file())
        name = reading.name.removeprefix(f"{folder}/")
        papers[name] = Paper(
            path=reading.path,
            sha256=reading.sha256,
            decisions=[InvoiceDecision.of(reading.invoice)],
            json=copy.with_suffix(".json") if copy else locate(reading.path)[1],
            copy=copy,
        )
        if not (reading.duplicate_of or (sellers and sellers.values_of("", reading.sha256))):
            wanted.append(name)
    form = InvoicesForm(papers)
    return Labelling(
        title=f"Invoices in {folder}",
        form=form,
        queue=FolderQueue(list(papers), [name for name in wanted if form.label(name) is None]),
        saved_in=[known],
        command=shlex.join([_PROGRAM, "read", str(folder), "--known", str(known)]),
    )


def _replay(suite: str, run: Path, job_type: type[Job]) -> tuple[Session, Job]:
    """A replay that writes nothing, and reads no document again."""
    session = continued_session(suite, Flags(replay=str(run)), job_type, {}, labels=())
    assert session and isinstance(session.job, job_type)
    return evolve(session, folder=None, decides_again=False), session.job


def _has_its_stem(path: Path) -> bool:
    """Whether a JSON file of the same stem would be this document's fixture."""
    try:
        return locate(path)[0] == path
    except InputError:
        return False


def _documents(readings: Sequence[FileReading], copies: Path) -> list[FileReading]:
    """Those that can be shown, without the copies that earlier answers made."""
    documents = []
    for reading in readings:
        is_document = not reading.problem or reading.path.suffix.lower() in DOCUMENT_SUFFIXES
        if reading.is_error or reading.sha256 is None or not is_document:
            print(printable(f"Left out: {reading.problem}"), file=sys.stderr)
        elif not (reading.duplicate_of and reading.path.resolve().parent == copies.resolve()):
            documents.append(reading)
    if not documents:
        raise InputError("There is no document to review.")
    return documents
