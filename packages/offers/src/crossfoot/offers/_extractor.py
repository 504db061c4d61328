"""The production extractor: a profile, its fields and its teaching rows, as one object."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from attrs import evolve, frozen

from crossfoot.core import (
    PROFILE_FILE,
    InputError,
    Model,
    ModelLimits,
    ModelSource,
    Profile,
    load_profile,
    save_profile,
)

from ._completing import Completion
from ._conventions import ApprovedItem, Conventions, approved_items, learn_conventions
from ._examples import DEFAULT_CHARACTERS, DEFAULT_COUNT, Example, ExampleBank
from ._extract import MessageReading, check_model, layout_of, unread_lines
from ._fields import Field, check_fields, fields_toml, load_fields, phone_fields
from ._fixed import covering_examples, described_by_example
from ._parts import rows_in_a_part, split_message
from ._prompt import build_prompt
from ._records import Extraction
from ._teaching import TeachingRow, read_teaching, teaching_lines, teaching_rows

_PHONES = "phones"
_FIELDS_FILE, _TEACHING_FILE = "fields.toml", "examples.jsonl"


@frozen(kw_only=True)
class OfferOptions:
    """The keys of a profile that only offers knows."""

    examples: int | None = None
    """The most examples in a prompt. Unless set: the fixed ones, or else two."""
    fixed_examples: int = 0
    """How many of them are the same for every message. The rest are chosen for each."""
    example_size: int = DEFAULT_CHARACTERS
    """The most characters of a prompt's examples, together."""
    fields: str = _PHONES
    teaching: str | None = None
    """A JSON Lines file of approved rows."""
    complete: bool = True
    """False leaves out every value that the model did not give."""
    split: bool = True
    """False sends every message, and shows every teaching row, whole."""

    def __attrs_post_init__(self) -> None:
        if min(self.examples or 0, self.fixed_examples, self.example_size) < 0:
            raise InputError("examples, fixed_examples and example_size cannot be negative.")

    @property
    def most_examples(self) -> int:
        return (self.fixed_examples or DEFAULT_COUNT) if self.examples is None else self.examples


class OfferExtractor:
    """Extracts the items of any message as its profile says. Threads may share it.

    `fields` and `teaching` take the place of the files that the profile names. The teaching rows
    give the examples, and also how answers are checked, even where no example is sent.
    """

    def __init__(
        self,
        profile: Profile,
        model: Model | None,
        *,
        fields: Sequence[Field] | None = None,
        teaching: Iterable[TeachingRow] | None = None,
    ) -> None:
        if not isinstance(profile, Profile):
            raise InputError("Give a Profile, as load_profile does, or call OfferExtractor.load.")
        if model is not None:
            check_model(model)
        self.profile, self._model = profile, model
        self.options = options = profile.read_options(OfferOptions)
        if fields is None:
            named = options.fields
            fields = phone_fields() if named == _PHONES else load_fields(profile.path(named))
        check_fields(fields, "The fields")
        self.fields = tuple(fields)
        if teaching is None:
            teaching = read_teaching(profile.path(options.teaching)) if options.teaching else ()
        self._rows = teaching_rows(teaching, self.fields)

        fixed = min(options.fixed_examples, options.most_examples)
        shown = described_by_example(self.fields, self._approved) if fixed else self.fields
        self._prompt = build_prompt(shown, profile.prompt)
        self._bank = ExampleBank(
            self._rows, shown, characters=options.example_size, split=options.split
        )
        self._fixed = covering_examples(self._bank.examples, fixed, options.example_size)
        output_tokens = profile.output_limit or ModelLimits().output_tokens
        self._part_size = rows_in_a_part(self.fields, output_tokens) if options.split else None

        self.prompt_digest = self._prompt.digest
        self.examples = self._bank.examples
        self.usable_rows = self._bank.usable_rows
        self.unusable_rows = {str(why): n for why, n in sorted(self._bank.unusable_rows.items())}

    @classmethod
    def load(cls, path: str | Path, server: ModelSource) -> Self:
        """From a profile's file, or the folder that it was saved in."""
        profile = load_profile(Path(path, PROFILE_FILE) if Path(path).is_dir() else path)
        if not profile.model:
            raise InputError(f"{path}: offers are extracted by a model, and it names none")
        return cls(profile, server.open(profile))

    def __call__(self, message: str) -> Extraction:
        """Raises `ServiceError` if no part has an answer, or if the model has changed."""
        if self._model is None:
            raise InputError("Offers are extracted by a model; name one in the profile.")
        return MessageReading(
            model=self._model,
            prompt=self._prompt,
            conventions=self._conventions,
            choose=self._choose,
            part_size=self._part_size,
            completion=self._completion if self.options.complete else None,
            withhold=True,
        ).read(message)

    def examples_for(self, message: str) -> tuple[Example, ...]:
        """The examples that the message's first requests hold. It needs no model."""
        parts = split_message(layout_of(message, self._conventions), self._part_size)
        return tuple(dict.fromkeys(one for part in parts for one in self._choose(part.text)))

    def priced_lines(self, message: str) -> tuple[str, ...]:
        """The lines that print a price. It needs no model."""
        return unread_lines(layout_of(message, self._conventions))

    def save(self, folder: str | Path) -> Path:
        """Write the profile, with its prompt, fields and teaching rows, as private files."""
        named = {"fields": _FIELDS_FILE, "teaching": _TEACHING_FILE}
        files = {_FIELDS_FILE: fields_toml(self.fields), _TEACHING_FILE: teaching_lines(self._rows)}
        profile = evolve(self.profile, options=self.profile.options | named)
        return save_profile(profile, Path(folder), files)

    @cached_property
    def _approved(self) -> list[ApprovedItem]:
        return approved_items(self._rows, self.fields)

    @cached_property
    def _conventions(self) -> Conventions:
        return learn_conventions(self._approved, self.fields)

    @cached_property
    def _completion(self) -> Completion:
        return Completion(self._approved, self._conventions)

    def _choose(self, text: str) -> tuple[Example, ...]:
        similar = self._bank.choose(
            text,
            count=self.options.most_examples - len(self._fixed),
            beside=self._fixed,
        )
        return (*self._fixed, *similar)
