"""Splitting a total into net and VAT, in the way that the page's own figures bear out best."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from .._layout.page import Page
from .._records import Certainty, Clue, Finding, Source
from .._text.labels import Tag
from .figures import Figure, Role
from .no_tax import split_without_tax, untaxed
from .rates import find_rate, is_partly_taxed
from .split import Split
from .sums import MOST_TRIED, TOTALS, Sums
from .tax_table import TOLERANCE, TaxRow, is_likely_tax, rate_fits


def split_total(page: Page, sums: Sums, total: int) -> Split:
    ways = list(_ways_to_count_tax(sums))
    if not ways:
        return split_without_tax(page, sums, total)
    if _is_reverse_charged(page, sums, total):
        return untaxed(Finding(value=total), "the buyer accounts for the tax", adds_up=True)
    # When nothing else decides, a tip or a rounding above the total is part of it.
    line = max((f.line for f in sums.of(*TOTALS) if f.minor == total), default=0)
    above = [f.minor for f in sums.of(Role.TIP, Role.ROUNDING) if f.line < line and f.minor]
    splits = [
        (_split(sums, total - tip - rounding, parts, total), (tip in above) + (rounding in above))
        for parts in ways
        for tip in sums.tips
        for rounding in sums.roundings
    ]
    best, _ = max(splits, key=lambda pair: _merit(*pair))
    if best.vat and (why := _doubt(page, sums, best, best.vat.value, total)):
        return evolve(best, vat=best.vat.disputed(why))
    return best


def _doubt(page: Page, sums: Sums, split: Split, vat: int, total: int) -> str | None:
    if _has_stray_tax(sums, split, total):
        return "another tax has no place in the sum"
    if not split.rate_holds and not is_likely_tax(total - vat, vat):
        return "it is too large a share to be a tax"
    may_be_rounded = len(sums.roundings) > 1 or bool(sums.tables)
    if page.is_ocr and split.adds_up and not (split.is_exact or may_be_rounded):
        return "the sum is a cent or two off, as if misread"
    return None


def without_total(sums: Sums) -> Split:
    """What is printed of net and VAT when no total is."""
    nets, taxes = sums.of(Role.SUBTOTAL, Role.NET), [f for f in sums.of(Role.VAT) if f.clear]
    rate = taxes[-1].rate if taxes else None
    return Split(
        net=nets[-1].finding() if nets else None,
        vat=taxes[-1].finding() if taxes else None,
        rate=None if rate is None else Finding(value=rate, line=taxes[-1].line),
    )


def _is_reverse_charged(page: Page, sums: Sums, total: int) -> bool:
    """Whether a tax is shown for the buyer to account for, and left out of the total."""
    shown = [figure.minor for figure in sums.of(Role.VAT) if figure.minor]
    is_on_top = all(
        any(rate_fits(total, tax, r) and not rate_fits(total - tax, tax, r) for r in sums.rates)
        for tax in shown
    )
    return bool(shown) and is_on_top and any(Tag.NO_TAX in line.label.tags for line in page.lines)


def _merit(split: Split, extras: int) -> tuple[int, ...]:
    is_printed = bool(split.net and split.net.source is Source.DOCUMENT)
    return split.confirmed, split.adds_up, split.rate_holds, split.is_exact, extras, is_printed


def _ways_to_count_tax(sums: Sums) -> Iterator[Sequence[TaxRow]]:
    """Each set of rows that may be the document's whole tax, the likeliest first."""
    figures = sorted(sums.of(Role.VAT), key=lambda figure: not figure.clear)[:MOST_TRIED]
    # "Net 7%" and "Net 19%" are a tax table spread over lines.
    bases = {f.rate: f for f in sums.of(Role.TOTAL, Role.SUBTOTAL, Role.NET) if f.rate is not None}
    labelled = [TaxRow(tax=f.minor, rate=f.rate, line=f.line) for f in figures]
    clear = [row for row, figure in zip(labelled, figures, strict=True) if figure.clear]
    if len(labelled) < 2 and len(bases) < 2 and not sums.tables:
        yield from ([row] for row in labelled)
        return
    ways: list[Sequence[TaxRow]] = []
    tables = sums.tables[-MOST_TRIED:]
    for table in reversed(tables):
        ways += [[row for row in table if not row.is_sum], [row for row in table if row.is_sum]]
    rated = [row for row in clear if row.rate is not None]
    in_tables = [row for table in tables for row in table if not row.is_sum]
    for rows in (rated, clear, [*in_tables, *rated]):
        ways += [list({(row.rate, row.tax): row for row in rows}.values()), rows]
    ways += [*([row] for row in labelled), labelled]
    if len(bases) > 1:
        ways.append([_row_for(base, clear) for base in list(bases.values())[:MOST_TRIED]])
    is_taxed = any(row.tax for row in (*clear, *in_tables))
    seen = set()
    for way in ways:
        key = tuple((row.line, row.base) for row in way)
        if way and key not in seen and (not is_taxed or any(row.tax for row in way)):
            seen.add(key)
            yield way


def _row_for(base: Figure, taxes: list[TaxRow]) -> TaxRow:
    fitting = (row for row in taxes if base.rate and rate_fits(base.minor, row.tax, base.rate))
    tax = next(fitting, TaxRow(tax=0, line=base.line))
    return evolve(tax, rate=base.rate, base=base.minor)


def _split(sums: Sums, gross: int, rows: Sequence[TaxRow], total: int) -> Split:
    parts = tuple(row for row in rows if row.tax or row.base) or tuple(rows[:1])
    vat = sum(row.tax for row in parts)
    net = gross - vat
    bases = sum(row.base or 0 for row in parts)
    printed = [Finding(value=bases, line=parts[0].line)] if bases else []
    printed += [
        figure.finding()
        for figure in sums.of(Role.NET, Role.SUBTOTAL, *((Role.TOTAL, Role.GRAND) if vat else ()))
        if abs(figure.minor - net) <= TOLERANCE
        and not (figure.role in TOTALS and figure.minor == total)
    ]
    stated = min(printed, key=lambda finding: abs(finding.value - net), default=None)
    if stated and abs(stated.value - net) > TOLERANCE:
        stated = None
    starts = sums.of(Role.NET, Role.SUBTOTAL)[-MOST_TRIED:]
    earlier = [f for f in sums.of(Role.TOTAL)[-MOST_TRIED:] if f.minor != total]
    leading = [f.minor for f in (*starts, *earlier) if sums.leads_to(f.minor, net)]
    if not starts and vat and net in sums.running_sums and is_likely_tax(net, vat):
        leading.append(net)  # The items stand for the subtotal.
    adds_up = bool(stated or leading or (bases and vat and abs(bases - gross) <= TOLERANCE))
    is_exact = any(net - start in sums.adjustments for start in leading)
    if stated and stated.value != net and is_exact:
        stated = None
    # A sum that the tax is a share of is the net sum, whatever its label.
    taxed = [f for f in starts if vat and any(rate_fits(f.minor, vat, r) for r in sums.rates if r)]
    firm = [f for f in starts if f.clear or f.is_net_or_total or f in taxed]
    objections = [f for f in firm if f.minor != total and not sums.leads_to(f.minor, gross)]
    # "Net 100, VAT 20, Total 100" does not add up, even though a subtotal may include its tax.
    objections += [f for f in starts if f.clear and f.role is Role.NET and vat]
    mismatch = not adds_up and bool(objections or bases)
    if mismatch and objections:
        stated = objections[-1].finding()
    value = stated.value if stated else net
    rates = {row.rate for row in parts if row.rate is not None}
    several = len(rates) > 1 or (len(parts) > 1 and any(row.rate is None for row in parts))
    rate, rate_holds = find_rate(
        sums, parts, [value, *(start for start in leading if abs(start) < abs(value))], vat
    )
    if adds_up and not rate_holds:
        rate_holds = is_partly_taxed(sums, parts, value)
    confirmed = adds_up or (rate_holds and not mismatch)
    certainty = Certainty.CONFIRMED if adds_up else Certainty.GIVEN
    derived = Finding(value=net, source=Source.ARITHMETIC, certainty=Certainty.DOUBTFUL)
    checks = {"net and tax come to the total": adds_up, "the rate accounts for the tax": rate_holds}
    clues = tuple(Clue(name, 1) for name, holds in checks.items() if holds)
    return Split(
        net=evolve(stated or derived, certainty=certainty, clues=clues)
        if stated or confirmed
        else derived,
        vat=Finding(value=vat, line=parts[0].line, certainty=certainty, clues=clues),
        rate=None
        if several or rate is None
        else Finding(value=rate, line=parts[0].line, clues=clues[adds_up:]),
        parts=parts,
        several_rates=several,
        adds_up=adds_up,
        is_exact=stated.value == net if stated else is_exact,
        rate_holds=rate_holds,
        mismatch=mismatch,
    )


def _has_stray_tax(sums: Sums, split: Split, total: int) -> bool:
    """Whether a clearly labelled tax has no place in the split."""
    known = [0, total, *(f.value for f in (split.net, split.vat) if f)]
    known += [value for row in split.parts for value in (row.tax, row.base or 0)]
    strays = [
        figure
        for figure in sums.of(Role.VAT)[-MOST_TRIED:]
        if figure.clear and all(abs(figure.minor - value) > TOLERANCE for value in known)
    ]
    vat = split.vat.value if split.vat else 0
    # The taxes of items or sections are smaller than a sum that adds up.
    return any(not split.adds_up or abs(figure.minor) > abs(vat) for figure in strays)
