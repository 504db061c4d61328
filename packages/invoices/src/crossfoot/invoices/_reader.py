"""Reading one invoice or receipt."""

from attrs import evolve

from crossfoot.core import Cause, CrossfootError, DocumentText, Model, Reread, TextOrigin

from ._decide.review import decide
from ._decide.second_look import look_again
from ._layout.page import read_page
from ._model.answers import Answer, ask_model
from ._model.witness import hear
from ._records import Invoice, Reader, Reason
from ._rules import Evidence, read_by_rules
from ._text.places import DateOrder, date_order_of
from ._totals.tax import Split

MAX_CHARACTERS = 2_000_000
MAX_ROWS = 20_000

_UNREADABLE = {
    Cause.SOURCE_TOO_LARGE: Reason.PDF_TOO_LARGE,
    Cause.TOO_MANY_PAGES: Reason.PDF_TOO_MANY_PAGES,
}


def read_invoice(
    document: DocumentText | str,
    *,
    model: Model | None = None,
    answer: Answer | None = None,
    locale: str | None = None,
    reread: Reread | None = None,
    reader: Reader = Reader.BOTH,
) -> Invoice:
    """Read a document's header fields, and decide whether a person must review them.

    The second witness is a `model` to ask, or an `answer` that one has given. `locale` settles
    the order of day and month when the page has no clue. `reread` lets OCR look again at a
    doubtful row. A failed model call is a reason for review; a bad `locale` is an `InputError`.
    """
    order = date_order_of(locale) if locale else None
    text = _within_limits(document)
    if not text.rows and text.origin in (TextOrigin.PDF, TextOrigin.OCR):
        return Invoice(reasons=(Reason.PDF_NO_TEXT,))
    evidence = _read(text, order)
    if reread and reader is not Reader.MODEL:
        evidence = look_again(text, evidence, reread, lambda other: _read(other, order))
    if reader is Reader.RULES:
        answer = None
    elif model and answer is None:
        answer = ask_model(model, text.text)
    heard = hear(answer, evidence) if answer else Invoice()
    if text.truncated:
        heard = evolve(heard, reasons=(*heard.reasons, Reason.INPUT_TRUNCATED))
    if reader is Reader.MODEL:
        return decide(Invoice(), Split(), heard)
    return decide(evidence.invoice, evidence.split, heard)


def unreadable(error: CrossfootError) -> Invoice:
    """The result for a file that gave no text."""
    return Invoice(reasons=(_UNREADABLE.get(error.cause, Reason.UNSUPPORTED_DOCUMENT),))


def _read(text: DocumentText, order: DateOrder | None) -> Evidence:
    return read_by_rules(read_page(text), order)


def _within_limits(document: DocumentText | str) -> DocumentText:
    if isinstance(document, str):
        plain = DocumentText.from_plain(document[:MAX_CHARACTERS])
        document = evolve(plain, truncated=plain.truncated or len(document) > MAX_CHARACTERS)
    rows = [row for row in document.rows if row.cells]
    size = 0
    for count, row in enumerate(rows):
        size += sum(len(cell.text) for cell in row.cells)
        if size > MAX_CHARACTERS or count == MAX_ROWS:
            return evolve(document, rows=tuple(rows[:count]), truncated=True)
    return evolve(document, rows=tuple(rows))
