"""Which OCR lines are readings of one item."""

from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from crossfoot.core import Box, Reading, column_key

from ._receipts import OcrLine, OcrPass, StoredReceipt

_MIN_LIKENESS = 0.5


def readings_of(
    receipt: StoredReceipt, position: int, aliases: Collection[str]
) -> tuple[Reading, ...]:
    """The line that spells the item out, and what every other pass read in the same place.

    Names only find the line. The text of a reading is always the OCR's own.
    """
    key = receipt.item_keys[position]
    repeats = receipt.item_keys[:position].count(key)
    spellings = {key, *map(column_key, aliases)} - {""}
    # MILK is also on the line of CHOC MILK, which belongs to that other item.
    holders = {other for spelling in spellings for other in receipt.item_keys if spelling in other}
    longer = holders - spellings
    spelt = {
        number: lines[min(repeats, len(lines) - 1)]
        for number, ocr_pass in enumerate(receipt.passes)
        if (lines := sorted(_spelling_lines(ocr_pass, spellings, longer)))
    }
    if not spelt:
        return ()
    first = min(spelt, key=spelt.__getitem__)
    anchor = receipt.passes[first].lines[spelt[first][1]]
    readings: list[Reading] = []
    for number, ocr_pass in enumerate(receipt.passes):
        if ocr_pass.page != receipt.passes[first].page:
            continue
        line = anchor if number == first else _in_same_place(ocr_pass, anchor)
        if line is None and number in spelt:
            line = ocr_pass.lines[spelt[number][1]]
        if line is not None:
            readings.append(
                Reading(
                    id=f"ocr{len(readings) + 1}",
                    text=line.text,
                    engine=ocr_pass.engine,
                    variant=ocr_pass.variant,
                    page=ocr_pass.page,
                    box=line.box if line.box and _is_fractional(line.box) else None,
                )
            )
    return tuple(readings)


def _spelling_lines(
    ocr_pass: OcrPass, spellings: Collection[str], longer: Collection[str]
) -> Iterator[tuple[int, int]]:
    """For each line that holds a spelling: how many other letters it has, and its position."""
    keys = ocr_pass.line_keys
    for position in {
        at for spelling in spellings for at, key in enumerate(keys) if spelling in key
    }:
        key = keys[position]
        if not any(other in key for other in longer):
            rests = (key.replace(spelling, "", 1) for spelling in spellings if spelling in key)
            yield min(sum(map(str.isalpha, rest)) for rest in rests), position


def _in_same_place(ocr_pass: OcrPass, anchor: OcrLine) -> OcrLine | None:
    overlapping = [
        line
        for line in ocr_pass.lines
        if anchor.box and line.box and _overlap(anchor.box, line.box)
    ]

    def likeness(line: OcrLine) -> float:
        return SequenceMatcher(None, column_key(anchor.text), column_key(line.text)).ratio()

    # On a skewed page, neighbouring lines' boxes overlap too.
    best = max(overlapping, key=likeness, default=None)
    return best if best and likeness(best) >= _MIN_LIKENESS else None


def _overlap(a: Box, b: Box) -> bool:
    shared_height = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
    shared_width = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
    return shared_width > 0 and shared_height > min(a.height, b.height) / 2


def _is_fractional(box: Box) -> bool:
    """Boxes in pixels still line the passes up, but cannot be placed on a rendered page."""
    return max(box.x, box.y, box.width, box.height) <= 1
