"""The production object: a profile's model, prompt, rules and known lines, ready to call."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Self

from attrs import evolve, frozen

from crossfoot.core import (
    MIB,
    Image,
    InputError,
    ItemEvidence,
    Model,
    ModelSource,
    Profile,
    Search,
    load_profile,
    read_text,
    save_profile,
)

from ._collaborate import collaborate_item, identify_line, paired_item
from ._identification import Identification
from ._identity import prompt_digest
from ._known import read_known
from ._rules import load_rules

_SAVED_AS = {"known": "known.csv", "rules": "rules.toml"}


class Workflow(StrEnum):
    COLLABORATION = "collaboration"
    PAIRED = "paired"


@frozen(kw_only=True)
class IdentifierOptions:
    """The keys that a profile may hold for receipts, besides the model's."""

    decides: bool = False
    """Whether the model's pick settles a doubtful line whose printed words its title explains."""
    suggests: bool = True
    """Whether the model is asked to pick for a doubtful line even when it does not decide."""
    known: str | None = None
    """The path of a file of confirmed lines."""
    rules: str | None = None
    """The path of a file of more retailers and categories."""
    workflow: Workflow = Workflow.COLLABORATION
    text_only: bool = False
    crop: bool = False
    """Whether the caller is to pass an image of the line, and not of its page."""

    @property
    def sends_images(self) -> bool:
        return self.workflow is Workflow.COLLABORATION and not self.text_only


class ProductIdentifier:
    """Identifies receipt lines as a profile says. Threads may share one."""

    def __init__(self, profile: Profile, model: Model | None = None) -> None:
        if not isinstance(profile, Profile):
            raise InputError("profile must be a Profile; for a file, use ProductIdentifier.load.")
        if model is not None and not hasattr(model, "chat"):
            raise InputError("model must be one that a server opened: server.open(profile).")
        if profile.model and model is None:
            raise InputError(f"The profile {profile.name} names a model, so it needs a server.")
        self.profile = profile
        options = (
            profile.read_options(IdentifierOptions) if profile.options else IdentifierOptions()
        )
        self.options = options
        self.rules = load_rules(profile.path(options.rules) if options.rules else None)
        self.known = read_known(profile.path(options.known)) if options.known else None
        # Kept, so that `save` writes the rules that were used even if their file has changed.
        self._rules_text = options.rules and read_text(profile.path(options.rules), limit=MIB)
        self._models = [model] if model else []

    @classmethod
    def load(cls, path: str | Path, server: ModelSource | None = None) -> Self:
        """Build one from a profile's file. Only a profile that names a model needs `server`."""
        profile = load_profile(path)
        return cls(profile, server.open(profile) if server and profile.model else None)

    @property
    def digest(self) -> str:
        """Changes when a prompt, an answer's schema or the default sampling does."""
        return prompt_digest(self.profile.prompt)

    def __call__(
        self,
        evidence: ItemEvidence,
        *,
        search: Search,
        images: Sequence[Image] = (),
        as_unseen: bool = False,
    ) -> Identification:
        """Identify a receipt's line. `as_unseen` leaves out every confirmation of that line."""
        known, prompt = self.known, self.profile.prompt
        if known and as_unseen and isinstance(evidence, ItemEvidence):
            known = known.without([evidence.name, *(reading.text for reading in evidence.readings)])
        if self.options.workflow is Workflow.PAIRED:
            return paired_item(
                evidence,
                search=search,
                models=self._models,
                rules=self.rules,
                known=known,
                prompt=prompt,
            )
        return collaborate_item(
            evidence,
            search=search,
            models=self._models,
            images=images if self.options.sends_images else (),
            rules=self.rules,
            known=known,
            decides=self.options.decides,
            suggests=self.options.suggests,
            prompt=prompt,
        )

    def identify_line(self, line: str, *, search: Search) -> Identification:
        """Identify bare text in a catalogue, with no shop or receipt to check."""
        return identify_line(
            line,
            search=search,
            models=self._models,
            rules=self.rules,
            known=self.known,
            decides=self.options.decides,
            suggests=self.options.suggests,
            prompt=self.profile.prompt,
        )

    def save(self, folder: Path) -> Path:
        """Write a private `profile.toml` with its prompt, rules and known lines beside it."""
        texts = {
            "known": None if self.known is None else self.known.to_csv(),
            "rules": self._rules_text,
        }
        kept = {option: text for option, text in texts.items() if text is not None}
        options = self.profile.options | {option: _SAVED_AS[option] for option in kept}
        files = {_SAVED_AS[option]: text for option, text in kept.items()}
        return save_profile(evolve(self.profile, options=options), folder, files)
