"""Each arm's model: live, recorded or replayed, and metered for each trial."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property

from attrs import evolve

from crossfoot.core import Cause, ChatReply, ChatRequest, Profile, Sampling, ServiceError, Usage
from crossfoot.transport import LiveModel, ModelServer, RecordedModel, Recordings

from ._session import Session

_MOST_SILENT_CALLS = 3
_SILENCE = (Cause.TIMEOUT, Cause.SERVER_UNREACHABLE)


class Models(ExitStack):
    """Opens the arms' models, and stops asking those that have gone silent."""

    def __init__(self, session: Session, open_server: Callable[[], ModelServer] | None) -> None:
        super().__init__()
        self._session, self._open_server = session, open_server
        # A resumed run starts with the calls that failed, which may be the slow ones.
        self._patience = _MOST_SILENT_CALLS * (2 if session.earlier else 1)
        self._silent_calls = 0
        self.silent: dict[str, Cause] = {}

    def open(self, profile: Profile) -> "ArmModel":
        first = Sampling().seed if profile.seed is None else profile.seed
        seeds = [profile.seed, *range(first + 1, first + self._session.design.repeats)]
        return ArmModel([self._open(evolve(profile, seed=seed)) for seed in seeds], self)

    def note(self, model: str, failure: Cause | None) -> None:
        """Another model still gets one call, since only this one may be too slow."""
        self._silent_calls = self._silent_calls + 1 if failure in _SILENCE else 0
        if failure and self._silent_calls >= self._patience and not self._session.replay_of:
            self.silent[model] = failure

    def _open(self, profile: Profile) -> LiveModel | RecordedModel:
        if self._recordings and self._session.replay_of:
            return self._recordings.replay(profile)
        live = self._server.open(profile)
        return self._recordings.record(live) if self._recordings else live

    @cached_property
    def _server(self) -> ModelServer:
        assert self._open_server is not None
        assert not self._session.replay_of
        return self.enter_context(self._open_server())

    @cached_property
    def _recordings(self) -> Recordings | None:
        return Recordings(self._session.recording) if self._session.recording else None


class _Meter(threading.local):
    repeat = 0
    usage = Usage()
    answer = ""


class ArmModel:
    """One arm's `Model`. It has a seed for each repeat, and keeps what each trial cost."""

    def __init__(self, by_repeat: list[LiveModel | RecordedModel], models: Models) -> None:
        self._by_repeat, self._models = by_repeat, models
        self._meter = _Meter()
        self.first = first = by_repeat[0]
        self.name, self.limits, self.identity = first.name, first.limits, first.identity

    def begin_trial(self, repeat: int) -> None:
        self._meter.repeat, self._meter.usage, self._meter.answer = repeat, Usage(), ""

    @property
    def usage(self) -> Usage:
        return self._meter.usage

    @property
    def last_answer(self) -> str:
        return self._meter.answer

    @property
    def reused_calls(self) -> int:
        return sum(m.reused_calls for m in self._by_repeat if isinstance(m, RecordedModel))

    def chat(self, request: ChatRequest) -> ChatReply:
        if cause := self._models.silent.get(self.name):
            raise ServiceError("Not asked, since the model had gone silent.", cause)
        meter = self._meter
        try:
            reply = self._by_repeat[meter.repeat].chat(request)
        except ServiceError as error:
            meter.usage += Usage(calls=1, seconds=error.seconds)
            self._models.note(self.name, error.cause)
            raise
        meter.usage += reply.usage
        meter.answer = reply.text
        self._models.note(self.name, None)
        return reply
