"""An invoice's form. An answer is a fixture, which scores evaluations and teaches `read`."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from attrs import frozen

from crossfoot.core import CrossfootError, read_bytes, replace_file, write_private
from crossfoot.documents import render_pages
from crossfoot.invoices import FIELDS, Reason
from crossfoot.review import NOT_SCORED, LabelForm, Question, Typed, Undo
from crossfoot.scoring import comparable

from ..invoicing.fixtures import Fixture, add_keys, load_fixture, read_keys
from .invoice_values import CAPTIONS, first_accepted, shown_value, typed_value
from .marking import Pieces, first_span, marked_pieces
from .papers import Paper

_PAGE_PIXELS = 1600
_LASTING = {Reason.CREDIT_OR_SIGN, Reason.UNSUPPORTED_DOCUMENT, Reason.SEVERAL_INVOICES}
"""The reasons that no corrected field ends."""


@frozen(kw_only=True)
class InvoiceView:
    pages: int
    text: Pieces
    """Of a document that has no pages."""
    notices: list[str]
    fields: list[tuple[Question, list[str]]]
    """Each with the lines that it was read from."""
    doubtful: set[str]
    """The fields that a reason for review is about."""
    needs_a_person: bool
    copy: Path | None
    """Where the document will be copied to, if its fixture cannot be beside it."""


class InvoicesForm(LabelForm):
    template = Path(__file__).with_name("invoice.html")

    def __init__(self, papers: Mapping[str, Paper]) -> None:
        self._papers = papers
        self._pages = lru_cache(maxsize=4)(self._render)

    def view(self, case: str, typed: Typed) -> InvoiceView:
        paper, fixture = self._papers[case], self.label(case)
        notices, pages, text = [reason.explanation for reason in paper.reasons], 0, ""
        try:
            pages = len(self._pages(case))
            text = "" if pages else paper.file().read().text.text
        except CrossfootError as error:
            notices.append(str(error))
        printed = {
            name: sorted({one.printed[name] for one in paper.decisions if name in one.printed})
            for name in FIELDS
        }
        spans = ((first_span(text, line), CAPTIONS[n]) for n in FIELDS for line in printed[n])
        is_lasting = all(_LASTING.intersection(one.reasons) for one in paper.decisions)
        needs_a_person = bool(fixture.expect_review) if fixture else is_lasting
        return InvoiceView(
            pages=pages,
            text=marked_pieces(text, ((span, caption) for span, caption in spans if span)),
            notices=notices,
            fields=[(one, printed[name]) for name, one in self._questions(case).items()],
            doubtful=set() if fixture else paper.doubtful_fields,
            needs_a_person="needs_a_person" in typed if typed else needs_a_person,
            copy=paper.copy,
        )

    def stored(self, case: str) -> dict[str, Any] | None:
        path = self._papers[case].json
        return read_keys(path) if path.exists() else None

    def label(self, case: str) -> Fixture | None:
        if not (path := self._papers[case].json).exists():
            return None
        fixture = load_fixture(path, case)
        return fixture if fixture.expected or fixture.expect_review is not None else None

    def save(self, case: str, typed: Typed) -> Undo:
        paper, keys = self._papers[case], self._keys(case, typed)
        paper.file()  # What the person saw must be what the fixture is of.
        before = read_bytes(paper.json) if paper.json.exists() else None
        new_copy = paper.copy if paper.copy and not paper.copy.exists() else None
        if new_copy:
            write_private(new_copy, paper.content())
        add_keys(paper.json, keys)

        def undo() -> None:
            if before is None:
                paper.json.unlink()
            else:
                replace_file(paper.json, before)
            if new_copy:
                new_copy.unlink(missing_ok=True)

        return undo

    def picture(self, case: str, number: int) -> bytes | None:
        return next(iter(self._pages(case)[number:]), None)

    def _render(self, case: str) -> list[bytes]:
        file = self._papers[case].file()
        pages = render_pages(file.data, max_pixels=_PAGE_PIXELS) if file.has_pages else []
        return [page.data for page in pages]

    def _questions(self, case: str) -> dict[str, Question]:
        """A fixture's own values, where it has any. Otherwise the readings'."""
        fixture, answers = self.label(case), [one.values for one in self._papers[case].decisions]
        if fixture and fixture.expected:
            read = {"currency": answers[0].get("currency")} if answers else {}
            answers = [read | {k: first_accepted(want) for k, want in fixture.expected.items()}]
        questions = {}
        for name in FIELDS:
            texts = sorted(shown_value(name, a.get(name), a.get("currency")) for a in answers)
            if fixture and fixture.expected and name not in fixture.expected:
                texts = [NOT_SCORED]
            distinct = {comparable(name, text): text for text in texts or [""]}.values()
            questions[name] = Question.among(distinct, name=name, caption=CAPTIONS[name], case=case)
        return questions

    def _keys(self, case: str, typed: Typed) -> dict[str, Any]:
        fixture, questions, expected = self.label(case), self._questions(case), {}
        kept = fixture.expected if fixture else {}
        read = (one.values.get("currency") for one in self._papers[case].decisions)
        currency = next(filter(None, read), None)
        for name, question in questions.items():
            if (text := question.answer(typed)) == NOT_SCORED:
                continue
            value = typed_value(name, text, currency)
            currency = value if name == "currency" else currency
            # A list of accepted spellings outlives an answer that leaves it as it is.
            is_kept = name in kept and first_accepted(kept[name]) == value
            expected[name] = kept[name] if is_kept else value
        keys: dict[str, Any] = {"expected": expected}
        needs_a_person = "needs_a_person" in typed or not expected
        if needs_a_person != bool(fixture and fixture.expect_review):
            keys["expect_review"] = needs_a_person or None
            keys |= (
                {"expect_reasons": None} if "expect_reasons" in (self.stored(case) or {}) else {}
            )
        return keys
