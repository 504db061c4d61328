"""What a profile makes of a request: its sampling, its output limit and a context that fits."""

import re
from functools import lru_cache

from attrs import evolve, fields_dict

from crossfoot.core import ChatRequest, ModelLimits, Profile, Sampling

_DEFAULT = ModelLimits()
_THINKING_TOKENS = 4096
MAX_GROWN_CONTEXT = 32768
"""A larger context can push a model out of GPU memory, so it takes an explicit `context_size`."""
_TOKENS_A_MESSAGE = 8
_TOKEN = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|\S|\s{2,}|\n")
"""Errs high for prose. Tokenizers split capitals finely, and take digits one by one."""


def limits_of(profile: Profile, largest_context: int | None, *, thinks: bool) -> ModelLimits:
    """The profile's limits within the model's own, since a server clamps a larger one silently."""
    wanted = profile.context_size or MAX_GROWN_CONTEXT
    largest = min(wanted, largest_context or wanted)
    return ModelLimits(
        context_tokens=largest if profile.context_size else min(_DEFAULT.context_tokens, largest),
        max_context_tokens=None if profile.context_size else largest,
        output_tokens=profile.output_limit or _DEFAULT.output_tokens,
        thinking_tokens=(profile.thinking_limit or _THINKING_TOKENS) if thinks else 0,
    )


def sampling_for(request: ChatRequest, profile: Profile) -> Sampling:
    given = {key: getattr(profile, key) for key in fields_dict(Sampling)}
    return evolve(request.sampling, **{k: value for k, value in given.items() if value is not None})


def limits_for(request: ChatRequest, profile: Profile, limits: ModelLimits) -> ModelLimits:
    """The limits of one request. A context that may grow is doubled until the request fits."""
    output = profile.output_limit or request.output_tokens or limits.output_tokens
    context = limits.context_tokens
    if largest := limits.max_context_tokens:
        needed = _prompt_tokens(request) + output + limits.thinking_tokens
        while context < min(needed, largest):
            context = min(2 * context, largest)
    return evolve(limits, context_tokens=context, output_tokens=output)


def _prompt_tokens(request: ChatRequest) -> int:
    return sum(
        _TOKENS_A_MESSAGE
        + _text_tokens(message.content)
        + sum(image.tokens for image in message.images)
        for message in request.messages
    )


@lru_cache(maxsize=16)  # The instructions come with every request.
def _text_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))
