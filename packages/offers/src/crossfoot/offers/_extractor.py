"""The production extractor: a profile, its fields and its teaching rows, as one object."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from attrs import evolve, frozen

from crossfoot.core import InputError, Model, ModelSource, Profile, load_profile, save_profile

from ._examples import DEFAULT_CHARACTERS, DEFAULT_COUNT, Example, ExampleBank
from ._extract import extract_offers
from ._fields import Field, check_fields, fields_toml, load_fields, phone_fields
from ._prompt import prompt_digest
from ._records import Extraction
from ._teaching import TeachingRow, read_teaching, teaching_lines, teaching_rows

_FIELDS_FILE, _TEACHING_FILE = "fields.toml", "examples.jsonl"


@frozen(kw_only=True)
class OfferOptions:
    """The keys of a profile that only offers knows."""

    examples: int | None = None
    example_size: int = DEFAULT_CHARACTERS
    fixed_examples: int = 0
    fields: str = "phones"
    teaching: str | None = None
    split: bool = True


class OfferExtractor:
    def __init__(
        self,
        profile: Profile,
        model: Model | None,
        *,
        fields: Sequence[Field] | None = None,
        teaching: Iterable[TeachingRow] | None = None,
    ) -> None:
        self.profile, self._model = profile, model
        self.options = options = profile.read_options(OfferOptions)
        if fields is None:
            named = options.fields
            fields = phone_fields() if named == "phones" else load_fields(profile.path(named))
        check_fields(fields, "The fields")
        self.fields = tuple(fields)
        if teaching is None:
            teaching = read_teaching(profile.path(options.teaching)) if options.teaching else ()
        self._rows = teaching_rows(teaching, self.fields)
        count = DEFAULT_COUNT if options.examples is None else options.examples
        self._bank = ExampleBank(self._rows, fields, count=count, characters=options.example_size)
        self.examples = self._bank.examples
        self.usable_rows = len(self.examples)
        self.unusable_rows: dict[str, int] = {}
        self.prompt_digest = prompt_digest(self.fields)

    @classmethod
    def load(cls, path: str | Path, server: ModelSource) -> Self:
        profile = load_profile(path)
        return cls(profile, server.open(profile))

    def __call__(self, message: str) -> Extraction:
        if self._model is None:
            raise InputError("Offers are extracted by a model; name one in the profile.")
        examples = self.examples_for(message)
        found = extract_offers(message, model=self._model, fields=self.fields, examples=examples)
        return evolve(found, examples=tuple(example.id for example in examples))

    def examples_for(self, message: str) -> tuple[Example, ...]:
        return self._bank.choose(message)

    def save(self, folder: Path) -> Path:
        named = {"fields": _FIELDS_FILE, "teaching": _TEACHING_FILE}
        files = {_FIELDS_FILE: fields_toml(self.fields), _TEACHING_FILE: teaching_lines(self._rows)}
        profile = evolve(self.profile, options=self.profile.options | named)
        return save_profile(profile, Path(folder), files)
