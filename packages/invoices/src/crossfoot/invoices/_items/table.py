"""Items from the lines that hold them, where a name, a quantity and a price may each have one."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from attrs import evolve, frozen

from .._text.labels import Tag, fold
from .._totals.figures import Role, roles_of
from .line import ItemLine, Rate
from .words import till_pattern

_MOST_RETRIES = 4
_TAX_FLAG = re.compile(r"\d +[A-Z]$")


@frozen(kw_only=True)
class LineItem:
    """A purchase, or else a discount, a fee, a tip or rounding."""

    name: str
    total: Decimal
    quantity: Decimal | None = None
    unit_cost: Decimal | None = None
    row: int
    """The printed row that holds its name, counted from 0."""


@frozen(kw_only=True)
class ItemList:
    items: Sequence[LineItem]
    set_aside: Sequence[LineItem] = ()
    """Reductions that the prices already include, or that are taken off after the subtotal."""


def is_reduction(entry: ItemLine) -> bool:
    label = entry.line.label
    is_worded = Role.DISCOUNT in roles_of(label) and label.unknown <= 2
    return is_worded and bool(entry.name) and not entry.is_purchase


def is_remark(entry: ItemLine) -> bool:
    """Whether an amount is only for information, as in "You saved 1.00"."""
    label = entry.line.label
    if entry.total is None or entry.total < 0 or entry.is_purchase:
        return False
    if label.unknown <= 3 and till_pattern("notes").search(fold(entry.name)):
        return True
    if entry.rate or _TAX_FLAG.search(entry.line.text):
        return False
    is_about_the_sale = not label.tags.isdisjoint((Tag.CONTACT, Tag.TAX_ID, Tag.DATE))
    return (Tag.ASIDE in label.tags and label.unknown <= 2) or (
        is_about_the_sale and not label.unknown
    )


def ways_to_list(entries: Sequence[ItemLine]) -> Iterator[ItemList]:
    """The items as their words suggest, and then the other things that the lines can mean."""
    items = make_items(entries)
    yield ItemList(items=items)
    reductions = [item for item in items if item.total < 0]
    labels = {entry.line.index: entry.line.label for entry in entries}
    savings = [item for item in reductions if Tag.ASIDE in labels[item.row].tags]
    for aside in filter(None, (savings if savings != reductions else (), reductions)):
        rows = {item.row for item in aside}
        yield ItemList(items=[item for item in items if item.row not in rows], set_aside=aside)
    worded = [e for e in entries if e.line.label.unknown and (is_remark(e) or is_reduction(e))]
    worded.sort(key=lambda entry: -entry.line.label.unknown)
    names = list(dict.fromkeys(entry.name for entry in worded))
    for taken in (*([name] for name in names[:_MOST_RETRIES]), *([names] if names[1:] else [])):
        literal = [evolve(e, is_purchase=True) if e.name in taken else e for e in entries]
        yield ItemList(items=make_items(literal))


def make_items(entries: Sequence[ItemLine]) -> list[LineItem]:
    entries = [entry for entry in entries if not is_remark(entry)]
    entries = [
        evolve(entry, total=None) if _names_the_next(entry, below) else entry
        for entry, below in pairwise(entries)
    ] + entries[-1:]
    priced = [at for at, entry in enumerate(entries) if entry.total is not None]
    rates = _rates(entries, priced)
    purchases = [at for at in priced if not is_reduction(entries[at])]
    if all(_is_a_code(entries[at].name) for at in purchases):
        entries = [evolve(e, name="") if e.total and not is_reduction(e) else e for e in entries]
    step = 1 if _names_follow(entries, purchases) else -1
    items = []
    for at in priced:
        entry = entries[at]
        assert entry.total is not None
        if entry.total < 0 or is_reduction(entry):
            if entry.total:
                items.append(adjustment(entry, -abs(entry.total)))
            continue
        named = entry if entry.name else _name_beside(entries, at, step) or entry
        rate = rates.get(at) or Rate(quantity=Decimal(1), unit_cost=entry.total)
        is_unexplained = at not in rates and entry.has_other_prices
        item = LineItem(name=_name(named), total=entry.total, row=named.line.index)
        if not is_unexplained:
            item = evolve(item, quantity=rate.quantity, unit_cost=rate.unit_cost)
        items.append(item)
    return items


def adjustment(entry: ItemLine, total: Decimal) -> LineItem:
    """It has no quantity, which is what tells it from a purchase."""
    return LineItem(name=_name(entry), total=total, row=entry.line.index)


def _names_the_next(entry: ItemLine, below: ItemLine) -> bool:
    """Whether a line's amount is a unit cost or part of a name, with the total on the next line."""
    price = entry.lone_price
    if not (entry.name and price and below.total) or below.name or min(price, below.total) < 0:
        return False
    fits = below.rate and evolve(below.rate, unit_cost=price).gives(below.total)
    return bool(fits) or len(entry.line.row.cells) == 1 < len(below.line.row.cells)


def _name(entry: ItemLine) -> str:
    return entry.name or entry.line.row.cells[0].text


def _rates(entries: Sequence[ItemLine], priced: Sequence[int]) -> dict[int, Rate]:
    """Each priced line's rate. One on a line of its own goes to the neighbour that it fits."""
    rates = {at: rate for at in priced if (rate := entries[at].rate)}
    for at, rate in rates.items():
        total = entries[at].total
        for beside in entries[max(at - 1, 0) : at + 3] if rate.unit_cost is None else ():
            completed = evolve(rate, unit_cost=beside.lone_price)
            if beside.total is None and total is not None and completed.gives(total):
                rates[at] = completed
    strays = []
    steps: list[int] = []
    for at, entry in enumerate(entries):
        if entry.total is not None or entry.rate is None:
            continue
        for step in (steps[-1], -steps[-1]) if steps else (-1, 1):
            near = _priced_beside(entries, at, step)
            total = entries[near].total if near is not None else None
            if near is not None and total is not None and entry.rate.gives(total):
                rates[near] = entry.rate
                steps.append(step)
                break
        else:
            strays.append((at, entry.rate))
    # One that fits neither still belongs to an item, whose check must then fail.
    usual = 1 if sum(steps) > 0 else -1
    placed = set(rates.values())  # A till may print a weight twice, gross and net.
    for at, rate in (stray for stray in strays if stray[1] not in placed):
        for step in (1, -1) if entries[at].name else (usual, -usual):
            if (near := _priced_beside(entries, at, step)) is not None:
                if not entries[near].has_other_prices:
                    rates.setdefault(near, rate)
                break
    return rates


def _priced_beside(entries: Sequence[ItemLine], at: int, step: int) -> int | None:
    nearby = (at + step, at + 2 * step)
    return next((n for n in nearby if 0 <= n < len(entries) and entries[n].total is not None), None)


def _is_a_code(name: str) -> bool:
    words = re.findall(r"\w+", name)
    is_worded = any(len(word) > 3 and word.isalpha() for word in words)
    is_numbered = any(map(str.isdigit, name[2:])) and (len(words) == 1 or "=" in name)
    return not name or (is_numbered and not is_worded)


def _names_follow(entries: Sequence[ItemLine], purchases: Sequence[int]) -> bool:
    """Whether this till prints a name under its figures, rather than over them."""
    bare = [at for at in purchases if not entries[at].name]
    above = sum(_name_beside(entries, at, -1) is not None for at in bare)
    below = sum(_name_beside(entries, at, 1) is not None for at in bare)
    return below > above


def _name_beside(entries: Sequence[ItemLine], at: int, step: int) -> ItemLine | None:
    for near in (at + step, at + 2 * step):
        if not 0 <= near < len(entries) or entries[near].total is not None:
            return None
        if entries[near].name:
            return entries[near]
    return None
