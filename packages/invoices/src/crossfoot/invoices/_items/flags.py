"""Flags that a till prints around a name, told from the name by the other lines of the receipt."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile
from statistics import median_low

from attrs import evolve

from .line import ItemLine, is_currency_code
from .table import is_remark
from .words import names_a_product, till_words

_NARROW_COLUMN, _WIDE_COLUMN = 16, 18
"""The usual widths of the column of names, in characters."""
_LEADING = re.compile(r"([A-Z]{1,2})( +)(?=\S*\w.*[^\W\d_])")
_TRAILING = re.compile(r"(?<=\S)( +)([A-Z]{1,5}|<\+?)$")
_CODE_FIRST = re.compile(r"(?:[A-Z] +)?\d{4}")
_NUMBERED = re.compile(r"(\d{1,3})[.)]? +(?=\S)")
_FEWEST_NUMBERED = 4


def without_flags(entries: Sequence[ItemLine]) -> list[ItemLine]:
    """The lines of the items, each with its bare name."""
    entries = _without_short_codes(_without_line_numbers(entries))
    starts = [x for entry in entries if entry.total and (x := _left_of(entry, 0)) is not None]
    column = median_low(starts) if starts else None
    endings = Counter(
        found[2] for e in entries if (found := _TRAILING.search(e.name)) and len(found[1]) > 1
    )
    names = (entry.name[_leading_flag(entry, column) :] for entry in entries)
    bare = [
        evolve(entry, name=_without_trailing_flag(name, endings))
        for name, entry in zip(names, entries, strict=True)
    ]
    return _without_glued_flags(_without_tax_flags(bare))


def _without_line_numbers(entries: Sequence[ItemLine]) -> Sequence[ItemLine]:
    """Some tills count their lines, and 1, 2, 3 would pass for quantities."""
    numbers = {
        at: found
        for at, entry in enumerate(entries)
        if entry.name and (found := _NUMBERED.match(entry.line.text))
    }
    numbers = dict(dropwhile(lambda pair: pair[1][1] != "1", numbers.items()))
    counted = [int(found[1]) for found in numbers.values()]
    if len(counted) < _FEWEST_NUMBERED or counted != list(range(1, len(counted) + 1)):
        return entries
    plain = list(entries)
    for at, found in numbers.items():
        entry = entries[at]
        is_counted = entry.rate and entry.rate.unit_cost is None
        name = entry.name.removeprefix(found[0])
        plain[at] = evolve(entry, name=name, rate=None if is_counted else entry.rate)
    return plain


def _without_short_codes(entries: Sequence[ItemLine]) -> Sequence[ItemLine]:
    """Three digits before a name are its code where most lines start with a longer one."""
    bought = [entry for entry in entries if _is_bought(entry)]
    if 2 * sum(bool(_CODE_FIRST.match(entry.line.text)) for entry in bought) < len(bought):
        return entries
    return [evolve(entry, name=re.sub(r"^\d{3} ", "", entry.name)) for entry in entries]


def _leading_flag(entry: ItemLine, column: float | None) -> int:
    """How many characters at the start of a name are a flag. "MR CLEAN" has none."""
    if not (found := _LEADING.match(entry.name)):
        return 0
    is_known, stands_apart = found[1] in till_words("leading_flags"), len(found[2]) > 1
    flag, name = _left_of(entry, 0), _left_of(entry, found.end())
    if flag is None or name is None or column is None:
        is_flag = stands_apart
    else:
        is_outdented = abs(name - column) < abs(flag - column)
        is_flag = (is_known and stands_apart) or (is_outdented and (is_known or stands_apart))
    is_money_off = is_known and (entry.total or 0) < 0
    return found.end() if is_flag or is_money_off or found[1] in till_words("sure_flags") else 0


def _without_trailing_flag(name: str, endings: Counter[str]) -> str:
    """`endings` counts the short words that stand apart at the end of the receipt's names."""
    if not (found := _TRAILING.search(name)):
        return name
    rest, flag = name[: found.start()], found[2]
    is_a_count = rest.rpartition(" ")[2].isdigit() and len(found[1]) == 1  # "WINGS 8 PC"
    is_a_tax_code = len(found[1]) > 1 and not set(flag) & set("AEIOUY")
    is_known = flag in till_words("price_flags") or not flag.isalpha()
    return rest if (is_known and not is_a_count) or is_a_tax_code or endings[flag] > 2 else name


def _without_tax_flags(entries: list[ItemLine]) -> list[ItemLine]:
    """Where a text has lost its gaps, a column still shows by ending every purchase's name."""

    def bare(name: str) -> str:
        rest, _, last = name.rpartition(" ")
        return rest.rstrip() if rest and (last in flags or is_currency_code(last)) else name

    flags = till_words("tax_flags")
    names = {entry.name for entry in entries if _is_bought(entry)}
    has_column = all(bare(name) != name for name in names) and len(names) > 1
    return [evolve(e, name=bare(e.name)) for e in entries] if has_column else entries


def _is_bought(entry: ItemLine) -> bool:
    return (entry.total or 0) > 0 and names_a_product(entry.name) and not is_remark(entry)


def _without_glued_flags(entries: list[ItemLine]) -> list[ItemLine]:
    """Only a name that fills its column runs into a flag, so a short one keeps its ending."""
    flags = "|".join(map(re.escape, till_words("price_flags")))
    # "4PC" is a size, and "RPC" a word of its own.
    glued = re.compile(rf"(?<=\S)(?!(?<=\d)PC|(?<= \w)PC)(?:{flags})$")
    names = [glued.sub("", entry.name) for entry in entries]
    longest = max((len(n) for n, e in zip(names, entries, strict=True) if _is_bought(e)), default=0)
    width = min(max(longest, _NARROW_COLUMN), _WIDE_COLUMN)
    return [
        evolve(entry, name=name) if len(name) >= width else entry
        for name, entry in zip(names, entries, strict=True)
    ]


def _left_of(entry: ItemLine, offset: int) -> float | None:
    """Where on the page a character of the name begins, if the document places its text."""
    at = entry.line.text.find(entry.name) + offset
    column, start = entry.line.cell_at(at)
    cell = entry.line.row.cells[column]
    if cell.box is None or not entry.name or not cell.text:
        return None
    return cell.box.x + cell.box.width * (at - start) / len(cell.text)
