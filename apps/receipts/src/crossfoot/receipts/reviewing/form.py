"""A receipt line's form. An answer labels its case, and confirms its line for production."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from pathlib import Path

from attrs import asdict, evolve, fields_dict, frozen

from crossfoot.collaboration import Confirmation
from crossfoot.core import (
    CrossfootError,
    InputError,
    ItemEvidence,
    Query,
    Search,
    parse_json,
    structure,
)
from crossfoot.review import CANNOT_TELL, LabelForm, Typed, Undo, watched

from ..comparison.case_file import LineCase, LineLabel, add_cases, set_label, written_cases
from ..comparison.inputs import reference_of
from .known_file import swap_confirmations
from .lines import MOST_CHOICES, LineToReview, ProductChoice


@frozen(kw_only=True)
class LineView:
    line: LineToReview
    label: LineLabel
    scan_problem: str
    has_catalogue: bool
    query: str
    choices: list[tuple[ProductChoice, dict[str, object]]]
    """What a search found, or else the line's own. Each has the data that its button sends."""


class ReceiptsForm(LabelForm):
    template = Path(__file__).with_name("line.html")

    def __init__(
        self,
        lines: Mapping[str, LineToReview],
        *,
        cases: Path,
        known: Path,
        open_catalog: Callable[[], Search] | None,
    ) -> None:
        self._lines, self._case_file, self._known_file = lines, cases, known
        self._picture = lru_cache(maxsize=4)(lambda scan: scan.render())
        self._catalog = open_catalog and cache(open_catalog)
        self._cases = watched(
            cases,
            lambda: {case.id: case for case in written_cases(cases)} if cases.exists() else {},
        )

    def view(self, case: str, typed: Typed) -> LineView:
        line, mended = self._lines[case], _mended(self._lines[case].evidence, typed, "line")
        query = (typed.get("query", "").strip() or mended or "") if self._catalog else ""
        choices = line.choices
        if self._catalog and query:
            hits = self._catalog().search(Query(text=query))[:MOST_CHOICES]
            choices = [ProductChoice(title=hit.title, url=hit.url) for hit in hits]
        scan_problem = ""
        try:
            self.picture(case, 0)
        except CrossfootError as error:
            scan_problem = f"The scan cannot be shown. {error}"
        return LineView(
            line=line,
            scan_problem=scan_problem,
            label=label if (label := self.stored(case)).reviewed else LineLabel(),
            has_catalogue=self._catalog is not None,
            query=query,
            choices=[(choice, asdict(choice)) for choice in choices],
        )

    def stored(self, case: str) -> LineLabel:
        written = self._cases().get(case, LineLabel())
        return LineLabel(**{name: getattr(written, name) for name in fields_dict(LineLabel)})

    def label(self, case: str) -> object:
        written = self._cases().get(case, LineCase(id=case))
        if not written.reviewed:
            return None
        if written.cannot_tell:
            return CANNOT_TELL
        return reference if (reference := reference_of(written)).labelled else None

    def save(self, case: str, typed: Typed) -> Undo:
        line, old = self._lines[case], self.stored(case)
        new = evolve(
            _chosen(typed),
            expected_category=old.expected_category if old.reviewed else None,
            corrected_line=_mended(line.evidence, typed, "line"),
            corrected_shop=_mended(line.evidence, typed, "shop"),
        )
        if drafts := [draft for draft in line.drafts if draft.id not in self._cases()]:
            add_cases(self._case_file, drafts)
        added = _confirmations(line.evidence, new)
        # The label comes last: after a kill between the two, the line is merely asked again.
        removed = swap_confirmations(self._known_file, _confirmations(line.evidence, old), added)
        try:
            set_label(self._case_file, case, new, replacing=old)
        except CrossfootError:
            swap_confirmations(self._known_file, added, removed)
            raise
        saved = self.stored(case)

        def undo() -> None:
            set_label(self._case_file, case, old, replacing=saved)
            swap_confirmations(self._known_file, added, removed)

        return undo

    def picture(self, case: str, number: int) -> bytes | None:
        scan = self._lines[case].scan
        return self._picture(scan) if scan and number == 0 else None


def _chosen(typed: Typed) -> LineLabel:
    match typed.get("answer"):
        case "not_in_catalogue":
            return LineLabel(not_in_catalogue=True)
        case "cannot_tell":
            return LineLabel(cannot_tell=True)
        case "family":
            choice = ProductChoice(title=typed.get("family", ""), is_family=True)
        case "product":
            choice = ProductChoice(title=typed.get("title", ""), url=typed.get("url", ""))
        case button:
            choice = structure(parse_json(button or "", "The answer"), ProductChoice, "The answer")
    if not (title := choice.title.strip()):
        raise InputError(
            f"Type the {'words of the family' if choice.is_family else 'title'} first."
        )
    if choice.is_family:
        return LineLabel(expected_family=title)
    return LineLabel(
        expected_product_name=title, expected_product_url=tuple(choice.url.split()[:1])
    )


def _mended(evidence: ItemEvidence, typed: Typed, name: str) -> str | None:
    text, as_read = typed.get(name, "").strip(), _as_read(evidence)[name]
    return text if text and text.split() != as_read.split() else None


def _as_read(evidence: ItemEvidence) -> dict[str, str]:
    return {"line": evidence.name.strip(), "shop": evidence.merchant.strip()}


def _confirmations(evidence: ItemEvidence, label: LineLabel) -> list[Confirmation]:
    """A mended line is confirmed as it was read too, since that is what the next reading gives."""
    title = label.expected_family or label.expected_product_name
    if not (title and label.reviewed):
        return []
    url = next(iter(label.expected_product_url), "")
    read = Confirmation(title=title, url=url, **_as_read(evidence))
    mended = evolve(
        read, line=label.corrected_line or read.line, shop=label.corrected_shop or read.shop
    )
    return list(dict.fromkeys([read, mended]))
