"""One question to a model, with its one retry."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from attrs import evolve, frozen

from crossfoot.core import (
    Cause,
    ChatRequest,
    Failure,
    Image,
    InputError,
    Message,
    Model,
    Sampling,
    ServiceError,
    Usage,
    parse_json,
    structure,
)

from ._data import data_file
from ._identification import ModelAttempt, Stage

T = TypeVar("T")

COLLABORATION_PROMPT = "collaboration"

_RETRY_OUTPUT_FACTOR = 4
_MAX_ECHO = 400


@frozen(kw_only=True)
class Form:
    """How a question is put, apart from its facts."""

    prompt_file: str
    """The stages of a workflow share one, so that the server works through it only once."""
    properties: dict[str, Any]
    """The JSON schema of each of the answer's keys."""
    output_tokens: int
    sampling: Sampling = Sampling()

    def request(
        self,
        stage: Stage,
        facts: Mapping[str, object],
        instructions: str | None,
        images: tuple[Image, ...] = (),
    ) -> ChatRequest:
        content = json.dumps({"task": stage, **facts}, ensure_ascii=False, separators=(",", ":"))
        schema = {
            "type": "object",
            "properties": self.properties,
            "required": list(self.properties),
            "additionalProperties": False,
        }
        return ChatRequest(
            messages=(
                *preamble(self.prompt_file, instructions),
                Message(role="user", content=content, images=images),
            ),
            schema=schema,
            sampling=self.sampling,
            output_tokens=self.output_tokens,
        )


class Interview:
    """The calls made to one model about one line."""

    def __init__(self, model: Model, instructions: str | None) -> None:
        self.model = model
        self.instructions = instructions
        self.attempts: list[ModelAttempt] = []

    @property
    def failure(self) -> Failure | None:
        return self.attempts[-1].failure if self.attempts else None

    def ask(
        self,
        stage: Stage,
        request: ChatRequest,
        kind: type[T],
        *,
        problem: Callable[[T], str | None],
        needs_full_words: Callable[[T], bool] = lambda _: False,
    ) -> T | None:
        """The answer, in at most two calls, or None with the reason in `failure`."""
        answer = self._attempt(stage, request, kind, problem)
        failure = self.failure
        if answer is not None and needs_full_words(answer):
            stage, remark = Stage.FULL_WORD_RETRY, data_file("retries")["full_words"]
        elif failure and failure.cause is Cause.OUTPUT_CUT_OFF:
            remark = data_file("retries")["cut_off"]
            request = evolve(
                request, output_tokens=(request.output_tokens or 0) * _RETRY_OUTPUT_FACTOR
            )
        elif failure and failure.cause is Cause.INVALID_OUTPUT:
            remark = data_file("retries")["invalid"].format(problem=failure.detail)
        else:
            return answer
        follow_up = (
            Message(role="assistant", content=self.attempts[-1].answer[:_MAX_ECHO]),
            Message(role="user", content=remark),
        )
        retry = evolve(request, messages=request.messages + follow_up)
        return self._attempt(stage, retry, kind, problem)

    def _attempt(
        self, stage: Stage, request: ChatRequest, kind: type[T], problem: Callable[[T], str | None]
    ) -> T | None:
        text, usage, answer, failure = "", Usage(calls=1), None, None
        try:
            reply = self.model.chat(request)
            text, usage = reply.text, reply.usage
            if reply.cut_off:
                raise ServiceError("the answer was cut off", Cause.OUTPUT_CUT_OFF)
            answer = _parse(text, kind, problem)
        except ServiceError as error:
            failure = error.failure
            usage = evolve(usage, seconds=usage.seconds or failure.seconds)
        self.attempts.append(
            ModelAttempt(
                stage=stage, model=self.model.name, answer=text, usage=usage, failure=failure
            )
        )
        return answer


def _parse(text: str, kind: type[T], problem: Callable[[T], str | None]) -> T:
    try:
        answer = structure(parse_json(text, ""), kind, "")
    except InputError:
        # Fixed words, because they enter the retry, and a library's may change with its version.
        raise ServiceError("it is not JSON of the form asked for", Cause.INVALID_OUTPUT) from None
    if detail := problem(answer):
        raise ServiceError(detail, Cause.INVALID_OUTPUT)
    return answer


def preamble(prompt_file: str, instructions: str | None) -> tuple[Message, ...]:
    """The instructions, a user's or else the bundled ones, and then the worked examples."""
    prompt = data_file(prompt_file)
    messages = [Message(role="system", content=instructions or prompt["instructions"])]
    for example in prompt["examples"]:
        messages.append(Message(role="user", content=example["question"]))
        messages.append(Message(role="assistant", content=example["answer"]))
    return tuple(messages)
