"""The documents that a person has confirmed, and the sellers that they make known."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Self, TypeVar

from attrs import frozen

from crossfoot.core import (
    MIB,
    DocumentText,
    InputError,
    TextOrigin,
    digest,
    read_json,
    structure,
    unstructure,
)

from .._layout.kind import is_till_receipt
from .._layout.page import Page, read_page
from .._layout.parties import Parties, find_parties
from .._records import Clue, Finding, Source, score_of
from .._text.companies import find_company, name_key, resembles
from .._text.misprints import is_misprint_of
from .._text.places import DateOrder, find_countries
from .issue_date import order_that_gives, page_dates
from .traits import Trait, TraitKind, find_traits
from .vendor import Seller, find_seller

T = TypeVar("T")

_FORMAT = 1
_MAX_BYTES = 256 * MIB
_IDENTIFYING = frozenset({TraitKind.TAX_NUMBER, TraitKind.BANK_ACCOUNT, TraitKind.DOMAIN})
_PREMISES = frozenset({TraitKind.PHONE, TraitKind.ADDRESS})


@frozen(kw_only=True)
class _Values:
    """The type of each field that a person can confirm."""

    vendor: str | None = None
    invoice_number: str | None = None
    issue_date: str | None = None
    currency: str | None = None
    total_minor: int | None = None
    net_minor: int | None = None
    vat_minor: int | None = None
    vat_rate_bps: int | None = None


@frozen(kw_only=True)
class ConfirmedDocument:
    """What is remembered of one document. `confirm` makes it."""

    values: dict[str, str | int | None]
    digests: tuple[str, ...]
    """Of its text and of its file. Either shows that a document is this one."""
    traits: tuple[Trait, ...]
    countries: tuple[str, ...]
    date_order: DateOrder | None

    def __attrs_post_init__(self) -> None:
        day = structure(self.values, _Values, "The confirmed values").issue_date
        try:
            if day is not None:
                date.fromisoformat(day)
        except ValueError:
            raise InputError(f"The confirmed issue_date '{day}' is not YYYY-MM-DD") from None

    @property
    def vendor(self) -> str:
        return str(self.values.get("vendor") or "")

    def keys_of(self, *kinds: TraitKind) -> set[str]:
        return {trait.key for trait in self.traits if trait.kind in kinds}


@frozen(kw_only=True)
class KnownSeller:
    """A seller that a page was recognised as. A habit is None unless its documents all agree."""

    name: Finding[str]
    currency: str | None
    date_order: DateOrder | None
    charges_tax: bool | None


@frozen(kw_only=True)
class _SellersFile:
    format: int
    documents: tuple[ConfirmedDocument, ...]


def confirm(
    document: DocumentText | str,
    values: Mapping[str, str | int | None],
    *,
    buyer: str | None = None,
    file_sha256: str | None = None,
) -> ConfirmedDocument:
    """Remember a document's right `values`, given as `Invoice.values` gives them.

    A field that is left out is read as usual, and None says that the document has no such value.
    `file_sha256` lets a scan keep its values even where OCR reads it differently, or not at all.
    """
    text = _as_text(document)
    page = read_page(text)
    name = str(values.get("vendor") or "")
    parties = find_parties(page, buyer)
    is_till = is_till_receipt(page, parties)
    seller = find_seller(page, parties, is_till=is_till)
    if seller and name and not is_till and _is_the_addressee(page, seller, name):
        parties = find_parties(page, seller.name.value)
        seller = find_seller(page, parties, is_till=is_till)
    traits = find_traits(page, parties, seller, name) if name else set()
    if name:
        traits |= _headings(name)
    # A doubtful reading may be a slogan that another shop's till prints too.
    if name and seller and (seller.name.settled or _are_one(name, seller.name.value)):
        traits |= _headings(seller.name.value)
    # Where the sums are a picture, the text of one invoice may be that of the next.
    is_whole = text.origin in (TextOrigin.PLAIN, TextOrigin.HTML)
    is_whole = is_whole or any(line.amounts for line in page.lines)
    return ConfirmedDocument(
        values=dict(values),
        digests=_digests(text if is_whole else "", file_sha256),
        traits=tuple(sorted(traits)),
        countries=tuple(sorted(find_countries(seller.details))) if seller else (),
        date_order=order_that_gives(str(values.get("issue_date")), page_dates(page, parties)),
    )


class KnownSellers:
    """The memory of confirmed documents. It never changes, so threads may share one."""

    def __init__(self, documents: Iterable[ConfirmedDocument] = ()) -> None:
        self.documents = tuple(documents)
        self._by_digest = {key: one for one in self.documents for key in one.digests}
        self._by_trait: dict[Trait, list[int]] = defaultdict(list)
        for index, document in enumerate(self.documents):
            for trait in document.traits:
                self._by_trait[trait].append(index)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a file of what `to_json` gave."""
        stored = structure(read_json(Path(path), limit=_MAX_BYTES), _SellersFile, str(path))
        if stored.format != _FORMAT:
            raise InputError(f"{path}: these known sellers are not in format {_FORMAT}")
        return cls(stored.documents)

    def to_json(self) -> str:
        stored = _SellersFile(format=_FORMAT, documents=self.documents)
        return json.dumps(unstructure(stored), ensure_ascii=False)

    def without(self, document: DocumentText | str, file_sha256: str | None = None) -> Self:
        """The memory as if this document, and every copy of it, had never been confirmed."""
        own = set(_digests(document, file_sha256))
        if own.isdisjoint(self._by_digest):
            return self
        return type(self)(other for other in self.documents if own.isdisjoint(other.digests))

    def values_of(
        self, document: DocumentText | str, file_sha256: str | None = None
    ) -> dict[str, str | int | date | None]:
        """What a person confirmed for this very document, by field."""
        found = (self._by_digest.get(key) for key in _digests(document, file_sha256))
        confirmed = next(filter(None, found), None)
        return {
            name: date.fromisoformat(str(value)) if value and name == "issue_date" else value
            for name, value in (confirmed.values.items() if confirmed else ())
        }

    def recognise(self, page: Page, parties: Parties, seller: Seller | None) -> KnownSeller | None:
        """The one known seller whose traits the page shows, and whom it does not contradict."""
        traits = find_traits(page, parties, seller)
        if seller:
            traits |= _headings(seller.name.value, *seller.rivals)
        shared: dict[int, set[TraitKind]] = defaultdict(set)
        for trait in traits:
            for index in self._owners(trait):
                shared[index].add(trait.kind)
        countries = find_countries(seller.details) if seller and shared else set()
        matches = [
            (_clues(document, kinds, seller), document)
            for index, kinds in sorted(shared.items())
            for document in [self.documents[index]]
            if not parties.is_buyer(document.vendor)
            if TraitKind.TAX_NUMBER in kinds or not _differs(document, page, traits, countries)
            if _is_enough(document, kinds, page, seller)
        ]
        if not matches:
            return None
        # Of equals the last is taken, as the latest correction.
        clues, best = max(reversed(matches), key=lambda match: score_of(match[0]))
        is_printed = seller is not None and name_key(seller.name.value) == name_key(best.vendor)
        if not is_printed and not all(_are_one(best.vendor, one.vendor) for _, one in matches):
            return None
        own = [other for _, other in matches if name_key(other.vendor) == name_key(best.vendor)]
        return KnownSeller(
            name=Finding(
                value=best.vendor,
                source=Source.DOCUMENT if is_printed else Source.KNOWN,
                line=seller.name.line if seller and is_printed else None,
                clues=clues,
            ),
            currency=_agreed(str(code) for one in own if (code := one.values.get("currency"))),
            date_order=_agreed(one.date_order for one in own if one.date_order),
            charges_tax=_agreed(
                bool(one.values["vat_minor"]) for one in own if "vat_minor" in one.values
            ),
        )

    def _owners(self, trait: Trait) -> list[int]:
        """The documents with a trait. One that two sellers show is the buyer's, or a mall's."""
        owners = self._by_trait.get(trait, [])
        names = {self.documents[index].vendor for index in owners}
        first = min(names, default="")
        return owners if all(_are_one(first, name) for name in names) else []


def _headings(*names: str) -> set[Trait]:
    return {Trait(TraitKind.HEADING, key) for key in map(name_key, names) if key}


def _is_the_addressee(page: Page, seller: Seller, confirmed: str) -> bool:
    """Whether the name that the rules took, and that a person replaced, is the buyer's."""
    if resembles(seller.name.value, confirmed) or not seller.is_bare:
        return False
    return not seller.name.settled or name_key(confirmed) in name_key(page.text)


def _differs(known: ConfirmedDocument, page: Page, traits: set[Trait], countries: set[str]) -> bool:
    """Whether the page has another tax number or country, as a namesake's or a franchisee's has."""
    if countries and known.countries and countries.isdisjoint(known.countries):
        return True
    numbers = known.keys_of(TraitKind.TAX_NUMBER)
    printed = [trait.key for trait in traits if trait.kind is TraitKind.TAX_NUMBER]
    # Only numbers of one length are of one register, and OCR may misread a digit.
    pairs = [(one, other) for one in numbers for other in printed if len(one) == len(other)]
    slips = 1 if page.is_ocr else 0
    return bool(pairs) and not any(sum(map(str.__ne__, *pair)) <= slips for pair in pairs)


def _is_enough(
    known: ConfirmedDocument, shared: set[TraitKind], page: Page, seller: Seller | None
) -> bool:
    """The more clearly the page names someone else, the more it takes."""
    printed = seller.name.value if seller else ""
    headings = known.keys_of(TraitKind.HEADING)
    if name_key(printed) in headings and TraitKind.HEADING in shared:
        return True
    is_misprint = any(is_misprint_of(name_key(printed), key) for key in headings)
    is_identified = not shared.isdisjoint(_IDENTIFYING)
    if seller is None or not seller.name.settled:
        is_named = is_misprint or not shared.isdisjoint((TraitKind.HEADING, TraitKind.TAX_NUMBER))
        is_unnamed = seller is None or seller.is_bare or not seller.is_entity
        return is_named or (is_unnamed and (is_identified or shared >= _PREMISES))
    if not seller.is_entity:
        return is_identified or (is_misprint and not shared.isdisjoint(_PREMISES))
    # A company that the page names stays one: its sisters share its domain and its account.
    if is_misprint:
        return page.is_ocr or TraitKind.TAX_NUMBER in shared or shared >= _PREMISES
    is_its_brand = not find_company(known.vendor) and resembles(known.vendor, printed)
    head = " ".join(line.text for line in page.lines[: (seller.name.line or 0) + 2][-4:])
    is_in_full = TraitKind.TAX_NUMBER in shared and name_key(known.vendor) in name_key(head)
    return is_in_full or (is_its_brand and is_identified)


def _are_one(name: str, other: str) -> bool:
    return resembles(name, other) or is_misprint_of(name_key(name), name_key(other))


def _clues(
    known: ConfirmedDocument, shared: set[TraitKind], seller: Seller | None
) -> tuple[Clue, ...]:
    clues = [Clue(f"a known seller's {kind.replace('_', ' ')}", 1) for kind in sorted(shared)]
    if seller and name_key(seller.name.value) == name_key(known.vendor):
        clues.append(Clue("printed as it was confirmed", len(TraitKind)))
    return tuple(clues)


def _agreed(values: Iterable[T]) -> T | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def _as_text(document: DocumentText | str) -> DocumentText:
    return DocumentText.from_plain(document) if isinstance(document, str) else document


def _digests(document: DocumentText | str, file_sha256: str | None) -> tuple[str, ...]:
    words = " ".join(_as_text(document).text.split())
    return tuple(filter(None, (file_sha256, words and digest(words))))
