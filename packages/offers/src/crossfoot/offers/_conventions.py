"""What the approved rows show of each field: if it is printed, and how it is spelled."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import permutations

from attrs import evolve, field, frozen

from crossfoot.core import FieldValue, Label, ReviewedExcerpt, fold_text

from ._fields import Field
from ._placing import place_items
from ._records import Span
from ._rows import read_layout
from ._vocabulary import tokens
from ._wording import Wording, abbreviations, find_value

_FEWEST_TO_LEARN_FROM = 3
_NEARLY_ALWAYS, _OFTEN_ENOUGH_TO_FLAG = 0.9, 0.8
# More rows would slow an API's start, and teach little more.
_MOST_ITEMS = 1000
_MOST_KNOWN_VALUES = 50


@frozen(kw_only=True)
class ApprovedItem:
    label: Label
    values: dict[str, FieldValue]
    scope: Sequence[Wording]
    spans: dict[str, Span]
    """Where the values are printed, as far as the declared spellings show."""

    def printed(self, name: str) -> str:
        span = self.spans[name]
        return next(wording.at(span) for wording in self.scope if wording.span.holds(span))


@frozen(kw_only=True)
class Opening:
    """A field's first word, printed or not: a model begins `Galaxy` where the brand is Samsung."""

    field: str
    word: str
    other_field: str
    other_value: str
    """Folded."""


@frozen(kw_only=True)
class Conventions:
    fields: Mapping[str, Field]
    """By name, with the learned spellings added to the declared ones."""
    printed: frozenset[str] = frozenset()
    """An unsupported value of these fields is withheld."""
    derived: frozenset[str] = frozenset()
    """These are often worked out, as centimetres are from inches, so support says nothing."""
    approved: Mapping[str, Mapping[str, str]] = field(factory=dict)
    """For a text field, each approved value by its folded form."""
    openings: Sequence[Opening] = ()

    @cached_property
    def prices(self) -> list[Field]:
        return [one for one in self.fields.values() if one.is_price]

    @cached_property
    def in_words(self) -> frozenset[str]:
        """The free text fields whose approved values hold no digit."""
        return frozenset(
            name
            for name, values in self.approved.items()
            if values
            and not self.fields[name].values
            and not any(map(str.isdigit, "".join(values)))
        )

    @cached_property
    def counts_items(self) -> bool:
        return any(one.is_quantity for one in self.fields.values())

    @cached_property
    def respellings(self) -> dict[str, dict[str, str]]:
        """For each field, the value that a folded word or value stands for, if only one does."""
        return {
            name: _respellings(one, self.approved.get(name, {}))
            for name, one in self.fields.items()
        }


def declared_conventions(fields: Sequence[Field]) -> Conventions:
    """With nothing learned, every value is kept, and flagged unless it is supported."""
    return Conventions(fields={one.name: one for one in fields})


def approved_items(rows: Sequence[ReviewedExcerpt], fields: Sequence[Field]) -> list[ApprovedItem]:
    """The rows' items in their places. Of very many rows, an even sample is taken."""
    ordered = sorted((row for row in rows if row.items), key=lambda row: (row.id, row.text))
    step = sum(len(row.items) for row in ordered) // _MOST_ITEMS + 1
    return [item for row in ordered[::step] for item in _placed(row, fields)]


def learn_conventions(items: Sequence[ApprovedItem], fields: Sequence[Field]) -> Conventions:
    printed, derived = set(), set()
    for one in fields:
        found = [one.name in item.spans for item in items if one.name in item.values]
        share = sum(found) / len(found) if found else 1
        enough = len(found) >= _FEWEST_TO_LEARN_FROM
        # One slip among a few labels must not turn a field's check off.
        if share < _OFTEN_ENOUGH_TO_FLAG and (found.count(False) > 1 or not share):
            derived.add(one.name)
        elif share >= _NEARLY_ALWAYS and (enough or one.printed):
            printed.add(one.name)
    holders = Counter(word for item in items for word in _own_words(item))
    return Conventions(
        fields={one.name: _with_spellings(one, items, holders) for one in fields},
        printed=frozenset(printed),
        derived=frozenset(derived),
        approved={one.name: _approved_spellings(one, items) for one in fields},
        openings=_openings(items),
    )


def first_values(label: Label) -> dict[str, FieldValue]:
    """The first accepted value of each field that has one."""
    given = {name: [v for v in accepted if v is not None] for name, accepted in label.items()}
    return {name: values[0] for name, values in given.items() if values}


def _placed(row: ReviewedExcerpt, fields: Sequence[Field]) -> Iterator[ApprovedItem]:
    layout = read_layout(row.text, fields)
    values = list(map(first_values, row.items))
    places = place_items(values, layout, layout.rows, fields)
    for label, own, place in zip(row.items, values, places, strict=True):
        spans = {
            one.name: found[0]
            for one in fields
            for value in reversed(label.get(one.name, ()))
            if value is not None and (found := find_value(place.scope, one, value))
        }
        yield ApprovedItem(label=label, values=own, scope=place.scope, spans=spans)


def _own_words(item: ApprovedItem) -> set[str]:
    return {word for wording in item.scope for word in wording.words if word.isalpha()}


def _with_spellings(one: Field, items: Sequence[ApprovedItem], holders: Counter[str]) -> Field:
    """The field with its common values, and the words that the approved rows print for them."""
    with_value: dict[str, list[ApprovedItem]] = defaultdict(list)
    for item in items:
        if isinstance(value := item.values.get(one.name), str):
            with_value[value].append(item)
    spellings = dict(one.spellings)
    for value in sorted(with_value, key=lambda value: -len(with_value[value]))[:_MOST_KNOWN_VALUES]:
        own = with_value[value]
        printed = {fold_text(item.printed(one.name)) for item in own if one.name in item.spans}
        words = printed.intersection(abbreviations(fold_text(value)))
        words |= _other_words(one, own, holders)
        if words or len(own) > 1:
            spellings[value] = [*spellings.get(value, ()), *sorted(words)]
    return evolve(one, spellings=spellings)


def _other_words(one: Field, with_value: Sequence[ApprovedItem], holders: Counter[str]) -> set[str]:
    """The words that are left over where a value is not printed, and are hardly seen without it."""
    left_over = [_left_over(item) for item in with_value if one.name not in item.spans]
    counts = Counter(word for words in left_over for word in words)
    beside = Counter(word for item in with_value for word in _own_words(item))
    sure = {
        word
        for word, count in counts.items()
        if count >= _FEWEST_TO_LEARN_FROM and beside[word] >= _NEARLY_ALWAYS * holders[word]
    }
    return {max(found, key=lambda w: (counts[w], w)) for ws in left_over if (found := ws & sure)}


def _left_over(item: ApprovedItem) -> set[str]:
    taken = tokens(" ".join(map(item.printed, item.spans)))
    return {word for word in _own_words(item).difference(taken) if len(word) > 1}


def _approved_spellings(one: Field, items: Sequence[ApprovedItem]) -> dict[str, str]:
    labels = (value for item in items for value in item.label.get(one.name, ()))
    counts = Counter(value for value in labels if isinstance(value, str))
    return {fold_text(value): value for value, _ in reversed(counts.most_common())}


def _openings(items: Sequence[ApprovedItem]) -> list[Opening]:
    groups: dict[tuple[str, str, str], list[ApprovedItem]] = defaultdict(list)
    for item in items:
        texts = {name: value for name, value in item.values.items() if isinstance(value, str)}
        for name, other in permutations(texts, 2):
            groups[name, other, fold_text(texts[other])].append(item)
    openings: dict[tuple[str, str], Opening] = {}
    # The largest group comes last and wins, so `iPhone` goes with Apple and not with JV.
    for (name, other, value), group in sorted(groups.items(), key=lambda pair: len(pair[1])):
        split = [str(item.values[name]).partition(" ") for item in group]
        word = split[0][0]
        if len(group) < _FEWEST_TO_LEARN_FROM or any(w != word or not rest for w, _, rest in split):
            continue
        unprinted = {i.values[name] for i in group if not _own_words(i).issuperset(tokens(word))}
        if len(unprinted) >= _FEWEST_TO_LEARN_FROM:
            openings[name, word] = Opening(
                field=name, word=word, other_field=other, other_value=value
            )
    return list(openings.values())


def _respellings(one: Field, approved: Mapping[str, str]) -> dict[str, str]:
    known = {fold_text(value): value for value in one.spellings} | dict(approved)
    meanings: dict[str, set[str]] = defaultdict(set)
    for value, phrases in one.spellings.items():
        for phrase in phrases:
            meanings[fold_text(phrase)].add(known[fold_text(value)])
    return {word: min(values) for word, values in meanings.items() if len(values) == 1} | known
