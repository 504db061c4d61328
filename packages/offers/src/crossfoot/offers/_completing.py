"""Values that code takes from the print, where the model left them out or copied them badly."""

import re
from collections import Counter
from collections.abc import Sequence

from crossfoot.core import FieldValue, fold_text, read_number

from ._checking import apply_opening
from ._conventions import ApprovedItem, Conventions
from ._draft import Draft
from ._fields import Field
from ._names import learn_naming
from ._pairs import learn_pairing
from ._phrases import Phrases
from ._prices import LARGEST_IN_A_NAME, counts
from ._records import Span
from ._rows import MessageLine
from ._vocabulary import tokens, vocabulary
from ._wording import Wording, stated_values

# Fewer approved items cannot show that a phrase always means the same.
_FEWEST_ITEMS = 50
_CLAUSE = re.compile(r"[^,;()|]+")


class Completion:
    """Completes items from their headings and, given enough approved rows, from their own words."""

    def __init__(self, approved: Sequence[ApprovedItem], conventions: Conventions) -> None:
        self._conventions = conventions
        self._fields = list(conventions.fields.values())
        self._free_texts = [one for one in self._fields if not (one.numeric or one.values)]
        self._is_taught = len(approved) >= _FEWEST_ITEMS
        approved = approved if self._is_taught else ()
        self._phrases = Phrases(approved)
        self._pairing = learn_pairing(approved)
        self._naming = learn_naming(approved, conventions)
        self._with_details = {n for item in approved for n in item.spans if self._details(item, n)}

    def apply(self, drafts: Sequence[Draft], *, is_list: bool) -> None:
        headings: dict[MessageLine, dict[str, tuple[FieldValue, Span]]] = {}
        sharers = Counter(row for draft in drafts for row in draft.place.rows[:1])
        # An item with nothing printed is not tied to the message.
        for draft in (draft for draft in drafts if draft.spans):
            rows = draft.place.rows
            self._mend_price(draft)
            # Of two items in one row, either may be the one that a word is about.
            if self._is_taught and (sharers[rows[0]] if rows else len(drafts)) == 1:
                self._from_own_words(draft, [row.line.wording for row in rows] or draft.place.scope)
            for heading in reversed(
                rows[0].headings if rows and (is_list or self._is_taught) else ()
            ):
                if heading not in headings:
                    headings[heading] = self._heading_values(heading.wording)
                self._from_heading(draft, heading.wording, headings[heading])
            if self._naming and len(rows) == 1 and sharers[rows[0]] == 1:
                self._naming.mend(draft, rows[0].line.wording)
            for opening in self._conventions.openings if draft.completed else ():
                apply_opening(draft, opening, self._conventions)

    def _lacks(self, draft: Draft, name: str) -> bool:
        if name in self._conventions.derived or name in draft.spans:
            return False
        return name not in draft.values or name in self._conventions.printed

    def _mend_price(self, draft: Draft) -> None:
        """`27.2` for `27.2k`, or any number for `1 lakh 12 hazar`, which the schema cannot hold."""
        lines = [row.line for row in draft.place.rows if row.line.prices]
        if len(lines) != 1 or len(lines[0].prices) != 1:
            return
        wording, [span] = lines[0].wording, lines[0].prices
        taken = any(span.overlaps(other) for other in draft.spans.values())
        for one in self._conventions.prices[:1]:
            number = next(
                n for n in wording.numbers_for(one) if wording.span_of(n.start, n.end) == span
            )
            given = draft.values.get(one.name)
            miscopied = not number.numeral or given in read_number(number.numeral)
            if one.numeric and given and miscopied and not taken and self._lacks(draft, one.name):
                draft.complete(one.name, number.readings[0], span)

    def _from_own_words(self, draft: Draft, scope: Sequence[Wording]) -> None:
        for wording in scope:
            if self._pairing:
                self._pairing.mend(draft, wording)
            self._cut_off_details(draft, wording)
            has_gaps = any(self._lacks(draft, one.name) for one in self._free_texts)
            for found in self._phrases.find(wording) if has_gaps else ():
                one = self._conventions.fields[found.field]
                others = {n: s for n, s in draft.spans.items() if s.overlaps(found.span)}
                in_use = any(self._is_usual(draft.values[name], name) for name in others)
                if one.values or in_use or not self._lacks(draft, one.name):
                    continue
                for name in (name for name, span in others.items() if span == found.span):
                    del draft.values[name], draft.spans[name]  # It was put in the wrong field.
                spelled = self._conventions.approved[one.name].get(fold_text(found.value))
                draft.complete(one.name, spelled or found.value, found.span)
            for one in self._fields:
                self._from_marks(draft, wording, one)

    def _is_usual(self, value: FieldValue, name: str) -> bool:
        return not isinstance(value, str) or self._phrases.is_approved(value, name)

    def _from_marks(self, draft: Draft, wording: Wording, one: Field) -> None:
        """The one count, or the one allowed value, that the text states."""
        if not self._lacks(draft, one.name) or one.name not in self._conventions.printed:
            return
        stated = stated_values(wording, one) if one.values and not one.numeric else {}
        if one.is_quantity:
            stated = {count: span for span, count in counts(wording).items() if count % 1 == 0}
        for value, span in stated.items() if len(stated) == 1 else ():
            if not any(span.overlaps(other) for other in draft.spans.values()):
                draft.complete(one.name, value, span)

    def _cut_off_details(self, draft: Draft, wording: Wording) -> None:
        """`XS Max` for `XS Max 256 gold`, where no approved name runs on into other fields."""
        for name, span in list(draft.spans.items()):
            details = self._details(draft, name)
            if details and name not in self._with_details and wording.span.holds(span):
                value, rest = str(draft.values[name]), wording.at(details)
                if fold_text(value).endswith(f" {fold_text(rest)}"):
                    kept = " ".join(value.split()[: -len(rest.split())])
                    draft.complete(name, kept, Span(start=span.start, end=details.start - 1))

    def _details(self, item: Draft | ApprovedItem, name: str) -> Span | None:
        """The end of a field's text, from where another field's large number is printed in it."""
        own = item.spans[name]
        starts = [
            span.start
            for other, span in item.spans.items()
            if own.start < span.start < own.end
            and isinstance(number := item.values[other], int | float)
            and number > LARGEST_IN_A_NAME
        ]
        return Span(start=min(starts), end=own.end) if starts else None

    def _from_heading(
        self, draft: Draft, heading: Wording, values: dict[str, tuple[FieldValue, Span]]
    ) -> None:
        nearer = draft.place.scope[: draft.place.scope.index(heading)] if values else []
        for name, (value, span) in values.items():
            one = self._conventions.fields[name]
            if self._lacks(draft, name) and not any(stated_values(own, one) for own in nearer):
                draft.complete(name, value, span)

    def _heading_values(self, heading: Wording) -> dict[str, tuple[FieldValue, Span]]:
        """Only a clause that is mostly values counts: `NEW RATE LIST` states no condition."""
        stated = {one.name: stated_values(heading, one) for one in self._fields if not one.numeric}
        spans = [span for values in stated.values() for span in values.values()]
        understood = {word for span in spans for word in tokens(heading.at(span))}
        clear = []
        for clause in _CLAUSE.finditer(heading.folded):
            words = [w for w in tokens(clause[0]) if w.isalpha() and w not in vocabulary().fillers]
            if 2 * sum(word in understood for word in words) > len(words):
                clear.append(heading.span_of(*clause.span()))
        found = {}
        for name, values in stated.items():
            allowed, approved = (
                self._conventions.fields[name].values,
                self._conventions.approved[name],
            )
            for value, span in values.items() if len(values) == 1 else ():
                # A spelled word, such as `Galaxy`, may be only a part of a value.
                is_whole = value in allowed or fold_text(str(value)) in approved
                if is_whole and any(clause.holds(span) for clause in clear):
                    found[name] = value, span
        return found
