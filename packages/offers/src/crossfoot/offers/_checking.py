"""From what a model answered to items whose values each have their place in the message."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile

from crossfoot.core import CURRENCY_SIGNS, FieldValue, fold_text, read_number

from ._conventions import Conventions, Opening
from ._draft import Draft
from ._fields import Field
from ._placing import place_items
from ._prices import LARGEST_IN_A_NAME, could_be_price, counts
from ._records import Span
from ._rows import Layout, OfferRow, read_layout
from ._values import typed_value
from ._vocabulary import tokens
from ._wording import find_value, stated_values

_LONGEST_SHOWN = 200
_OWN_WORD = re.compile(r"[^\W\d_]{3}")


def unsupported_fields(excerpt: str, items: Sequence[Mapping[str, FieldValue | None]]) -> list[str]:
    """The field of each unsupported value, in items that were extracted by other means."""
    given = [{name: v for name, v in item.items() if v is not None} for item in items]
    fields = {name: Field(name=name) for item in given for name in item}
    layout = read_layout(excerpt, list(fields.values()))
    places = place_items(given, layout, layout.rows, list(fields.values()))
    return [
        name
        for item, place in zip(given, places, strict=True)
        for name, value in item.items()
        if not find_value(place.scope, fields[name], value)
    ]


def check_answers(
    answers: Sequence[Mapping[str, object]],
    layout: Layout,
    rows: Sequence[OfferRow],
    conventions: Conventions,
) -> list[Draft]:
    """The answers to one request, typed, placed among its rows and found in the print."""
    fields = list(conventions.fields.values())
    drafts = [d for answer in answers if (d := _typed(answer, conventions)).values or d.refused]
    for _ in range(2):
        places = place_items([draft.values for draft in drafts], layout, rows, fields)
        for draft, place in zip(drafts, places, strict=True):
            draft.place = place
        if len(drafts) == len(drafts := _joined(drafts)):
            break
    for draft in drafts:
        _find_texts(draft, layout.message, conventions)
        for opening in conventions.openings:
            apply_opening(draft, opening, conventions)
        _release_what_is_anothers(draft, conventions)
        _find_numbers(draft, conventions)
    return drafts


def _typed(answer: Mapping[str, object], conventions: Conventions) -> Draft:
    draft = Draft()
    for name, given in answer.items():
        one = conventions.fields[name]
        try:
            value = typed_value(one, given)
        except ValueError:
            draft.refused[name] = str(given)[:_LONGEST_SHOWN]
            continue
        if value is not None:
            draft.values[name] = value
        if one.numeric and isinstance(given, str) and len(read_number(given, one.units)) > 1:
            draft.ambiguous.add(name)
    return draft


def _joined(drafts: Sequence[Draft]) -> list[Draft]:
    """A model that has passed a field cannot go back to it, and gives it as a further item."""
    joined: list[Draft] = []
    for draft in drafts:
        last = joined[-1] if joined else None
        if (
            last
            and draft.place.scope[:1] == last.place.scope[:1] != []
            and last.values.keys().isdisjoint(draft.values)
            and not (draft.refused or draft.ambiguous)
        ):
            last.values |= draft.values
        else:
            joined.append(draft)
    return joined


def _find_texts(draft: Draft, message: str, conventions: Conventions) -> None:
    amounts = {draft.values.get(one.name) for one in conventions.prices}
    for name, value in draft.values.items():
        one = conventions.fields[name]
        if one.numeric or not (spans := find_value(draft.place.scope, one, value)):
            continue
        printed = message[spans[0].start : spans[0].end]
        if not tokens(str(value)) and value not in (*one.values, *CURRENCY_SIGNS):
            continue  # A bullet or an arrow.
        if (
            not one.is_price
            and not printed.isalpha()
            and not amounts.isdisjoint(read_number(printed))
        ):
            continue  # The item's price, given again as its colour.
        draft.spans[name] = spans[0]
        if isinstance(value, str) and conventions.approved and not one.values:
            draft.values[name] = _respelled(value, printed, conventions.respellings[name])


def _release_what_is_anothers(draft: Draft, conventions: Conventions) -> None:
    """Held to a schema, a model fills `colour` with what comes next, such as `x14` or `cpid`."""
    for name in conventions.in_words & draft.spans.keys():
        if fold_text(str(draft.values[name])) in conventions.approved[name]:
            continue
        span = draft.spans[name]
        own = next(wording for wording in draft.place.scope if wording.span.holds(span))
        is_count = (
            any(span.holds(count) for count in counts(own)) and len(tokens(own.at(span))) <= 2
        )
        is_allowed_value = any(
            span in stated_values(own, other).values()
            for other in conventions.fields.values()
            if other.values
        )
        if is_count or is_allowed_value:
            del draft.spans[name]


def apply_opening(draft: Draft, opening: Opening, conventions: Conventions) -> None:
    """`A15` by Samsung is `Galaxy A15`. Neither word need be printed, if no other brand is."""
    name, other, scope = opening.field, opening.other_field, draft.place.scope
    if fold_text(str(draft.values.get(other))) != opening.other_value or name not in draft.values:
        return
    said = (fold_text(opening.word), opening.other_value)
    words = str(draft.values[name]).split()
    rest = " ".join(dropwhile(lambda word: fold_text(word) in said, words))
    # `iPad Air` has a first word of its own.
    if _OWN_WORD.match(rest) and said[0] not in map(fold_text, words):
        return
    if other not in draft.spans:
        stated = (stated_values(wording, conventions.fields[other]) for wording in scope)
        if not any(map(str.isdigit, rest)) or any(stated):
            return
    if rest and (spans := find_value(scope, conventions.fields[name], rest)):
        draft.values[name] = f"{opening.word} {rest}"
        draft.spans.setdefault(other, draft.spans.setdefault(name, spans[0]))


def _respelled(value: str, printed: str, respellings: Mapping[str, str]) -> str:
    """`Motorola` for `moto`, and the approved capitals for `SAMSUNG`."""
    # A single word may also be the model's guess at what a short form stands for.
    guessed = respellings.get(fold_text(printed), value) if len(tokens(value)) == 1 else value
    return respellings.get(fold_text(value), guessed)


def _find_numbers(draft: Draft, conventions: Conventions) -> None:
    names = list(draft.spans.values())
    for name, value in draft.values.items():
        one = conventions.fields[name]
        if not one.numeric:
            continue
        for span in _number_spans(draft, one, value, conventions.counts_items):
            in_a_name = any(text.holds(span) for text in names)
            if not in_a_name or abs(float(value)) > LARGEST_IN_A_NAME:
                draft.spans[name] = span
                break
    _give_the_price_its_own_number(draft, conventions)


def _give_the_price_its_own_number(draft: Draft, conventions: Conventions) -> None:
    """A row's price is not also its quantity, and its storage is not its price."""
    prices = draft.place.prices
    for one in conventions.prices if prices else ():
        if not (own := draft.spans.get(one.name)):
            continue
        others = [conventions.fields[name] for name, span in draft.spans.items() if span.holds(own)]
        sharing = [other for other in others if not other.is_price]
        if any(map(own.overlaps, prices)):
            for other in (other for other in sharing if other.numeric):
                del draft.spans[other.name]
        elif sharing or not any(could_be_price(text, one, own) for text in draft.place.scope):
            del draft.spans[one.name]


def _number_spans(draft: Draft, one: Field, value: FieldValue, has_counts: bool) -> Iterator[Span]:
    """Where the number is printed. `x8` and `8 pcs` support a quantity, and nothing else."""
    for wording in draft.place.scope:
        spans = find_value([wording], one, value)
        counted = counts(wording) if has_counts and spans else {}
        yield from (span for span in spans if span in counted and one.is_quantity)
        yield from (span for span in spans if span not in counted)
