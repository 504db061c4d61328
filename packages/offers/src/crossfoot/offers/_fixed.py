"""Examples that are the same for every message, so that the server reads them only once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from attrs import evolve

from crossfoot.core import parse_json

from ._conventions import ApprovedItem
from ._examples import Example
from ._fields import Field, FieldType
from ._vocabulary import tokens

_TYPICAL_VALUES = 5
_MOST_CANDIDATES = 500
_CHARACTERS_OF_A_TURN = 100


def described_by_example(fields: Sequence[Field], items: Sequence[ApprovedItem]) -> list[Field]:
    """The fields in the order in which they are printed, with typical values where no hint is.

    A server holds a model to the schema's order, and copying from left to right is easiest.
    """
    ranks: dict[str, list[float]] = defaultdict(list)
    for item in items:
        printed = sorted(item.spans, key=lambda name: item.spans[name].start)
        for rank, name in enumerate(printed):
            ranks[name].append(rank / max(len(printed) - 1, 1))
    ordered = sorted(fields, key=lambda one: fmean(ranks[one.name] or [1]))
    return [_with_typical_values(one, items) for one in ordered]


def covering_examples(examples: Sequence[Example], count: int, characters: int) -> list[Example]:
    """Those that between them show most of the fields, of the common words, and of the shapes."""
    candidates = examples[:: len(examples) // _MOST_CANDIDATES + 1]
    traits = {example: _traits(example) for example in candidates}
    holders = Counter(trait for own in traits.values() for trait in own)
    # A word is worth the rows that print it. A field or a shape is wanted however rare it is.
    worth = {t: n - 1.0 if t[0] == "word" else len(candidates) / 2 for t, n in holders.items()}
    chosen: list[Example] = []
    while len(chosen) < count and (fitting := [one for one in traits if one.size <= characters]):
        best = max(
            fitting,
            key=lambda one: sum(worth[t] for t in traits[one]) / (one.size + _CHARACTERS_OF_A_TURN),
        )
        for trait in traits.pop(best):
            worth[trait] /= 4 if trait[0] == "word" else 2
        chosen.append(best)
        characters -= best.size
    return chosen[::-1]


def _traits(example: Example) -> list[tuple[str, str]]:
    """In a fixed order, so that sums of their worth come out the same on every run."""
    items = parse_json(example.answer, "")["items"]
    traits = {("word", word) for word in tokens(example.excerpt) if word.isalpha()}
    traits |= {("field", name) for item in items for name in item}
    traits |= {("items", str(min(len(items), 2)))}
    return sorted(traits)


def _with_typical_values(one: Field, items: Sequence[ApprovedItem]) -> Field:
    counts = Counter(str(item.values[one.name]) for item in items if one.name in item.values)
    if one.hint or one.values or one.type is not FieldType.TEXT or not counts:
        return one
    typical = "; ".join(value for value, _ in counts.most_common(_TYPICAL_VALUES))
    return evolve(one, hint=f"such as {typical}")
