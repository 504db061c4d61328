"""Profiles: what a model is asked, and how. Production loads one; an evaluation varies it."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar

from attrs import asdict, field, fields_dict, frozen

from ._convert import structure
from ._errors import InputError
from ._files import MIB, read_text, read_toml, write_private
from ._models import Model

T = TypeVar("T")

PROFILE_FILE = "profile.toml"
_PROMPT_FILE = "prompt.txt"
_SAVED_WITH = "# Saved by Crossfoot. Saving here again replaces: "
_NOT_KEYS = ("name", "folder", "options")
_RANGES = {
    "temperature": (0, 2),
    "top_p": (0, 1),
    "top_k": (0, math.inf),
    "seed": (0, 2**31 - 1),
    "context_size": (256, math.inf),
    "output_limit": (1, math.inf),
    "thinking_limit": (1, math.inf),
}


@frozen(kw_only=True)
class Profile:
    """A model and how it is asked. A setting left as None keeps the production code's default."""

    name: str = field(default="", eq=False)
    model: str | None = None
    """None is the model-free arm: search alone, or rules alone."""
    digest: str | None = None
    """The weights that were measured. Another model under the same name is then refused."""
    think: bool = False
    thinking_limit: int | None = None
    """Tokens for thinking, on top of the answer's."""
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    seed: int | None = None
    context_size: int | None = None
    output_limit: int | None = None
    prompt: str | None = field(default=None, repr=False)
    """The text that replaces the bundled instructions."""
    options: dict[str, Any] = field(factory=dict, hash=False)
    """The keys that only one production package knows. It reads them with `read_options`."""
    folder: str = field(default=".", eq=False)
    """What the paths among the options are relative to."""

    def __attrs_post_init__(self) -> None:
        for key, (lowest, highest) in _RANGES.items():
            if (value := getattr(self, key)) is not None and not lowest <= value <= highest:
                bounds = f"at least {lowest}" if highest == math.inf else f"{lowest} to {highest}"
                raise InputError(f"The profile {self.name}: {key} must be {bounds}.")

    def read_options(self, kind: type[T]) -> T:
        """The options as a package's own record. A key that it lacks is an error."""
        return structure(self.options, kind, f"The profile {self.name}")

    def path(self, option: str) -> Path:
        return Path(self.folder, Path(option).expanduser())

    def settings(self) -> dict[str, Any]:
        """Each key that is set, as a profile's file spells it, with the prompt as its text."""
        own = asdict(self, filter=lambda key, value: key.name not in _NOT_KEYS)
        return {key: value for key, value in (own | self.options).items() if value is not None}


class ModelSource(Protocol):
    def open(self, profile: Profile) -> Model:
        """The profile's model, which applies its sampling, thinking and limits to each request."""


def load_profile(arm: str | Path) -> Profile:
    """Read a path that ends in `.toml`. Any other text is a model's name, with default settings."""
    if isinstance(arm, str) and not arm.strip().lower().endswith(".toml"):
        return Profile(name=arm.strip(), model=arm.strip())
    path = Path(str(arm).strip()).expanduser()
    keys = read_toml(path)
    own = {key: keys.pop(key) for key in fields_dict(Profile).keys() & keys.keys() - {*_NOT_KEYS}}
    if isinstance(own.get("prompt"), str):
        own["prompt"] = read_text(path.parent / own["prompt"], limit=MIB)
        if not own["prompt"].strip():
            raise InputError(f"{path}: its prompt file is empty")
    where = {"name": path.stem, "folder": str(path.absolute().parent)}
    return structure(own | where | {"options": keys}, Profile, str(path))


def save_profile(profile: Profile, folder: Path, files: Mapping[str, str | bytes]) -> Path:
    """Write a private `profile.toml`, with its prompt and the `files` that its options name."""
    import tomli_w

    keys = profile.settings()
    if profile.prompt is not None:
        files = {**files, _PROMPT_FILE: profile.prompt}
        keys["prompt"] = _PROMPT_FILE
    path = folder / PROFILE_FILE
    heading = read_text(path, limit=MIB).partition("\n")[0] if path.exists() else ""
    ours = heading.removeprefix(_SAVED_WITH).split() if heading.startswith(_SAVED_WITH) else []
    for name in (PROFILE_FILE, *files):
        if name not in ours and (folder / name).exists():
            raise InputError(
                f"{folder / name} is no saved profile's, and would be lost. Name a new folder."
            )
    heading = _SAVED_WITH + " ".join(sorted({PROFILE_FILE, *files, *ours}))
    # The profile comes last, so that it never names a file that is not there yet.
    for name, content in {**files, PROFILE_FILE: f"{heading}\n{tomli_w.dumps(keys)}"}.items():
        write_private(folder / name, content)
    return path
