"""The field that names a product, such as a phone's model, mended as the approved rows name it."""

import re
from collections import Counter
from collections.abc import Sequence

from attrs import frozen

from crossfoot.core import fold_text

from ._conventions import ApprovedItem, Conventions
from ._draft import Draft
from ._prices import LARGEST_IN_A_NAME, counts
from ._records import Span
from ._wording import Wording

_USUALLY = 0.8
_LONGEST_NAME = 4
_BULLET = re.compile(r"\W*(?:\d{1,3}[.)] +)?\W*")
_LAST_WORD = re.compile(r"([^\W\d_]+) $")


@frozen(kw_only=True)
class Naming:
    """A field whose values hold a number and are printed before the item's details."""

    field: str
    first_words: frozenset[str]
    """Folded words that begin approved names wherever they are printed, as `redmi` does."""
    left_out: frozenset[str]
    """Folded words that are printed before approved names and are no part of them."""

    def mend(self, draft: Draft, row: Wording) -> None:
        value, span = str(draft.values.get(self.field, "")), draft.spans.get(self.field)
        if not (span and _has_digit(value)):
            # `iPhone`, from the heading, for the row `12 pro 256gb`.
            lead = _lead(row, draft, self.field)
            # The digits of `2 pcs` or of the maker `1+` are no part of a name.
            taken = [*counts(row), *(s for name, s in draft.spans.items() if name != self.field)]
            is_free = lead and not any(lead.overlaps(s) and _has_digit(row.at(s)) for s in taken)
            if lead and is_free and _is_a_name(row.at(lead)):
                words = row.at(lead).split()
                draft.complete(self.field, " ".join(self._without_maker(words, draft)), lead)
                return
        if span and row.span.holds(span):
            words = self._without_maker(value.split(), draft)
            before = _word_before(row, span)
            if fold_text(before) in self.first_words and fold_text(before) not in fold_text(value):
                words, span = (
                    [before, *words],
                    Span(start=span.start - len(before) - 1, end=span.end),
                )
            if words != value.split():
                draft.complete(self.field, " ".join(words), span)

    def _without_maker(self, words: list[str], draft: Draft) -> list[str]:
        first = fold_text(words[0])
        others = {fold_text(str(v)) for name, v in draft.values.items() if name != self.field}
        is_maker = first not in self.first_words and (first in self.left_out or first in others)
        return words[1:] if is_maker and words[1:] else words


def learn_naming(approved: Sequence[ApprovedItem], conventions: Conventions) -> Naming | None:
    for name in sorted(conventions.printed):
        items = [item for item in approved if name in item.spans]
        named = [
            item
            for item in items
            if isinstance(item.values[name], str)
            and (lead := _lead(item.scope[0], item, name))
            and lead.end == item.spans[name].end
            and _has_digit(item.printed(name))
        ]
        if named and len(named) >= _USUALLY * len(approved):
            firsts = Counter(fold_text(str(item.values[name])).split()[0] for item in items)
            left_out = {fold_text(_word_before(item.scope[0], item.spans[name])) for item in named}
            return Naming(
                field=name,
                first_words=frozenset(w for w in firsts.keys() - left_out if w.isalpha()),
                left_out=frozenset(left_out - firsts.keys()),
            )
    return None


def _lead(row: Wording, item: Draft | ApprovedItem, name: str) -> Span | None:
    """The row's words up to the first other value that does not open it, such as the storage."""
    start = row.span.start + len(found[0] if (found := _BULLET.match(row.text)) else "")
    details = [
        span.start
        for other, span in item.spans.items()
        if other != name and row.span.holds(span) and span.start > start
    ]
    text = row.at(Span(start=start, end=min(details))).rstrip() if details else ""
    text = re.sub(r"(?<=[\w+])[^\w+]+$", "", text)
    return Span(start=start, end=start + len(text)) if text else None


def _is_a_name(text: str) -> bool:
    """A large number on its own may be a size that the model missed."""
    words = text.split()
    has_size = any(word.isdecimal() and int(word[:9]) > LARGEST_IN_A_NAME for word in words[1:])
    is_plain = all(word.rstrip("+").isalnum() for word in words)
    return _has_digit(text) and len(words) <= _LONGEST_NAME and is_plain and not has_size


def _word_before(row: Wording, span: Span) -> str:
    found = _LAST_WORD.search(row.at(Span(start=row.span.start, end=span.start))[-30:])
    return found[1] if found else ""


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
