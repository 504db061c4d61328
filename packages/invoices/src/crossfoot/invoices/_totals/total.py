"""Choosing the total: by its label, by the payment, and by the tax that it must contain."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from attrs import evolve, frozen

from .._layout.page import Page
from .._records import Certainty, Clue, Finding, Source, score_of
from .._text.labels import Tag
from .figures import Figure, Role, minor_of
from .split import Split
from .sums import TOTALS, Sums
from .tax import split_total, without_total
from .tax_table import TOLERANCE

_LABELS = {
    Role.GRAND: Clue("labelled as the final total", 4),
    Role.TOTAL: Clue("labelled as a total", 3),
    Role.DUE: Clue("labelled as the sum to pay", 3),
}
_MAY_BE_LABELLED = Clue("its label may mean the total", 1.5)
_PAID = Clue("the payment comes to it", 3)
_ONLY_PAID = Clue("it is what was paid", 1)
_CARRIED = Clue("the subtotal and the lines under it come to it", 2)
_SUPERSEDED = Clue("a rounding, a tip or a discount leads from it to a later total", -3.5)
_ONE_SECTION = Clue("it and another total make a later one", -4)
_TAX_AGREES = Clue("the net sum and the tax agree with it", 4)

_SMALLEST_COINS = (5, 10)
_MOST_TRIED = 4
_MOST_SECTIONS = 6


@frozen(kw_only=True)
class _Candidate:
    minor: int
    figures: list[Figure]
    clues: tuple[Clue, ...]
    split: Split = Split()

    @property
    def labelled(self) -> list[Figure]:
        return [figure for figure in self.figures if figure.role in TOTALS]

    @property
    def is_paid(self) -> bool:
        return any(clue in self.clues for clue in (_PAID, _ONLY_PAID))

    @property
    def rank(self) -> tuple[bool, float, int]:
        """A total of 0 is the last resort, and the later line wins a tie."""
        last_line = max((figure.line for figure in self.figures), default=0)
        return bool(self.minor), score_of(self.clues), last_line


def find_total(page: Page, sums: Sums) -> tuple[Finding[int] | None, Split]:
    candidates = sorted(_candidates(sums), key=lambda c: c.rank[:2], reverse=True)[:_MOST_TRIED]
    if not candidates:
        return _guess(page, sums), without_total(sums)
    best = _with_split(page, sums, candidates[0])
    for candidate in candidates[1:]:
        if score_of(candidate.clues) + _TAX_AGREES.weight >= score_of(best.clues):
            best = max(best, _with_split(page, sums, candidate), key=lambda c: c.rank)
    shown = best.labelled or best.figures
    finding = Finding(
        value=best.minor,
        source=Source.DOCUMENT if shown else Source.ARITHMETIC,
        certainty=_certainty(page, sums, best),
        line=shown[-1].line if shown else None,
        clues=best.clues,
    )
    if _has_rival(sums, best):
        finding = finding.disputed("another total has no place in the sum")
    elif _payment_objects(sums, best):
        finding = finding.disputed("another sum was paid")
    elif _lacks_its_end(page, sums, best):
        finding = finding.disputed("a rounding or a tip follows it")
    return finding, best.split


def _guess(page: Page, sums: Sums) -> Finding[int] | None:
    """Where no label is known, a total is often printed twice, or is a ticket's only price."""
    lines = (
        {minor_of(a, sums.decimals) or 0 for a in line.amounts}
        for line in page.lines
        if Tag.REGISTRATION not in line.label.tags
    )
    counts = Counter(minor for printed in lines for minor in printed if minor)
    likely = [minor for minor, count in counts.items() if count > 1 or len(counts) == 1]
    if not likely:
        return None
    clues = (Clue("the only amount, or the largest that is printed twice", 0),)
    return Finding(
        value=max(likely), source=Source.ASSUMED, certainty=Certainty.DOUBTFUL, clues=clues
    )


def _candidates(sums: Sums) -> Iterator[_Candidate]:
    by_value: dict[int, list[Figure]] = defaultdict(list)
    for figure in sums.of(*TOTALS, Role.SUBTOTAL, Role.PAID, Role.CASH):
        is_payment = figure.role in (Role.CASH, Role.PAID)
        by_value[abs(figure.minor) if is_payment else figure.minor].append(figure)
    for cash in sums.of(Role.CASH, Role.PAID)[-2:]:
        for change in sums.of(Role.CHANGE)[-1:]:
            if abs(cash.minor) > abs(change.minor):
                by_value.setdefault(abs(cash.minor) - abs(change.minor), [])
    for minor in sorted(_parts_added_up(sums)):
        by_value.setdefault(minor, [])
    in_tables = {row.line for table in sums.tables for row in table}
    last_lines = {
        f.minor: f.line
        for f in sorted(sums.of(*TOTALS), key=lambda f: f.line)
        if f.line not in in_tables
    }
    for minor, figures in by_value.items():
        clues = (*_label_clues(figures), *_payment_clues(sums, abs(minor), figures))
        clues += (_CARRIED,) if minor in sums.carried else ()
        yield _Candidate(
            minor=minor, figures=figures, clues=(*clues, *_objections(sums, minor, last_lines))
        )


def _parts_added_up(sums: Sums) -> set[int]:
    """The printed amounts that other figures come to. A total's own label may be illegible."""
    nets = {figure.minor for figure in sums.of(Role.SUBTOTAL, Role.NET)[-2:]}
    if not nets and not sums.of(*TOTALS):
        nets = set(sums.running_sums)
    taxes = {figure.minor for figure in sums.of(Role.VAT)[-2:] if figure.minor}
    grosses = {net + tax for net in nets for tax in taxes}
    for table in sums.tables:
        grosses.add(sum((row.base or 0) + row.tax for row in table if not row.is_sum))
    return (grosses & sums.printed) | sums.carried


def _label_clues(figures: list[Figure]) -> Iterator[Clue]:
    if clear := [_LABELS[f.role] for f in figures if f.clear and f.role in TOTALS]:
        yield max(clear, key=lambda clue: clue.weight)
    elif any(figure.role in TOTALS for figure in figures):
        yield _MAY_BE_LABELLED


def _payment_clues(sums: Sums, total: int, figures: list[Figure]) -> Iterator[Clue]:
    nearby = {total + step for step in (*sums.roundings, *sums.tips)}
    if sums.of(Role.CASH) and len(sums.roundings) == 1:
        nearby |= {(total + coin // 2) // coin * coin for coin in _SMALLEST_COINS}
    if sums.payments.isdisjoint(nearby | {total}):
        return
    if not any(figure.role in (*TOTALS, Role.SUBTOTAL) for figure in figures):
        yield _ONLY_PAID  # Its payment is not also a second clue.
    else:
        yield _PAID


def _objections(sums: Sums, minor: int, last_lines: dict[int, int]) -> Iterator[Clue]:
    """`last_lines` gives the line on which each total is printed last."""
    own = last_lines.get(minor, 0)
    steps = [(f.line, step) for f in sums.of(Role.ROUNDING)[-2:] for step in (f.minor, -f.minor)]
    steps += [(f.line, f.minor) for f in sums.of(Role.TIP)[-2:] if f.line > own > 0]
    steps += [
        (f.line, -abs(f.minor))
        for f in sums.of(Role.DISCOUNT)[-2:]
        if f.line > own > 0 and not sums.of(Role.VAT)
    ]
    if any(step and last_lines.get(minor + step, 0) > max(at, own) for at, step in steps):
        yield _SUPERSEDED
    sections = {f.minor for f in sums.of(Role.TOTAL, Role.GRAND)[-_MOST_SECTIONS:]} - {0, minor}
    if any(last_lines.get(minor + other, 0) > own > 0 for other in sections):
        yield _ONE_SECTION


def _with_split(page: Page, sums: Sums, candidate: _Candidate) -> _Candidate:
    split = split_total(page, sums, candidate.minor)
    agrees = split.is_taxed and split.confirmed and (split.rate_holds or not split.rate)
    return evolve(candidate, split=split, clues=candidate.clues + (_TAX_AGREES,) * agrees)


def _certainty(page: Page, sums: Sums, best: _Candidate) -> Certainty:
    """A total needs two independent clues, or a clear label in text that no OCR has read."""
    split, labelled = best.split, best.labelled
    is_clear = any(figure.clear for figure in labelled)
    is_repeated = len({figure.line for figure in best.figures}) > 1
    is_seconded = is_repeated or best.minor in sums.running_sums
    # A sum that is a cent off may be a misread digit, which only another reading rules out.
    is_close = split.is_exact or not (page.is_ocr and split.is_taxed) or best.is_paid or is_seconded
    is_summed = split.adds_up and is_close and (split.is_taxed or is_clear)
    if not labelled:
        is_proven = _needs_no_label(sums, best, is_summed=is_summed)
        return Certainty.CONFIRMED if is_proven else Certainty.DOUBTFUL
    if is_summed or (split.adds_up and best.is_paid):
        return Certainty.CONFIRMED
    is_trusted = (
        best.is_paid or _CARRIED in best.clues or (is_clear and (is_seconded or not page.is_ocr))
    )
    return Certainty.GIVEN if is_trusted else Certainty.DOUBTFUL


def _needs_no_label(sums: Sums, best: _Candidate, *, is_summed: bool) -> bool:
    """Whether the arithmetic has the payment behind it, or the end of a till receipt."""
    if any(figure.clear for figure in sums.of(*TOTALS)):
        return False
    if best.is_paid:
        is_subtotal = any(figure.role is Role.SUBTOTAL and figure.clear for figure in best.figures)
        return is_summed or (is_subtotal and best.split.confirmed and bool(best.split.parts))
    is_last = sums.where.is_till and best.minor == max(sums.printed) and not sums.of(Role.TIP)
    return is_last and is_summed and best.split.is_exact


def _lacks_its_end(page: Page, sums: Sums, best: _Candidate) -> bool:
    """Whether a rounding or a tip follows the total on a scan, and the sum after it is lost."""
    last = max((figure.line for figure in best.figures), default=0)
    after = [
        f for f in sums.of(Role.ROUNDING, Role.TIP) if f.clear and f.minor and f.line == last + 1
    ]
    return page.is_ocr and bool(after) and best.minor not in sums.payments


def _payment_objects(sums: Sums, best: _Candidate) -> bool:
    stated = [f for f in sums.of(Role.CASH, Role.PAID) if f.clear and f.minor]
    if best.is_paid or not stated:
        return False
    is_handed_over = all(f.role is Role.CASH and abs(f.minor) > best.minor for f in stated)
    return not is_handed_over or bool(sums.of(Role.CHANGE))


def _has_rival(sums: Sums, best: _Candidate) -> bool:
    """Whether another clearly labelled total has no place in the sum."""
    total, split = best.minor, best.split
    line = max((f.line for f in best.labelled), default=0)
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
            if _PAID in best.clues and split.adds_up and sums.where.is_till:
                continue  # What is left on a gift card, or the change.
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
