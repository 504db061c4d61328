"""Reading one invoice or receipt.

_text/      words, amounts and dates, from one line alone
_layout/    the page's rows and cells, its parties, and what kind of document it is
_fields/    the vendor, number, date and currency
_totals/    the total, and its split into net and tax
_rules.py   those together: the first witness
_model/     a model's answer, checked against the page: the second witness
_decide/    a second look at a scan, and the reasons for review
_books/     e-invoices, files of several invoices, and duplicates
_items/     the purchases on a receipt
data/       the words of each language, and the ways of each region
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from attrs import evolve, frozen

from crossfoot.core import (
    Cause,
    CrossfootError,
    DocumentText,
    InputError,
    Model,
    ModelSource,
    Profile,
    Reread,
    TextOrigin,
    load_profile,
    save_profile,
    unstructure,
)

from ._books.bundles import holds_several
from ._books.xml_witness import read_xml, with_xml
from ._decide.confirmed import with_confirmed
from ._decide.review import decide
from ._decide.second_look import look_again
from ._fields.known import KnownSellers
from ._layout.page import Page, read_page
from ._model.answers import Answer, ask_model
from ._model.witness import findings_of
from ._records import FIELDS, Invoice, Reader, Reason, fields_named
from ._rules import Evidence, Hints, read_by_rules
from ._text.places import date_order_of
from ._totals.split import Split

MAX_CHARACTERS = 2_000_000
MAX_ROWS = 20_000

_SELLERS_FILE = "sellers.json"
_UNREADABLE = {
    Cause.SOURCE_TOO_LARGE: Reason.PDF_TOO_LARGE,
    Cause.TOO_MANY_PAGES: Reason.PDF_TOO_MANY_PAGES,
}


@frozen(kw_only=True)
class InvoiceOptions:
    """The keys of a profile that the invoice reader knows."""

    locale: str | None = None
    require: tuple[str, ...] = ()
    buyer: str | None = None
    known: str | None = None
    """The path of a file of known sellers, as `InvoiceReader.save` writes it."""
    reader: Reader = Reader.BOTH


class InvoiceReader:
    """The reader that a profile describes. Production and the evaluation build the same one.

    `known` takes the place of the sellers that the profile names.
    """

    def __init__(
        self, profile: Profile, model: Model | None = None, *, known: KnownSellers | None = None
    ) -> None:
        self.profile, self.model = profile, model
        self.options = options = profile.read_options(InvoiceOptions)
        if known is None and options.known:
            known = KnownSellers.load(profile.path(options.known))
        self.known = known
        order = date_order_of(options.locale) if options.locale else None
        self._hints = Hints(order=order, buyer=options.buyer, known=known)
        self._require = fields_named(options.require)

    @classmethod
    def load(cls, path: str | Path, server: ModelSource | None = None) -> Self:
        """Build the reader from a profile's file. One that names a model needs its `server`."""
        profile = load_profile(path)
        if profile.model and server is None:
            raise InputError(f"{path}: this profile names a model, so pass the server that has it")
        return cls(profile, server.open(profile) if server and profile.model else None)

    def save(self, folder: Path) -> Path:
        """Write the profile with its prompt and known sellers, and return what `load` takes."""
        if self.known is None:
            return save_profile(self.profile, folder, {})
        profile = evolve(self.profile, options=self.profile.options | {"known": _SELLERS_FILE})
        return save_profile(profile, folder, {_SELLERS_FILE: self.known.to_json()})

    def __call__(
        self,
        document: DocumentText | str,
        *,
        reread: Reread | None = None,
        answer: Answer | None = None,
        file_sha256: str | None = None,
    ) -> Invoice:
        """Read one document, as `read_invoice` does."""
        invoice, known = self._read(document, reread, answer), self.known
        return with_confirmed(invoice, known.values_of(document, file_sha256)) if known else invoice

    def _read(
        self, document: DocumentText | str, reread: Reread | None, answer: Answer | None
    ) -> Invoice:
        text = _within_limits(document)
        if text.xml and text.origin is TextOrigin.XML:
            return read_xml(text.xml, require=self._require, buyer=self.options.buyer)
        invoice = self._read_print(text, reread, answer)
        if holds_several(text, lambda page: self._by_rules(page).invoice):
            invoice = invoice.with_reasons(Reason.SEVERAL_INVOICES)
        if text.xml and self.options.reader is Reader.BOTH:
            invoice = with_xml(invoice, text, require=self._require, buyer=self.options.buyer)
        return invoice

    def _read_print(
        self, text: DocumentText, reread: Reread | None, answer: Answer | None
    ) -> Invoice:
        reader = self.options.reader
        if not text.rows and text.origin in (TextOrigin.PDF, TextOrigin.OCR):
            return Invoice(reasons=(Reason.PDF_NO_TEXT,))
        evidence = self._by_rules(text)
        if reread and reader is not Reader.MODEL:
            evidence = look_again(text, evidence, reread, self._by_rules)
        if reader is Reader.RULES:
            answer = None
        elif self.model and answer is None:
            answer = ask_model(self.model, text.text, self.profile.prompt)
        claimed = findings_of(answer, evidence) if answer else Invoice()
        if text.truncated:
            claimed = claimed.with_reasons(Reason.INPUT_TRUNCATED)
        if reader is Reader.MODEL:
            invoice = decide(Invoice(), Split(), claimed, self._require)
        else:
            invoice = decide(evidence.invoice, evidence.split, claimed, self._require)
        return evolve(
            _with_text(invoice, evidence.page), model_failure=answer.failure if answer else None
        )

    def _by_rules(self, text: DocumentText) -> Evidence:
        return read_by_rules(read_page(text), self._hints)


def read_invoice(
    document: DocumentText | str,
    *,
    model: Model | None = None,
    answer: Answer | None = None,
    locale: str | None = None,
    reread: Reread | None = None,
    reader: Reader = Reader.BOTH,
    require: str | Iterable[str] = (),
    buyer: str | None = None,
    known: KnownSellers | None = None,
    file_sha256: str | None = None,
) -> Invoice:
    """Read a document's header fields, and decide whether a person must review them.

    The second witness is a `model` to ask, or an `answer` that one has given. `locale` settles
    the order of day and month when the page has no clue. `reread` lets OCR look again at a
    doubtful row. `require` names fields that even a till receipt must print. `buyer` is never
    taken for the vendor, and `known` holds the sellers that a person has confirmed.
    With `file_sha256`, a confirmed scan is recognised even if OCR reads it differently.
    A failed model call is a reason for review; a bad `locale` or field is an `InputError`.
    """
    options = {"locale": locale, "reader": reader, "require": fields_named(require), "buyer": buyer}
    return InvoiceReader(Profile(options=unstructure(options)), model, known=known)(
        document, reread=reread, answer=answer, file_sha256=file_sha256
    )


def unreadable(error: CrossfootError) -> Invoice:
    """The result for a file that gave no text."""
    return Invoice(reasons=(_UNREADABLE.get(error.cause, Reason.UNSUPPORTED_DOCUMENT),))


def _with_text(invoice: Invoice, page: Page) -> Invoice:
    findings = ((name, getattr(invoice, name)) for name in FIELDS)
    return evolve(
        invoice,
        **{
            name: evolve(found, text=page.lines[found.line].text)
            for name, found in findings
            if found and found.line is not None
        },
    )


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
