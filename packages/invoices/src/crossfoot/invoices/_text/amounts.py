"""Amounts and percentages, as they are printed anywhere in the world."""

import re
from decimal import ROUND_HALF_UP, Decimal

from attrs import frozen

from .money import currencies_of, is_wordlike

_DASHES = "-−–‐‑"
_MINUS = re.escape(_DASHES)
_SPACES = " \u00a0\u202f\u2009"
_LONGEST_NUMBER = 24
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PLAIN = str.maketrans(
    "０１２３４５６７８９٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹．，٫٬％＄￡－（）—‒ʼ‘`´",
    "0123456789" * 3 + ".,.,%$£-()––''''",
)
"""Other ways to type the same character. Each stays one character, so that positions hold."""
_LOWERED = str.maketrans(_RAISED, "0123456789")
_NUMBER = re.compile(
    # Cents that are raised, or that a space has parted from the rest: "59⁹⁹", "64 .30", "64. 30".
    rf"(?<![\d.,])(?P<units>\d{{1,3}}(?:[.,'’{_SPACES}]\d{{3}}){{1,4}}(?=[.,]?[{_RAISED}])"
    r"|\d{1,3}(?:[.,]\d{3}){1,4}|\d{1,12})"
    rf"(?:[.,]?(?P<raised>[{_RAISED}]{{2}})(?![{_RAISED}\d])"
    r"|(?: [.,]| \. |\. (?=\d\d(?:$|  | ?[A-Z-]{1,3}$)))(?P<parted>\d\d)(?!\d| ?[.,/:] ?\d| ?%))|"
    rf"(?<![\w/.,:])[1-9]\d{{0,2}}(?:[{_SPACES}]\d{{3}}){{1,4}}(?:[.,]\d{{1,3}})?(?![.,]?\d)"
    r"|\d+(?:[.,'’]\d+)*"
    r"|(?<![\w.])\.\d\d(?![.,]?\d)",
    re.ASCII,
)
_SHAPE = re.compile(
    rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<group>[.,'’{_SPACES}])(?:\d{{2,3}}(?P=group))*\d{{3}})"
    r"(?:(?!(?P=group))(?P<point>[.,])(?P<fraction>\d+))?"
)
_MARK = r"[A-Z]{1,3}[$¥]|\$ ?(?:US|CA)\b|[$£¥￥円元฿₠-₿]|(?<![^\W\d_])[^\W\d_]{2,5}(?![^\W\d_])"
# What stands before a number is matched backwards, from the number, in the reversed text.
_BEFORE = re.compile(
    rf"(?P<inner>(?!\s-:)\s?[{_MINUS}](?![{_MINUS}]))?(?P<bracket>[(<])?"
    r"(?:\.?\s{0,3}\.?(?P<mark>[$¥][A-Z]{1,3}(?![^\W\d_])|[$£¥￥฿₠-₿]|[^\W\d_]{2,5}(?![^\W\d_]))"
    rf"(?P<outer>\s?[{_MINUS}](?![{_MINUS}]))?(?P<outer_bracket>[(<])?)?"
)
_AFTER = re.compile(
    rf"(?P<percent>\s?%|\s\s%(?!\s?\d))|(?P<dash>[.,:][{_MINUS}]{{1,2}})?(?P<minus>[{_MINUS}](?![\w{_MINUS}]))?"
    rf"(?:\s{{0,3}}(?P<mark>{_MARK})(?![-.]?\d))?(?P<bracket>[)>])?"
)
_SIGN_AS_POINT = re.compile(rf"(?<![.,]\d\d)(?<=\d)€(?=[\d{_RAISED}]{{2}}(?![\d%]|[.,]\d))")
"""French prints 80.50 as "80€50"."""
_JOINED_BEFORE = re.compile(r"\d[-/:]")
_JOINED_AFTER = re.compile(r"[-/:]\d")
_PRICE = re.compile(r"\.?\s{1,3}\d+[.,]\d")
_PERCENT = re.compile(
    r"(?<![\d.,])(\d{1,2}(?: ?[.,]\d{1,4}| ?\. 00\d?)?)\s{0,2}%|(?<=[A-Za-z]\.)(\d\d?)%", re.ASCII
)


@frozen(kw_only=True)
class Amount:
    value: Decimal
    """In major units, with its sign."""
    start: int
    end: int
    """Where its digits stand in the text."""
    mark: str | None = None
    """The currency sign or code beside it."""
    point: str | None = None
    """Its decimal mark."""
    after_space: Decimal | None = None
    """249.00 for "1 249,00", in case the first digits are a quantity or a rate."""


def find_amounts(
    text: str, *, decimals: int = 2, point: str | None = None, whole: bool = False
) -> list[Amount]:
    """The sums of money in one line, without its dates, percentages and codes.

    `decimals` is the currency's, and `point` the page's decimal mark; they settle "1.234".
    A number with no decimals counts only beside a currency, or when `whole` is set.
    """
    amounts = []
    text = text if text.isascii() else text.translate(_PLAIN)
    as_printed, text = text, _SIGN_AS_POINT.sub(",", text) if "€" in text else text
    backwards = text[::-1]
    taken = -1
    for number in _NUMBER.finditer(text):
        printed = _joined(number) if number["units"] else number[0]
        start, end = number.span()
        after = _AFTER.match(text, end)
        before = _BEFORE.match(backwards, len(text) - start)
        assert after and before  # Every part of both patterns is optional.
        if after["percent"] or len(printed) > _LONGEST_NUMBER:
            continue
        leading = (before["mark"] or "")[::-1]
        is_free = len(text) - before.end("mark") != taken
        # In "2 RM 5.00" the sign belongs to the price.
        is_count = printed.isdigit() and _PRICE.match(text, after.end())
        beside = (leading if is_free else "", "" if is_count else after["mark"])
        marks = [m for m in beside if m and currencies_of(m)]
        marks += ["€"] * ("€" in as_printed[start:end])
        mark = min(marks, key=lambda m: len(currencies_of(m)), default=None)
        is_marked = bool(after["dash"] or (mark and not is_wordlike(mark)))
        if printed.isdigit() and not (whole or is_marked):
            continue
        parsed = _parse(printed, decimals, point)
        if parsed is None:
            continue
        value, own_point = parsed
        if not own_point and not ((whole or is_marked) and _stands_alone(text, start, end, marks)):
            continue
        has_leading = leading in marks
        if marks and not has_leading:
            taken = after.start("mark")
        joined = start > 1 and text[start - 1] in _DASHES and text[start - 2].isdigit()
        negative = (
            (before["inner"] and not joined)
            or (has_leading and before["outer"])
            or after["minus"]
            or (after["mark"] or "").lower() == "cr"
            or (
                after["bracket"]
                and (before["bracket"] or (has_leading and before["outer_bracket"]))
            )
        )
        rest = _parse(printed.split(maxsplit=1)[1], decimals, point) if " " in printed else None
        amounts.append(
            Amount(
                value=value.copy_negate() if negative and value else value,
                start=start,
                end=end,
                mark=mark,
                point=own_point,
                after_space=rest[0] if rest else None,
            )
        )
    return amounts


def find_rates(text: str) -> list[int]:
    """The percentages in one line, in basis points."""
    text = text if text.isascii() else text.translate(_PLAIN)
    if "%" not in text:
        return []
    return [to_basis_points(match[1] or match[2]) for match in _PERCENT.finditer(text)]


def to_basis_points(percent: str) -> int:
    return int(
        (Decimal(percent.replace(",", ".").replace(" ", "")) * 100).to_integral_value(ROUND_HALF_UP)
    )


def _joined(number: re.Match[str]) -> str:
    units, cents = number["units"], number["raised"] or number["parted"]
    return f"{units}{',' if '.' in units else '.'}{cents.translate(_LOWERED)}"


def _parse(printed: str, decimals: int, point: str | None) -> tuple[Decimal, str | None] | None:
    shape = _SHAPE.fullmatch(printed)
    if shape is None:
        return None
    whole, group, own_point, fraction = shape.group("whole", "group", "point", "fraction")
    if group:
        whole = whole.replace(group, "")
    elif own_point and len(fraction) == 3 and 0 < len(whole) <= 3 and whole[0] != "0":
        is_decimal = own_point == point if point else decimals == 3
        if not is_decimal:
            return Decimal(whole + fraction), None
    return Decimal(f"{whole or 0}.{fraction}" if own_point else whole), own_point


def _stands_alone(text: str, start: int, end: int, marks: list[str]) -> bool:
    """Whether a whole number is no part of a date, a time or a code."""
    before, after = text[max(start - 2, 0) : start], text[end : end + 2]
    if _JOINED_BEFORE.match(before) or _JOINED_AFTER.match(after):
        return False
    is_glued = after[:1].isalpha() and not text.startswith(tuple(marks), end)
    return not is_glued and (bool(marks) or not before[-1:].isalpha())
