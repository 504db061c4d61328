"""Choosing the total: by its label, by the payment, and by the tax that it must contain."""

from collections import defaultdict

from attrs import frozen

from .._layout.page import Page
from .._records import Finding, Source, Standing
from .figures import Figure, Role
from .sums import TOTALS, Sums
from .tax import Split, split_total, without_total
from .tax_table import TOLERANCE

_LABEL_WEIGHT = {
    Role.GRAND: 4.0,
    Role.TOTAL: 3.0,
    Role.DUE: 3.0,
    Role.PAID: 1.0,
    Role.SUBTOTAL: 1.0,
    Role.CASH: 0.2,
}
_UNCLEAR = 0.45
_REPEATED = 0.5
_PAID_EXACTLY = 3.0
_PAID_NEARLY = 2.0
_ROUNDED_LATER = 3.5
_TAX_AGREES = 3.0
_SMALLEST_COINS = (5, 10)
_ONE_SECTION = 4.0
_EXACT = 1.5
_MOST_TRIED = 4
_MOST_PAYMENTS = 6


@frozen(kw_only=True)
class _Candidate:
    minor: int
    figures: list[Figure]
    payment: float
    score: float


def find_total(page: Page, sums: Sums) -> tuple[Finding[int] | None, Split]:
    payments = _payments(sums)
    candidates = sorted(_candidates(sums, payments), key=lambda c: -c.score)[:_MOST_TRIED]
    if not candidates:
        return None, without_total(sums)
    tried: list[tuple[tuple[float, int], _Candidate, Split]] = []
    for candidate in candidates:
        if not tried or candidate.score + _TAX_AGREES + 2 * _EXACT >= max(t[0][0] for t in tried):
            split = split_total(page, sums, candidate.minor)
            tried.append((_merit(candidate, split), candidate, split))
    _, best, split = max(tried, key=lambda attempt: attempt[0])
    labelled = [figure for figure in best.figures if figure.role in TOTALS]
    shown = labelled or best.figures
    finding = Finding(
        value=best.minor,
        source=Source.DOCUMENT if shown else Source.ARITHMETIC,
        standing=_standing(page, sums, best, split, payments),
        line=shown[-1].line if shown else None,
    )
    return finding, split


def _merit(candidate: _Candidate, split: Split) -> tuple[float, int]:
    is_taxed = bool(split.vat and split.vat.value)
    agreement = _TAX_AGREES * split.confirmed * (1 if split.adds_up or is_taxed else 0)
    last_line = max((figure.line for figure in candidate.figures), default=0)
    agreement += _EXACT * (is_taxed and split.rate_holds)
    agreement += _EXACT * (split.adds_up and split.is_exact)
    return candidate.score + agreement * (1 if is_taxed else 0.5), last_line


def _payments(sums: Sums) -> set[int]:
    """Every sum that the payment lines can mean."""
    tenders = [abs(f.minor) for f in sums.of(Role.CASH, Role.PAID)[-_MOST_PAYMENTS:] if f.minor]
    advances = [abs(f.minor) for f in sums.of(Role.PREPAID)[-_MOST_PAYMENTS:] if f.minor]
    balances = [f.minor for f in sums.of(Role.DUE)[-_MOST_PAYMENTS:]]
    changes = [abs(f.minor) for f in sums.of(Role.CHANGE)[-2:] if f.minor]
    given = {*tenders, sum(tenders), sum(set(tenders))} - {0}
    paid = {tender - change for tender in given for change in changes}
    paid |= (
        {abs(f.minor) for f in sums.of(Role.PAID) if f.minor not in changes} if changes else given
    )
    if changes:
        paid -= {tender for tender in given if tender - changes[0] in paid and len(given) == 1}
    parts = {*given, *advances, sum(advances), *(g + sum(advances) for g in given)} - {0}
    paid |= {part + sum(advances) for part in paid if advances}
    paid |= {part + balance for part in parts for balance in balances if part != balance}
    paid |= {part + balance for part in advances for balance in balances}
    # Tills print "Balance" for the change.
    paid |= {abs(f.minor) - b for f in sums.of(Role.CASH)[-2:] for b in balances if b < f.minor}
    return {value for value in paid if value > 0}


def _candidates(sums: Sums, payments: set[int]) -> list[_Candidate]:
    by_value: dict[int, list[Figure]] = defaultdict(list)
    for figure in sums.of(*_LABEL_WEIGHT):
        is_payment = figure.role in (Role.CASH, Role.PAID)
        by_value[abs(figure.minor) if is_payment else figure.minor].append(figure)
    for cash in sums.of(Role.CASH, Role.PAID)[-2:]:
        for change in sums.of(Role.CHANGE)[-1:]:
            if abs(cash.minor) > abs(change.minor):
                by_value.setdefault(abs(cash.minor) - abs(change.minor), [])
    taxes = {figure.minor for figure in sums.of(Role.VAT)[-2:] if figure.minor}
    with_tax = {f.minor + tax for f in sums.of(Role.SUBTOTAL, Role.NET)[-2:] for tax in taxes}
    for minor in with_tax & sums.printed:  # Its label may be illegible.
        by_value.setdefault(minor, [])
    last_lines = {f.minor: f.line for f in sorted(sums.of(*TOTALS), key=lambda f: f.line)}
    roundings = [
        (f.line, step) for f in sums.of(Role.ROUNDING)[-2:] for step in (f.minor, -f.minor)
    ]
    sections = {f.minor for f in sums.of(Role.TOTAL, Role.GRAND)[-_MOST_PAYMENTS:] if f.minor}
    candidates = []
    for minor, figures in by_value.items():
        weights = [_LABEL_WEIGHT[f.role] * (1 if f.clear else _UNCLEAR) for f in figures]
        lines = {figure.line for figure in figures if figure.role is not Role.CASH}
        payment = _payment_weight(sums, abs(minor), payments)
        score = max(weights, default=0) + _REPEATED * (len(lines) > 1)
        own_line = last_lines.get(minor, 0)
        if any(
            step and last_lines.get(minor + step, 0) > max(at, own_line) for at, step in roundings
        ):
            score -= _ROUNDED_LATER
        # A payment is no witness for itself.
        score += (
            payment if any(f.role in (*TOTALS, Role.SUBTOTAL) for f in figures) else payment / 2
        )
        if any(
            last_lines.get(minor + other, 0) > own_line > 0 for other in sections if other != minor
        ):
            score -= _ONE_SECTION
        if not figures and minor in sums.printed:
            score += _UNCLEAR
        if not minor:
            score = min(score, _UNCLEAR)
        candidates.append(_Candidate(minor=minor, figures=figures, payment=payment, score=score))
    return candidates


def _payment_weight(sums: Sums, total: int, payments: set[int]) -> float:
    if total in payments:
        return _PAID_EXACTLY
    nearby = {total + step for step in (*sums.roundings, *sums.tips)}
    if sums.of(Role.CASH) and len(sums.roundings) == 1:
        nearby |= {(total + coin // 2) // coin * coin for coin in _SMALLEST_COINS}
    return 0 if payments.isdisjoint(nearby) else _PAID_NEARLY


def _standing(
    page: Page, sums: Sums, best: _Candidate, split: Split, payments: set[int]
) -> Standing:
    if _has_rival(sums, best, split) or _payment_objects(sums, best, payments):
        return Standing.DISPUTED
    labelled = [figure for figure in best.figures if figure.role in TOTALS]
    is_clear = any(figure.clear for figure in labelled)
    is_taxed = bool(split.vat and split.vat.value)
    if split.adds_up and (is_clear or (labelled and (is_taxed or best.payment))):
        return Standing.CONFIRMED
    if not labelled:
        is_proven = best.payment and split.adds_up and is_taxed and not sums.of(*TOTALS)
        return Standing.CONFIRMED if is_proven else Standing.DOUBTFUL
    is_repeated = len({figure.line for figure in best.figures}) > 1
    # One reading by OCR is never enough for a sum of money.
    is_trusted = (is_clear and (is_repeated or not page.is_ocr)) or best.payment
    return Standing.GIVEN if is_trusted else Standing.DOUBTFUL


def _payment_objects(sums: Sums, best: _Candidate, payments: set[int]) -> bool:
    stated = [f for f in sums.of(Role.CASH, Role.PAID) if f.clear and f.minor]
    if best.payment or not stated:
        return False
    is_handed_over = all(f.role is Role.CASH and abs(f.minor) > best.minor for f in stated)
    return not is_handed_over or bool(sums.of(Role.CHANGE))


def _has_rival(sums: Sums, best: _Candidate, split: Split) -> bool:
    """Whether another clearly labelled total has no place in the sum."""
    total = best.minor
    line = max((f.line for f in best.figures if f.role in TOTALS), default=0)
    net = split.net.value if split.net else total
    rows = [row for table in sums.tables for row in table]
    parts = {0, net, split.vat.value if split.vat else 0}
    parts |= {value for row in rows for value in (row.base, row.gross, row.tax) if value}
    befores = {total - tip - step for tip in sums.tips for step in sums.roundings}
    paid = [abs(f.minor) for f in sums.of(Role.PREPAID, Role.PAID, Role.CASH)]
    rests = {total - value for value in (*paid, sum(paid))} | {value - total for value in paid}
    others = {figure.minor for figure in sums.of(Role.TOTAL, Role.GRAND)}
    for figure in sums.of(*TOTALS):
        value = figure.minor
        if not figure.clear or value in befores or (figure.role is Role.DUE and value in rests):
            continue
        if figure.role is Role.DUE and figure.line > line and value:
            if not any(value == total + step for step in (*sums.roundings, *sums.tips)):
                return True
            continue
        is_part = not parts.isdisjoint(range(value - TOLERANCE, value + TOLERANCE + 1))
        is_step = figure.line < line and any(sums.leads_to(value, end) for end in (net, *befores))
        is_section = split.adds_up and (
            (figure.role is Role.TOTAL and abs(value) < abs(net)) or total - value in others
        )
        if not (is_step or is_section or (is_part and abs(value - total) > TOLERANCE) or not value):
            return True
    return False
