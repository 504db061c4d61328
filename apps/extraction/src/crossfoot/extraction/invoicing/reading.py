"""Reading a month's documents: a reading for every file, and no invoice counted twice."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from itertools import chain
from pathlib import Path

from attrs import evolve, frozen

from crossfoot.core import (
    MIB,
    Cause,
    DocumentError,
    DocumentText,
    Image,
    InputError,
    TextOrigin,
    read_json,
)
from crossfoot.documents import (
    DOCUMENT_SUFFIXES,
    DocumentFile,
    documents_in,
    render_pages,
    sha256_of,
)
from crossfoot.invoices import (
    Answer,
    Duplicates,
    Invoice,
    InvoiceReader,
    ask_clairic,
    unreadable,
)
from crossfoot.runner import Settings
from crossfoot.transport import Clairic

from .files import CRASHED, map_documents, walk

Ask = Callable[[str], Answer]

_FIXTURE_KEYS = {"expected", "expect_review", "expect_reasons"}
_LARGEST_FIXTURE = 16 * MIB


@frozen(kw_only=True)
class Reading:
    """What became of one file, or of one of a mail's documents."""

    name: str
    """The file's path, followed by an attachment's name."""
    path: Path
    invoice: Invoice
    text: str = ""
    """The rows as they were read."""
    sha256: str | None = None
    duplicate_of: str | None = None
    problem: str | None = None
    is_error: bool = False
    """The file was never looked at, as when it does not exist."""

    def file(self) -> DocumentFile:
        """The document's bytes, from the disk again. Raises `DocumentError` if they changed."""
        for file in documents_in(self.path):
            if sha256_of(file.data) == self.sha256:
                return file
        raise DocumentError(f"{self.name}: not the file that was read", Cause.SOURCE_CHANGED)

    def pages(self, numbers: Sequence[int] | None = None) -> list[Image]:
        """A JPEG of each page. Text, HTML and XML have none, and are shown by `text`."""
        file = self.file()
        return render_pages(file.data, numbers) if file.has_pages else []


def find_files(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The files named and those under the folders named; and what is passed over among them.

    That is whatever is hidden, and the JSON file of a fixture.
    """
    files: list[Path] = []
    passed_over: list[Path] = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found, before = list(walk(path)), len(files)
        stems = {one.with_suffix("") for one in found if one.suffix.lower() in DOCUMENT_SUFFIXES}
        for one in found:
            is_label = one.suffix == ".json" and one.with_suffix("") in stems and _is_fixture(one)
            (passed_over if is_label or one.name.startswith(".") else files).append(one)
        if len(files) == before:
            raise InputError(f"{path}: no documents in this folder")
    return files, passed_over


def read_files(
    files: Sequence[Path],
    reader: InvoiceReader,
    *,
    ask: Ask | None = None,
    scheduler: str | None = None,
) -> list[Reading]:
    """The readings in order, with each second copy marked. `ask` stands in for a model."""
    # A cluster's workers have their own working directory.
    jobs = [(path.absolute() if scheduler else path, str(path)) for path in files]
    work = partial(_read_file, reader=reader, ask=ask)
    read = map_documents(work, jobs, files, scheduler, _crashed, here=bool(ask or reader.model))
    duplicates, readings = Duplicates(), []
    for reading in chain.from_iterable(read):
        contents = filter(None, (reading.sha256, reading.text))
        invoice, first = duplicates.check(reading.invoice, reading.name, *contents)
        readings.append(evolve(reading, invoice=invoice, duplicate_of=first))
    return readings


def open_clairic(settings: Settings, timeout: float) -> Clairic:
    return Clairic(
        account_id=settings.cloudflare_account_id or "",
        token=settings.cloudflare_api_token or "",
        timeout=timeout,
    )


def asking(clairic: Clairic) -> Ask:
    return lambda text: ask_clairic(lambda request: clairic.fill(request, date.today()), text)


def _is_fixture(path: Path) -> bool:
    with suppress(InputError):
        keys = read_json(path, limit=_LARGEST_FIXTURE) if path.is_file() else None
        return isinstance(keys, dict) and not _FIXTURE_KEYS.isdisjoint(keys)
    return False


def _read_file(job: tuple[Path, str], reader: InvoiceReader, ask: Ask | None) -> list[Reading]:
    path, name = job
    try:
        files = documents_in(path, name)
    except DocumentError as error:
        return [_unread(path, name, error)]
    return [_read(path, file, reader, ask) for file in files]


def _read(path: Path, file: DocumentFile, reader: InvoiceReader, ask: Ask | None) -> Reading:
    sha256 = sha256_of(file.data)
    try:
        document = file.read()
    except (DocumentError, InputError) as error:
        reading = evolve(_unread(path, file.name, error), sha256=sha256)
        # A person may have confirmed what we cannot read.
        confirmed = reader(DocumentText(rows=(), origin=TextOrigin.OCR), file_sha256=sha256)
        return evolve(reading, invoice=confirmed) if any(confirmed.sources().values()) else reading
    text = document.text
    answer = ask(text.text) if ask and text.rows and text.origin is not TextOrigin.XML else None
    invoice = reader(text, reread=document.reread, answer=answer, file_sha256=sha256)
    return Reading(name=file.name, path=path, invoice=invoice, text=text.text, sha256=sha256)


def _unread(path: Path, name: str, error: DocumentError | InputError) -> Reading:
    return Reading(
        name=name,
        path=path,
        invoice=unreadable(error),
        problem=str(error),
        is_error=isinstance(error, InputError) or error.cause is Cause.SOURCE_MISSING,
    )


def _crashed(job: tuple[Path, str]) -> list[Reading]:
    path, name = job
    return [_unread(path, name, DocumentError(f"{name}: {CRASHED}", Cause.SOURCE_UNREADABLE))]
