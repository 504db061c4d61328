"""A total's split into net and tax, and which checks it passes."""

from attrs import frozen

from .._records import Finding
from .tax_table import TaxRow


@frozen(kw_only=True)
class Split:
    net: Finding[int] | None = None
    vat: Finding[int] | None = None
    rate: Finding[int] | None = None
    parts: tuple[TaxRow, ...] = ()
    several_rates: bool = False
    adds_up: bool = False
    """Whether a printed net sum, or the items, and the VAT come to the total."""
    is_exact: bool = False
    rate_holds: bool = False
    """Whether the printed rates, or else one of the country's, account for the tax."""
    mismatch: bool = False

    @property
    def confirmed(self) -> bool:
        return self.adds_up or (self.rate_holds and not self.mismatch)

    @property
    def is_taxed(self) -> bool:
        return bool(self.vat and self.vat.value)
