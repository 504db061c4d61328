"""One printed line of a receipt's items: its name, its quantity and its prices."""

import re
from decimal import Decimal
from itertools import permutations

from attrs import evolve, frozen

from .._layout.page import Line
from .._text.amounts import Amount
from .._text.labels import Tag
from .._text.money import is_currency_word, is_wordlike

CENT = Decimal("0.01")

_LONGEST_LINE = 200
_MOST_NUMBERS = 6
_DECIMAL = r"(?:\d{1,7}(?:[.,]\d{1,4})?|\.\d{1,3})"
_UNIT = r"(?:kgs?|g|lbs?|oz|l|ltr|litres?|liters?|gal|m|ea|each|pcs?|pkt|st|stk|kpl|units?)\b\.?"
_SIGN = r"(?:[A-Z]{0,3}[$£€¥]|RM)?\s*"
# "2 @ 1.99", "0.45 kg NET @ $4.39/kg", "3 @ 2/5.00", "2 AT 1 FOR 0.50"
_RATE = re.compile(
    rf"(?<![\w.,/])(?!\d+(?:k?g|m?l|pcs)\s*@)"
    rf"(?P<quantity>{_DECIMAL})\s*(?:{_UNIT}\s*(?:net\s*)?)?(?:[@x×*]|at\b|à)\s*"
    rf"(?:(?P<lot>\d\d?)\s*(?:{_UNIT}\s*)?(?:/|for\b)\s*)?{_SIGN}(?P<price>\d{{0,7}}[.,]\d{{2,4}})"
    rf"(?![\d%])(?:\s*[$£€]?\s*(?:/\s*(?P<per>\d{{1,3}})?\s*)?{_UNIT})?",
    re.IGNORECASE,
)
_NUMBER = re.compile(rf"(?<![\d.,/]){_DECIMAL}(?![\d/%]|[.,]\d| %)")
_PER_UNIT = re.compile(rf"\s*[$£€]?\w{{0,3}}\s*/\s*\d*\s*{_UNIT}", re.IGNORECASE)
_AT = re.compile(rf"@\s*{_SIGN}$")
_FIGURE = re.compile(
    rf"[-(@x×*=#:]*{_SIGN}[-(]?[\d.,+]*(?:[x×*@][\d.,]*)?[-)%$£€=]*(?:/\w{{1,3}})?[A-Z]?",
    re.IGNORECASE,
)
_COUNT = re.compile(r"[x×*(]?(\d{1,3})(?:[.,]0+)?[x×*)]?", re.IGNORECASE)
_CODE = re.compile(r"\S*\d{5}\S*")
_MEASURE = re.compile(_UNIT, re.IGNORECASE)
# What may follow a rate in place of a name: "2 @ 1.28 lmt 6".
_TERMS = re.compile(r"(?:l[mn]t|limit|each|sale|net)\W*\d*", re.IGNORECASE)
_WAS_NOW = re.compile(r"was\b[^a-z]+now", re.IGNORECASE)
_SHORT_NAME = re.compile(
    r"(?:\d{4,}\s+|(\d\d?)\s+)?((?:[^\W_]|[&.'-]| (?!\d{4}))+?)(?:\s\s|\W*$| \d{4})"
)
_WORD = re.compile(r"\S+")
_LETTERS = re.compile(r"[^\W\d_]{3}|[\u2e80-\ud7ff]")


@frozen(kw_only=True)
class Rate:
    """A quantity and the cost of one, as printed."""

    quantity: Decimal
    unit_cost: Decimal | None

    def gives(self, total: Decimal) -> bool:
        return self.unit_cost is not None and abs(self.quantity * self.unit_cost - total) <= CENT


@frozen(kw_only=True)
class ItemLine:
    line: Line
    name: str
    """Empty if the line holds only codes and figures."""
    total: Decimal | None
    rate: Rate | None
    has_other_prices: bool
    """Besides its total and any in its name."""
    is_purchase: bool = False
    """Set to overrule words that sound like a discount or a remark, as in "Disc brake pads"."""

    @property
    def lone_price(self) -> Decimal | None:
        """A price that is all that the line adds to its name, as in "Tea @ 1.50"."""
        amounts = self.line.amounts
        return amounts[0].value if len(amounts) == 1 and self.rate is None else None


def read_item_line(line: Line, decimals: int) -> ItemLine:
    """`decimals` is how many the page's prices have, which tells them from weights and sizes."""
    text = line.text[:_LONGEST_LINE]
    stated = _RATE.search(text)
    amount = _line_total(line, stated, decimals) if len(line.text) <= _LONGEST_LINE else None
    before = text[: amount.start] if amount else text
    rate = _stated_rate(stated) if stated else None
    if amount and not (rate and rate.gives(abs(amount.value))):
        rate = _rate_that_fits(before, abs(amount.value)) or rate
    if stated:
        sides = before[: stated.start()], before[stated.end() :]
        before = max(sides, key=lambda side: len(_LETTERS.findall(side)))
    name, count = _name_and_count(before, is_priced=amount is not None)
    if (
        (stated and _TERMS.fullmatch(name))
        or _WAS_NOW.fullmatch(name)
        or (not amount and _states_prices(line))
    ):
        name = ""
    elif amount and not name and len(line.amounts) == 1 and not stated:
        name, count = _short_name(before) or (name, count)
    if amount and amount.value > 0 and len(line.amounts) > 1 and line.amounts[-2].value < 0:
        # "Discount -2.00  8.00" ends an item that began on the lines above.
        name = "" if Tag.DISCOUNT in line.label.tags else name
    start = text.find(name)
    others = [a.value for a in line.amounts[:-1] if not start <= a.start < start + len(name)]
    total = amount.value if amount else None
    if total is not None and rate is None:
        rate = _unproven_rate([price for price in others if price != count], total, count)
    return ItemLine(line=line, name=name, total=total, rate=rate, has_other_prices=bool(others))


def is_currency_code(word: str) -> bool:
    return is_currency_word(word) and not is_wordlike(word.upper())


def _states_prices(line: Line) -> bool:
    """Whether a line only gives the terms of an offer: "$1.99 ea or 2/$3.58", "($8 each)"."""
    is_an_aside = len(line.amounts) > 1 or line.text.startswith("(")
    return is_an_aside and bool(re.match(r"\(?[$£€] ?\d", line.text))


def _line_total(line: Line, stated: re.Match[str] | None, decimals: int) -> Amount | None:
    """The last amount, if it is no price for one, and only tax flags follow it."""
    if not line.amounts:
        return None
    amount = line.amounts[-1]
    before, after = line.text[: amount.start], line.text[amount.end :]
    is_in_a_code = before[-1:].isalpha() and not amount.mark
    if amount.value.as_tuple().exponent != -decimals or is_in_a_code:
        return None
    is_unit_cost = (
        (stated is not None and amount.start < stated.end())
        or _AT.search(before)
        or _PER_UNIT.match(after)
        or (_MEASURE.fullmatch(after.strip(" )")) and _states_prices(line))
    )
    is_in_a_name = len(after.split()) > 3 or re.match(r"[a-z]|\s?(?:k?g|ml|l)\b", after, re.I)
    is_flagged = re.fullmatch(r"[A-FH-KM-Z]{1,3}\W*", after)
    if is_unit_cost or (is_in_a_name and not is_flagged) or re.search(r"[^\W\d_]{5}", after):
        return None
    # A minus sign may stand between the amount and its tax flag.
    return (
        evolve(amount, value=-abs(amount.value)) if re.fullmatch("-[A-Z]{1,2}", after) else amount
    )


def _stated_rate(stated: re.Match[str]) -> Rate:
    price = _decimal(stated["price"])
    lot = int(stated["lot"] or 1) or 1
    # A price for 100 g does not say what unit the weight is in.
    unit_cost = None if stated["per"] else price if lot == 1 else round(price / lot, 4)
    return Rate(quantity=_decimal(stated["quantity"]), unit_cost=unit_cost)


def _rate_that_fits(text: str, total: Decimal) -> Rate | None:
    """Two of the printed numbers whose product is the total, in whichever columns they stand."""
    printed = _NUMBER.findall(text)[-_MOST_NUMBERS:]
    fits = [
        rate
        for quantity, price in permutations(printed, 2)
        if not price.isdigit()
        and (rate := Rate(quantity=_decimal(quantity), unit_cost=_decimal(price))).gives(total)
        and rate.quantity
    ]
    # Of "2.00 2.50", the whole number is the quantity.
    return min(
        fits, key=lambda rate: (rate.quantity % 1 != 0, "." in str(rate.quantity)), default=None
    )


def _unproven_rate(prices: list[Decimal], total: Decimal, count: Decimal | None) -> Rate | None:
    if count is None:
        return Rate(quantity=Decimal(1), unit_cost=total) if prices == [total] else None
    if not prices:
        return Rate(quantity=count, unit_cost=total if count == 1 else None)
    # A further column is a discount or a tax, so the product need not be the total.
    return Rate(quantity=count, unit_cost=prices[0] if len(prices) == 1 else None)


def _name_and_count(text: str, *, is_priced: bool) -> tuple[str, Decimal | None]:
    """What is left without the codes and columns at both ends, and a quantity among those."""
    words = list(_WORD.finditer(text))
    counts: list[re.Match[str]] = []
    counts_before = False
    while words and _is_column(text, words, is_priced):
        word = words.pop()[0]
        if count := _COUNT.fullmatch(word):
            counts.append(count)
    while words and _is_prefix(words, is_priced and not counts_before):
        word = words.pop(0)[0]
        if count := _COUNT.fullmatch(word):
            counts.append(count)
            counts_before = len(words) > 1 and words[0][0] != "1"
    name = text[words[0].start() : words[-1].end()] if words else ""
    quantity = min(counts, key=lambda count: count[0] != count[1], default=None)
    return name if _LETTERS.search(name) else "", Decimal(quantity[1]) if quantity else None


def _short_name(text: str) -> tuple[str, Decimal | None] | None:
    """A name such as "OJ" or "V8" at the start of a line, and the quantity before it."""
    if not (found := _SHORT_NAME.match(text)):
        return None
    name = found[2]
    letters = "".join(filter(str.isalpha, name))
    is_a_unit = _MEASURE.fullmatch(letters) or is_currency_word(letters) or letters in "xX"
    if len(name) < 2 or is_a_unit or _CODE.search(name):
        return None
    return name, Decimal(found[1]) if found[1] else None


def _is_column(text: str, words: list[re.Match[str]], is_priced: bool) -> bool:
    word = words[-1][0]
    before = words[-2][0] if len(words) > 1 else ""
    stands_apart = text[: words[-1].start()].endswith("  ") or not before
    if _CODE.fullmatch(word) or not any(map(str.isalnum, word)):
        return word != "&"
    if not any(map(str.isdigit, word)):
        is_flag = len(word.strip("[]")) <= 2 + (word.isupper() and not set(word) & set("AEIOUY"))
        follows_price = re.search(r"\d[.,]\d\d$", before) and not _MEASURE.fullmatch(word)
        follows_figure = bool(_CODE.fullmatch(before) or follows_price)
        # "NUTS RS" keeps its ending.
        is_money = is_currency_code(word) and (stands_apart or before[-1:].isdigit())
        is_measure = bool(_MEASURE.fullmatch(word) and before[-1:].isdigit() and len(words) <= 3)
        return (
            (is_flag and word.isascii() and (stands_apart or follows_figure))
            or (is_priced and (is_money or word in "xX"))
            or (is_measure and not _LETTERS.search(words[0][0]))
        )
    # "EGGS 12" and "MILK 2%" keep their sizes.
    is_price = bool(re.search(r"\d[.,]\d{2,4}\)?$|@", word))
    return bool(_FIGURE.fullmatch(word)) and (is_price or (stands_apart and word[-1] != "%"))


def _is_prefix(words: list[re.Match[str]], is_priced: bool) -> bool:
    word = words[0][0]
    if _CODE.fullmatch(word) or not any(map(str.isalnum, word)):
        return True
    following = words[1][0] if len(words) > 1 else ""
    if len(word) <= 3 and _CODE.fullmatch(following):
        return True
    if word.upper() in ("X", "QTY") or (word.isdigit() and len(word) == 4):
        return True
    # "2 L COLA" and "365 BEANS" start with their names.
    is_in_the_name = _MEASURE.fullmatch(following) or (word.isdigit() and len(word) == 3)
    is_joined = bool(following) and words[1].start() == words[0].end() + 1
    return is_priced and bool(_COUNT.fullmatch(word)) and not (is_in_the_name and is_joined)


def _decimal(printed: str) -> Decimal:
    return Decimal(printed.replace(",", "."))
