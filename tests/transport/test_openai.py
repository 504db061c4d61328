import itertools
import json

import httpx
import pytest

from crossfoot.core import ChatRequest, Image, InputError, Message, ServiceError
from crossfoot.transport import ModelServer, Recordings

REQUEST = ChatRequest(
    messages=(Message(role="user", content="Look.", images=(Image(key="a", data=b"jpeg"),)),),
    schema={"type": "object"},
)


class FakeVllm:
    def __init__(self):
        self.listing = {"id": "big", "owned_by": "vllm", "root": "org/big", "max_model_len": 2048}
        self.answers_as = "big"
        self.chats = []
        self._clock = itertools.count()

    def model(self):
        transport = httpx.MockTransport(self._handle)
        server = ModelServer(
            "http://10.0.0.2:8000/v1", backend="openai", api_key="key", transport=transport
        )
        return server.model("big")

    def _handle(self, request):
        assert request.headers["authorization"] == "Bearer key"
        if request.url.path == "/v1/models":
            listing = self.listing | {"created": next(self._clock)}
            return httpx.Response(200, json={"data": [listing]})
        if request.url.path != "/v1/chat/completions":
            return httpx.Response(404, json={"detail": "Not Found"})
        self.chats.append(json.loads(request.content))
        choice = {"message": {"content": "{}"}, "finish_reason": "stop"}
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
    fake.listing["owned_by"] = "library"
    with pytest.raises(InputError, match="--backend ollama"):
        fake.model()
