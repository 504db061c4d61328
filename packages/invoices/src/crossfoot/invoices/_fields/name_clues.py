"""The clues that a name is the seller's."""

from enum import Enum, auto
from itertools import islice, takewhile

from attrs import evolve, frozen

from .._layout.page import Page, Spot
from .._layout.parties import Parties, block_under
from .._records import Clue
from .._text.companies import find_company, name_key, resembles, stem_key
from .._text.dates import find_dates
from .._text.labels import Label, Tag
from .._text.letterheads import BARE_REGISTRATION, PHONE, POSTCODE, Domain, find_domains, is_address
from .._text.misprints import is_garbled
from .._text.phrases import phrase
from .name_parts import BRANCH_NUMBER, REGISTRATION_AT_END, may_be_name, only_describes
from .names import Mention, Name, find_names, head_lines

_TOP_LINES = 4
_FOOTER_LINES = 8
_FOOTER_HEIGHT = 5
_ADDRESS_WITHIN = 3
_MOST_LINES = 400
_SHORTEST_ECHO = 4
_OF_THE_SALE = frozenset({Tag.INVOICE, Tag.RECEIPT, Tag.CREDIT, Tag.DATE, Tag.REFERENCE})
_OF_A_SELLER = frozenset({Tag.CONTACT, Tag.REGISTRATION, Tag.TAX_ID})

# A clue with no weight does not rank names. It still counts as support for the winner.
CALLED_SELLER = Clue("called the seller", 12)
CALLED_SENDER = Clue("called the sender", 4)
SENT_MAIL = Clue("sent the mail", 0)
WELCOMES = Clue("named in a welcome", 3)
SIGNS = Clue("signs, or is to be paid", 3)
RETURN_ADDRESS = Clue("on one line with its address", 4)
HEADS_PAGE = Clue("heads the page", 2)
LEGAL_FORM = Clue("has a legal form", 4)
SHORT_FORM = Clue("ends like a legal form", 3)
TRADE = Clue("names a trade or a branch", 1.5)
REGISTERED = Clue("followed by a company number", 2.5)
ADDRESS_NEXT = Clue("an address comes next", 1.5)
ADDRESS_NEAR = Clue("an address comes soon after", 0)
OPENS = Clue("opens the page, right above its title, number or date", 0)
CONTACT = Clue("has a seller's telephone, website or registration", 2.5)
TAX_NUMBER = Clue("has a tax number", 0)
OWN_DOMAIN = Clue("a domain on the page spells it", 2.5)
REPEATED = Clue("printed more than once", 1.5)
IN_SENTENCE = Clue("inside a sentence", -4)
ONLY_DESCRIBES = Clue("only describes a business", -2)
GARBLED = Clue("has garbled letters", -2)
ADRIFT = Clue("far down, with no address", -3)
SECOND_ADDRESS = Clue("an address under the letterhead", -3)
ADDRESSED = Clue("marked for someone's attention, or with the buyer's tax number", -4)
OTHER_WRITER = Clue("another name signs, is to be paid or is in the footer", -8)


class Support(Enum):
    """A kind of evidence. Clues of different kinds are independent of each other."""

    PLACE = auto()
    FORM = auto()
    DETAILS = auto()
    TITLE = auto()
    ECHO = auto()


_MENTIONS = {
    Mention.AS_SELLER: CALLED_SELLER,
    Mention.AS_SENDER: CALLED_SENDER,
    Mention.IN_A_MAIL_HEADER: SENT_MAIL,
    Mention.AS_PAYEE: SIGNS,
    Mention.IN_A_WELCOME: WELCOMES,
    Mention.AS_SIGNATURE: SIGNS,
    Mention.IN_A_SENTENCE: IN_SENTENCE,
}
_SUPPORTS = {
    Support.PLACE: (HEADS_PAGE, *(clue for clue in _MENTIONS.values() if clue != IN_SENTENCE)),
    Support.FORM: (LEGAL_FORM, SHORT_FORM, TRADE),
    Support.DETAILS: (RETURN_ADDRESS, REGISTERED, ADDRESS_NEXT, ADDRESS_NEAR, CONTACT, TAX_NUMBER),
    Support.TITLE: (OPENS,),
    Support.ECHO: (OWN_DOMAIN, REPEATED),
}


@frozen(kw_only=True, eq=False)
class WeighedName:
    name: Name
    block: tuple[Spot, ...]
    """The cells that go with the name."""
    clues: tuple[Clue, ...]

    def has(self, *clues: Clue) -> bool:
        return any(clue in self.clues for clue in clues)

    def plus(self, clue: Clue) -> "WeighedName":
        return evolve(self, clues=(*self.clues, clue))

    @property
    def supports(self) -> set[Support]:
        return {support for support, clues in _SUPPORTS.items() if self.has(*clues)}

    @property
    def has_address(self) -> bool:
        return self.has(ADDRESS_NEXT, ADDRESS_NEAR, RETURN_ADDRESS)

    @property
    def is_bare(self) -> bool:
        """Whether it has nothing that an addressee would lack."""
        return not self.has(CONTACT, REGISTERED, RETURN_ADDRESS, OWN_DOMAIN, CALLED_SELLER)

    @property
    def is_letterhead(self) -> bool:
        return self.has(HEADS_PAGE) and self.has(ADDRESS_NEXT, RETURN_ADDRESS)

    @property
    def stands_by_itself(self) -> bool:
        """Whether it would pass for a business wherever it stood."""
        return self.name.company is not None or (
            self.has(TRADE) and self.has(ADDRESS_NEXT, REGISTERED)
        )


def weigh_names(page: Page, parties: Parties, *, is_till: bool) -> list[WeighedName]:
    head = head_lines(page, parties)
    if not (names := find_names(page, parties, head, is_till=is_till)):
        return []
    texts = _texts_outside(page, parties)
    domains = {domain: index for index, text in texts.items() for domain in find_domains(text)}
    keys = {index: name_key(text) for index, text in texts.items()}
    candidates: list[WeighedName] = []
    for name in names:
        if name.company or not any(_is_detail_of(name, other) for other in candidates):
            candidate = _weighed(page, parties, name, head, candidates)
            if not _is_in_a_form(page, candidate):
                echoes = _echoes(page, candidate, keys, domains)
                candidates.append(evolve(candidate, clues=(*candidate.clues, *echoes)))
    candidates = _with_heading(page, head, candidates)
    return candidates if is_till or parties.buyer else _with_addressee(head, candidates)


def _texts_outside(page: Page, parties: Parties) -> dict[int, str]:
    """The text of each line without the buyer's cells, at both ends of a long document."""
    half = _MOST_LINES // 2
    with_buyer = {spot.line for spot in parties.buyer}
    return {
        line.index: line.text[:300]
        if line.index not in with_buyer
        else " ".join(page.cell(s)[:300] for s in page.spots(line) if s not in parties.buyer)
        for line in page.lines[:half] + page.lines[half:][-half:]
        if not line.amounts
    }


def _is_detail_of(name: Name, other: WeighedName) -> bool:
    is_company = other.name.company and other.name.company.is_sure
    return bool(is_company) and name.mention is Mention.ALONE and name.parts[0] in other.block


def _is_in_a_form(page: Page, candidate: WeighedName) -> bool:
    """Whether a cell is an unknown label, or the value beside one: "Project  Harbour wall"."""
    name = candidate.name
    first = name.parts[0]
    is_in_a_grid = first.column > 0 and len(page.lines[first.line].row.cells) > 2
    if name.mention is not Mention.ALONE or (candidate.has_address and not is_in_a_grid):
        return False
    beside = [Spot(first.line, first.column - 1) if first.column else None]
    beside += [] if name.company else [page.right(name.spot)]
    texts = [page.cell(spot) for spot in beside if spot and not find_company(page.cell(spot))]
    return any(
        page.read_label(text).unknown and may_be_name(text, page.languages) for text in texts
    )


def _weighed(
    page: Page, parties: Parties, name: Name, head: list[int], earlier: list[WeighedName]
) -> WeighedName:
    """The clues in a name and around it."""
    block = [s for s in name.block or block_under(page, name.spot) if s not in parties.buyer]
    if name.mention is Mention.IN_A_MAIL_HEADER:
        block = []
    if has_own_line := _is_full(page, name.after):  # The next address is somebody else's.
        block = list(
            takewhile(lambda spot: not _OF_A_SELLER.isdisjoint(page.label(spot).tags), block)
        )
    labels = [page.read_label(name.after), *map(page.label, block)]
    steps = [n for n, s in enumerate(block) if s > name.spot and _identifies(page, s)]
    step = steps[0] - sum(spot <= name.spot for spot in block) if steps else _ADDRESS_WITHIN
    if is_footer := _is_in_footer(page, name.spot):  # Its columns are all the seller's.
        labels += [ln.label for ln in page.lines[name.spot.line :][:_FOOTER_HEIGHT]]
        block += [spot for spot in page.spots(page.lines[name.spot.line]) if spot > name.spot]
    tags = frozenset[Tag]().union(*(label.tags for label in labels))
    texts = [name.after.strip(), *map(page.cell, block)]
    has_contact = not tags.isdisjoint((Tag.REGISTRATION, Tag.CONTACT)) or any(map(_reaches, texts))
    is_alone = name.mention is Mention.ALONE
    describes = not name.company and only_describes(name.text, page.languages)
    is_trade = Tag.TRADE in page.read_label(name.text).tags or "&" in name.text
    holds = {
        LEGAL_FORM: name.company and name.company.is_sure,
        SHORT_FORM: name.company and not name.company.is_sure,
        TRADE: not name.company and (is_trade or BRANCH_NUMBER.search(name.text)),
        REGISTERED: _is_registered(page, name),
        RETURN_ADDRESS: has_own_line,
        ADDRESS_NEXT: not has_own_line and step == 0,
        ADDRESS_NEAR: not has_own_line and 0 < step < _ADDRESS_WITHIN,
        OPENS: name.parts[0].line in head[:1] and _is_over_the_title(page, name),
        CONTACT: has_contact,
        TAX_NUMBER: Tag.TAX_ID in tags,
        ONLY_DESCRIBES: describes,
        GARBLED: is_garbled(name.text),
        ADRIFT: is_alone
        and not name.company
        and name.parts[0].line not in head[:_TOP_LINES]
        and step >= _ADDRESS_WITHIN,
        SECOND_ADDRESS: is_alone
        and not (has_contact or is_footer)
        and any(_is_letterhead_over(page, other, name) for other in earlier[:3]),
        ADDRESSED: _is_addressed(page, name, block),
    }
    mentioned = [_MENTIONS[name.mention]] if name.mention in _MENTIONS else []
    clues = (*mentioned, *(clue for clue, applies in holds.items() if applies))
    return WeighedName(name=name, block=tuple(block), clues=clues)


def _is_in_footer(page: Page, spot: Spot) -> bool:
    ahead = page.lines[spot.line : spot.line + _FOOTER_LINES + 1]
    ends_page = len(ahead) <= _FOOTER_LINES or ahead[-1].row.page != ahead[0].row.page
    return ends_page and any(line.amounts for line in page.lines[: spot.line])


def _identifies(page: Page, spot: Spot) -> bool:
    text, label = page.cell(spot), page.label(spot)
    return _is_company_number(text, label) or Tag.TAX_ID in label.tags or is_address(text, label)


def _reaches(text: str) -> bool:
    return bool(BARE_REGISTRATION.fullmatch(text) or "@" in text or PHONE.search(text))


def _is_full(page: Page, address: str) -> bool:
    is_long = POSTCODE.search(address) or address.count(",") > 1
    return bool(is_long) and is_address(address, page.read_label(address))


def _is_company_number(text: str, label: Label) -> bool:
    is_labelled = Tag.REGISTRATION in label.tags and label.unknown <= 1
    return is_labelled or bool(BARE_REGISTRATION.fullmatch(text))


def _is_registered(page: Page, name: Name) -> bool:
    if REGISTRATION_AT_END.match(name.after.partition(")")[0]):
        return True
    lower = None if name.company else page.below(name.spot)
    return lower is not None and _is_company_number(page.cell(lower), page.label(lower))


def _is_over_the_title(page: Page, name: Name) -> bool:
    for line in page.lines[name.spot.line : name.spot.line + _ADDRESS_WITHIN + 1]:
        if not line.label.tags.isdisjoint(_OF_THE_SALE) or find_dates(line.text):
            return True
        if line.amounts:  # Then the name may be that of the first item.
            break
    return False


def _is_letterhead_over(page: Page, other: WeighedName, name: Name) -> bool:
    """A second address under a letterhead is the one that shows in the envelope's window."""
    is_above = other.has_address and other.name.spot.line < name.spot.line
    return is_above and not _is_under_brand(page, name, other)


def _is_addressed(page: Page, name: Name, block: list[Spot]) -> bool:
    upper = page.above(name.parts[0])
    # Whoever claims a receipt as an expense writes their name on top of it.
    is_claimant = upper and upper.line <= 1 and page.label(upper).unknown
    around = [*block[:1], *([upper] if upper and not is_claimant else [])]
    numbered = (page.cell(spot) for spot in block if Tag.TAX_ID in page.label(spot).tags)
    return any(map(phrase("of_the_buyer").match, islice(numbered, 1))) or any(
        Tag.ATTENTION in tags for spot in around for tags in page.label(spot).phrases[:1]
    )


def _echoes(
    page: Page, candidate: WeighedName, keys: dict[int, str], domains: dict[Domain, int]
) -> list[Clue]:
    name, key = candidate.name, stem_key(candidate.name.text)
    mailed = name.spot.line if name.mention is Mention.IN_A_MAIL_HEADER else None
    if any(index != mailed and domain.spells(name.text) for domain, index in domains.items()):
        return [OWN_DOMAIN]
    # The name of a building or a town is printed again in the address under it.
    address = (spot for spot in candidate.block if is_address(page.cell(spot), page.label(spot)))
    own = {spot.line for spot in (*name.parts, *address)}
    others = (other for index, other in keys.items() if index not in own)
    return [REPEATED] if len(key) >= _SHORTEST_ECHO and any(key in text for text in others) else []


def _with_heading(page: Page, head: list[int], candidates: list[WeighedName]) -> list[WeighedName]:
    """The first name heads the page. So does a company that stands beside it, or under a brand."""
    heads = [c for c in candidates if c.name.spot.line in head and not c.has(ADRIFT, CALLED_SENDER)]
    heads = [c for c in heads if not c.has(GARBLED, IN_SENTENCE) or c.has_address]
    if not heads:
        return candidates
    first = heads[0]
    firms = [
        other
        for other in heads[1:]
        if other.name.company or other.has(REGISTERED)
        if other.name.spot.line == first.name.spot.line
        or (not first.name.company and _is_under_brand(page, other.name, first))
    ]
    return [c.plus(HEADS_PAGE) if c is first or c in firms[:1] else c for c in candidates]


def _is_under_brand(page: Page, name: Name, brand: WeighedName) -> bool:
    """Whether a name shares the letterhead of one above it, with no address between them."""
    is_near = name.parts[0].line - brand.name.spot.line <= _ADDRESS_WITHIN
    if not is_near or brand.has(RETURN_ADDRESS):
        return False
    between = [spot for spot in brand.block if spot < name.parts[0]]
    return not any(is_address(page.cell(spot), page.label(spot)) for spot in between)


def _with_addressee(head: list[int], candidates: list[WeighedName]) -> list[WeighedName]:
    """A letter may open with its addressee, if no other buyer is named and another name signs."""
    imprints = [c for c in candidates if c.has(CONTACT) and not c.has(HEADS_PAGE, IN_SENTENCE)]
    imprints = [c for c in imprints if c.name.company or c.has_address]
    writers = [c for c in candidates if c.has(SIGNS) or c in imprints]
    if not writers:
        return candidates
    addresses = sum(
        c.has_address for c in candidates if c.name.spot.line in head and c not in writers
    )
    return [
        c.plus(OTHER_WRITER)
        if c.has(HEADS_PAGE)
        and c.is_bare
        and c.has_address
        and addresses == 1
        and not any(resembles(c.name.text, writer.name.text) for writer in writers)
        else c
        for c in candidates
    ]
