"""Which cells make one name. A narrow receipt breaks it over lines, and wide spacing into cells."""

import re

from .._layout.page import Page, Spot
from .._text.companies import LONGEST_NAME, find_company
from .._text.dates import find_dates
from .._text.labels import Languages, Tag, is_listed, read_label, words_of
from .._text.letterheads import PHONE, find_domains, is_address
from .._text.memo import remembered
from .._text.phrases import phrase

_MOST_PARTS = 4
_MOST_WORDS = 9
_LONGEST_FORM = 12
_SENTENCE_WORDS = 4
_SAME_SIZE = 0.08
_LARGE_TYPE = 1.25

REGISTRATION_AT_END = re.compile(
    r"\s?\([^()]{0,20}\d{4}[^()]{0,10}\)?\s*$|\s[A-Z]{0,2}\d{6,}-?[A-Z]?\)?$"
)
BRANCH_NUMBER = re.compile(r"\s?#\s?[A-Z]{0,2}-?\d+$")
_CUT_OFF = re.compile(r"(?:&|\([^()]*)$")
_SHORT_TAIL = re.compile(r"\(?[^\d()]{1,20}\)|\d{1,3}|&")
_HANDLE = re.compile(r"@\S")
_PRICE_AT_END = re.compile(r"\d[.,]\d{2,3}$")
_NOT_IN_A_NAME = frozenset(
    {Tag.INVOICE, Tag.RECEIPT, Tag.CREDIT, Tag.CONTACT, Tag.REGISTRATION, Tag.TAX_ID, Tag.GREETING}
    | {Tag.NOT_A_BILL}
)


def whole_name(page: Page, spot: Spot) -> tuple[Spot, ...]:
    parts = [spot]
    while len(parts) < _MOST_PARTS:
        first, last = parts[0], parts[-1]
        left = Spot(first.line, first.column - 1) if first.column else None
        before = (s for s in (left, page.above(first)) if s and _joins(page, [s], first))
        after = (s for s in (page.right(last), page.below(last)) if s and _joins(page, parts, s))
        if earlier := next(before, None):
            parts.insert(0, earlier)
        elif later := next(after, None):
            parts.append(later)
        else:
            break
    return tuple(parts)


def without_registration(text: str) -> str:
    return REGISTRATION_AT_END.sub("", text[: LONGEST_NAME + 40]).strip(" *-=~#_")


@remembered
def has_own_word(text: str, shown: Languages) -> bool:
    """Whether text is more than labels. The "Primo" of a name is no misread "promo"."""
    return read_label(text, shown).unknown > 0 or (text.istitle() and not is_listed(text))


@remembered
def may_be_name(text: str, shown: Languages) -> bool:
    """Whether text is no label, address, greeting or sentence."""
    text = BRANCH_NUMBER.sub("", text[: LONGEST_NAME + 1])
    letters = sum(map(str.isalpha, text)) + text.count("&")
    is_wordy = 3 <= letters >= len(text.replace(" ", "")) * 0.5 and len(text) <= LONGEST_NAME
    if not is_wordy or ":" in text or _HANDLE.search(text):
        return False
    label = read_label(text, shown)
    if Tag.TRADE not in label.tags and any(find_domains(text)):
        return False
    if len(label.phrases) > _MOST_WORDS or is_sentence(text, shown):
        return False
    has_digits = any(map(str.isdigit, text))
    if not label.tags.isdisjoint(_NOT_IN_A_NAME):
        # "Fast Copy Centre" is a name; "Customer copy" and "Thank you for shopping" are not.
        is_greeting = Tag.GREETING in label.phrases[0] or Tag.INVOICE in label.tags
        is_trade = Tag.TRADE in label.tags and "," not in text
        if has_digits or is_greeting or not (is_trade and label.unknown):
            return False
    if has_digits and (
        not label.tags.isdisjoint((Tag.NUMBER, Tag.DATE))
        or any((find_dates(text), PHONE.search(text), _PRICE_AT_END.search(text)))
    ):
        return False
    if not is_address(text, label):
        return True
    # A name may end in "Place" or "Square"; an address has a number, or starts with its street.
    return not has_digits and "," not in text and Tag.STREET not in label.phrases[0]


@remembered
def only_describes(text: str, shown: Languages) -> bool:
    """Whether all of the words say what a business does, as in "Italian Restaurant & Bar"."""
    rest, count = phrase("descriptive").subn("", phrase("praise").sub("", text))
    phrases = read_label(phrase("joiner", " ").sub("", rest), shown).phrases
    return bool(count or phrases) and all(Tag.TRADE in tags for tags in phrases)


@remembered
def is_sentence(text: str, shown: Languages) -> bool:
    words = text[: 2 * LONGEST_NAME].split()
    if len(words) < _SENTENCE_WORDS:
        return len(words) > 1 and text.endswith("!")
    small = [w for w in words if w.islower() and w.isalpha() and not phrase("joiner").fullmatch(w)]
    if len(small) >= _SENTENCE_WORDS - 1 or text.endswith("!"):
        return True
    is_trade = len(words) <= _SENTENCE_WORDS + 1 and Tag.TRADE in read_label(text, shown).tags
    return not is_trade and bool(phrase("sentence").search(text))  # "Back to Earth Garden Centre"


def _joins(page: Page, parts: list[Spot], second: Spot) -> bool:
    first = parts[-1]
    left, right = " ".join(map(page.cell, parts)), page.cell(second)
    if page.lines[second.line].amounts:
        return False
    if first.line != second.line:
        return goes_on(left, right, page.languages) or _are_one_heading(page, first, second)
    if page.is_ocr and not page.lines[first.line].is_far_from_next(first.column):
        both = f"{left} {without_registration(right)}"
        return not find_company(left) and may_be_name(both, page.languages)
    return goes_on(left, right, page.languages)


def goes_on(first: str, second: str, shown: Languages) -> bool:
    """Whether two texts are one name, since one of them cannot be a name without the other."""
    is_open = _CUT_OFF.search(first[-40:]) or phrase("joiner", r"(?:^| )", "$").search(first[-9:])
    is_description = only_describes(first, shown)
    if not (is_open or is_description or _may_be_tail(second, shown)):
        return False
    head, tail = find_company(first), find_company(f"X {second}")
    rest = tail.stem[1:].strip() if tail else REGISTRATION_AT_END.sub("", second)
    if rest and not (_SHORT_TAIL.fullmatch(rest) or ("#" not in rest and may_be_name(rest, shown))):
        return False
    if head and head.is_sure:  # Only the second half of its form can follow.
        return tail is not None and not rest and not head.after
    if not may_be_name(first, shown) and not find_company(f"X {first}"):
        return False
    if is_description:
        return not (tail and rest) or not _may_be_repeat(first, second)
    return has_own_word(first, shown) and not _may_be_repeat(first, rest)


@remembered
def _may_be_tail(text: str, shown: Languages) -> bool:
    """Whether text cannot be a name by itself: "Trading Ltd", "& Sons", "(UK) Ltd"."""
    if text.startswith("&") or text.count(")") > text.count("("):
        return True
    may_have_form = len(text) < _LONGEST_FORM or find_company(text)
    if not (company := find_company(f"X {text}") if may_have_form else None):
        is_slogan = phrase("praise").match(text)
        return not is_slogan and only_describes(text.partition("(")[0], shown)
    stem = company.stem[1:].strip()
    stem = stem.partition("(")[0].strip() if stem.endswith(")") else stem
    is_linked = phrase("continuation", "", " ").match(stem)
    return not stem or stem.isdigit() or bool(is_linked) or only_describes(stem, shown)


def _are_one_heading(page: Page, first: Spot, second: Spot) -> bool:
    """Whether two lines of a PDF are in the same type, and in larger type than the next line."""
    third = page.below(second)
    if page.is_ocr or third is None:
        return False
    boxes = (page.lines[s.line].row.cells[s.column].box for s in (first, second, third))
    heights = [box.height for box in boxes if box]
    if len(heights) < 3 or abs(heights[0] - heights[1]) > _SAME_SIZE * heights[0]:
        return False
    left, right = page.cell(first), page.cell(second)
    return (
        heights[1] > _LARGE_TYPE * heights[2]
        and not (find_company(left) or _may_be_repeat(left, right))
        and all(
            page.read_label(text).unknown and may_be_name(text, page.languages)
            for text in (left, right)
        )
    )


def _may_be_repeat(first: str, second: str) -> bool:
    """A brand above the company's name shares words with it."""
    return any(len(word) > 3 for word in set(words_of(first)) & set(words_of(second)))
