"""Which stored receipts are copies of one another, so that a purchase counts once."""

import re
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice, product

from attrs import frozen

from crossfoot.core import CheckResult, column_key

from ._receipts import StoredReceipt

TEXT_LAYER = "text-layer"
"""The variant of a pass that was taken from the file's own text, and so has no misreadings."""

_HALF, _MOST = 0.5, 0.8
_LONGEST_COMPARED = 500
_LONG_NUMBER = 7
_MOST_PAIRS = 100
_TIME = re.compile(r"(?<![\d:])(\d?\d) ?: ?([0-5]\d)(?!\d)")
_PRICE = re.compile(r"\d[.,]\d\d(?![\d.,])")
_SERIAL_LABEL = re.compile(r"(?i)#|\b(?:trans|tra?n|txn|rec|rcpt|order|inv|ref|ticket|check|bill)")


def find_copies(receipts: Sequence[StoredReceipt]) -> dict[int, int]:
    """For the position of each receipt that repeats another, the position of the one to count.

    That is the first which adds up, unless the same file was scanned again later.
    """
    prints = [_Print(receipt=receipt) for receipt in receipts]
    groups: dict[int, list[int]] = {}
    shelves: dict[Hashable, list[int]] = {}
    for at, new in enumerate(prints):
        keys = list(new.keys())
        earlier = sorted({first for key in keys for first in shelves.get(key, ())})
        first = next((first for first in earlier if prints[first].matches(new)), at)
        groups.setdefault(first, []).append(at)
        for key in keys:
            shelves.setdefault(key, []).append(first)
    copies: dict[int, int] = {}
    for group in groups.values():
        sound = [at for at in group if prints[at].adds_up] or group
        source = receipts[sound[0]].source_reference
        kept = max(at for at in sound if receipts[at].source_reference == source)
        copies |= {at: kept for at in group if at != kept}
    return copies


def is_same_purchase(a: StoredReceipt, b: StoredReceipt) -> bool:
    """Whether two receipts list the same things, and no date, time or number tells them apart."""
    return bool(find_copies([a, b]))


@frozen(kw_only=True)
class _Print:
    """What a receipt prints that can tell it from another."""

    receipt: StoredReceipt

    def keys(self) -> Iterator[Hashable]:
        """Two copies share one of these, even if one of date, time and total was misread."""
        day, total = self.receipt.purchase_date, self.receipt.total
        if self.receipt.source_sha256:
            yield self.receipt.source_sha256
        yield day, total
        for time in self.times:
            yield from ((known, time) for known in (day, total) if known is not None)

    def matches(self, other: "_Print") -> bool:
        a, b = self.receipt, other.receipt
        if a.source_sha256 and a.source_sha256 == b.source_sha256:
            return True
        if a.purchase_date and b.purchase_date and a.purchase_date != b.purchase_date:
            return False
        if self.times - other.times and other.times - self.times:
            return False
        if a.total != b.total and self.adds_up and other.adds_up:
            return False
        # Without its text, nothing shows that a receipt is not a second purchase.
        if not (self.lines and other.lines) or self._has_other_numbers(other):
            return False
        is_timed = bool(self.times & other.times)
        if not is_timed and a.merchant and b.merchant and _likeness(a.merchant, b.merchant) < _HALF:
            return False
        if self.is_exact and other.is_exact:
            return self.priced_text == other.priced_text
        if not (a.items and b.items):
            return is_timed and a.total is not None and a.total == b.total
        likeness = _likeness("".join(a.item_keys), "".join(b.item_keys))
        return likeness >= (_HALF if is_timed else _MOST)

    @cached_property
    def adds_up(self) -> bool:
        return self.receipt.check() is CheckResult.PASS

    @cached_property
    def lines(self) -> list[str]:
        return self.receipt.printed_lines

    @cached_property
    def times(self) -> set[str]:
        found = (time for line in self.lines for time in _TIME.findall(line))
        return {f"{int(hour)}:{minute}" for hour, minute in found}

    @cached_property
    def is_exact(self) -> bool:
        return self.receipt.passes[0].variant == TEXT_LAYER

    @cached_property
    def numbers(self) -> dict[tuple[str, bool], set[str]]:
        """The digits of each line without a price, by its shape and whether it is a serial line."""
        found: dict[tuple[str, bool], set[str]] = {}
        for line in self.lines:
            if (digits := re.sub(r"\D", "", line)) and not _PRICE.search(line):
                shape = re.sub(r"\d+", "0", re.sub(r"[\W_]", "", line.casefold()))
                is_serial = bool(_TIME.search(line) or _SERIAL_LABEL.search(line))
                found.setdefault((shape, is_serial), set()).add(digits)
        return found

    @cached_property
    def priced_text(self) -> str:
        """The lines with a price, as printed: what was made of them varies with the version."""
        lines = [line for line in self.lines if _PRICE.search(line)] or self.lines
        return column_key("".join(lines))

    def _has_other_numbers(self, other: "_Print") -> bool:
        # OCR may misread a phone number or a barcode, so they count only for want of a time.
        every_line = (self.is_exact and other.is_exact) or not self.times & other.times
        return any(
            _differ(self.numbers[key], other.numbers[key])
            for key in self.numbers.keys() & other.numbers.keys()
            if every_line or key[1]
        )


def _differ(ours: set[str], theirs: set[str]) -> bool:
    """Whether each has a number that the other lacks. A long one may have lost an end."""
    pairs = (sorted(pair, key=len) for pair in product(ours - theirs, theirs - ours))
    cut_short = [len(a) >= _LONG_NUMBER and a in b for a, b in islice(pairs, _MOST_PAIRS)]
    return bool(cut_short) and not any(cut_short)


def _likeness(a: str, b: str) -> float:
    a, b = (column_key(text)[:_LONGEST_COMPARED] for text in (a, b))
    return SequenceMatcher(None, a, b, autojunk=False).ratio()
