"""What the words of a label mean, in any of the languages under data/labels."""

import re
import unicodedata
from collections import defaultdict
from enum import StrEnum, auto
from functools import cache, lru_cache

from attrs import frozen

from ._data import data_table, languages
from ._memo import remembered
from ._money import is_currency_word, is_wordlike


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
    PROVISIONAL = auto()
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


_WORD = re.compile(r"[^\W\d_]+")
_DIGIT_IN_WORD = re.compile(r"(?<=[a-z])[01](?=[a-z])|(?<=tota)1(?![\d.,])")
_LONGEST_WORD = 40
_LONGEST_CACHED = 12
_SHORTEST_MISREAD = 5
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
_NOTHING: frozenset[Tag] = frozenset()
_FILLER = frozenset({Tag.FILLER})


def fold(text: str) -> str:
    """Lower case without accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def trade_words() -> list[str]:
    """Words such as "pharmacy", which are common in the names of businesses."""
    return [word for word, tags in _vocabulary().meanings.items() if Tag.TRADE in tags]


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


@remembered
def read_label(text: str) -> Label:
    folded = fold(text)
    if "0" in folded or "1" in folded:
        folded = _DIGIT_IN_WORD.sub(lambda digit: "ol"[int(digit[0])], folded)
    words = tuple(_WORD.findall(folded))
    return _short_label(words) if len(words) <= _LONGEST_CACHED else _label(words)


@frozen(kw_only=True)
class _Vocabulary:
    meanings: dict[str, frozenset[Tag]]
    """By phrase, without its spaces: OCR drops them, and printers add them."""
    beginnings: frozenset[str]
    english: frozenset[str]
    misreadings: dict[str, str]


@cache
def _vocabulary() -> _Vocabulary:
    meanings: dict[str, set[Tag]] = defaultdict(set)
    english = set()
    for language in languages():
        for tag, phrases in data_table(f"labels/{language}").items():
            for phrase in fold(phrases).split(","):
                key = "".join(_WORD.findall(phrase))
                meanings[key].add(Tag(tag))
                if language == "en":
                    english.add(key)
    misreadable = [k for k in sorted(english) if len(k) >= _SHORTEST_MISREAD]
    return _Vocabulary(
        meanings={key: frozenset(tags) for key, tags in meanings.items()},
        beginnings=frozenset(key[:n] for key in meanings for n in range(1, len(key))),
        english=frozenset(english),
        misreadings={
            variant: key
            for key in misreadable
            if meanings[key] & _MISREADABLE
            for variant in _one_letter_off(key)
        },
    )


def _one_letter_off(word: str) -> list[str]:
    wrong = [f"{word[:n]}?{word[n + 1 :]}" for n in range(len(word))]
    lost = [word[:n] + word[n + 1 :] for n in range(len(word))]
    return wrong + lost if len(word) > _SHORTEST_MISREAD + 1 else wrong


def _label(words: tuple[str, ...]) -> Label:
    vocabulary = _vocabulary()
    keys: list[str] = []
    start = 0
    while start < len(words):
        joined, end, found = "", start + 1, None
        for n in range(start, len(words)):
            joined += words[n]
            if joined in vocabulary.meanings:
                found, end = joined, n + 1
            if joined not in vocabulary.beginnings:
                break
        keys += [found] if found else _parts(words[start][: _LONGEST_WORD + 1])
        start = end
    phrases = tuple(
        vocabulary.meanings.get(key)
        or (
            _FILLER
            if len(key) == 1 or (is_currency_word(key) and not is_wordlike(key.upper()))
            else _NOTHING
        )
        for key in keys
    )
    tags = _NOTHING.union(*phrases)
    return Label(
        phrases=phrases,
        tags=tags,
        has_sum_word=not tags.isdisjoint(_SUMS),
        names_a_sum=not tags.isdisjoint(_SUMS) and tags.isdisjoint(_NOT_SUMS),
        names_a_currency=any(map(is_currency_word, words)),
        unknown=phrases.count(_NOTHING),
        off_topic=sum(phrase <= _OFF_TOPIC for phrase in phrases),
        foreign=sum(
            len(key) > 4 and key in vocabulary.meanings and key not in vocabulary.english
            for key in keys
        ),
    )


_short_label = lru_cache(maxsize=8192)(_label)


@lru_cache(maxsize=8192)
def _parts(word: str) -> tuple[str, ...]:
    """The known phrases that a compound, run-together or misread word consists of."""
    if not _SHORTEST_MISREAD <= len(word) <= _LONGEST_WORD:
        return (word,)
    vocabulary = _vocabulary()
    splits: dict[int, tuple[str, ...]] = {0: ()}
    for start in range(len(word)):
        if start not in splits:
            continue
        for end in range(start + 1, len(word) + 1):
            part = word[start:end]
            known = part in _SHORT_PARTS or (len(part) > 2 and part in vocabulary.meanings)
            if known and (end not in splits or len(splits[end]) > len(splits[start]) + 1):
                splits[end] = (*splits[start], part)
            if len(part) > 2 and part not in vocabulary.beginnings:
                break
    if len(word) in splits:
        return splits[len(word)]
    for ending in _COMPOUND_ENDINGS:
        if word.endswith(ending):
            return word.removesuffix(ending), ending
    for n in range(len(word)):
        if key := vocabulary.misreadings.get(f"{word[:n]}?{word[n + 1 :]}"):
            return (key,)
    return (vocabulary.misreadings.get(word, word),)
