"""A receipt as an evidence database holds it, and its two arithmetic checks."""

from datetime import date
from decimal import Decimal
from functools import cached_property

from attrs import frozen

from crossfoot.core import Box, CheckResult, column_key

_TOLERANCE = Decimal("0.01")


@frozen(kw_only=True)
class StoredItem:
    name: str
    quantity: Decimal | None = None
    unit_cost: Decimal | None = None
    line_total: Decimal | None = None

    def check(self) -> CheckResult:
        if self.quantity is None or self.unit_cost is None or self.line_total is None:
            return CheckResult.NOT_CHECKABLE
        return _agreement(self.quantity * self.unit_cost, self.line_total)


@frozen(kw_only=True)
class OcrLine:
    text: str
    box: Box | None = None


@frozen(kw_only=True)
class OcrPass:
    """One reading of one page."""

    engine: str
    variant: str
    page: int
    lines: tuple[OcrLine, ...]

    @cached_property
    def line_keys(self) -> list[str]:
        return [column_key(line.text) for line in self.lines]


@frozen(kw_only=True)
class StoredReceipt:
    filename: str
    source_reference: str | None
    source_sha256: str | None
    merchant: str | None = None
    purchase_date: date | None = None
    currency: str | None = None
    subtotal: Decimal | None = None
    taxes: Decimal | None = None
    """Only tax that is added to the items' prices."""
    total: Decimal | None = None
    items: tuple[StoredItem, ...] = ()
    passes: tuple[OcrPass, ...] = ()
    artifact_error: str | None = None

    @cached_property
    def item_keys(self) -> list[str]:
        """The items' names without case, spaces or punctuation."""
        return [column_key(item.name) for item in self.items]

    @property
    def printed_lines(self) -> list[str]:
        """The text of each page's first pass, unless a later one read far more of the page."""
        pages: dict[int, OcrPass] = {}
        for ocr_pass in self.passes:
            if len(ocr_pass.lines) > len(pages.setdefault(ocr_pass.page, ocr_pass).lines) * 1.5:
                pages[ocr_pass.page] = ocr_pass
        return [line.text for page in sorted(pages) for line in pages[page].lines]

    def check(self) -> CheckResult:
        """Whether the items and taxes make the total, by way of the subtotal if there is one."""
        amounts = [item.line_total for item in self.items if item.line_total is not None]
        if self.total is None or not amounts or len(amounts) < len(self.items):
            return CheckResult.NOT_CHECKABLE
        if self.subtotal is not None and not self._items_reach(self.subtotal, amounts):
            return CheckResult.FAIL
        result = _agreement(sum(amounts, self.taxes or Decimal(0)), self.total)
        unknown_tax_may_explain = self.taxes is None and sum(amounts) < self.total
        if result is CheckResult.FAIL and unknown_tax_may_explain:
            return CheckResult.NOT_CHECKABLE
        return result

    @staticmethod
    def _items_reach(subtotal: Decimal, amounts: list[Decimal]) -> bool:
        # Tips, coupons and rounding may follow the subtotal, so any running sum can be it.
        running = Decimal(0)
        for amount in amounts:
            running += amount
            if _agreement(running, subtotal) is CheckResult.PASS:
                return True
        return False


def _agreement(computed: Decimal, printed: Decimal) -> CheckResult:
    return CheckResult.PASS if abs(computed - printed) <= _TOLERANCE else CheckResult.FAIL
