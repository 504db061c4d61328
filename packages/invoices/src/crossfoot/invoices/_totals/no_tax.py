"""The net sum and the tax of a page that prints no amount of tax."""

import re

from attrs import evolve

from .._layout.page import Line, Page
from .._records import Certainty, Clue, Finding, Source
from .._text.labels import Tag
from .._text.places import region_of, usual_rates
from .figures import Figure, Role, minor_of
from .split import Split
from .sums import MOST_TRIED, Sums
from .tax_table import TOLERANCE, rate_fits

_IDENTIFIER = re.compile(r"\d{4}")
_SERVICE_RATES = {1000, 1200, 1500}
"""An unknown word with one of these may be a service charge as well as a tax."""
_EXPLAINS_A_RATE = (Tag.DISCOUNT, Tag.CHARGE, Tag.TIP, Tag.ASIDE)


def split_without_tax(page: Page, sums: Sums, total: int) -> Split:
    """The tax that a printed rate implies, or else none."""
    about_tax = [line for line in page.lines if Tag.TAX in line.label.tags]
    starts = sums.of(Role.SUBTOTAL, Role.NET)[-MOST_TRIED:]
    for start in reversed(starts):
        if split := _from_difference(page, sums, start, total):
            return split
    rates = list(dict.fromkeys(rate for line in about_tax for rate in line.rates))
    if any(rates):
        is_included = any(line.rates and Tag.INCLUDING in line.label.tags for line in about_tax)
        is_one_item = len(sums.items) < 2 and sums.printed <= {0, total}
        is_sure = is_included and is_one_item and sums.where.is_till
        beside = {minor_of(a, sums.decimals) for line in about_tax for a in line.amounts}
        return _from_rate_alone(total, rates, beside, is_sure=is_sure)
    return _zero_tax(page, sums, total, about_tax)


def _zero_tax(page: Page, sums: Sums, total: int, about_tax: list[Line]) -> Split:
    """A tax of 0 needs evidence too, since a line about tax may be illegible or in odd words."""
    starts = sums.of(Role.SUBTOTAL, Role.NET)[-MOST_TRIED:]
    grosses = [total - tip - rounding for tip in sums.tips for rounding in sums.roundings]
    clear = [figure for figure in starts if figure.clear]
    earlier = [f for f in sums.of(Role.TOTAL)[-MOST_TRIED:] if f.clear and f.minor != total]
    firm = clear or [*earlier, *(f for f in starts if f.is_net_or_total or f.minor != total)]
    reached = [gross for gross in grosses if any(sums.leads_to(f.minor, gross) for f in firm)]
    if clear and not reached:
        return Split(net=clear[-1].finding(), mismatch=True)
    value = min(reached or [total], key=lambda gross: all(f.minor != gross for f in starts))
    stated = next((figure.finding() for figure in starts if figure.minor == value), None)
    net = stated or Finding(value=value, source=Source.ARITHMETIC)
    is_zero_rated = any(0 in line.rates for line in about_tax)
    if is_zero_rated or any(Tag.NO_TAX in line.label.tags for line in page.lines):
        return untaxed(net, "the page says that no tax is charged", adds_up=bool(reached))
    if any(not line.label.tags.isdisjoint((Tag.INCLUDING, Tag.CONTAINS)) for line in about_tax):
        return Split()
    may_hide_tax = any(map(_may_be_about_tax, page.lines[sums.first_sum :])) or any(
        rate in usual_rates(sums.where.seller) for rate in sums.rates
    )
    seller = sums.where.seller if not reached and not may_hide_tax else ()
    if seller and all(region_of(country).has_no_sales_tax for country in seller):
        return untaxed(net, "the seller's country has no tax on sales")
    if reached:
        split = untaxed(net, "the subtotal leads to the total, with no tax", adds_up=True)
        return _assumed(split) if may_hide_tax else split
    items = next((gross for gross in grosses if gross in sums.running_sums), None)
    if items is None or any(f.is_net_or_total and f.minor != items for f in starts):
        return Split()
    split = untaxed(evolve(net, value=items), "the items and the payment both make the total")
    is_paid = sums.where.is_till and total in sums.payments
    return split if is_paid and not may_hide_tax and not any(sums.rates) else _assumed(split)


def by_habit(split: Split, page: Page, total: int, *, charges_tax: bool) -> Split:
    """What a seller's confirmed documents say of one that is silent about tax."""
    if split.is_taxed or split.mismatch or split.parts:
        return split
    tags = frozenset[Tag]().union(*(line.label.tags for line in page.lines))
    if charges_tax:
        return _assumed(split) if split.vat and Tag.NO_TAX not in tags else split
    if (split.vat and split.vat.settled) or any(map(_may_be_about_tax, page.lines)):
        return split
    clues = (Clue("this seller's confirmed documents charge no tax", 1),)
    zero = Finding(value=0, source=Source.KNOWN, clues=clues)
    net = evolve(zero, value=split.net.value if split.net else total)
    return Split(net=net, vat=zero, rate=zero, rate_holds=True)


def untaxed(net: Finding[int], why: str, *, adds_up: bool = False) -> Split:
    clues = (Clue(why, 1),)
    zero = Finding(value=0, source=Source.ARITHMETIC, clues=clues)
    return Split(
        net=evolve(net, clues=clues), vat=zero, rate=zero, adds_up=adds_up, rate_holds=True
    )


def _from_difference(page: Page, sums: Sums, net: Figure, total: int) -> Split | None:
    """The tax as what a total adds to a net sum, where the tax's amount or label is illegible."""
    vat = total - net.minor
    rated = [line for line in page.lines if line.rates] if abs(vat) > TOLERANCE else []
    for line in rated[-MOST_TRIED:]:
        is_tax, rate = Tag.TAX in line.label.tags, line.rates[0]
        if not is_tax and not line.label.tags.isdisjoint(_EXPLAINS_A_RATE):
            continue
        printed = [minor_of(amount, sums.decimals) or 0 for amount in line.amounts]
        bases = [net.minor, *(printed if vat in printed else ())]
        if not rate or not any(rate_fits(base, vat, rate) for base in bases):
            continue
        if is_tax or (vat in printed and rate in usual_rates(sums.where.seller) - _SERVICE_RATES):
            clues = (Clue("the rate makes up the difference to the total", 1),)
            source = Source.DOCUMENT if vat in printed else Source.ARITHMETIC
            return Split(
                net=net.finding(),
                vat=Finding(value=vat, source=source, line=line.index, clues=clues),
                rate=Finding(value=rate, line=line.index, clues=clues),
                adds_up=vat in printed,
                rate_holds=True,
            )
    return None


def _assumed(split: Split) -> Split:
    zero = Finding(value=0, source=Source.ASSUMED, certainty=Certainty.DOUBTFUL)
    net = evolve(zero, value=split.net.value) if split.net else None
    return Split(net=net, vat=zero, rate=zero, adds_up=split.adds_up)


def _may_be_about_tax(line: Line) -> bool:
    tags = line.label.tags
    if Tag.TAX in tags:
        return (
            tags.isdisjoint((Tag.TAX_ID, Tag.NUMBER, Tag.REGISTRATION))
            and line.label.unknown <= 1
            and not _IDENTIFIER.search(line.text)
        )
    return bool(line.amounts) and any(line.rates) and tags.isdisjoint(_EXPLAINS_A_RATE)


def _from_rate_alone(
    total: int, rates: list[int], printed: set[int | None], *, is_sure: bool
) -> Split:
    """The best reading of "Prices include 20% VAT". Of several items, some may be exempt."""
    if len(rates) > 1:
        return Split(several_rates=True)
    net = (total * 20_000 + 10_000 + rates[0]) // (20_000 + 2 * rates[0])
    worked_out = Finding(
        value=net,
        source=Source.ARITHMETIC,
        certainty=Certainty.GIVEN if is_sure or total - net in printed else Certainty.DOUBTFUL,
        clues=(Clue("the total includes tax at the printed rate", 1),),
    )
    return Split(
        net=worked_out, vat=evolve(worked_out, value=total - net), rate=Finding(value=rates[0])
    )
