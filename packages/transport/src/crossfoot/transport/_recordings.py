"""Calls stored under the hash of the model and the whole request.

A legacy recording is one made before there were profiles. It has one setup for each model's name.
"""

import json
import threading
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from crossfoot.core import (
    Cause,
    ChatReply,
    ChatRequest,
    Failure,
    InputError,
    Journal,
    ModelIdentity,
    ModelLimits,
    Profile,
    ServiceError,
    digest,
    structure,
    unstructure,
)

from ._live import LiveModel, refuse_other_weights
from ._requests import MAX_GROWN_CONTEXT, limits_for, sampling_for

CALLS_FILE = "calls.jsonl"
_LIMIT_KEYS = ("think", "thinking_limit", "context_size", "output_limit")
_STORED_KEYS = ("model", "temperature", "top_p", "top_k", *_LIMIT_KEYS)


@frozen(kw_only=True)
class _ModelSetup:
    """What opening a profile gave, which a replay has no server to ask for."""

    identity: ModelIdentity
    limits: ModelLimits
    notices: tuple[str, ...] = ()
    settings: dict[str, Any] | None = None
    """The profile's `_STORED_KEYS`. None in a legacy recording."""

    def profile(self) -> Profile:
        name = self.identity.name
        return structure({"name": name, "model": name} | (self.settings or {}), Profile, CALLS_FILE)


@frozen(kw_only=True)
class _RecordedCall:
    reply: ChatReply | None = None
    failure: Failure | None = None
    confirmed: bool = True
    """False when the server could not say, after the answer, that the model was still the same."""


class RecordedModel:
    """A `Model` that answers from recordings first, and from a live model only if it has one."""

    def __init__(
        self, journal: Journal, setup: _ModelSetup, profile: Profile, live: LiveModel | None
    ) -> None:
        self._journal = journal
        self._live = live
        self._lock = threading.Lock()
        self.name = setup.identity.name
        self.profile = profile
        self.identity = setup.identity
        self.limits = setup.limits
        self.notices = setup.notices
        self.reused_calls = 0
        legacy = _read_setup(journal, f"model {self.name}")
        self._has_legacy_calls = legacy is not None and _same_size(legacy.limits, self.limits)

    def chat(self, request: ChatRequest) -> ChatReply:
        key = self._key(request, limits_for(request, self.profile, self.limits))
        call = self._read_call(key) or self._legacy_call(request) or _RecordedCall()
        if call.reply and (self._live is None or self._is_reusable(call, call.reply)):
            with self._lock:
                self.reused_calls += 1
            return call.reply
        if self._live is not None:
            return self._record(key, self._live, request)
        if call.failure:
            raise ServiceError(call.failure.detail, call.failure.cause, call.failure.seconds)
        raise InputError(
            f"The recording has no answer from {self.name} to this request.", Cause.NOT_RECORDED
        )

    def recheck(self) -> None:
        if self._live is not None:
            self._live.recheck()

    def gpu_share(self) -> float | None:
        return None if self._live is None else self._live.gpu_share()

    def _key(self, request: ChatRequest, limits: ModelLimits) -> str:
        """The hash of all that decides an answer. It holds no path, time or encoder's output."""
        sizes = {"context_tokens": limits.context_tokens, "output_tokens": limits.output_tokens}
        if limits.thinking_tokens:
            sizes["thinking_tokens"] = limits.thinking_tokens
        return digest(
            {
                "model": [self.name, self.identity.digest],
                "limits": sizes,
                "messages": [
                    [message.role, message.content, [image.key for image in message.images]]
                    for message in request.messages
                ],
                # As text, because the order of a schema's properties is the order of the answer.
                "schema": json.dumps(request.schema),
                "sampling": sampling_for(request, self.profile),
            }
        )

    def _read_call(self, key: str) -> _RecordedCall | None:
        stored = self._journal.get(key)
        return None if stored is None else structure(stored, _RecordedCall, CALLS_FILE)

    def _legacy_call(self, request: ChatRequest) -> _RecordedCall | None:
        """A legacy call's context was fixed, and the output limit only lowered its own."""
        if not self._has_legacy_calls:
            return None
        output = min(request.output_tokens or self.limits.output_tokens, self.limits.output_tokens)
        call = self._read_call(self._key(request, evolve(self.limits, output_tokens=output)))
        # Live, an answer that the smaller limits cut off is worth asking for again.
        return None if self._live and call and call.reply and call.reply.cut_off else call

    def _is_reusable(self, call: _RecordedCall, reply: ChatReply) -> bool:
        # Without a digest, the same name may stand for other weights today. A legacy
        # recording holds no text where a model put its answer among its thoughts.
        lost = self._has_legacy_calls and not reply.text
        return self.identity.weights_proven and call.confirmed and not lost

    def _record(self, key: str, live: LiveModel, request: ChatRequest) -> ChatReply:
        try:
            # Checked, or a swapped model's answer would stay on file under the old digest.
            reply, confirmed = live.checked_chat(request)
        except ServiceError as error:
            self._journal.put(key, unstructure(_RecordedCall(failure=error.failure)))
            raise
        self._journal.put(key, unstructure(_RecordedCall(reply=reply, confirmed=confirmed)))
        return reply


class Recordings:
    """A private folder of calls. It serves replay, resuming, and reuse of an unchanged arm."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / CALLS_FILE
        self._journal = Journal(self._path)

    def record(self, live: LiveModel) -> RecordedModel:
        """Save each call as it arrives. Saved answers are reused, and saved failures are not."""
        settings = {key: getattr(live.profile, key) for key in _STORED_KEYS} | {"model": live.name}
        setup = _ModelSetup(
            identity=live.identity, limits=live.limits, notices=live.notices, settings=settings
        )
        stored = json.loads(json.dumps(unstructure(setup)))
        for key in ("latest", f"latest {live.name}", _setup_key(live.name, live.profile)):
            if self._journal.get(key) != stored:
                self._journal.put(key, stored)
        return RecordedModel(self._journal, setup, live.profile, live)

    def replay(self, profile: Profile | str | None = None) -> RecordedModel:
        """A profile's or a name's model, or else the last one. It never touches the network.

        Limits that the profile leaves unset are taken from the recording.
        """
        if not isinstance(profile, Profile):
            profile = Profile(model=profile)
        if profile.model is None:
            profile = evolve(self.last_profile(), seed=profile.seed)
        name = (profile.model or "").strip()
        for key in (_setup_key(name, profile), f"latest {name}", f"model {name}"):
            if (setup := _read_setup(self._journal, key)) and _can_replay(setup, profile):
                refuse_other_weights(profile, setup.identity.digest)
                profile = evolve(profile, output_limit=setup.profile().output_limit)
                return RecordedModel(self._journal, _with_room_for_images(setup), profile, None)
        raise InputError(
            f"{self._path} holds no recording of {name} with these settings.", Cause.NOT_RECORDED
        )

    @property
    def lacks_profiles(self) -> bool:
        """Whether every call in it was recorded before there were profiles."""
        return self._journal.get("latest") is None

    def last_profile(self) -> Profile:
        """The model that was recorded last, with its sampling and limits, but no seed or prompt."""
        setup = _read_setup(self._journal, "latest") or _read_setup(self._journal, "model")
        if setup is None:
            raise InputError(f"{self._path} holds no recording of a model.", Cause.NOT_RECORDED)
        return setup.profile()


def _read_setup(journal: Journal, key: str) -> _ModelSetup | None:
    stored = journal.get(key)
    return None if stored is None else structure(stored, _ModelSetup, CALLS_FILE)


def _setup_key(name: str, profile: Profile) -> str:
    return f"setup {name} {json.dumps([getattr(profile, key) for key in _LIMIT_KEYS])}"


def _same_size(one: ModelLimits, other: ModelLimits) -> bool:
    return evolve(one, max_context_tokens=None) == evolve(other, max_context_tokens=None)


def _can_replay(setup: _ModelSetup, profile: Profile) -> bool:
    recorded = setup.profile()
    if setup.settings is None:
        # The stored context may be the model's largest, to which a larger one was clamped.
        context = max(setup.limits.context_tokens, profile.context_size or 0)
        recorded = evolve(recorded, context_size=context, output_limit=setup.limits.output_tokens)
    return all(getattr(profile, key) in (None, getattr(recorded, key)) for key in _LIMIT_KEYS)


def _with_room_for_images(setup: _ModelSetup) -> _ModelSetup:
    """A legacy recording's evidence was packed with no regard to an image's size."""
    if setup.settings is not None:
        return setup
    largest = max(MAX_GROWN_CONTEXT, setup.limits.context_tokens)
    return evolve(setup, limits=evolve(setup.limits, max_context_tokens=largest))
