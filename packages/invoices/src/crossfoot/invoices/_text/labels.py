"""What the words of a label mean, in any of the languages under data/labels and data/headings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from attrs import frozen

from .._data import data_table, languages, tables_in
from .memo import remembered
from .money import is_currency_word, is_wordlike


class Tag(StrEnum):
    TOTAL = auto()
    GRAND = auto()
    DUE = auto()
    SUBTOTAL = auto()
    NET = auto()
    GROSS = auto()
    AMOUNT = auto()
    TAX = auto()
    INCLUDING = auto()
    EXCLUDING = auto()
    CONTAINS = auto()
    NO_TAX = auto()
    RATE = auto()
    SUMMARY = auto()
    DISCOUNT = auto()
    CHARGE = auto()
    TIP = auto()
    ROUNDING = auto()
    CASH = auto()
    CARD = auto()
    PAID = auto()
    PREPAID = auto()
    CHANGE = auto()
    ASIDE = auto()
    """A number that is no part of the bill: points, savings, last month's balance."""
    COUNT = auto()
    COLUMN = auto()
    """A heading of the table of items."""
    INVOICE = auto()
    RECEIPT = auto()
    DOCUMENT = auto()
    REFERENCE = auto()
    NUMBER = auto()
    CREDIT = auto()
    OWED_BACK = auto()
    """Says that the bill is in the buyer's favour."""
    CREDIT_MARK = auto()
    """Says so only beside the total: "cr"."""
    NOT_A_BILL = auto()
    """Another kind of document, which an invoice may cite: a quotation, a delivery note."""
    VOID = auto()
    """Says that this very document does not count: void, draft, pro forma."""
    CONDITION = auto()
    """Makes a sentence one about what may happen: if, unless."""
    TILL = auto()
    """Printed at a counter or a table: cashier, server, dine in."""
    DATE = auto()
    ISSUE = auto()
    OTHER = auto()
    """Makes a date or number that of something else: a delivery, a customer, a deadline."""
    CURRENCY = auto()
    SELLER = auto()
    BUYER = auto()
    NAME = auto()
    ATTENTION = auto()
    THIRD_PARTY = auto()
    REGISTRATION = auto()
    TAX_ID = auto()
    """Unlike a registration, this is printed for buyers too."""
    CONTACT = auto()
    STREET = auto()
    TRADE = auto()
    GREETING = auto()
    FILLER = auto()


@frozen(kw_only=True, cache_hash=True)
class Label:
    phrases: tuple[frozenset[Tag], ...]
    """The meanings of each phrase in printed order. An unknown word has none."""
    tags: frozenset[Tag]
    unknown: int
    """How many words are in no vocabulary. "Total Care Shampoo" has two, so it is no total."""
    off_topic: int
    """The unknown words, and those that are known but say nothing of a sum, such as "hotel"."""
    foreign: int
    """How many phrases are not English."""
    has_sum_word: bool
    names_a_sum: bool
    """It has a word such as "total" or "tax", and none such as "number" or "date"."""
    names_a_currency: bool

    def position(self, *tags: Tag) -> int:
        """Where the first phrase with one of the tags stands, or past the end."""
        found = (n for n, phrase in enumerate(self.phrases) if not phrase.isdisjoint(tags))
        return next(found, len(self.phrases))


Languages = frozenset[str] | None
"""The codes of the languages that apply. None is all of them."""

_WORD = re.compile(r"[^\W\d_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans("łøđı", "lodi")
_OTHER_SCRIPT_THEN_LATIN = re.compile(r"^[\u0370-\u1cff\u3040-\ud7af ]{1,60}/ ?(?=[a-z])")
"""A label in two languages, as "เลขที่ / No.", is read by its Latin half."""
_DIGIT_IN_WORD = re.compile(r"[01](?:(?<=[a-z].)(?=[a-z])|(?<=tota1)(?![\d.,]))")
_FOLDERS = ("labels", "headings")
_ENGLISH = frozenset({"en"})
_LONGEST_WORD = 40
_LONGEST_CACHED = 12
_SHORTEST_MISREAD = 5
_SHOWS = 7
"""The letters, after each phrase's first, that show a language."""
_SHORT_PARTS = frozenset({"s", "no", "nr", "id", "of", "to", "rm"})
_COMPOUND_ENDINGS = ("rechnung", "factuur", "faktura")
_MISREADABLE = frozenset(
    {Tag.TOTAL, Tag.GRAND, Tag.SUBTOTAL, Tag.ROUNDING, Tag.INCLUDING, Tag.EXCLUDING, Tag.CHANGE}
    | {Tag.INVOICE, Tag.RECEIPT, Tag.SUMMARY, Tag.DISCOUNT, Tag.AMOUNT}
)
_SUMS = frozenset(
    {Tag.TOTAL, Tag.GRAND, Tag.DUE, Tag.SUBTOTAL, Tag.NET, Tag.GROSS, Tag.AMOUNT, Tag.TAX, Tag.TIP}
    | {
        Tag.DISCOUNT,
        Tag.CHARGE,
        Tag.ROUNDING,
        Tag.CASH,
        Tag.CARD,
        Tag.PAID,
        Tag.PREPAID,
        Tag.CHANGE,
    }
)
_NOT_SUMS = frozenset({Tag.NUMBER, Tag.DATE, Tag.TAX_ID, Tag.CONTACT})
_OFF_TOPIC = frozenset({Tag.TRADE, Tag.STREET, Tag.NAME, Tag.COLUMN, Tag.THIRD_PARTY})
_WARNINGS = (Tag.VOID, Tag.CREDIT, Tag.NOT_A_BILL)
_NOTHING: frozenset[Tag] = frozenset()
_FILLER = frozenset({Tag.FILLER})


def fold(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold().translate(_STROKED)))


@cache
def trade_words() -> list[str]:
    """Words such as "pharmacy", which are common in the names of businesses."""
    return [word for word, tags in _vocabulary(None).meanings.items() if Tag.TRADE in tags]


def is_listed(text: str) -> bool:
    """False for one word that a label could hold only as a misreading."""
    meanings = _vocabulary(None).meanings
    words = words_of(text)
    return len(words) != 1 or words[0] in meanings or _compound(words[0], None) is not None


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


@remembered
def read_label(text: str, /, shown: Languages = None) -> Label:
    """What a text's words mean. For a page's text, call `Page.read_label`, which sets `shown`."""
    words, keys, foreign = _parsed(text)
    if shown and (foreign or shown != _ENGLISH):
        keys = _keys(words, shown)
    return (_short_meaning if len(keys) <= _LONGEST_CACHED else _meaning)(keys, shown)


def languages_shown(lines: Iterable[str]) -> frozenset[str]:
    """English, and each language of which a page has several words, or one that labels a sum.

    So "base" is a tax base on a French page, and part of a pizza on an English one.
    """
    shown = {"en"}
    signs = dict(sorted(pair for line in lines for pair in _foreign_phrases(line)))
    while signs:  # A word that two languages share goes to the one with more words on the page.
        known = {code: signs.keys() & _phrases(code).keys() for code in languages()}
        letters = {code: sum(map(signs.__getitem__, keys)) for code, keys in known.items()}
        if letters[best := max(letters, key=letters.__getitem__)] < _SHOWS:
            break
        shown.add(best)
        signs = {key: count for key, count in signs.items() if key not in known[best]}
    return frozenset(shown)


def _foreign_phrases(text: str) -> tuple[tuple[str, int], ...]:
    """The phrases that are not English, each with the letters that it counts for."""
    if not (foreign := _parsed(text).foreign):
        return ()
    label = read_label(text)
    times = 1
    if label.names_a_sum and not label.unknown and any(map(str.isdigit, text)):
        times = 4 if Tag.TAX in label.tags and "%" in text else 2
    elif len(label.phrases) == 1 and not label.tags.isdisjoint(_WARNINGS):
        times = 2  # A stamp such as "ANULADA" may be the page's one word of its language.
    return tuple((key, (len(key) - 1) * times) for key in foreign)


class _Parsed(NamedTuple):
    """A text's words, read in every language at once. For plain English that is the last step."""

    words: tuple[str, ...]
    keys: tuple[str, ...]
    foreign: tuple[str, ...]


@remembered
def _parsed(text: str) -> _Parsed:
    folded = fold(text)
    if "0" in folded or "1" in folded:
        folded = _DIGIT_IN_WORD.sub(lambda digit: "ol"[int(digit[0])], folded)
    if "/" in folded and not folded.isascii():
        folded = _OTHER_SCRIPT_THEN_LATIN.sub("", folded)
    words = tuple(_WORD.findall(folded))
    return (_short_parse if len(words) <= _LONGEST_CACHED else _parse)(words)


def _parse(words: tuple[str, ...]) -> _Parsed:
    keys, vocabulary = _keys(words, None), _vocabulary(None)
    foreign = (key for key in keys if key in vocabulary.meanings and key not in vocabulary.english)
    return _Parsed(words, keys, tuple(foreign))


@frozen(kw_only=True)
class _Vocabulary:
    meanings: dict[str, frozenset[Tag]]
    """By phrase, without its spaces: OCR drops them, and printers add them."""
    beginnings: frozenset[str]
    english: frozenset[str]
    misreadings: dict[str, str]
    misread_ends: frozenset[str]
    """With one letter wrong or lost, a word still has its first two letters or its last two."""


@cache
def _phrases(language: str) -> dict[str, set[Tag]]:
    meanings: dict[str, set[Tag]] = defaultdict(set)
    for folder in (folder for folder in _FOLDERS if language in tables_in(folder)):
        for tag, phrases in data_table(f"{folder}/{language}").items():
            for phrase in fold(phrases).split(","):
                meanings["".join(_WORD.findall(phrase))].add(Tag(tag))
    return dict(meanings)


@lru_cache(maxsize=64)
def _vocabulary(shown: Languages) -> _Vocabulary:
    meanings: dict[str, set[Tag]] = defaultdict(set)
    english = _phrases("en")
    for language in shown or languages():
        for key, tags in _phrases(language).items():
            meanings[key] |= tags
    misreadable = [
        k
        for k in sorted(meanings if shown else english)
        if len(k) >= _SHORTEST_MISREAD and meanings[k] & _MISREADABLE
    ]
    return _Vocabulary(
        meanings={key: frozenset(tags) for key, tags in meanings.items()},
        beginnings=frozenset(key[:n] for key in meanings for n in range(1, len(key))),
        english=frozenset(english),
        misreadings={variant: key for key in misreadable for variant in _one_letter_off(key)},
        misread_ends=frozenset(end for key in misreadable for end in (key[:2], f"-{key[-2:]}")),
    )


def _one_letter_off(word: str) -> list[str]:
    wrong = [f"{word[:n]}?{word[n + 1 :]}" for n in range(len(word))]
    lost = [word[:n] + word[n + 1 :] for n in range(len(word))]
    return wrong + lost if len(word) > _SHORTEST_MISREAD + 1 else wrong


def _keys(words: tuple[str, ...], shown: Languages) -> tuple[str, ...]:
    """The longest known phrases that the words make, with "" for each unknown word."""
    vocabulary = _vocabulary(shown)
    meanings, beginnings = vocabulary.meanings, vocabulary.beginnings
    keys: list[str] = []
    start = 0
    while start < len(words):
        joined, end, found = "", start + 1, None
        for n in range(start, len(words)):
            joined += words[n]
            if joined in meanings:
                found, end = joined, n + 1
            if joined not in beginnings:
                break
        keys += [found] if found else _parts(words[start][: _LONGEST_WORD + 1], shown)
        start = end
    # All unknown words mean the same, so most lines come to a label that is already built.
    return tuple(k if k in meanings or len(k) == 1 or is_currency_word(k) else "" for k in keys)


def _meaning(keys: tuple[str, ...], shown: Languages) -> Label:
    vocabulary = _vocabulary(shown)
    phrases = tuple(
        vocabulary.meanings.get(key)
        or (_FILLER if key and not is_wordlike(key.upper()) else _NOTHING)
        for key in keys
    )
    tags = _NOTHING.union(*phrases)
    return Label(
        phrases=phrases,
        tags=tags,
        unknown=phrases.count(_NOTHING),
        off_topic=sum(phrase <= _OFF_TOPIC for phrase in phrases),
        foreign=sum(len(key) > 4 and key not in vocabulary.english for key in keys),
        has_sum_word=not tags.isdisjoint(_SUMS),
        names_a_sum=not tags.isdisjoint(_SUMS) and tags.isdisjoint(_NOT_SUMS),
        names_a_currency=any(map(is_currency_word, keys)),
    )


_short_parse = lru_cache(maxsize=8192)(_parse)
_short_meaning = lru_cache(maxsize=8192)(_meaning)


@lru_cache(maxsize=8192)
def _parts(word: str, shown: Languages) -> tuple[str, ...]:
    """The known phrases that a compound, run-together or misread word consists of."""
    if not _SHORTEST_MISREAD <= len(word) <= _LONGEST_WORD:
        return (word,)
    if parts := _compound(word, shown):
        return parts
    if word.endswith(_COMPOUND_ENDINGS):
        return "", next(ending for ending in _COMPOUND_ENDINGS if word.endswith(ending))
    vocabulary = _vocabulary(shown)
    if vocabulary.misread_ends.isdisjoint((word[:2], f"-{word[-2:]}")):
        return (word,)
    spellings = (word, *(f"{word[:n]}?{word[n + 1 :]}" for n in range(len(word))))
    return (next(filter(None, map(vocabulary.misreadings.get, spellings)), word),)


def _compound(word: str, shown: Languages) -> tuple[str, ...] | None:
    """The fewest known phrases that spell a word."""
    vocabulary = _vocabulary(shown)
    reached: list[tuple[int, tuple[str, ...]]] = [(0, ())]
    seen = set()
    for start, parts in reached:
        for end in range(start + 1, len(word) + 1):
            part = word[start:end]
            if end not in seen and (
                part in _SHORT_PARTS or (len(part) > 2 and part in vocabulary.meanings)
            ):
                if end == len(word):
                    return (*parts, part)
                seen.add(end)
                reached.append((end, (*parts, part)))
            if part not in vocabulary.beginnings:
                break
    return None
