"""The second witness: a model's claims, as findings that can stand beside the rules'."""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import TypeVar

from .._fields.currency import read_mark
from .._fields.issue_date import DateRank
from .._fields.number import numbers_of_other_things
from .._records import Certainty, Finding, Invoice, Source
from .._rules import Evidence
from .._text.amounts import find_amounts, find_rates, to_basis_points
from .._text.dates import find_dates
from .._text.money import currencies_of, decimals_of, to_minor
from .._totals.figures import Role, minor_of
from .answers import Answer, Claim

T = TypeVar("T")

_NOT_OF_THE_BILL = (Role.CASH, Role.CHANGE, Role.DISCOUNT, Role.TIP, Role.PREPAID)


def findings_of(answer: Answer, evidence: Evidence) -> Invoice:
    """Clairic's confident claims are given. A chat model's count only if the page supports them."""

    def finding(
        name: str,
        parse: Callable[[str | Decimal], T | None],
        is_supported: Callable[[T, Evidence], bool],
        *,
        needs_sum: bool = False,
    ) -> Finding[T] | None:
        claim: Claim | None = answer.claims.get(name)
        value = parse(claim.value) if claim else None
        if claim is None or value is None:
            return None
        if claim.confident is None and not is_supported(value, evidence):
            return None
        # That an amount is printed says little about which it is; only the arithmetic can tell.
        is_given = not needs_sum if claim.confident is None else claim.confident
        certainty = Certainty.GIVEN if is_given else Certainty.DOUBTFUL
        return Finding(value=value, source=Source.MODEL, certainty=certainty)

    currency = finding("currency", lambda value: _currency(str(value), evidence), _is_currency)
    printed = evidence.invoice.currency or currency
    decimals = decimals_of(printed.value if printed else None)

    def amount(name: str) -> Finding[int] | None:
        return finding(
            name,
            lambda value: _minor(value, decimals),
            lambda value, evidence: _is_amount(value, evidence, decimals),
            needs_sum=True,
        )

    return Invoice(
        vendor=finding("vendor", lambda value: _vendor(str(value), evidence), _is_vendor),
        invoice_number=finding("invoice_number", lambda v: str(v).lstrip("# ") or None, _is_number),
        issue_date=finding("issue_date", lambda value: _date(str(value)), _is_date),
        currency=currency,
        total_minor=amount("total"),
        net_minor=amount("net"),
        vat_minor=amount("vat_amount"),
        vat_rate_bps=finding("vat_rate", _rate, _is_rate, needs_sum=True),
        reasons=(answer.problem,) if answer.problem else (),
    )


def _currency(mark: str, evidence: Evidence) -> str | None:
    mark = mark if currencies_of(mark) else mark.upper()
    found = read_mark(mark, evidence.page, evidence.where) if currencies_of(mark) else None
    return found.value if found and found.settled else None


def _date(text: str) -> date | None:
    """A model's date, unless it leaves the order of day and month open."""
    readings = {day for found in find_dates(text) for day in (found.day_first, found.month_first)}
    if "." in text and (dotted := find_dates(text)) and dotted[0].separator == ".":
        return dotted[0].day_first
    readings.discard(None)
    return readings.pop() if len(readings) == 1 else None


def _minor(value: str | Decimal, decimals: int) -> int | None:
    if isinstance(value, Decimal):
        return to_minor(value, decimals)
    amounts = find_amounts(value, decimals=decimals, whole=True)
    return minor_of(amounts[0], decimals) if len(amounts) == 1 else None


def _rate(value: str | Decimal) -> int | None:
    if isinstance(value, Decimal):
        return to_basis_points(str(value)) if 0 <= value < 100 else None
    rates = find_rates(value if "%" in value else f"{value}%")
    return rates[0] if len(rates) == 1 else None


def _vendor(name: str, evidence: Evidence) -> str | None:
    return None if evidence.parties.is_buyer(name) else name


def _is_vendor(name: str, evidence: Evidence) -> bool:
    """A product, a town or a title is printed too, but it is no seller."""
    return evidence.seller is not None and evidence.seller.may_be(name)


def _is_number(number: str, evidence: Evidence) -> bool:
    if not any(map(str.isdigit, number)) or len(number) < 3 or _date(number):
        return False
    whole = re.compile(rf"(?<![\w./-]){re.escape(number)}(?![\w/-]|[.,]\d)")
    lines = [line for line in evidence.page.lines if whole.search(line.text)]
    return any(not numbers_of_other_things(line) and not line.amounts for line in lines)


def _is_date(day: date, evidence: Evidence) -> bool:
    top = max((found.rank for found in evidence.dates), default=DateRank.OTHER)
    return top is not DateRank.OTHER and any(
        day in (found.printed.day_first, found.printed.month_first)
        and (found.printed.separator is None or _is_one_way(day, evidence))
        for found in evidence.dates
        if found.rank == top
    )


def _is_one_way(day: date, evidence: Evidence) -> bool:
    """Whether the rules do not read the same digits the other way round."""
    ruled = evidence.invoice.issue_date
    return (
        not ruled
        or ruled.value == day
        or (ruled.value.month, ruled.value.day) != (day.day, day.month)
    )


def _is_currency(code: str, evidence: Evidence) -> bool:
    return any(_currency(mark, evidence) == code for mark in set(evidence.page.marks))


def _is_amount(minor: int, evidence: Evidence, decimals: int) -> bool:
    taken = {figure.line for figure in evidence.sums.of(*_NOT_OF_THE_BILL) if figure.clear}
    lines = (line for line in evidence.page.lines if line.index not in taken)
    return any(minor_of(amount, decimals) == minor for line in lines for amount in line.amounts)


def _is_rate(rate: int, evidence: Evidence) -> bool:
    return rate in evidence.sums.rates
