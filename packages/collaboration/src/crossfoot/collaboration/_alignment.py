"""Which of a title's words explain which printed tokens, and how much that is worth.

A score is a natural logarithm: how much likelier this product is to be printed as this line than
a product picked at random. So explaining a rare token is worth much, a common one little, and
each prominent word of the title that went unprinted counts against it.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

from attrs import evolve, frozen

from ._abbreviation import PLAUSIBLE, describe, word_chance
from ._categories import is_other_kind
from ._data import word_list
from ._identification import Candidate, TokenSupport
from ._title import Title
from ._tokens import PrintedLine, Size, Token

_BEAM = 3
_SCORE = attrgetter("score")
_FAR_FETCHED = 5e-5
_PER_LONG_LETTER = 0.2
"""Any one spelling of a long token is unlikely, and so is a word that holds it by chance."""
_TYPICAL_WORDS = 5
_TYPICAL_PROMINENCE = 6.0
_DILUTION = 0.75
"""How nearly a word's chance of being printed falls in step with the length of its title."""
_PER_LETTER = 1 / 14
TILL_WIDTH = 18

_UNEXPLAINED, _UNEXPLAINED_LETTER, _UNEXPLAINED_OPENING = -4.6, -1.5, -0.5
_REPEATED, _SPLIT_WORD = -1.5, 1.0
_TILL_WORD, _UNPRINTED_VARIETY = -0.2, -0.3
_OUT_OF_ORDER = -0.9
_UNPRINTED_BRAND, _UNPRINTED_BRAND_WORD = -3.0, -0.15
_OMISSION, _OMISSION_PER_SPARE_COLUMN = -0.25, -0.02
_SIZE, _NUMBER, _LEADING_DIGIT, _OTHER_SIZE = 4.0, 3.0, 0.5, -5.0
_BARCODE, _ITEM_NUMBER = 25.0, 6.0
_BARCODE_DIGITS = 8


class StepKind(StrEnum):
    SPELT = "spelt"
    FAR_FETCHED = "far_fetched"
    """It helps to rank a title, and cannot verify it."""
    TAUGHT = "taught"
    """A person confirmed a line in which the token stood for these words."""
    REPEATED = "repeated"
    SIZE = "size"
    NUMBER = "number"
    SPLIT_WORD = "split_word"
    BARCODE = "barcode"
    ITEM_NUMBER = "item_number"
    UNLISTED = "unlisted"
    """A size or code on which the title is silent."""
    TILL_WORD = "till_word"
    OTHER_SIZE = "other_size"
    UNEXPLAINED = "unexplained"


class Step(NamedTuple):
    """What became of one token, and which of the title's words it took."""

    token: Token
    kind: StepKind
    gain: float
    start: int = 0
    end: int = 0


class Alignment(NamedTuple):
    score: float
    steps: tuple[Step, ...]
    line: PrintedLine
    title: Title
    unprinted: float
    """The prominence of the words that explain nothing, the brand aside."""

    @property
    def printed(self) -> set[int]:
        """The places of the title's words that explain a token."""
        return {place for step in self.steps for place in range(step.start, step.end)}

    @property
    def unsupported(self) -> set[int]:
        """The places of the varieties that went unprinted, and of the brand if all of it did."""
        title, printed = self.title, self.printed
        spelt = {title.words[place] for place in printed}
        varieties = {place for place in title.varieties if title.words[place] not in spelt}
        brand = set(range(title.brand_words))
        return varieties if brand & printed else varieties | brand

    @property
    def without_sizes(self) -> set[int]:
        """Every place but those of unprinted pack sizes, which need not be all that are sold."""
        title = self.title
        return set(range(len(title.words))) - (title.size_places - title.varieties - self.printed)

    @property
    def omits_mark(self) -> bool:
        """Whether a word such as "diet" went unprinted. Some brands sell only what is organic."""
        words = {self.title.words[place] for place in self.unsupported & self.title.varieties}
        return bool(words & word_list("marked") - {"organic"})

    @property
    def prints_kind(self) -> bool:
        return self.title.kind is not None and self.title.kind.end - 1 in self.printed

    @property
    def names_other_kind(self) -> bool:
        """Whether the printed words name a product of their own, as EGGS does for egg noodles."""
        title = self.title
        if title.kind is None or self.printed.issuperset(range(title.kind.start, title.kind.end)):
            return False
        places = [place for step in self.steps for place in range(step.start, step.end)]
        # Beside a brand, a fruit is a flavour.
        is_branded = title.brand_words > 0 and 0 in places[:-1]
        return is_other_kind([title.words[p] for p in places], title.kind, is_branded=is_branded)

    def candidate(self, confidence: float, source_ids: Iterable[str]) -> Candidate:
        support = []
        for step in self.steps:
            words = tuple(self.title.words[step.start : step.end])
            kind = describe(step.token.text, words) if step.kind is StepKind.SPELT else step.kind
            support.append(TokenSupport(token=step.token.text, words=words, kind=kind.value))
        return Candidate(
            title=self.title.hit.title,
            url=self.title.hit.url,
            confidence=round(confidence, 3),
            verified=False,
            support=tuple(support),
            source_ids=tuple(source_ids),
        )


@frozen(kw_only=True)
class Match:
    """A candidate, and how its title fits the line."""

    candidate: Candidate
    fit: Alignment
    explains: bool
    """Whether the title accounts for the whole line."""

    def as_verified(self) -> "Match":
        return evolve(self, candidate=evolve(self.candidate, verified=True))


class _Path(NamedTuple):
    score: float = 0.0
    used: int = 0
    """One bit for each of the title's words."""
    last: int = 0
    steps: tuple[Step, ...] = ()


def align_all(line: PrintedLine, titles: Sequence[Title]) -> list[Alignment]:
    words = [token for token in line.tokens if token.is_word]
    backgrounds = {token.text: _background(token, titles) for token in words}
    # A line that leaves the till room to spare had no need to leave a word out.
    omission = _OMISSION + _OMISSION_PER_SPARE_COLUMN * max(0, TILL_WIDTH - 1 - len(line.text))
    return [_align(line, title, backgrounds, omission) for title in titles]


def _background(token: Token, titles: Sequence[Title]) -> float:
    """The chance that a random product prints the token, judged by the words that were found."""
    sources = {
        tuple(title.words[start:end]): chance * 2.0 ** -max(title.rarity[start:end])
        for title in titles
        for start, end, chance, _, _ in title.links(token)
    }
    return (sum(sources.values()) + _PER_LETTER ** min(len(token.text), 5)) / _TYPICAL_WORDS


def _align(
    line: PrintedLine, title: Title, backgrounds: dict[str, float], omission: float
) -> Alignment:
    """A beam search in which each word is evidence for at most one token."""
    beam = [_Path()]
    for token in line.tokens:
        if token.text in backgrounds:
            steps = _word_steps(token, title, backgrounds[token.text])
        else:
            steps = _number_steps(token, title, is_first=token is line.tokens[0])
        beam = [longer for path in beam for longer in _extend(path, steps, title)]
        if len(beam) > 1:
            beam = sorted(beam, key=_SCORE, reverse=True)[:_BEAM]
    return max([_finish(path, line, title, omission) for path in beam], key=_SCORE)


def _extend(path: _Path, steps: Sequence[Step], title: Title) -> Iterator[_Path]:
    for step in (*steps, *_split_word(path, steps[0].token, title)):
        words = (1 << step.end) - (1 << step.start)
        gain = step.gain
        if not path.used & words:
            gain += _OUT_OF_ORDER if words and step.start < path.last else 0.0
        elif step.kind is not StepKind.SPLIT_WORD:
            if not _repeats_brand(step, path):
                continue
            step, gain = step._replace(kind=StepKind.REPEATED, gain=_REPEATED), _REPEATED
        yield _Path(
            path.score + gain, path.used | words, step.end or path.last, (*path.steps, step)
        )


def _split_word(path: _Path, token: Token, title: Title) -> list[Step]:
    """The token may finish the word that the one before it began (BLUE BERRY)."""
    if not path.steps or len(token.text) < 3:
        return []
    before = path.steps[-1]
    if before.kind is not StepKind.SPELT or before.end - before.start > 1:
        return []
    word, both = title.words[before.start], before.token.text + token.text
    if len(both) > len(word) + 2 or word_chance(both, word) < PLAUSIBLE:
        return []
    return [Step(token, StepKind.SPLIT_WORD, _SPLIT_WORD, before.start, before.end)]


def _repeats_brand(step: Step, path: _Path) -> bool:
    """A till may print a brand's initials, and then one of its words again."""
    return (
        step.gain > 0
        and len(step.token.text) > 2
        and step.end - step.start == 1
        and any(run.start == 0 and run.end >= max(step.end, 2) for run in path.steps)
    )


def _finish(path: _Path, line: PrintedLine, title: Title, omission: float) -> Alignment:
    brand = title.brand_words
    unused = [place for place in range(len(title.words)) if not path.used >> place & 1]
    unprinted = sum([title.prominence[place] for place in unused if place >= brand])
    unprinted_brand = sum([place < brand for place in unused])
    score = path.score + omission * unprinted + _UNPRINTED_BRAND_WORD * unprinted_brand
    if brand and unprinted_brand == brand:
        score += _UNPRINTED_BRAND
    if not title.varieties.isdisjoint(unused):
        score += _UNPRINTED_VARIETY
    # The first word is the one that a till is surest of: the brand, or else the kind of product.
    if path.steps[0].gain == _UNEXPLAINED:
        score += _UNEXPLAINED_OPENING
    return Alignment(score, path.steps, line, title, unprinted)


def _word_steps(token: Token, title: Title, background: float) -> list[Step]:
    steps = [
        Step(token, StepKind.UNEXPLAINED, _UNEXPLAINED if token.text[1:] else _UNEXPLAINED_LETTER)
    ]
    if token.is_optional:
        steps = [Step(token, StepKind.TILL_WORD, _TILL_WORD)]
    for link in title.links(token):
        picked = (
            link.prominence / _TYPICAL_PROMINENCE * (_TYPICAL_PROMINENCE / title.total) ** _DILUTION
        )
        gain = math.log(picked * link.chance / background)
        if link.chance >= _FAR_FETCHED * _PER_LONG_LETTER ** max(0, len(token.text) - 5):
            # However well other products explain the token, a fair spelling beats none.
            gain = max(gain, _UNEXPLAINED + 0.5)
            kind = StepKind.TAUGHT if link.is_taught else StepKind.SPELT
            steps.append(Step(token, kind, gain, link.start, link.end))
        elif gain > _UNEXPLAINED:
            steps.append(Step(token, StepKind.FAR_FETCHED, gain, link.start, link.end))
    return steps


def _number_steps(token: Token, title: Title, *, is_first: bool) -> list[Step]:
    if token.size:
        return _size_steps(token, token.size, title)
    if token.is_code and title.hit.listing and token.text in title.hit.listing.codes:
        if len(token.text.lstrip("0")) >= _BARCODE_DIGITS:
            return [Step(token, StepKind.BARCODE, _BARCODE)]
        return [Step(token, StepKind.ITEM_NUMBER, _ITEM_NUMBER)]
    # A digit that opens the line is as likely to be the quantity.
    gain = _LEADING_DIGIT if is_first and len(token.text) == 1 else _NUMBER
    return [
        Step(token, StepKind.UNLISTED if token.is_code else StepKind.UNEXPLAINED, 0.0),
        *(Step(token, StepKind.NUMBER, gain, p, p + 1) for p in title.places_of(float(token.text))),
    ]


def _size_steps(token: Token, size: Size, title: Title) -> list[Step]:
    # Many titles leave their size out, but a percentage is part of a product's name.
    silent = Step(
        token, StepKind.UNEXPLAINED if size.measure == "percent" else StepKind.UNLISTED, 0.0
    )
    if matches := [(start, end) for start, end, other in title.sizes if size.equals(other)]:
        return [silent, *(Step(token, StepKind.SIZE, _SIZE, start, end) for start, end in matches)]
    if any(size.rivals(other) for _, _, other in title.sizes):
        return [Step(token, StepKind.OTHER_SIZE, _OTHER_SIZE)]
    return [
        silent,
        *(Step(token, StepKind.NUMBER, _NUMBER, p, p + 1) for p in title.places_of(size.number)),
    ]
