"""All the figures of a page, indexed for the questions that the cross-checks ask."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from attrs import frozen

from .._layout.page import Line, Page
from .._layout.whereabouts import Whereabouts
from .._text.labels import Tag
from .._text.money import currencies_of
from .figures import Figure, Role, find_figures, minor_of
from .tax_table import TOLERANCE, TaxRow, find_tax_tables

TOTALS = (Role.GRAND, Role.TOTAL, Role.DUE)
MOST_TRIED = 12
"""Of each kind of figure, so that a long page takes no longer for each line."""
_PAYMENTS = (Role.CASH, Role.PAID, Role.CHANGE)
_SMALLEST_COIN = 5
_MOST_OF_A_ROLE = 100
"""A page with more has them on its items, and its closing sums come last."""
_MOST_COMBINED = 6


@frozen(kw_only=True)
class Sums:
    by_role: dict[Role, list[Figure]]
    foreign: list[Figure]
    """Those in another currency than the document's."""
    tables: list[list[TaxRow]]
    printed: frozenset[int]
    """Every amount on the page, labelled or not."""
    running_sums: frozenset[int]
    """What the last amounts of the items come to, counting upwards."""
    carried: set[int]
    """The printed amounts that a subtotal and the lines under it come to, whatever their words."""
    rates: list[int]
    """Every percentage that may be a tax rate, those on a line about tax first."""
    adjustments: frozenset[int]
    """What the discounts and charges can come to. Any of them may be in the subtotal already."""
    roundings: tuple[int, ...]
    tips: tuple[int, ...]
    """What a rounding or a tip can add to the total, if anything: the first of each is 0."""
    payments: set[int]
    """Every sum that the payment lines can mean."""
    items: list[Line]
    first_sum: int
    """The line of the first total or subtotal."""
    decimals: int
    where: Whereabouts

    def of(self, *roles: Role) -> list[Figure]:
        if len(roles) == 1:
            return self.by_role[roles[0]]
        return [figure for role in roles for figure in self.by_role[role]]

    def leads_to(self, start: int, end: int) -> bool:
        """Whether discounts and charges make up the difference."""
        gap = end - start
        return not self.adjustments.isdisjoint(range(gap - TOLERANCE, gap + TOLERANCE + 1))


def find_sums(page: Page, currency: str | None, decimals: int, where: Whereabouts) -> Sums:
    rates = _tax_rates(page)
    tables = find_tax_tables(page, decimals, rates)
    in_tables = frozenset(row.line for table in tables for row in table)
    figures = find_figures(page, decimals, skip=in_tables)
    for *rows, last in tables:
        if last.gross and (last.is_sum or not rows):
            figures.append(Figure(role=Role.TOTAL, minor=last.gross, line=last.line, clear=False))
    first_sum = min((f.line for f in figures if f.role in (*TOTALS, Role.SUBTOTAL)), default=0)
    by_role: dict[Role, list[Figure]] = defaultdict(list)
    foreign = []
    for figure in figures:
        if currency and figure.mark and currency not in currencies_of(figure.mark):
            foreign.append(figure)
        # Above the first sum, "Bar" is an item.
        elif figure.role not in _PAYMENTS or figure.line >= first_sum:
            by_role[figure.role].append(figure)
    by_role[Role.ROUNDING] = by_role[Role.ROUNDING] or _unread_rounding(page, by_role)
    steps = [
        *(-abs(figure.minor) for figure in by_role[Role.DISCOUNT]),
        *(figure.minor for figure in by_role[Role.CHARGE]),
    ]
    items = _items(page, by_role, first_sum, in_tables) if first_sum or where.is_till else []
    may_be_taxes = {figure.line for figure in by_role[Role.VAT]}
    prices = [(minor_of(line.amounts[-1], decimals) or 0, line.index) for line in reversed(items)]
    goods = (price for price, line in prices if line not in may_be_taxes)
    grosses = [f for f in by_role[Role.TOTAL] if Tag.GROSS in page.lines[f.line].label.tags]
    starts = [*by_role[Role.NET][-2:], *by_role[Role.SUBTOTAL][-2:], *grosses[-2:]]
    roundings = [figure.minor for figure in by_role[Role.ROUNDING][-2:]]
    return Sums(
        by_role={role: by_role[role][-_MOST_OF_A_ROLE:] for role in Role},
        foreign=foreign,
        tables=tables,
        printed=frozenset(
            minor_of(amount, decimals) or 0 for line in page.lines for amount in line.amounts
        ),
        running_sums=frozenset((*accumulate(price for price, _ in prices), *accumulate(goods))),
        carried={minor for start in starts for minor in _carried(page, start, decimals)},
        rates=rates,
        payments=_payments(by_role),
        items=items,
        first_sum=first_sum,
        decimals=decimals,
        where=where,
        adjustments=_combinations([step for step in steps if step]),
        # Tills disagree about the sign of a rounding.
        roundings=_distinct([0, *roundings, *(-value for value in roundings)]),
        tips=_distinct([0, *(figure.minor for figure in by_role[Role.TIP][-2:])]),
    )


def _payments(by_role: dict[Role, list[Figure]]) -> set[int]:
    tenders = [
        abs(f.minor) for f in (by_role[Role.CASH] + by_role[Role.PAID])[-_MOST_COMBINED:] if f.minor
    ]
    advances = [abs(f.minor) for f in by_role[Role.PREPAID][-_MOST_COMBINED:] if f.minor]
    balances = [f.minor for f in by_role[Role.DUE][-_MOST_COMBINED:]]
    changes = [abs(f.minor) for f in by_role[Role.CHANGE][-2:] if f.minor]
    given = {*tenders, sum(tenders), sum(set(tenders))} - {0}
    paid = {tender - change for tender in given for change in changes}
    paid |= (
        {abs(f.minor) for f in by_role[Role.PAID] if f.minor not in changes} if changes else given
    )
    if changes:
        paid -= {tender for tender in given if tender - changes[0] in paid and len(given) == 1}
    parts = {*given, *advances, sum(advances), *(g + sum(advances) for g in given)} - {0}
    paid |= {part + sum(advances) for part in paid if advances}
    paid |= {part + balance for part in parts for balance in balances if part != balance}
    paid |= {part + balance for part in advances for balance in balances}
    # Tills print "Balance" for the change.
    paid |= {abs(f.minor) - b for f in by_role[Role.CASH][-2:] for b in balances if b < f.minor}
    return {value for value in paid if value > 0}


def _items(
    page: Page, by_role: dict[Role, list[Figure]], first_sum: int, in_tables: frozenset[int]
) -> list[Line]:
    """The priced lines above the first sum or, where no sum has a label, above the last tax."""
    taxes = {figure.line for figure in by_role[Role.VAT] if figure.clear}
    return [
        line
        for line in page.lines[: first_sum or max(taxes, default=0)]
        if line.amounts
        and line.index not in in_tables
        and line.index not in taxes
        and (line.label.off_topic or line.label.tags.isdisjoint((Tag.CARD, Tag.CASH)))
    ]


def _carried(page: Page, start: Figure, decimals: int) -> Iterator[int]:
    so_far = start.minor
    for line in page.lines[start.line + 1 : start.line + MOST_TRIED]:
        minor = minor_of(line.amounts[-1], decimals) if line.amounts else None
        if minor is None:
            continue
        if minor == so_far:
            yield from (minor,) if minor != start.minor else ()
        else:
            so_far += -abs(minor) if Tag.DISCOUNT in line.label.tags else minor


def _unread_rounding(page: Page, by_role: dict[Role, list[Figure]]) -> list[Figure]:
    """A rounding that is illegible or left out still parts two totals a few cents apart."""
    at = next((line.index for line in page.lines if Tag.ROUNDING in line.label.tags), None)
    totals = sorted((f for role in TOTALS for f in by_role[role]), key=lambda figure: figure.line)
    for before, after in pairwise(totals):
        step = after.minor - before.minor
        is_labelled = at is not None and before.line < at < after.line
        is_to_a_coin = by_role[Role.CASH] and not after.minor % _SMALLEST_COIN
        if (is_labelled or is_to_a_coin) and 0 < abs(step) < _SMALLEST_COIN:
            return [Figure(role=Role.ROUNDING, minor=step, line=before.line, clear=False)]
    return []


def _tax_rates(page: Page) -> list[int]:
    lines = [
        line
        for line in page.lines
        if line.rates
        and (
            Tag.TAX in line.label.tags
            or line.label.tags.isdisjoint((Tag.DISCOUNT, Tag.CHARGE, Tag.TIP, Tag.ASIDE))
        )
    ]
    lines.sort(key=lambda line: Tag.TAX not in line.label.tags)
    return list(_distinct(rate for line in lines for rate in line.rates))[:8]


def _combinations(steps: list[int]) -> frozenset[int]:
    sums = {0}
    for step in steps[-_MOST_COMBINED:]:
        sums |= {value + step for value in sums}
    return frozenset({*sums, sum(steps)})


def _distinct(values: Iterable[int]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(values))
