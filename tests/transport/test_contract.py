"""What we rely on a server for. It runs on the fake, and with `just test-live` on real servers.

Live runs use OLLAMA_HOST and, if LLAMA_SERVER_HOST is set, that llama-server too. Each needs the
text-only model LIVE_MODEL, which is smollm2:135m unless set.
"""

import json
import os

import attrs
import pytest

from crossfoot.core import Cause, ChatRequest, Image, Message, ModelLimits
from crossfoot.transport import ModelServer, probe
from support.asking import cause_of

LIMITS = ModelLimits(context_tokens=512, output_tokens=60)
QUESTION = ChatRequest(
    messages=(Message(role="user", content="The capital of France, as JSON."),),
    schema={
        "type": "object",
        "properties": {"city": {"enum": ["Paris", "Oslo"]}},
        "required": ["city"],
        "additionalProperties": False,
    },
)
NAME = os.environ.get("LIVE_MODEL", "smollm2:135m")


@pytest.fixture(
    params=["fake", *(pytest.param(real, marks=pytest.mark.live) for real in ("ollama", "openai"))]
)
def server(request, fake_ollama):
    fake_ollama.install(NAME, vision=False)
    fake_ollama.answer = lambda body: '{"city": "Paris", "probe": "yes"}'
    host = {
        "fake": fake_ollama.host,
        "ollama": os.environ.get("OLLAMA_HOST", ""),
        "openai": os.environ.get("LLAMA_SERVER_HOST"),
    }[request.param]
    if host is None:
        pytest.skip("LLAMA_SERVER_HOST is not set")
    with ModelServer(host, backend=request.param.replace("fake", "ollama")) as opened:
        yield opened


def test_an_answer_follows_the_schema_and_is_timed(server):
    model = server.model(NAME, LIMITS)
    reply = model.chat(QUESTION)
    assert json.loads(reply.text)["city"] in ("Paris", "Oslo")
    assert not reply.cut_off
    assert min(reply.usage.prompt_tokens, reply.usage.output_tokens) > 0
    assert 0 < reply.usage.generation_seconds < reply.usage.seconds


def test_identity_is_stable_across_a_call(server):
    model = server.model(NAME, LIMITS)
    model.chat(QUESTION)
    model.recheck()
    assert server.model(NAME).identity == model.identity
    assert len(model.identity.digest) == 64
    assert model.identity.server_version
    assert (model.gpu_share() is not None) == model.identity.weights_proven


def test_a_cut_off_answer_says_so(server):
    assert server.model(NAME, attrs.evolve(LIMITS, output_tokens=2)).chat(QUESTION).cut_off


def test_a_probe_passes(server):
    assert probe(server.model(NAME, LIMITS)).output_tokens > 0


def test_a_long_prompt_fails_instead_of_being_cut(server):
    long = attrs.evolve(QUESTION, messages=(Message(role="user", content="many words " * 6000),))
    assert cause_of(lambda: server.model(NAME, LIMITS).chat(long)) is Cause.CONTEXT_OVERFLOW


def test_the_context_is_the_one_that_the_server_can_give(server):
    assert server.model(NAME, ModelLimits(context_tokens=10**8)).limits.context_tokens < 10**8


def test_an_unknown_model_is_not_installed(server):
    assert cause_of(lambda: server.model("no-such:1b")) is Cause.MODEL_NOT_INSTALLED


def test_a_model_without_vision_is_not_sent_an_image(server):
    look = Message(role="user", content="Look.", images=(Image(key="a", data=b"jpeg"),))
    request = attrs.evolve(QUESTION, messages=(look,))
    assert cause_of(lambda: server.model(NAME, LIMITS).chat(request)) is Cause.NO_VISION
