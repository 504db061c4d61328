"""A model on a real server, whichever protocol the server speaks."""

import time

from attrs import evolve

from crossfoot.core import Cause, ChatReply, ChatRequest, InputError, Profile, ServiceError

from ._backend import Backend
from ._requests import limits_for, limits_of, sampling_for

_DIGEST_SHOWN = 12


class LiveModel:
    """A `Model` that applies a profile to each request. Threads may share it.

    `notices` says, in fixed text, what is done about thinking although the profile did not ask.
    """

    def __init__(self, backend: Backend, name: str, profile: Profile) -> None:
        self._backend = backend
        self._served = served = backend.describe(name)
        self._changed = False
        self._context_tokens = 0
        self.name = name
        self.profile = profile
        self.identity = served.identity
        refuse_other_weights(profile, self.identity.digest)
        if profile.think and served.can_think is False:
            raise InputError(f"{name} cannot think.", Cause.NO_THINKING)
        thinks = profile.think or served.must_think
        self.limits = limits_of(profile, served.largest_context, thinks=thinks)
        self.notices = (served.notice,) if served.notice and not profile.think else ()

    def chat(self, request: ChatRequest) -> ChatReply:
        """Ask once. If the profile holds a digest, each answer is checked against it."""
        return self.checked_chat(request)[0] if self.profile.digest else self._ask(request)

    def checked_chat(self, request: ChatRequest) -> tuple[ChatReply, bool]:
        """The answer, and whether the server then confirmed the model. A swap raises."""
        reply = self._ask(request)
        try:
            self.recheck()
        except ServiceError as error:
            if error.cause is not Cause.MODEL_CHANGED:
                return reply, False
            error.seconds = reply.usage.seconds
            raise
        return reply, True

    def recheck(self) -> None:
        """Raise `ServiceError` unless the model is the one that was opened."""
        if self._changed or not self._backend.still_serves(self.identity):
            # Without a digest, answers go unchecked, so putting the model back proves nothing.
            self._changed = self.profile.digest is None
            raise ServiceError(
                f"{self.name} changed: another model answers under that name.", Cause.MODEL_CHANGED
            )

    def gpu_share(self) -> float | None:
        """The fraction of the loaded model that is in GPU memory, if the server says."""
        try:
            return self._backend.gpu_share(self.name)
        except ServiceError:
            return None

    def _ask(self, request: ChatRequest) -> ChatReply:
        if self._changed:
            self.recheck()
        if self.identity.vision is False and any(message.images for message in request.messages):
            # Ollama would answer 200, with an invented description.
            raise ServiceError(f"{self.name} cannot see images.", Cause.NO_VISION)
        limits = limits_for(request, self.profile, self.limits)
        # The context never shrinks, since each change makes Ollama load the model again.
        self._context_tokens = context = max(self._context_tokens, limits.context_tokens)
        request = evolve(request, sampling=sampling_for(request, self.profile))
        started = time.perf_counter()
        try:
            reply = self._backend.chat(
                self._served, request, evolve(limits, context_tokens=context)
            )
        except ServiceError as error:
            error.seconds = time.perf_counter() - started
            raise
        return evolve(reply, usage=evolve(reply.usage, seconds=time.perf_counter() - started))


def refuse_other_weights(profile: Profile, digest: str) -> None:
    """A profile may hold the whole digest, or its start, as `ollama list` prints it."""
    measured = (profile.digest or "").strip().lower().removeprefix("sha256:")
    if not digest.removeprefix("sha256:").startswith(measured):
        raise ServiceError(
            f"{profile.model} changed: the profile was measured with the digest "
            f"{measured[:_DIGEST_SHOWN]}, but the model under that name has "
            f"{digest[:_DIGEST_SHOWN]}.",
            Cause.MODEL_CHANGED,
        )
