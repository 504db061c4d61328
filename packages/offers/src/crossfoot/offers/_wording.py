"""Where a text prints a value. This looks at words and numbers, not at meaning."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations

from crossfoot.core import FieldValue, PrintedNumber, find_numbers, fold_text

from ._fields import Field
from ._records import Span
from ._vocabulary import TOKEN, tokens

# WhatsApp strikes out what stands between tildes, such as an old price.
_STRUCK_OUT = re.compile(r"(?<!\w)~[^\s~](?:[^~\n]*[^\s~])?~(?!\w)")
_CLUSTER = re.compile(r"\s+|.[\u0300-\u036f]*")
_INSIDE_A_WORD = re.compile(r"(?<=\w)(?:\w|['’]\w)|(?<=\w['’])\w|(?<=\d)[.,/]\d|(?<=\d[.,/])\d")
_NEGATIONS = frozenset({"no", "non", "not", "without"})
_SHORTEST_ABBREVIATION = 3
_LONGEST_ABBREVIATED = 10
_WIDEST_GAP = 2
_UNSPACED_SCRIPTS_START = "\u0e00"


class Wording:
    """A stretch of a message, prepared for finding many values in it."""

    def __init__(self, text: str, start: int = 0) -> None:
        self.text = text
        self.span = Span(start=start, end=start + len(text))
        self.folded, self._offsets = _folded(_STRUCK_OUT.sub(lambda old: "~" * len(old[0]), text))
        self._found = list(TOKEN.finditer(self.folded))
        self.words = [word[0] for word in self._found]
        self.letters = "".join(self.words)
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, word in enumerate(self.words):
            self._positions[word].append(position)

    @cached_property
    def numbers(self) -> list[PrintedNumber]:
        """With offsets into `folded`."""
        return list(find_numbers(self.folded))

    def numbers_for(self, field: Field) -> list[PrintedNumber]:
        if self._positions.keys().isdisjoint(field.units):
            return self.numbers
        return list(find_numbers(self.folded, field.units))

    def span_of(self, start: int, end: int) -> Span:
        """From offsets into `folded` to offsets into the message."""
        if self._offsets:
            start, end = self._offsets[start][0], self._offsets[end - 1][1]
        return Span(start=self.span.start + start, end=self.span.start + end)

    def at(self, span: Span) -> str:
        return self.text[span.start - self.span.start : span.end - self.span.start]

    def span_of_words(self, first: int, last: int) -> Span | None:
        """None if they are negated, or would cut a printed word such as `3.5oz` or `Men's`."""
        start, end = self._found[first].start(), self._found[last].end()
        cuts = any(_INSIDE_A_WORD.match(self.folded, at) for at in (start, end))
        denied = first > 0 and self.words[first - 1] in _NEGATIONS
        return None if cuts or denied else self.span_of(start, end)

    def find_number(self, field: Field, value: float) -> Iterator[Span]:
        for number in self.numbers_for(field):
            is_metres = number.multiplier == "m" and number.numeral == str(value)
            if (is_metres or abs(value) in number.readings) and (value >= 0 or "-" in self.folded):
                yield self.span_of(number.start, number.end)

    def find_phrase(self, phrase: str, *, negated: bool = False) -> Iterator[Span]:
        """Each place with the phrase's letters and digits. `non pta` has a negated `pta`."""
        folded, wanted = _phrase(phrase)
        if wanted.replace(" ", "") not in self.letters:
            return
        if not wanted or wanted[0] >= _UNSPACED_SCRIPTS_START:
            if folded and not negated and (start := self.folded.find(folded)) >= 0:
                yield self.span_of(start, start + len(folded))
            return
        for first in self._starts(wanted):
            joined, last = self.words[first], first
            while len(joined) < len(wanted) and last + 1 < len(self.words):
                last += 1
                # Numbers join across the hyphen of a part number, but `1 5` and `1/5` are not 15.
                gap = self.folded[self._found[last - 1].end() : self._found[last].start()]
                if joined[-1].isdigit() and self.words[last].isdigit() and gap != "-":
                    joined += " "
                joined += self.words[last]
            denied = first > 0 and self.words[first - 1] in _NEGATIONS
            if joined in (wanted, wanted + "s") and denied == negated:
                yield self.span_of(self._found[first].start(), self._found[last].end())

    def find_word(self, word: str) -> Iterator[Span]:
        """Each place that has the word, or else an abbreviation of it."""
        forms = [word] if word in self._positions else abbreviations(word)
        for form in forms:
            for position in self._positions.get(form, ()):
                yield self.span_of(*self._found[position].span())

    def _starts(self, wanted: str) -> list[int]:
        beginnings = (wanted[:length] for length in range(1, len(wanted) + 1))
        return [at for word in (*beginnings, wanted + "s") for at in self._positions.get(word, ())]


def find_value(scope: Sequence[Wording], field: Field, value: FieldValue) -> list[Span]:
    """The places that support a value, in the first stretch of `scope` that speaks of it."""
    for wording in scope:
        if spans := list(_stated(wording, field, value)):
            return spans
        if _contradicted(wording, field, value):
            return []
    return _word_by_word(scope, field, value) if isinstance(value, str) else []


def stated_values(wording: Wording, field: Field) -> dict[FieldValue, Span]:
    """The field's allowed or spelled values that a text states in so many words."""
    known = dict.fromkeys(
        value for value, letters in field.known_values if letters in wording.letters
    )
    found = {value: list(_stated(wording, field, value)) for value in known}
    return {value: max(spans, key=_length) for value, spans in found.items() if spans}


def _stated(wording: Wording, field: Field, value: FieldValue) -> Iterator[Span]:
    if isinstance(value, bool):
        yield from wording.find_phrase(field.name, negated=not value)
    elif isinstance(value, str):
        yield from wording.find_phrase(value)
    else:
        yield from wording.find_number(field, value)
    for phrase in field.spellings_of(value):
        yield from wording.find_phrase(phrase)


def _contradicted(wording: Wording, field: Field, value: FieldValue) -> bool:
    """A row that says `used` or `non pta` overrules a heading that says `new` or `pta`."""
    if isinstance(value, bool):
        return any(wording.find_phrase(field.name, negated=value))
    if isinstance(value, str) and any(wording.find_phrase(value, negated=True)):
        return True
    return bool(field.values) and isinstance(value, str) and bool(stated_values(wording, field))


def _word_by_word(scope: Sequence[Wording], field: Field, value: str) -> list[Span]:
    """One span over the value's words in the nearest stretch, if each word is somewhere."""
    words = tokens(value)
    nearest: dict[int, list[Span]] = defaultdict(list)
    for word in words:
        for distance, wording in enumerate(scope):
            if span := next(wording.find_word(word), None):
                nearest[distance].append(span)
                break
        else:
            places = (
                (distance, span)
                for distance, wording in enumerate(scope)
                for phrase in field.spelled_words.get(word, ())
                for span in wording.find_phrase(phrase)
            )
            if not (place := next(places, None)):
                return []
            nearest[place[0]].append(place[1])
    return [_longest_run(nearest[min(nearest)])] if nearest else []


def _longest_run(spans: Sequence[Span]) -> Span:
    """Words that stand apart must not claim what is printed between them."""
    runs: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if runs and span.start <= runs[-1].end + _WIDEST_GAP:
            last = runs.pop()
            span = Span(start=last.start, end=max(last.end, span.end))
        runs.append(span)
    return max(runs, key=_length)


def _length(span: Span) -> int:
    return span.end - span.start


@lru_cache(maxsize=4096)
def abbreviations(word: str) -> tuple[str, ...]:
    """`sam` for Samsung, or `blk` for black: the start, or consonants in their order."""
    if not word.isalpha():
        return ()
    word = word[:_LONGEST_ABBREVIATED]
    consonants = [letter for letter in word[1:] if letter not in "aeiou"]
    return tuple(
        form
        for length in range(_SHORTEST_ABBREVIATION, len(word))
        for form in (
            word[:length],
            *(word[0] + "".join(rest) for rest in combinations(consonants, length - 1)),
        )
    )


@lru_cache(maxsize=4096)
def _phrase(phrase: str) -> tuple[str, str]:
    """A phrase folded, and its tokens joined as `find_phrase` joins those of a text."""
    folded = fold_text(phrase)
    apart = re.sub(r"(?<=\d)(?:[^\w+-]|_|-(?!\d))+(?=\d)", "\0", folded)
    return folded, " ".join("".join(TOKEN.findall(part)) for part in apart.split("\0"))


def _folded(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The folded text and, unless it keeps every offset, where each character came from."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.lower(), []
    letters, offsets = [], []
    for found in _CLUSTER.finditer(text):
        folded = " " if found[0].isspace() else unicodedata.normalize("NFKC", found[0]).casefold()
        letters.append(folded)
        offsets += [found.span()] * len(folded)
    return "".join(letters), offsets
