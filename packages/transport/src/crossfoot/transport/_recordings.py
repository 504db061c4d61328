"""Calls stored under the hash of the model and the whole request."""

import json
import threading
from pathlib import Path

from attrs import frozen

from crossfoot.core import (
    Cause,
    ChatReply,
    ChatRequest,
    Failure,
    InputError,
    Journal,
    ModelIdentity,
    ModelLimits,
    ServiceError,
    digest,
    structure,
    unstructure,
)

from ._live import LiveModel, limits_for

_FILE = "calls.jsonl"
_LATEST_MODEL = "model"


@frozen(kw_only=True)
class _Setup:
    identity: ModelIdentity
    limits: ModelLimits


@frozen(kw_only=True)
class _Call:
    reply: ChatReply | None = None
    failure: Failure | None = None


def request_key(model: ModelIdentity, limits: ModelLimits, request: ChatRequest) -> str:
    """The hash of all that decides an answer. It holds no path, time or encoder's output."""
    return digest(
        {
            "model": [model.name, model.digest],
            "limits": limits_for(request, limits),
            "messages": [
                [message.role, message.content, [image.key for image in message.images]]
                for message in request.messages
            ],
            # As text, because the order of a schema's properties is the order of the answer.
            "schema": json.dumps(request.schema),
            "sampling": request.sampling,
        }
    )


class RecordedModel:
    """A `Model` that answers from recordings first, and from a live model only if it has one."""

    def __init__(self, journal: Journal, setup: _Setup, live: LiveModel | None) -> None:
        self._journal = journal
        self._live = live
        self._lock = threading.Lock()
        self.name = setup.identity.name
        self.identity = setup.identity
        self.limits = setup.limits
        self.reused_calls = 0

    def chat(self, request: ChatRequest) -> ChatReply:
        key = request_key(self.identity, self.limits, request)
        call = structure(self._journal.get(key) or {}, _Call, _FILE)
        # Without a digest, the same name may stand for other weights today.
        if call.reply and (self._live is None or self.identity.weights_proven):
            with self._lock:
                self.reused_calls += 1
            return call.reply
        if self._live is not None:
            return self._record(key, self._live, request)
        if call.failure:
            raise ServiceError(call.failure.detail, call.failure.cause)
        raise InputError(
            f"The recording has no answer from {self.name} to this request.", Cause.NOT_RECORDED
        )

    def recheck(self) -> None:
        if self._live is not None:
            self._live.recheck()

    def gpu_share(self) -> float | None:
        return None if self._live is None else self._live.gpu_share()

    def _record(self, key: str, live: LiveModel, request: ChatRequest) -> ChatReply:
        try:
            reply = live.chat(request)
            # Otherwise a swapped model's answer would stay on file under the old digest.
            live.recheck()
        except ServiceError as error:
            self._journal.put(key, unstructure(_Call(failure=error.failure)))
            raise
        self._journal.put(key, unstructure(_Call(reply=reply)))
        return reply


class Recordings:
    """A private folder of calls. It serves replay, resuming, and reuse of an unchanged arm."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _FILE
        self._journal = Journal(self._path)

    def record(self, live: LiveModel) -> RecordedModel:
        """Save each call as it arrives. Saved answers are reused, and saved failures are not."""
        setup = _Setup(identity=live.identity, limits=live.limits)
        for key in (_LATEST_MODEL, f"model {live.name}"):
            if self._journal.get(key) != unstructure(setup):
                self._journal.put(key, unstructure(setup))
        return RecordedModel(self._journal, setup, live)

    def replay(self, name: str | None = None) -> RecordedModel:
        """The named model, or else the last one recorded. It never touches the network."""
        setup = self._journal.get(f"model {name}" if name else _LATEST_MODEL)
        if setup is None:
            raise InputError(
                f"{self._path} holds no recording of {name or 'a model'}.", Cause.NOT_RECORDED
            )
        return RecordedModel(self._journal, structure(setup, _Setup, str(self._path)), None)
