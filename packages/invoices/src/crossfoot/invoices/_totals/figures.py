"""The labelled sums of a page: which amount is a total, a tax, a payment, and so on."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import lru_cache

from attrs import frozen

from .._layout.page import Line, Page
from .._records import Finding
from .._text.amounts import Amount, find_rates
from .._text.labels import Label, Tag
from .._text.money import to_minor

_COUNT = re.compile(r"\b\d{1,3} ?[^\W\d_]+(?:\(s\))?|\([^\W\d_]+ [\d.]+\)")
_LONGEST_LABEL = 120
_LONGEST_RUN = 24
_MOST_AMOUNTS = 8
_MOST_STRANGE_WORDS = 6
"""With more it is a sentence, and no label."""
_MOST_AROUND_CHANGE = 1
"""Advertisements offer a "chance", which is one letter off."""
_LARGEST_WHOLE_ROUNDING = 1000
"""In a currency without cents."""
_WHOLE = (Tag.TOTAL, Tag.GRAND, Tag.DUE, Tag.SUBTOTAL, Tag.AMOUNT, Tag.GROSS)


class Role(StrEnum):
    GRAND = auto()
    """A total that says that it is the last word: "Grand total", "Total incl. VAT"."""
    TOTAL = auto()
    DUE = auto()
    SUBTOTAL = auto()
    NET = auto()
    VAT = auto()
    DISCOUNT = auto()
    CHARGE = auto()
    TIP = auto()
    ROUNDING = auto()
    CASH = auto()
    PAID = auto()
    PREPAID = auto()
    CHANGE = auto()


@frozen(kw_only=True)
class Figure:
    role: Role
    minor: int
    line: int
    clear: bool
    """False for a label with strange words or two meanings. It can agree, but never object."""
    is_net_or_total: bool = False
    """A "net amount" means one or the other, so it objects if it is neither."""
    rate: int | None = None
    mark: str | None = None

    def finding(self) -> Finding[int]:
        return Finding(value=self.minor, line=self.line)


@lru_cache(maxsize=4096)
def roles_of(label: Label) -> tuple[Role, ...]:
    """What an amount with this label can be."""
    tags, at = label.tags, label.position
    whole = at(*_WHOLE)
    has_whole = whole < len(label.phrases)
    if Tag.ASIDE in tags or Tag.TAX_ID in tags or Tag.CONTACT in tags:
        return ()
    if Tag.CHANGE in tags:
        return (Role.CHANGE,)
    if Tag.COUNT in tags and whole < at(Tag.COUNT):
        return ()
    if Tag.DISCOUNT in tags and not tags.isdisjoint((Tag.PREPAID, Tag.PAID)):
        return (Role.PREPAID,)  # "Less amount paid"
    for tag, role in _ADJUSTMENTS:
        if tag in tags and at(tag) < at(Tag.TAX):
            if whole < at(Tag.EXCLUDING) < at(tag):
                return (Role.SUBTOTAL, Role.TOTAL) if role is Role.TIP else (Role.SUBTOTAL,)
            if whole < at(Tag.INCLUDING) < at(tag):
                return (Role.SUBTOTAL, Role.TOTAL)
            return (role,)
    if Tag.TAX in tags:
        return _with_tax(label)
    if Tag.PREPAID in tags:
        return (Role.PREPAID,)
    if Tag.CASH in tags:
        return (Role.CASH,)
    if Tag.CARD in tags or (Tag.PAID in tags and Tag.DUE not in tags):
        return (Role.PAID,)
    if Tag.DUE in tags:
        return (Role.DUE,)
    if Tag.NET in tags:
        # "Net total" is the sum before tax in Britain, and the sum to pay in much of Asia.
        return (Role.NET, Role.TOTAL) if has_whole and not label.foreign else (Role.NET,)
    if Tag.SUBTOTAL in tags:
        return (Role.SUBTOTAL,)
    if Tag.GRAND in tags or {Tag.INVOICE, Tag.AMOUNT} <= tags:
        return (Role.GRAND,)
    if Tag.TOTAL in tags or {Tag.GROSS, Tag.AMOUNT} <= tags:
        return (Role.TOTAL,)
    return (Role.SUBTOTAL, Role.TOTAL) if has_whole else ()


_ADJUSTMENTS = (
    (Tag.ROUNDING, Role.ROUNDING),
    (Tag.DISCOUNT, Role.DISCOUNT),
    (Tag.TIP, Role.TIP),
    (Tag.CHARGE, Role.CHARGE),
)


def _with_tax(label: Label) -> tuple[Role, ...]:
    tags, at = label.tags, label.position
    whole, tax = at(*_WHOLE), at(Tag.TAX)
    if Tag.EXCLUDING in tags or at(Tag.NET) < tax:
        return (Role.NET,)
    if Tag.NET in tags:
        return (Role.NET, Role.VAT)
    if Tag.CONTAINS in tags:
        return (Role.VAT,)
    if Tag.INCLUDING in tags and whole < tax:
        if at(Tag.INCLUDING) > tax:
            return (Role.TOTAL, Role.VAT)  # "Total VAT included" is printed for both.
        return (Role.SUBTOTAL,) if Tag.SUBTOTAL in tags else (Role.GRAND,)
    if at(Tag.INCLUDING) < tax:
        return (Role.VAT, Role.TOTAL)
    return (Role.SUBTOTAL, Role.VAT) if at(Tag.SUBTOTAL) < tax else (Role.VAT,)


def find_figures(page: Page, decimals: int, *, skip: frozenset[int] = frozenset()) -> list[Figure]:
    """The figures in printed order. `skip` holds the lines of a tax table."""
    figures: list[Figure] = []
    for line in page.lines:
        if not line.amounts:
            found = _under_headings(page, line, skip) if line.label.names_a_sum else ()
        else:
            found = _beside_labels(page, line, after_tax_row=line.index in skip)
        for label, amount, index, rates in found:
            minor = minor_of(amount, decimals)
            roles = roles_of(label)
            most = _MOST_AROUND_CHANGE if Role.CHANGE in roles else _MOST_STRANGE_WORDS
            if minor is None or label.unknown > most:
                continue
            if roles == (Role.ROUNDING,) and abs(amount.value) >= (
                1 if amount.point else _LARGEST_WHOLE_ROUNDING
            ):
                roles = (Role.GRAND,)  # The rounded sum, not the difference.
            clear = len(roles) == 1 and label.off_topic <= (roles == (Role.VAT,) and bool(rates))
            is_either = roles == (Role.NET, Role.TOTAL) and not label.off_topic
            rate = rates[0] if len(set(rates)) == 1 else None
            figures += [
                Figure(
                    role=role,
                    minor=minor,
                    line=index,
                    clear=clear,
                    is_net_or_total=is_either,
                    rate=rate,
                    mark=amount.mark,
                )
                for role in roles
            ]
    return figures


def minor_of(amount: Amount, decimals: int) -> int | None:
    # Three decimals are a weight or a unit price, or else thousands that were misjudged.
    is_odd = decimals != 3 and str(amount.value)[-4:-3] == "." and abs(amount.value) < 1000
    return None if is_odd else to_minor(amount.value, decimals)


_Labelled = tuple[Label, Amount, int, list[int]]


@frozen(kw_only=True)
class Entry:
    """A label and the amounts that follow it. Tables side by side put several on one line."""

    label: Label
    rates: list[int]
    amounts: list[Amount]


def entries(page: Page, line: Line) -> list[Entry]:
    found: list[Entry] = []
    start = line.amounts[-_MOST_AMOUNTS - 1].end if len(line.amounts) > _MOST_AMOUNTS else 0
    for amount in line.amounts[-_MOST_AMOUNTS:]:
        words = line.text[max(start, amount.start - _LONGEST_LABEL) : amount.start]
        label = _nearest_label(page, line, words, amount)
        if Tag.COUNT in label.tags:
            label = _without_count(page, words) or label
        if found and not label.has_sum_word and not label.unknown and Tag.ASIDE not in label.tags:
            found[-1].amounts.append(amount)
            found[-1].rates.extend(find_rates(words))
        else:
            found.append(Entry(label=label, rates=find_rates(words), amounts=[amount]))
        start = amount.end
    if found:
        found[-1].rates.extend(find_rates(line.text[start : start + _LONGEST_LABEL]))
    return found


def _without_count(page: Page, words: str) -> Label | None:
    """The label of "Total (2 items) 300.00", where the count is printed and the sum follows."""
    for count in _COUNT.finditer(words):
        if Tag.COUNT in page.read_label(count[0]).tags:
            return page.read_label(f"{words[: count.start()]} {words[count.end() :]}")
    return None


def _beside_labels(page: Page, line: Line, *, after_tax_row: bool) -> Iterator[_Labelled]:
    if not line.label.has_sum_word and line.label.off_topic <= 1 == len(line.amounts):
        # The rounded sum may follow the rounding with no label of its own.
        before = page.lines[max(line.index - 1, 0)]
        if before.amounts and Tag.ROUNDING in before.label.tags:
            yield before.label, line.amounts[0], line.index, []
    if not line.label.has_sum_word:
        return
    for entry in entries(page, line)[after_tax_row:]:
        first, last = entry.amounts[0], entry.amounts[-1]
        if first is not last and entry.label.unknown:
            continue  # An item with its price and its sum.
        # A sum may be repeated in another currency, a tax follows its base, a total is the largest.
        amount = first if first.mark and last.mark and first.mark != last.mark else last
        if amount is last and Tag.TAX not in entry.label.tags:
            amount = max(reversed(entry.amounts), key=lambda other: abs(other.value))
        yield entry.label, amount, line.index, entry.rates


def _nearest_label(page: Page, line: Line, words: str, amount: Amount) -> Label:
    """The label in the cells nearest to an amount. Those further left may be another column."""
    cells = words.split("  ")
    label = page.read_label(cells[-1])
    column = line.cell_at(amount.start)[0]
    for count in range(1, min(len(cells) - 1, column, 4) + 1):
        wider = page.read_label(" ".join(cells[-count - 1 :]))
        if roles_of(label) and (
            wider.unknown > label.unknown
            or Tag.COUNT in wider.tags
            or cells[-count - 1].rstrip()[-1:].isdigit()
            or line.is_far_from_next(column - count)
        ):
            break
        label = wider
    return label


def _amounts_come_first(page: Page, line: Line) -> bool:
    """On a tilted receipt, each amount can be read just before its label.

    Then a run of alternating lines starts with an amount, and ends with a label.
    """

    def is_bare(index: int) -> bool:
        other = page.lines[index] if 0 <= index < len(page.lines) else None
        return bool(
            other
            and len(other.amounts) == 1
            and not other.label.tags - {Tag.FILLER}
            and not other.label.unknown
        )

    def is_label(index: int) -> bool:
        other = page.lines[index] if 0 <= index < len(page.lines) else None
        return bool(
            other
            and not other.amounts
            and other.label.names_a_sum
            and Tag.SUMMARY not in other.label.tags
        )

    def run_ends_with_label(step: int) -> bool:
        for index in range(line.index, line.index + step * _LONGEST_RUN, 2 * step):
            if not is_bare(index + step):
                return True
            if not is_label(index + 2 * step):
                return False
        return False

    return is_bare(line.index - 1) and not run_ends_with_label(-1) and run_ends_with_label(1)


def _under_headings(page: Page, line: Line, skip: frozenset[int]) -> Iterator[_Labelled]:
    before = page.lines[max(line.index - 1, 0)]
    continues_heading = Tag.COLUMN in before.label.tags and not before.has_digits
    if continues_heading or not line.label.tags.isdisjoint((Tag.COLUMN, Tag.SUMMARY, Tag.TILL)):
        return
    beside = page.above if _amounts_come_first(page, line) else page.below
    for spot in page.spots(line):
        label = page.label(spot)
        if label.unknown or not roles_of(label) or not (lower := beside(spot)):
            continue
        if "%" in page.cell(spot) and not find_rates(page.cell(spot)):
            continue  # "VAT %" heads a column of rates.
        values = page.lines[lower.line]
        inside = [a for a in values.amounts[:24] if values.cell_at(a.start)[0] == lower.column]
        is_bare = not page.label(lower).unknown and page.label(lower).tags <= {Tag.FILLER}
        in_longer_table = lower.line in skip and lower.line + 1 in skip
        has_own_label = len(line.row.cells) == 1 and values.label.names_a_sum
        if len(inside) == 1 and is_bare and not in_longer_table and not has_own_label:
            yield label, inside[0], lower.line, find_rates(page.cell(spot))
