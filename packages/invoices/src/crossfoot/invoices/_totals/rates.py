"""Whether the printed rates, or the country's, account for a tax."""

from collections.abc import Sequence

from .._text.places import region_of, usual_rates
from .sums import Sums
from .tax_table import TOLERANCE, TaxRow, rate_fits


def find_rate(
    sums: Sums, parts: Sequence[TaxRow], nets: list[int], vat: int
) -> tuple[int | None, bool]:
    """The one rate, and whether the rates account for the tax."""
    if not vat:
        return 0, True
    rates = [row.rate for row in parts if row.rate is not None]
    if not any(rates):
        fitting = (r for r in sums.rates if r and any(rate_fits(net, vat, r) for net in nets))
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


def _fits_a_usual_rate(sums: Sums, net: int, vat: int) -> bool:
    """Whether the tax is, to the minor unit, what one of the country's rates gives."""
    rates = usual_rates(sums.where.seller)
    return any(abs(vat * 10_000 - net * rate) <= 10_000 for rate in rates)


def is_partly_taxed(sums: Sums, parts: Sequence[TaxRow], net: int) -> bool:
    """Whether a till's taxes are less than their rates give because some items are exempt."""
    where = sums.where
    if not where.is_till or len(sums.items) < 2:
        return False
    if not all(row.rate and 0 <= row.tax * 10_000 < net * row.rate for row in parts):
        return False
    goods = (line for line in sums.items if line.label.unknown or not line.label.names_a_sum)
    flags = {"".join(filter(str.isalnum, line.text[line.amounts[-1].end :])) for line in goods}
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
