"""The document's currency."""

import re
from collections import Counter
from collections.abc import Callable, Collection

from .._layout.page import Line, Page
from .._records import Finding, Source, Standing
from .._text.labels import Tag
from .._text.money import currencies_of, currency_in, find_marks, is_wordlike
from .._totals.figures import Role, roles_of

_FINAL = (Role.GRAND, Role.TOTAL, Role.DUE)
_TIME = re.compile(r"\d:\d\d")
_ON_A_SUM = 5
_UNKNOWN_CODE = re.compile(r"\d ?([A-Z]{3,4}|[₠-₿])\s*$|(?:\s([A-Z]{3,4})|([₠-₿])) ?[\d.,]+\s*$")

Countries = Callable[[], Collection[str]]
"""The seller's possible countries. Most documents never need them worked out."""


def find_currency(page: Page, countries: Countries) -> Finding[str] | None:
    beside_sums: Counter[str] = Counter()
    on_page = set(page.marks)
    for line in page.lines:
        for amount in line.amounts:
            if amount.mark in on_page and (not is_wordlike(amount.mark) or _is_total(line)):
                beside_sums[amount.mark] += _ON_A_SUM if line.label.names_a_sum else 1
    stated = [
        mark
        for line in page.lines
        if Tag.CURRENCY in line.label.tags or (not beside_sums and _is_total(line))
        for mark in find_marks(line.text)
    ]
    # Apart from an amount, "Fr" is a Friday.
    loose = [mark for mark in page.marks if not is_wordlike(mark) and mark.lower() != "fr"]
    marks = beside_sums or Counter(stated or loose)
    if not marks:
        return _of_the_till(page, countries)
    votes: Counter[str] = Counter()
    for mark, count in marks.items():
        if currency := resolve(mark, stated or loose, countries):
            votes[currency] += count
    usual = currencies_of(marks.most_common(1)[0][0])
    if not votes or votes.keys().isdisjoint(usual):
        return Finding(value=usual[0], standing=Standing.DISPUTED)
    currency = votes.most_common(1)[0][0]
    is_guess = not beside_sums and len(votes) > 1
    is_guess |= bool(stated) and not any(currency in currencies_of(mark) for mark in stated)
    return Finding(value=currency, standing=Standing.DISPUTED if is_guess else Standing.GIVEN)


def resolve(mark: str, other_marks: Collection[str], countries: Countries) -> str | None:
    """What a sign means. A bare `$` or `kr` needs a code on the page, or the seller's country."""
    meanings = currencies_of(mark)
    if len(meanings) <= 1:
        return meanings[0] if meanings else None
    spelled = {found[0] for other in set(other_marks) if len(found := currencies_of(other)) == 1}
    clues: set[str | None] = {code for code in spelled if code in meanings}
    clues = clues or {currency_in(code) for code in countries()}
    return clue if len(clues) == 1 and (clue := clues.pop()) in meanings else None


def has_unknown_currency(page: Page) -> bool:
    """Whether the totals stand beside something like "BTC", which is no ISO currency."""
    totals = [line for line in page.lines if line.has_digits and _is_final(line)]
    matches = [_UNKNOWN_CODE.search(line.text[-40:]) for line in totals if line.label.unknown <= 1]
    codes = {match[match.lastindex or 0] if match else None for match in matches}
    code = codes.pop() if len(codes) == 1 else None
    return bool(code and not currencies_of(code) and (len(code) == 1 or totals[-1].label.unknown))


def is_till_receipt(page: Page) -> bool:
    paid = (line.label for line in page.lines if line.amounts and not line.label.unknown)
    tags = frozenset[Tag]().union(*(label.tags for label in paid))
    return (
        Tag.CASH in tags
        or Tag.CHANGE in tags
        or (Tag.CARD in tags and bool(_TIME.search(page.text)))
    )


def _of_the_till(page: Page, countries: Countries) -> Finding[str] | None:
    """Cash over a counter is in the local currency. An invoice could be in any."""
    local = {currency_in(code) for code in countries()}
    if len(local) != 1 or not (currency := local.pop()):
        return None
    standing = Standing.GIVEN if is_till_receipt(page) else Standing.DOUBTFUL
    return Finding(value=currency, source=Source.SELLER_COUNTRY, standing=standing)


def _is_final(line: Line) -> bool:
    return line.label.names_a_sum and any(role in _FINAL for role in roles_of(line.label))


def _is_total(line: Line) -> bool:
    return bool(line.amounts) and line.label.unknown <= 1 and _is_final(line)
