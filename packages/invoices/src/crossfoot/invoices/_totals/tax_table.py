"""Tax summaries: rows that give a rate, the sum that it applies to, and the tax."""

import re
from itertools import permutations

from attrs import evolve, frozen

from .._layout.page import Line, Page
from .._text.amounts import find_rates, to_basis_points
from .._text.labels import Tag
from .._text.money import to_minor
from .figures import entries, minor_of

TOLERANCE = 2
"""In minor units."""
_RATE_TOLERANCE_BPS = 10
_HIGHEST_RATE = 3000
_HEADING_REACH = 3
_MOST_AMOUNTS = 5
_TOTALS = (Tag.TOTAL, Tag.GRAND, Tag.DUE)
_BARE_RATE = re.compile(r"(?<![\d.,])\d\d?(?:[.,]\d{1,3})?(?![\d.,])", re.ASCII)


@frozen(kw_only=True)
class TaxRow:
    tax: int
    rate: int | None = None
    base: int | None = None
    """As printed, which is with or without the tax."""
    gross: int | None = None
    line: int
    is_sum: bool = False


def rate_fits(net: int, tax: int, rate: int) -> bool:
    miss = abs(abs(tax) * 10_000 - abs(net) * rate)
    return miss <= max(TOLERANCE * 10_000, abs(net) * _RATE_TOLERANCE_BPS)


def is_likely_tax(net: int, tax: int) -> bool:
    """Whether some country's rate could give it."""
    return abs(tax) * 10_000 <= abs(net) * _HIGHEST_RATE


def bare_rates(text: str) -> list[int]:
    """The small numbers of a text, as the rates that they may be."""
    return [to_basis_points(number) for number in _BARE_RATE.findall(text)[:8]]


def find_tax_tables(page: Page, decimals: int, page_rates: list[int]) -> list[list[TaxRow]]:
    tables: list[list[TaxRow]] = []
    reach = -1
    is_past_total = False
    for line in page.lines:
        tags = line.label.tags
        is_past_total = is_past_total or bool(line.amounts and not tags.isdisjoint(_TOTALS))
        # The heading may share its row with a total, to the right.
        if Tag.TAX in tags and len(line.amounts) <= (len(line.row.cells) > 3):
            is_of_items = Tag.COLUMN in tags and Tag.SUMMARY not in tags
            reach = -1 if is_of_items else line.index + _HEADING_REACH
        names_tax = Tag.TAX in tags and tags.isdisjoint((Tag.INCLUDING, Tag.EXCLUDING))
        if not 2 <= len(line.amounts) <= _MOST_AMOUNTS or line.label.unknown > 3:
            continue
        is_about_tax = names_tax or line.index <= reach or (line.rates and Tag.TAX in tags)
        # The last row of the items may sum their tax as well.
        sums_items = Tag.TOTAL in tags and not line.label.off_topic
        if not (is_about_tax or sums_items or (is_past_total and line.rates)):
            continue
        row = _read_row(page, line, decimals, page_rates)
        # A row whose sums bear each other out needs no heading, or none in a language that we know.
        if row and (
            is_about_tax or (row.rate and row.tax and (sums_items or _proves_itself(row, line)))
        ):
            follows = tables and line.index - tables[-1][-1].line <= _HEADING_REACH
            if follows and not tables[-1][-1].is_sum:
                tables[-1].append(evolve(row, is_sum=row.is_sum or _sums_up(row, tables[-1], line)))
            else:
                tables.append([row])
            reach = line.index + 2
    return tables


def _sums_up(row: TaxRow, rows: list[TaxRow], line: Line) -> bool:
    """Whether a row with no rate of its own is the sum of those above it."""
    is_sum = row.tax == sum(r.tax for r in rows) and row.base == sum(r.base or 0 for r in rows)
    return is_sum and not line.rates


def _proves_itself(row: TaxRow, line: Line) -> bool:
    """Whether it has a rate, a base, a tax and their sum, and is not about a tip or a discount."""
    is_whole = row.gross is not None and row.gross != row.base and len(line.amounts) > 2
    return (
        is_whole
        and line.label.tags.isdisjoint((Tag.TIP, Tag.DISCOUNT, Tag.ASIDE))
        and rate_fits(row.base or 0, row.tax, row.rate or 0)
    )


def _read_row(page: Page, line: Line, decimals: int, page_rates: list[int]) -> TaxRow | None:
    first, *others = entries(page, line)
    # "Net 10.00  VAT 2.00  Gross 12.00" is read as three figures, by their own labels.
    amounts = first.amounts
    if len(amounts) < 2:
        return None
    values = [minor for amount in amounts if (minor := minor_of(amount, decimals)) is not None]
    split = [to_minor(a.after_space, decimals) for a in amounts if a.after_space is not None]
    values += [value for value in split if value is not None]
    text = line.text[: amounts[-1].end] if others else line.text
    printed = find_rates(text)[:4]
    is_sum = not printed and not page.read_label(text).tags.isdisjoint((Tag.TOTAL, Tag.GRAND))
    rates = [
        rate for rate in printed or [*bare_rates(text), *page_rates] if 0 < rate <= _HIGHEST_RATE
    ]
    pairs = [(base, tax) for base, tax in permutations(values, 2) if 0 < abs(tax) < abs(base)]

    def row(base: int, tax: int, rate: int | None) -> TaxRow:
        gross = next((v for v in values if tax and v != base and abs(base + tax - v) <= 1), None)
        return TaxRow(tax=tax, rate=rate, base=base, gross=gross, line=line.index, is_sum=is_sum)

    fitting = [
        row(base, tax, rate)
        for inside in (False, True)
        for rate in rates
        for base, tax in pairs
        if rate_fits(base - tax if inside else base, tax, rate)
    ]
    if fitting:
        best = next((found for found in fitting if found.gross), fitting[0])
        base, rate = best.base or 0, best.rate or 0
        return best if best.gross or rate_fits(base, best.tax, rate) else evolve(best, gross=base)
    if 0 in values and not any(printed):
        return row(max(values, key=abs), 0, 0)
    if not any(values):
        return row(0, 0, None)
    plausible = [
        row(base, tax, printed[0] if printed else None)
        for base, tax in pairs
        if is_likely_tax(base, tax)
    ]
    is_only_pair = len(values) == 2 and plausible
    return next((f for f in plausible if f.gross), plausible[0] if is_only_pair else None)
