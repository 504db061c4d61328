"""Sums such as "$135.000", which are thousands in Santiago and plain dollars in Albany."""

from attrs import evolve

from .._layout.page import Page
from .._layout.whereabouts import Whereabouts
from .._text.amounts import Amount
from .._text.labels import Tag
from .._text.money import countries_using, has_cents
from .._text.places import decimal_mark_in


def point_before_three_digits(page: Page, currency: str | None, where: Whereabouts) -> str | None:
    """The mark in the page's sums, if the seller's country and language take it for decimals."""
    if not currency or not has_cents(currency) or not (mark := _only_mark(page)):
        return None
    is_english = page.languages == {"en"}
    usual = {decimal_mark_in(country) for country in where.seller or countries_using(currency)}
    if mark == ".":
        return mark if "." in usual or (is_english and not usual) else None
    return mark if not is_english and "." not in usual else None


def with_three_places(page: Page, point: str) -> Page:
    """The page with each "135.000" read as 135."""

    def reread(amount: Amount, text: str) -> Amount:
        if amount.point or text.count(point, amount.start, amount.end) != 1:
            return amount
        return evolve(amount, value=amount.value / 1000, point=point)

    lines = [
        evolve(line, amounts=[reread(amount, line.text) for amount in line.amounts])
        for line in page.lines
    ]
    return evolve(page, lines=lines)


def _only_mark(page: Page) -> str | None:
    """The one mark that the sums hold, if none of them shows what it parts."""
    marks = set()
    for line in page.lines:
        if line.amounts and line.label.names_a_sum and Tag.COUNT not in line.label.tags:
            amount = line.amounts[-1]
            if amount.point:
                return None
            marks.add("".join(c for c in line.text[amount.start : amount.end] if not c.isdigit()))
    marks.discard("")
    return marks.pop() if marks in ({"."}, {","}) else None
