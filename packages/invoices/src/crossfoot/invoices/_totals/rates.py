"""Whether the printed rates, or the country's, account for a tax."""

from collections import Counter
from collections.abc import Sequence

from .._layout.page import Line
from .._text.places import region_of, usual_rates
from .figures import minor_of
from .sums import Sums
from .tax_table import TOLERANCE, TaxRow, bare_rates, rate_fits

_HIGHEST_ORDINAL = 300
_FLAGS = "*#%^"


def find_rate(
    sums: Sums, parts: Sequence[TaxRow], nets: list[int], vat: int
) -> tuple[int | None, bool]:
    """The one rate, and whether the rates account for the tax."""
    if not vat:
        return 0, True
    rates = [row.rate for row in parts if row.rate is not None]
    if not any(rates):
        bare = (rate for row in parts for rate in _bare_rates(sums.where.page.lines[row.line]))
        fitting = (
            r for r in (*sums.rates, *bare) if r and any(rate_fits(net, vat, r) for net in nets)
        )
        rate = next(fitting, None)
        if rate is None and len(parts) == 1:
            return None, _fits_a_usual_rate(sums, nets[0], vat)
        return rate, rate is not None
    if len(set(rates)) == 1 and any(rate_fits(net, vat, rates[0]) for net in nets):
        return rates[0], True
    if len(parts) == 1 or len(rates) < len(parts):
        return rates[0], False
    if any(rate_fits(net, vat, sum(rates)) for net in nets):  # Two taxes on the same sum.
        return sum(rates), True
    if all(row.base is not None for row in parts):
        return rates[0], all(_row_holds(row) for row in parts)
    # Without their bases, the taxes must at least imply no more than the net sum.
    taxed = [(abs(row.tax), row.rate) for row in parts if row.rate]
    implied = sum(tax * 10_000 / rate for tax, rate in taxed)
    slack = sum(TOLERANCE * 10_000 / rate for _, rate in taxed) + implied / 1000
    gap = abs(nets[0]) - implied
    return rates[0], abs(gap) <= slack or (gap > 0 and 0 in (*rates, *sums.rates))


def _bare_rates(line: Line) -> list[int]:
    """A rate without its sign, as in "IVA 23,00  46,00". "Tax 1" and "Tax 2" only count taxes."""
    before = line.text[: line.amounts[-1].start] if line.amounts else ""
    return [rate for rate in bare_rates(before) if rate > _HIGHEST_ORDINAL]


def _fits_a_usual_rate(sums: Sums, net: int, vat: int) -> bool:
    """Whether the tax is, to the minor unit, what one of the country's rates gives."""
    where = sums.where
    rates = usual_rates(where.seller)
    nets = {net}
    if where.is_till and any(region_of(country).exempts_groceries for country in where.seller):
        nets |= {gross - vat for gross in _taxable_parts(sums)}
    return any(abs(vat * 10_000 - base * rate) <= 10_000 for base in nets for rate in rates)


def _taxable_parts(sums: Sums) -> list[int]:
    """What the items that share a flag come to."""
    by_flag: Counter[str] = Counter()
    for line in sums.items:
        by_flag[_flag(line)] += minor_of(line.amounts[-1], sums.decimals) or 0
    return list(by_flag.values())


def _flag(line: Line) -> str:
    """The letters after an item's price, or the sign before its name."""
    after = "".join(filter(str.isalnum, line.text[line.amounts[-1].end :]))
    signs = (sign for sign in _FLAGS if line.text.startswith(sign) or line.text.endswith(sign))
    return after or next(signs, "")


def is_partly_taxed(sums: Sums, parts: Sequence[TaxRow], net: int) -> bool:
    """Whether the taxes are less than their rates give because some items are exempt."""
    where = sums.where
    if len(sums.items) < 2:
        return False
    if not all(row.rate and 0 <= row.tax * 10_000 < net * row.rate for row in parts):
        return False
    groups = _taxable_parts(sums)
    if not where.is_till:  # An invoice must flag the items that its tax is of.
        return len(groups) > 1 and all(
            any(rate_fits(base, row.tax, row.rate or 0) for base in groups) for row in parts
        )
    goods = (line for line in sums.items if line.label.unknown or not line.label.names_a_sum)
    flags = set(map(_flag, goods))
    return (
        len(flags) > 1
        or any(region_of(country).exempts_groceries for country in where.seller)
        or all(
            any(rate_fits(base, row.tax, row.rate or 0) for base in sums.printed) for row in parts
        )
    )


def _row_holds(row: TaxRow) -> bool:
    base, rate = row.base or 0, row.rate or 0
    return rate_fits(base, row.tax, rate) or rate_fits(base - row.tax, row.tax, rate)
