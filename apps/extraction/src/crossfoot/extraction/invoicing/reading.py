"""FileReading a month's documents: a reading for every file, and no invoice counted twice."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from itertools import chain
from pathlib import Path

from attrs import evolve, frozen

from crossfoot.core import (
    Cause,
    DocumentError,
    DocumentText,
    Image,
    InputError,
    TextOrigin,
)
from crossfoot.documents import (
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

from .files import CRASHED, map_documents

Ask = Callable[[str], Answer]


@frozen(kw_only=True)
class FileReading:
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


def read_files(
    files: Sequence[Path],
    reader: InvoiceReader,
    *,
    ask: Ask | None = None,
    scheduler: str | None = None,
) -> list[FileReading]:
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


def _read_file(job: tuple[Path, str], reader: InvoiceReader, ask: Ask | None) -> list[FileReading]:
    path, name = job
    try:
        if path.is_dir():
            raise DocumentError(f"{name}: this folder cannot be opened", Cause.SOURCE_UNREADABLE)
        files = documents_in(path, name)
    except DocumentError as error:
        return [_unread(path, name, error)]
    return [_read(path, file, reader, ask) for file in files]


def _read(path: Path, file: DocumentFile, reader: InvoiceReader, ask: Ask | None) -> FileReading:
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
    return FileReading(name=file.name, path=path, invoice=invoice, text=text.text, sha256=sha256)


def _unread(path: Path, name: str, error: DocumentError | InputError) -> FileReading:
    return FileReading(
        name=name,
        path=path,
        invoice=unreadable(error),
        problem=str(error),
        is_error=isinstance(error, InputError) or error.cause is Cause.SOURCE_MISSING,
    )


def _crashed(job: tuple[Path, str]) -> list[FileReading]:
    path, name = job
    return [_unread(path, name, DocumentError(f"{name}: {CRASHED}", Cause.SOURCE_UNREADABLE))]
