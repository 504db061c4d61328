"""The names on a page that could be the seller's, each put together from its parts."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain, takewhile

from attrs import evolve, frozen

from .._layout.page import Line, Page, Spot
from .._layout.parties import Parties
from .._text.companies import LONGEST_NAME, Company, find_company, name_key
from .._text.labels import Tag
from .._text.letterheads import POSTCODE, is_address
from .._text.phrases import phrase
from .name_parts import (
    goes_on,
    has_own_word,
    is_sentence,
    may_be_name,
    whole_name,
    without_registration,
)

_HEAD_LINES = 12
_LONGEST_PREAMBLE = 40
_PARAGRAPH = 3
_MOST_NAMES = 60
_LAST_LINES = 40
_FOOTER_LINES = 6
_LONGEST_IN_SENTENCE = 6
"""In words."""

_LINE_SEPARATOR = re.compile(r"\s[-–—|·•●]\s")
_ENDS_IN_SENTENCE = re.compile(r"[,;!(]|(?<=\w{3})\.(?:\s|$)|\s[-–—|·•]\s|\s{2}")
_PERSON = re.compile(r"M\. \w")
_NO_TRADE = frozenset({Tag.NAME, Tag.NUMBER, Tag.GREETING, Tag.STREET, Tag.TOTAL, Tag.PAID})


class Mention(Enum):
    """How a page brings a name in."""

    ALONE = auto()
    IN_A_SENTENCE = auto()
    AS_SELLER = auto()
    AS_SENDER = auto()
    """After words that may or may not make it the seller, such as "From"."""
    IN_A_MAIL_HEADER = auto()
    AS_PAYEE = auto()
    IN_A_WELCOME = auto()
    AS_SIGNATURE = auto()


@frozen(kw_only=True)
class Name:
    text: str
    parts: tuple[Spot, ...]
    mention: Mention = Mention.ALONE
    company: Company | None = None
    after: str = ""
    """The rest of its cell."""
    block: tuple[Spot, ...] = ()
    """The cells under the heading that it stands under."""

    @property
    def spot(self) -> Spot:
        return self.parts[-1]


def head_lines(page: Page, parties: Parties) -> list[int]:
    """The lines before the items, without a mail's header or a paragraph of advertising."""
    start = parties.mail[-1].lines[-1] + 1 if parties.mail else 0
    lines = page.lines[start : start + _LONGEST_PREAMBLE]
    preamble = takewhile(lambda line: not _starts_the_sale(line), lines)
    prose = [line.index for line in preamble if is_sentence(line.text, page.languages)]
    skipped = range(prose[0], prose[-1] + 1) if len(prose) >= _PARAGRAPH else ()
    head = [line for line in lines if line.index not in skipped][:_HEAD_LINES]
    return [line.index for line in head[:3] + list(takewhile(_is_before_the_items, head[3:]))]


def _starts_the_sale(line: Line) -> bool:
    is_priced = any(amount.point for amount in line.amounts)
    return is_priced or (line.has_digits and Tag.STREET in line.label.tags)


def _is_before_the_items(line: Line) -> bool:
    label = line.label
    is_heading = Tag.COLUMN in label.tags and len(label.phrases) > 1
    is_sum = line.amounts and not label.tags.isdisjoint((Tag.TOTAL, Tag.SUBTOTAL))
    return label.unknown > 0 or not (is_heading or is_sum)


def find_names(page: Page, parties: Parties, head: list[int], *, is_till: bool) -> list[Name]:
    """Those that are not the buyer's or a third party's. Where two overlap, the first counts."""
    names: dict[Spot, Name] = {}
    imprints = () if is_till else _imprints(page)
    for name in chain(_every_name(page, parties, head), imprints):
        if not parties.is_buyer(name.text) and parties.buyer.isdisjoint(name.parts):
            names.setdefault(name.spot, name)
        if len(names) == _MOST_NAMES:
            break
    return sorted(names.values(), key=lambda name: name.spot)


def _every_name(page: Page, parties: Parties, head: list[int]) -> Iterator[Name]:
    for header in parties.mail:
        if may_be_name(header.sender, page.languages) or find_company(header.sender):
            yield _introduced(header.sender, Spot(header.sender_line, 0), Mention.IN_A_MAIL_HEADER)
    yield from filter(None, (_under_heading(page, block) for block in parties.seller_blocks))
    in_header = {index for header in parties.mail for index in header.lines}
    for line in page.lines:
        if line.index in in_header:
            continue
        in_head = line.index in head
        if in_head or line.index >= len(page.lines) - _LAST_LINES:
            yield from _spoken_of(page, line)
        has_words = line.label.unknown or (in_head and Tag.TRADE in line.label.tags)
        if has_words and ((in_head and not line.amounts) or find_company(line.text)):
            yield from filter(None, (_at(page, spot, in_head) for spot in page.spots(line)))


def _imprints(page: Page) -> Iterator[Name]:
    """The names without a legal form at the foot of a letter, each with its street."""
    for line in takewhile(lambda last: not last.amounts, reversed(page.lines[-_FOOTER_LINES:])):
        spot = Spot(line.index, 0)
        text = _LINE_SEPARATOR.sub(", ", page.cell(spot)[: 3 * LONGEST_NAME])
        name, _, address = text.partition(",")
        lower = page.below(spot)
        street = address or (page.cell(lower) if lower else "")
        is_street = any(map(str.isdigit, street)) and Tag.STREET in page.read_label(street).tags
        if is_street and _is_plain_name(page, name) and not _follows_third_party(page, spot):
            yield Name(text=name, parts=(spot,), after=address)


def _introduced(text: str, spot: Spot, mention: Mention) -> Name:
    company = find_company(text)
    text = company.name if company else without_registration(text)
    return Name(text=text, parts=(spot,), mention=mention, company=company)


def _under_heading(page: Page, block: list[Spot]) -> Name | None:
    """The name in a block that is headed "Seller", "From" or "Pay to"."""
    heading = page.cell(block[0])
    field = next((n for n, spot in enumerate(block) if page.label(spot).tags == {Tag.NAME}), None)
    is_form = field is not None
    spots = block[field:] if is_form else block[:3]
    names = (_in_block(page, block, spot, is_form=is_form) for spot in spots)
    if not (name := next(filter(None, names), None)):
        return None
    is_clear = name.company or is_form
    has_address = any(is_address(page.cell(spot), page.label(spot)) for spot in block[1:])
    if phrase("clerk").match(heading) and not (is_clear or has_address):
        return None
    if phrase("payee").search(heading):
        mention = Mention.AS_PAYEE
    elif not is_clear and phrase("mail_from", "", r"\s*(?::|$)").match(heading):
        mention = Mention.AS_SENDER
    else:
        mention = Mention.AS_SELLER
    return evolve(name, mention=mention, block=tuple(block[1:]))


def _in_block(page: Page, block: list[Spot], spot: Spot, *, is_form: bool) -> Name | None:
    """The name that starts in one cell of a headed block, perhaps after the heading itself."""
    printed = page.cell(spot)
    company = find_company(printed)
    text = company.name if company else printed.rpartition(":")[2].strip()
    if spot == block[0] and not company and ":" not in printed:
        text = "".join(printed.split(maxsplit=2)[2:])
    if not (company or (page.read_label(text).unknown and may_be_name(text, page.languages))):
        return None
    name = Name(text=text, parts=(spot,), company=company)
    if not company and (lower := page.below(spot)):
        rest = find_company(page.cell(lower))
        rest = None if rest and rest.before else rest
        if goes_on(text, page.cell(lower), page.languages) or (
            rest and (is_form or spot == block[0])
        ):
            text = f"{text} {rest.name if rest else page.cell(lower)}"
            name = Name(text=text, parts=(spot, lower), company=rest or find_company(text))
        elif rest:  # A contact stands above the company.
            name = Name(text=rest.name, parts=(lower,), company=rest)
    # A form centres "Name:" beside a name of two lines.
    upper = page.above(spot) if is_form and spot.column > 0 else None
    above = page.lines[upper.line] if upper and upper != block[0] else None
    if above and not above.has_digits and len(above.row.cells) == 1:
        return evolve(name, text=f"{above.text} {name.text}")
    return name


def _spoken_of(page: Page, line: Line) -> Iterator[Name]:
    """The names in "Welcome to Elm Cafe" and "Make payment to Elm Tools", and under "Regards"."""
    if line.amounts or not line.label.phrases:
        return
    for spot in page.spots(line):
        text = page.cell(spot)[: 3 * LONGEST_NAME]
        for kind, mention in (("welcome", Mention.IN_A_WELCOME), ("payee", Mention.AS_PAYEE)):
            lead = phrase(kind).search(text)
            name = _leading(text[lead.end() :]) if lead else ""
            if name and (find_company(name) or _is_plain_name(page, name)):
                yield _introduced(name, spot, mention)
        if phrase("closing", "", r"\W*").fullmatch(text):
            signed = [s for s in page.column_under(spot, 3) if not page.lines[s.line].has_digits]
            # A person signs first, and the business stands below.
            firms = [s for s in signed if find_company(page.cell(s))]
            for lower in firms[:1] or [s for s in signed[:1] if _is_plain_name(page, page.cell(s))]:
                yield _introduced(page.cell(lower), lower, Mention.AS_SIGNATURE)


def _leading(text: str) -> str:
    """The name that some text starts with: a company's, or the words with capitals."""
    text = text.lstrip(" :\"'“")
    if (company := find_company(text)) and not company.before:
        return company.name
    words = _ENDS_IN_SENTENCE.split(text)[0].split()
    length = next((n for n, word in enumerate(words) if word.islower()), len(words))
    return " ".join(words[:length]).strip("\"'”*") if length <= _LONGEST_IN_SENTENCE else ""


def _at(page: Page, spot: Spot, in_head: bool) -> Name | None:
    """The name that a cell is part of."""
    line = page.lines[spot.line]
    may_be_plain = in_head and not line.amounts
    printed = page.cell(spot)
    if not find_company(printed):
        if not may_be_plain:
            return None
        if not may_be_name(without_registration(printed), page.languages):
            return _with_address(page, spot)
    parts = whole_name(page, spot)
    if _follows_third_party(page, parts[0]):
        return None
    text = " ".join(map(page.cell, parts))
    company = find_company(text)
    if company and (company.is_sure or may_be_plain or _is_imprint(page, line, company)):
        is_town = not company.is_sure and _follows_address(page, parts[0]) and "," in text
        return None if is_town else _company_name(page, parts, company)
    return (_with_address(page, spot) or _plain_name(page, parts, text)) if may_be_plain else None


def _is_imprint(page: Page, line: Line, company: Company) -> bool:
    after = company.after
    return Tag.REGISTRATION in line.label.tags or is_address(after, page.read_label(after))


def _company_name(page: Page, parts: tuple[Spot, ...], company: Company) -> Name | None:
    line, before = page.lines[parts[-1].line], page.read_label(company.before)
    lead = before.phrases[-1] if before.phrases else frozenset()
    is_bank = phrase("bank", "").search(company.name) and line.index > 2
    # Outside the seller's block, a form's "Name:" is the customer's.
    is_buyer = not before.unknown and (Tag.BUYER in lead or (Tag.NAME in lead and line.index > 2))
    if not company.stem or is_bank or is_buyer or Tag.THIRD_PARTY in before.tags:
        return None
    if phrase("payee").search(company.before):
        mention = Mention.AS_PAYEE
    elif Tag.SELLER in lead and Tag.FILLER not in lead:
        # "Gift cards issued by" is about something else than this sale.
        is_qualified = before.unknown or before.has_sum_word
        mention = Mention.AS_SENDER if is_qualified else Mention.AS_SELLER
    elif before.unknown > 1 or (line.amounts and not company.after):
        mention = Mention.IN_A_SENTENCE
    else:
        mention = Mention.ALONE
    return Name(
        text=company.name, parts=parts, mention=mention, company=company, after=company.after
    )


def _with_address(page: Page, spot: Spot) -> Name | None:
    """The small line above a letter's address: "Name - Street 1 - 12345 Town"."""
    name, *rest = _LINE_SEPARATOR.split(page.cell(spot)[: 2 * LONGEST_NAME])
    address = ", ".join(rest)
    if not POSTCODE.search(address.partition(",")[2]) or any(map(str.isdigit, name)):
        return None
    if not _is_plain_name(page, name):
        return None
    return Name(text=name, parts=(spot,), after=address)


def _plain_name(page: Page, parts: tuple[Spot, ...], printed: str) -> Name | None:
    """A name without a legal form, which only its place at the top makes one."""
    text = without_registration(printed)
    label = page.read_label(text)
    is_person = (Tag.ATTENTION in label.tags and parts[0].line > 0) or _PERSON.match(text)
    is_aside = printed.startswith("(") and printed.endswith(")")
    if is_aside or (is_person and Tag.TRADE not in label.tags) or not _is_plain_name(page, text):
        return None
    if Tag.TRADE not in label.tags and "&" not in text and _follows_address(page, parts[0]):
        return None  # A town or a country.
    return Name(text=text, parts=parts, after=printed.partition(text)[2])


def _is_plain_name(page: Page, text: str) -> bool:
    label = page.read_label(text)
    is_trade = (Tag.TRADE in label.tags or "&" in text) and " " in text
    is_own = has_own_word(text, page.languages) or (is_trade and label.tags.isdisjoint(_NO_TRADE))
    return bool(is_own and name_key(text)) and may_be_name(text, page.languages)


def _follows_address(page: Page, spot: Spot) -> bool:
    upper = page.above(spot)
    return upper is not None and is_address(page.cell(upper), page.label(upper))


def _follows_third_party(page: Page, spot: Spot) -> bool:
    """Whether a name stands under "Formerly known as" or "Bank"."""
    if not spot.line or Tag.THIRD_PARTY not in page.lines[spot.line - 1].label.tags:
        return False
    upper = page.above(spot)
    return (
        upper is not None
        and Tag.THIRD_PARTY in page.label(upper).tags
        and not page.label(upper).unknown
    )
