"""What a user asked of a run: its design, its arms, and where it is kept."""

from collections import Counter
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from crossfoot.core import InputError, Profile, digest, load_profile
from crossfoot.scoring import DEFAULT_MARGIN, Lineup

if TYPE_CHECKING:
    from ._folder import RunFolder


@frozen(kw_only=True)
class Design:
    """The flags that every evaluation takes. An arm is a model's name or a profile's path."""

    baseline: str | None = None
    candidates: tuple[str, ...] = ()
    repeats: int = 1
    unlabelled: bool = False
    until_decided: bool = False
    seed: int = 0
    margin: float = DEFAULT_MARGIN
    context_size: int | None = None
    output_limit: int | None = None
    backend: str | None = None

    def profile(self, arm: str | None, **options: object) -> Profile:
        return profile_from(
            arm, context_size=self.context_size, output_limit=self.output_limit, **options
        )

    def arms(self, free: str | None, **options: object) -> tuple[Lineup, dict[str, Profile]]:
        """The named arms, after the model-free arm `free`. Each gets `options` over its own."""
        if not (self.baseline and self.candidates):
            raise InputError("Name the arms, with --baseline and at least one --candidate.")
        named = [self.profile(arm, **options) for arm in (self.baseline, *self.candidates)]
        uses = Counter([free, *(profile.name for profile in named)])
        roles = ["baseline", *(f"candidate {n}" for n in range(1, len(named)))]
        names = [
            f"{profile.name} ({role})" if uses[profile.name] > 1 else profile.name
            for profile, role in zip(named, roles, strict=True)
        ]
        profiles = dict(zip(names, named, strict=True))
        if free:
            # The baseline without its model, so that the model is all that differs.
            control = Profile(name=free, options=named[0].options, folder=named[0].folder)
            profiles = {free: control, **profiles}
        return Lineup(free=free, baseline=names[0], candidates=tuple(names[1:])), profiles


@frozen(kw_only=True)
class Session:
    """One run: new, resumed or replayed."""

    suite: str
    run_id: str
    design: Design = Design()
    job: object = None
    """The suite's own flags, as a record."""
    folder: Path | None = None
    """Where the run is written. Without one, nothing is."""
    recording: Path | None = None
    """Where the models' answers are kept, if anywhere."""
    earlier: "RunFolder | None" = None
    """The run that this one resumes or replays."""
    replay_of: str | None = None
    """What is replayed, in words. With this set, nothing is sent anywhere."""
    decides_again: bool = True
    """False makes a replay take the stored decisions, where the folder keeps them."""
    concurrency: int = 1


def profile_from(
    arm: str | None,
    *,
    context_size: int | None = None,
    output_limit: int | None = None,
    **options: object,
) -> Profile:
    """The profile that a flag names, or the model-free one. Other flags win over its file."""
    profile = load_profile(arm) if arm else Profile()
    return evolve(
        profile,
        context_size=context_size or profile.context_size,
        output_limit=output_limit or profile.output_limit,
        options=profile.options | {k: value for k, value in options.items() if value is not None},
    )


def code_digest(package: ModuleType) -> str:
    """A digest of a production package's code and data, which shows when its rules changed."""
    files = Path(package.__path__[0]).rglob("*")
    ours = sorted(path for path in files if path.suffix in (".py", ".toml", ".txt"))
    return digest(b"".join(path.read_bytes() for path in ours))
