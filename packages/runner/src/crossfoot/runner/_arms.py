"""A run's arms, opened: each one's profile, model and production object."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Generic

from attrs import evolve

from crossfoot.core import Cause, Failure, InputError, Profile, ServiceError
from crossfoot.reports import ArmSetup
from crossfoot.scoring import Lineup

from ._models import ArmModel, Models
from ._suite import Input, Output, Production, Suite

IDENTITY_LOST = (Cause.MODEL_CHANGED, Cause.MODEL_NOT_INSTALLED)
_DIGEST_SHOWN = 12


class Arms(Generic[Input, Output]):
    """Until `open` it holds only `setups`, which is enough to score stored decisions."""

    def __init__(
        self, suite: Suite[Input, Any, Output, Any], setups: Mapping[str, ArmSetup] | None = None
    ) -> None:
        self._suite = suite
        self._profiles: Mapping[str, Profile] = {}
        self.setups = dict(setups or {})
        self.models: dict[str, ArmModel] = {}
        self.productions: dict[str, Production[Input, Output]] = {}
        self.missing_model: Failure | None = None
        """With a model missing there can be no advice, so no search or call can matter."""

    def open(self, models: Models) -> Lineup:
        lineup, self._profiles = self._suite.arms()
        for arm, profile in self._profiles.items():
            model = failure = None
            try:
                if profile.model:
                    model = self.models[arm] = models.open(profile)
            except ServiceError as error:
                if self._suite.policy.strict:
                    raise
                self.missing_model = failure = error.failure
            buildable = evolve(profile, model=None) if failure else profile
            self.productions[arm] = production = self._suite.build(arm, buildable, model)
            weights = model.identity.digest.removeprefix("sha256:") if model else ""
            digests = {"prompt": production.prompt_digest, "digest": weights}
            settings = profile.settings() | {k: v[:_DIGEST_SHOWN] for k, v in digests.items()}
            self.setups[arm] = ArmSetup(
                settings={k: v for k, v in settings.items() if v is not False and v != ""},
                identity=model.identity if model else None,
                limits=model.limits if model else None,
                failure=failure,
            )
        return lineup

    @property
    def by_model(self) -> dict[str, str]:
        """One arm for each model, by the model's name."""
        return {model.name: arm for arm, model in self.models.items()}

    def check(self, arm: str) -> None:
        """Recheck the data and the model if the policy is strict, or else note its GPU use."""
        model = self.models.get(arm)
        if self._suite.policy.strict:
            self._suite.recheck(False)
            if model:
                model.first.recheck()
        elif model and (in_gpu := model.first.gpu_share()) is not None:
            self.setups[arm] = evolve(self.setups[arm], gpu_share=in_gpu)

    def check_at_the_end(self) -> dict[str, Failure]:
        """The arms whose models have changed, so that their answers are void."""
        changed = {}
        for name, arm in self.by_model.items():
            try:
                self.models[arm].first.recheck()
            except ServiceError as error:
                if self._suite.policy.strict:
                    raise
                # Each answer's digest was checked as it came, so a server lost since voids none.
                if error.cause in IDENTITY_LOST:
                    changed[name] = error.failure
        for arm, model in self.models.items():
            failure, reused = changed.get(model.name), model.reused_calls
            self.setups[arm] = evolve(self.setups[arm], reused_calls=reused, failure=failure)
        return {arm: changed[m.name] for arm, m in self.models.items() if m.name in changed}

    def save(self, arm: str, folder: Path) -> Path:
        """Write an arm as production loads it, tied to the weights that were measured."""
        if arm not in self.productions:
            raise InputError(f"Cannot save {arm}: this replay could not rebuild it as it was.")
        profile, model = self._profiles[arm], self.models.get(arm)
        if model:
            profile = evolve(model.first.profile, digest=model.identity.digest)
        save = self._suite.build(arm, profile, model).save
        if save is None:
            raise InputError(f"Cannot save {arm}: it is not a profile that production can load.")
        return save(folder)
