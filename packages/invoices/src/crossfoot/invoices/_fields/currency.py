"""The document's currency."""

import re
from collections import Counter
from datetime import date

from attrs import evolve

from .._layout.page import Line, Page
from .._layout.whereabouts import Whereabouts
from .._records import Certainty, Clue, Finding, Source
from .._text.companies import find_company
from .._text.labels import Tag
from .._text.money import (
    currencies_of,
    currency_in,
    find_marks,
    find_named_currencies,
    is_wordlike,
    was_tender,
)
from .._text.places import sign_in
from .._totals.figures import roles_of
from .._totals.sums import TOTALS

_ON_A_SUM = 5
"""How many prices' signs one on a labelled sum outvotes."""
_EXPORT_CURRENCY = "USD"
_UNKNOWN_CODE = re.compile(r"\d ?([A-Z]{3,4}|[₠-₿])\s*$|(?:\s([A-Z]{3,4})|([₠-₿])) ?[\d.,]+\s*$")


def find_currency(page: Page, where: Whereabouts) -> Finding[str] | None:
    """By the signs beside the amounts or, if there are none, by what the page says elsewhere."""
    beside_sums: Counter[str] = Counter()
    lines: dict[str, int] = {}
    on_page = set(page.marks)
    for line in page.lines:
        for amount in line.amounts:
            if amount.mark in on_page and (not is_wordlike(amount.mark) or _is_total(line)):
                beside_sums[amount.mark] += _ON_A_SUM if line.label.names_a_sum else 1
                lines[amount.mark] = line.index
    stated = _stated(page, on_totals=not beside_sums)
    loose = [mark for mark in page.marks if not is_wordlike(mark)]
    marks = beside_sums or Counter(list(stated) or loose)
    if not marks:
        return _by_country_alone(where)
    readings = {mark: read_mark(mark, page, where) for mark in marks}
    votes: Counter[str] = Counter()
    for mark, count in marks.items():
        votes[readings[mark].value] += count
    mark = max(marks, key=lambda mark: (votes[readings[mark].value], readings[mark].settled))
    found = evolve(readings[mark], line=(lines or stated).get(mark))
    if is_wordlike(mark) and page.marks.count(mark) < 2 and not _stated(page, on_totals=False):
        return _unless_a_word(found, where)
    is_mixed = not beside_sums and len(votes) > 1
    if is_mixed or (stated and not any(found.value in currencies_of(mark) for mark in stated)):
        return found.disputed("the page names another currency too")
    return found


def _unless_a_word(found: Finding[str], where: Whereabouts) -> Finding[str]:
    """A code that is printed once, as in "TOTAL ALL 12.30", needs the seller's country too."""
    local = _by_country_alone(where)
    if local and local.value == found.value:
        return found
    return local if local and local.settled else found.disputed("it may be an ordinary word")


def read_mark(mark: str, page: Page, where: Whereabouts) -> Finding[str]:
    """What a sign means. A bare `$` or `kr` needs a code on the page, or the seller's country."""
    meanings = currencies_of(mark)
    if len(meanings) == 1:
        return Finding(value=meanings[0], clues=(Clue(f"{mark} has only this meaning", 1),))
    on_sums = (a.mark for line in page.lines if line.label.names_a_sum for a in line.amounts)
    spelled = {
        code for other in {*_stated(page, on_totals=True), *on_sums} for code in _sole(other)
    }
    if len(codes := spelled.intersection(meanings)) == 1:
        return Finding(value=codes.pop(), clues=(Clue(f"the page says which {mark} it means", 1),))
    mentioned = (_mentioned(page) | codes).intersection(meanings)
    local = _local(where)
    if local is None or local.value not in meanings:
        if len(mentioned) == 1:
            return Finding(
                value=mentioned.pop(), clues=(Clue(f"the only kind of {mark} named", 1),)
            )
        guess = Finding(value=meanings[0], source=Source.ASSUMED)
        return guess.disputed(f"nothing shows which {mark} it means")
    if others := mentioned - {local.value}:
        best = local if local.value in mentioned else Finding(value=min(others))
        return best.disputed(f"the page and the seller's country differ on which {mark} it is")
    if where.is_till or mentioned:
        return local
    if where.is_only_hinted:
        return local.disputed("only hints show the seller's country")
    if _may_be_foreign(local.value, meanings, where):
        return local.disputed(f"a sale across a border may be in another {mark}")
    return local


def _may_be_foreign(local: str, meanings: tuple[str, ...], where: Whereabouts) -> bool:
    """Whether a bare sign may be the buyer's currency, or the one that exporters bill in."""
    # A buyer who writes "HK$" at home does not take a bare "$" for that.
    alike = (country for country in where.abroad if "$" not in (sign_in(country) or "")[1:])
    others = {_EXPORT_CURRENCY, *map(currency_in, alike)} - {local}
    return not others.isdisjoint(meanings) and not (where.charges_local_tax or where.is_domestic)


def as_confirmed_before(
    found: Finding[str] | None, usual: str, page: Page, where: Whereabouts
) -> Finding[str] | None:
    """A known seller's usual currency settles a bare sign or none, but not a printed currency."""
    if found and found.source is Source.DOCUMENT:
        return found
    if any(usual not in currencies_of(mark) for mark in (*page.marks, *_mentioned(page))):
        return found
    if found and found.settled and found.value != usual and where.is_till:
        return found  # A chain has tills in other countries.
    clue = Clue("the currency of this seller's confirmed documents", 1)
    return Finding(
        value=usual, source=Source.KNOWN, line=found.line if found else None, clues=(clue,)
    )


def tied_to_total(
    found: Finding[str], total: Finding[int] | None, page: Page, where: Whereabouts
) -> Finding[str]:
    """A currency that stands apart from the total may be that of a conversion, or a word."""
    if found.source is not Source.DOCUMENT or total is None or total.line is None:
        return found
    owed = {abs(amount.value) for amount in page.lines[total.line].amounts}
    priced = [
        (line, amount)
        for line in page.lines
        for amount in line.amounts
        if found.value in currencies_of(amount.mark or "")
    ]
    repeats = [line for line, amount in priced if abs(amount.value) in owed]
    stated = (page.lines[index] for index in _stated(page, on_totals=True).values())
    if any(line.label.names_a_sum for line in repeats) or any(
        not line.amounts or line.index == total.line for line in stated
    ):
        return found
    is_tied = len(priced) > 2 or _stands_alone(page)
    if local := _local(where):
        is_tied = is_tied or local.value == found.value
    else:
        is_tied = is_tied or any(not line.label.off_topic for line in repeats) or len(priced) > 1
    return found if is_tied else found.disputed("it does not stand by the total")


def in_use_on(found: Finding[str], day: date, where: Whereabouts) -> Finding[str]:
    """A country's currency is no reading of a receipt from before it took that currency up."""
    is_local = found.source is Source.SELLER_COUNTRY
    if is_local and not any(was_tender(found.value, country, day) for country in where.seller):
        return found.disputed("the country had another currency on that date")
    return found


def has_unknown_currency(page: Page) -> bool:
    """Whether the totals stand beside something like "BTC", which is no ISO currency."""
    totals = [line for line in page.lines if line.has_digits and _is_final(line)]
    matches = [_UNKNOWN_CODE.search(line.text[-40:]) for line in totals if line.label.unknown <= 1]
    codes = {match[match.lastindex or 0] if match else None for match in matches}
    code = codes.pop() if len(codes) == 1 else None
    return bool(
        code and not currencies_of(code) and (len(code) == 1 or page.read_label(code).unknown)
    )


def _stated(page: Page, *, on_totals: bool) -> dict[str, int]:
    """The currencies of lines such as "All amounts are in US dollars", and where they stand."""
    return {
        mark: line.index
        for line in page.lines
        if (Tag.CURRENCY in line.label.tags and Tag.CONDITION not in line.label.tags)
        or (on_totals and (_is_total(line) or _heads_amounts(line)))
        for mark in (*find_marks(line.text), *find_named_currencies(line.text))
        # "ALL PRICES IN EUR" is not about Albanian lek.
        if not (is_wordlike(mark) and line.text.startswith(mark))
    }


def _mentioned(page: Page) -> set[str]:
    """The currencies that a page names anywhere, by a code or in words, but not in a name."""
    signs = (mark for mark in page.marks if not mark.isalpha())
    coded = (line.text for line in page.lines if line.label.names_a_currency)
    marks = (
        m
        for text in coded
        if not find_company(text)
        for m in find_marks(text)
        if not is_wordlike(m)
    )
    return {code for mark in (*marks, *signs) for code in _sole(mark)}.union(
        find_named_currencies(page.text)
    )


def _heads_amounts(line: Line) -> bool:
    """Whether it is a heading such as "Amount (SGD)"."""
    label = line.label
    is_heading = (
        not label.tags.isdisjoint((Tag.COLUMN, Tag.AMOUNT, Tag.TOTAL)) and not line.has_digits
    )
    return is_heading and label.names_a_currency and 2 * label.unknown < len(label.phrases)


def _stands_alone(page: Page) -> bool:
    """Whether a currency has a line to itself, as tills print it over their prices."""
    labels = (line.label for line in page.lines if not line.has_digits)
    return any(label.names_a_currency and not label.off_topic for label in labels)


def _by_country_alone(where: Whereabouts) -> Finding[str] | None:
    """Cash over a counter is in the local currency. An invoice could be in any."""
    if (local := _local(where)) is None:
        return None
    if (where.is_till or _prints_local_sign(where)) and not where.is_only_hinted:
        return local
    return evolve(local, certainty=Certainty.DOUBTFUL)


def _prints_local_sign(where: Whereabouts) -> bool:
    """Whether a total has letters such as "R" or "Ft", which are a currency only at home."""
    signs = set(map(sign_in, where.seller))
    for line in filter(_is_total, where.page.lines):
        amount = line.amounts[-1]
        beside = line.text[: amount.start].split()[-1:] + line.text[amount.end :].split()[:1]
        if not signs.isdisjoint(beside):
            return True
    return False


def _local(where: Whereabouts) -> Finding[str] | None:
    codes = {currency_in(country) for country in where.seller}
    if len(codes) != 1 or not (code := codes.pop()):
        return None
    country = min(where.seller)
    clues = (Clue(f"{country}: {name}", weight) for name, weight in where.clues.get(country, ()))
    return Finding(value=code, source=Source.SELLER_COUNTRY, clues=tuple(clues))


def _sole(mark: str | None) -> tuple[str, ...]:
    """A mark's currency, if it has only one."""
    meanings = currencies_of(mark or "")
    return meanings if len(meanings) == 1 else ()


def _is_final(line: Line) -> bool:
    return line.label.names_a_sum and any(role in TOTALS for role in roles_of(line.label))


def _is_total(line: Line) -> bool:
    return bool(line.amounts) and line.label.unknown <= 1 and _is_final(line)
