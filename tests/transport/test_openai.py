import itertools
import json

import httpx
import pytest

from crossfoot.core import ChatRequest, Image, InputError, Message, Profile, ServiceError
from crossfoot.transport import ModelServer, Recordings

REQUEST = ChatRequest(
    messages=(Message(role="user", content="Look.", images=(Image(key="a", data=b"jpeg"),)),),
    schema={"type": "object"},
)


class FakeVllm:
    def __init__(self):
        self.listing = {"id": "big", "owned_by": "vllm", "root": "org/big", "max_model_len": 2048}
        self.answers_as = "big"
        self.said = {"content": "{}"}
        self.routes = {}
        self.chats = []
        self._clock = itertools.count()

    def model(self, **settings):
        transport = httpx.MockTransport(self._handle)
        server = ModelServer(
            "http://10.0.0.2:8000/v1", backend="openai", api_key="key", transport=transport
        )
        return server.open(Profile(model="big", **settings))

    def _handle(self, request):
        assert request.headers["authorization"] == "Bearer key"
        if request.url.path in self.routes:
            return httpx.Response(200, json=self.routes[request.url.path])
        if request.url.path == "/v1/models":
            listing = self.listing | {"created": next(self._clock)}
            return httpx.Response(200, json={"data": [listing]})
        if request.url.path != "/v1/chat/completions":
            return httpx.Response(404, json={"detail": "Not Found"})
        self.chats.append(json.loads(request.content))
        choice = {"message": self.said, "finish_reason": "stop"}
        return httpx.Response(200, json={"model": self.answers_as, "choices": [choice]})


def test_a_request_has_the_nested_schema_and_its_image():
    fake = FakeVllm()
    assert fake.model().chat(REQUEST).text == "{}"
    [body] = fake.chats
    assert body["response_format"]["json_schema"]["schema"] == {"type": "object"}
    assert body["messages"][0]["content"][0]["image_url"]["url"].endswith("base64,anBlZw==")


def test_the_fingerprint_follows_the_model_and_not_the_clock():
    fake = FakeVllm()
    model = fake.model()
    model.recheck()
    assert not model.identity.weights_proven
    assert model.limits.context_tokens == 2048
    fake.listing["root"] = "org/other"
    with pytest.raises(ServiceError, match="changed"):
        model.recheck()


def test_an_answer_from_another_model_is_refused():
    fake = FakeVllm()
    fake.answers_as = "small"
    with pytest.raises(ServiceError, match="Another model"):
        fake.model().chat(REQUEST)


def test_recordings_replay_but_are_never_reused_live(tmp_path):
    fake = FakeVllm()
    for _ in range(2):
        Recordings(tmp_path).record(fake.model()).chat(REQUEST)
    assert Recordings(tmp_path).replay().chat(REQUEST).text == "{}"
    assert len(fake.chats) == 2


def test_ollama_is_not_reached_through_the_api_that_hides_cloud_models():
    fake = FakeVllm()
    fake.listing["owned_by"] = "a-namespace"
    fake.routes["/api/version"] = {"version": "0.24.0"}
    with pytest.raises(InputError, match="--backend ollama"):
        fake.model()


@pytest.mark.parametrize("key", ["reasoning_content", "reasoning"])
def test_an_answer_among_the_thoughts_is_taken(key):
    fake = FakeVllm()
    fake.said = {"content": None, key: "{}"}
    assert fake.model(think=True, thinking_limit=100).chat(REQUEST).text == "{}"
    assert fake.chats[0]["chat_template_kwargs"] == {"enable_thinking": True}
    assert fake.chats[0]["max_tokens"] == 1124


def test_a_router_s_model_is_the_same_loaded_or_not():
    fake = FakeVllm()
    unloaded = fake.listing = {"id": "big", "owned_by": "llamacpp", "status": {"value": "unloaded"}}
    before = fake.model()
    fake.listing = unloaded | {"status": {"value": "loaded"}, "meta": {"n_ctx": 2048}}
    before.recheck()
    after = fake.model()
    fake.listing = unloaded
    after.recheck()
    assert (before.identity, before.limits) == (after.identity, after.limits)
