"""Phrases that the approved rows give to one field, such as `medium roast` or `pack of 3`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from attrs import frozen

from ._conventions import ApprovedItem
from ._records import Span
from ._vocabulary import tokens
from ._wording import Wording

_LONGEST_PHRASE = 10
_FEWEST_APPROVALS, _LOWEST_SHARE = 2, 0.7

_Pattern: TypeAlias = tuple[str, ...]
"""A phrase's words, with # for any number."""
_Meaning: TypeAlias = tuple[str, str | None]
"""A field and its value. None stands for the phrase itself."""


@frozen(kw_only=True)
class FoundPhrase:
    field: str
    value: str
    span: Span
    share: float
    """How often the phrase was approved so, where it was printed."""


class Phrases:
    def __init__(self, items: Sequence[ApprovedItem]) -> None:
        approvals: dict[_Pattern, Counter[_Meaning]] = defaultdict(Counter)
        for item in items:
            for pattern, meaning in _approved_phrases(item):
                approvals[pattern][meaning] += 1
        self._approvals = dict(approvals)
        self._beginnings = {p[:n] for p in approvals for n in range(1, len(p) + 1)}
        chances = Counter(pattern for item in items for pattern in self._chances(item))
        self._sure: dict[_Pattern, tuple[_Meaning, float]] = {}
        for pattern, meanings in approvals.items():
            [(meaning, count)] = meanings.most_common(1)
            share = count / (max(chances[pattern], count) + 0.5)
            if count >= _FEWEST_APPROVALS and share >= _LOWEST_SHARE:
                self._sure[pattern] = meaning, share

    def find(self, wording: Wording) -> list[FoundPhrase]:
        """The longest sure phrases in a text, the surest first."""
        found: list[FoundPhrase] = []
        for pattern, span in sorted(self._occurrences(wording), key=lambda one: -len(one[0])):
            if pattern in self._sure and not any(span.overlaps(one.span) for one in found):
                (name, value), share = self._sure[pattern]
                value = value or wording.at(span)
                found.append(FoundPhrase(field=name, value=value, span=span, share=share))
        return sorted(found, key=lambda one: -one.share)

    def is_approved(self, text: str, name: str) -> bool:
        return any(field == name for field, _ in self._approvals.get(_pattern(tokens(text)), ()))

    def _chances(self, item: ApprovedItem) -> set[_Pattern]:
        """The phrases that an item prints, other than as part of a longer one."""
        found = [one for wording in item.scope for one in self._occurrences(wording)]
        common = {
            s for pattern, s in found if self._approvals[pattern].total() >= _FEWEST_APPROVALS
        }
        return {
            pattern
            for pattern, span in found
            if span in item.spans.values()
            or not any(other.holds(span) for other in common - {span})
        }

    def _occurrences(self, wording: Wording) -> Iterator[tuple[_Pattern, Span]]:
        words = _pattern(wording.words)
        for first in range(len(words)):
            for last in range(first, min(first + _LONGEST_PHRASE, len(words))):
                pattern = words[first : last + 1]
                if pattern not in self._beginnings:
                    break
                if pattern in self._approvals and (span := wording.span_of_words(first, last)):
                    yield pattern, span


def _approved_phrases(item: ApprovedItem) -> Iterator[tuple[_Pattern, _Meaning]]:
    for name in item.spans:
        printed, value = tokens(item.printed(name)), item.values[name]
        if not isinstance(value, str) or not any(map(str.isalpha, printed)):
            continue
        if printed == tokens(value):
            yield _pattern(printed), (name, None)
        elif not any(map(str.isdigit, printed + tokens(value))):
            yield _pattern(printed), (name, value)


def _pattern(words: Sequence[str]) -> _Pattern:
    return tuple("#" if word.isdigit() else word for word in words)
