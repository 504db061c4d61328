import threading
import time

import attrs
import pytest

from crossfoot.core import (
    Cause,
    Image,
    InputError,
    ModelLimits,
    Sampling,
    ServiceError,
)
from crossfoot.transport import ModelServer, Recordings
from support.asking import ask, cause_of
from support.fake_ollama import FakeOllama


def test_a_request_forbids_cutting_streaming_and_remote_models(server, fake_ollama):
    server.model("fake:1b").chat(ask(images=(Image(key="a", data=b"jpeg"),)))
    [body] = fake_ollama.chats
    assert body["model"] == "fake:1b:local"
    assert [body[key] for key in ("stream", "think", "truncate", "shift")] == [False] * 4
    assert body["options"] == {
        "temperature": 0,
        "seed": 42,
        "num_ctx": 4096,
        "num_predict": 1024,
        "repeat_penalty": 1,
        "presence_penalty": 0,
        "frequency_penalty": 0,
    }
    assert body["messages"][0]["images"] == ["anBlZw=="]


def test_an_older_server_gets_the_plain_name_with_its_tag(server, fake_ollama):
    fake_ollama.version = "0.17.5"
    fake_ollama.install("plain:latest")
    server.model("plain").chat(ask())
    assert fake_ollama.chats[0]["model"] == "plain:latest"


@pytest.mark.parametrize("name", ["big:cloud", "big:120b-CLOUD", "team/big:7b:cloud"])
def test_a_cloud_name_is_refused_before_any_request(server, fake_ollama, name):
    assert cause_of(lambda: server.model(name)) is Cause.CLOUD_MODEL
    assert fake_ollama.requests == []


def test_a_remote_model_under_an_innocent_name_is_refused(server, fake_ollama):
    model = server.model("fake:1b")
    fake_ollama.install("fake:1b", remote_host="https://models.example")
    assert cause_of(model.recheck) is Cause.CLOUD_MODEL
    assert cause_of(lambda: server.model("fake:1b")) is Cause.CLOUD_MODEL


def test_neither_a_redirect_nor_a_proxy_is_followed(fake_ollama, monkeypatch):
    with FakeOllama() as elsewhere:
        for variable in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(variable, f"http://{elsewhere.host}")
        fake_ollama.routes["/api/chat"] = lambda handler: handler.send_json(
            307, {}, Location=f"http://{elsewhere.host}/api/chat"
        )
        with ModelServer(fake_ollama.host) as server:
            model = server.model("fake:1b")
            assert cause_of(lambda: model.chat(ask())) is Cause.DESTINATION_REFUSED
    assert elsewhere.requests == []


def test_a_model_that_changed_stays_changed(server, fake_ollama):
    model = server.model("fake:1b")
    fake_ollama.install("fake:1b", digest="other")
    assert cause_of(model.recheck) is Cause.MODEL_CHANGED
    fake_ollama.install("fake:1b")
    assert cause_of(lambda: model.chat(ask())) is Cause.MODEL_CHANGED


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((503, {"error": "server busy"}), Cause.SERVER_ERROR),
        ((200, ["not", "an", "object"]), Cause.SERVER_ERROR),
        ({"message": {"content": 5}}, Cause.SERVER_ERROR),
        ({"prompt_eval_count": 4096}, Cause.CONTEXT_OVERFLOW),
        ({"done_reason": "length", "prompt_eval_count": 4091}, Cause.CONTEXT_OVERFLOW),
        ("x" * 9_000_000, Cause.REPLY_TOO_LARGE),
    ],
    ids=range(6),
)
def test_a_bad_reply_is_one_failure_with_no_retry(server, fake_ollama, answer, cause):
    fake_ollama.answer = lambda body: answer
    assert cause_of(lambda: server.model("fake:1b").chat(ask())) is cause
    assert len(fake_ollama.chats) == 1


@pytest.mark.parametrize(
    "opening", [None, b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"]
)
def test_a_server_that_hangs_or_trickles_times_out(fake_ollama, opening):
    over = threading.Event()

    def stall(handler):
        handler.wfile.write(opening or b"")
        while not over.is_set():
            handler.wfile.write(b"x" if opening else b"")
            time.sleep(0.02)

    fake_ollama.routes["/api/tags"] = stall
    with ModelServer(fake_ollama.host, timeout=0.2) as server:
        try:
            assert cause_of(lambda: server.model("fake:1b")) is Cause.TIMEOUT
        finally:
            over.set()


def test_a_kept_connection_times_out_too_and_the_next_call_works(fake_ollama):
    def trickle(handler):
        del fake_ollama.routes[handler.path]
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while True:
            handler.wfile.write(b"x")
            time.sleep(0.02)

    fake_ollama.routes["/api/chat"] = trickle
    with ModelServer(fake_ollama.host, timeout=0.5) as server:
        model = server.model("fake:1b")
        assert cause_of(lambda: model.chat(ask())) is Cause.TIMEOUT
        assert model.chat(ask()).text == "{}"


def test_the_wrong_back_end_is_named(fake_ollama):
    assert cause_of(lambda: ModelServer(f"{fake_ollama.host}/v1/")) is Cause.WRONG_BACKEND
    with ModelServer(f"{fake_ollama.host}/elsewhere") as server:
        assert cause_of(lambda: server.model("fake:1b")) is Cause.WRONG_BACKEND


@pytest.mark.parametrize("name", ["library/fake:1b", "FAKE:1b:LOCAL"])
def test_a_model_is_found_by_any_of_its_spellings(server, fake_ollama, name):
    fake_ollama.routes["/api/show"] = lambda handler: handler.send_json(200, {})
    assert server.model(name).identity.digest == fake_ollama.models["fake:1b"]["digest"]


def test_a_stopped_server_is_unreachable():
    with FakeOllama() as stopped:
        pass
    with ModelServer(stopped.host) as server:
        assert cause_of(lambda: server.model("fake:1b")) is Cause.SERVER_UNREACHABLE


def test_a_recorded_call_is_reused_and_replayed(server, fake_ollama, tmp_path):
    first = Recordings(tmp_path).record(server.model("fake:1b")).chat(ask())
    assert Recordings(tmp_path).record(server.model("fake:1b")).chat(ask()) == first
    assert len(fake_ollama.chats) == 1
    before = len(fake_ollama.requests)
    replayed = Recordings(tmp_path).replay()
    assert replayed.chat(ask()) == first
    with pytest.raises(InputError, match="no answer"):
        replayed.chat(ask("Something else"))
    assert len(fake_ollama.requests) == before


def test_any_change_but_the_encoder_s_bytes_is_a_new_call(server, fake_ollama, tmp_path):
    def call(request, limits=None):
        Recordings(tmp_path).record(server.model("fake:1b", limits)).chat(request)
        return len(fake_ollama.chats)

    request = ask(images=(Image(key="page 1", data=b"one encoder"),), schema={"a": 1, "b": 2})
    assert call(request) == 1
    assert call(ask(images=(Image(key="page 1", data=b"another"),), schema=request.schema)) == 1
    assert call(ask(images=(Image(key="page 2", data=b"another"),), schema=request.schema)) == 2
    assert call(attrs.evolve(request, schema={"b": 2, "a": 1})) == 3
    assert call(attrs.evolve(request, sampling=Sampling(seed=1))) == 4
    assert call(request, ModelLimits(context_tokens=2048)) == 5
    fake_ollama.install("fake:1b", digest="retrained")
    assert call(request) == 6


def test_a_failure_replays_as_itself_but_is_asked_again_live(server, fake_ollama, tmp_path):
    model = Recordings(tmp_path).record(server.model("fake:1b"))
    fake_ollama.answer = lambda body: (503, {"error": "busy"})
    assert cause_of(lambda: model.chat(ask())) is Cause.SERVER_ERROR
    with pytest.raises(ServiceError, match="busy"):
        Recordings(tmp_path).replay().chat(ask())
    fake_ollama.answer = lambda body: "fine"
    assert model.chat(ask()).text == "fine"


def test_a_swapped_model_s_answer_is_not_kept_under_the_old_digest(server, fake_ollama, tmp_path):
    model = Recordings(tmp_path).record(server.model("fake:1b"))
    fake_ollama.answer = lambda body: fake_ollama.install("fake:1b", digest="new") or "impostor"
    assert cause_of(lambda: model.chat(ask())) is Cause.MODEL_CHANGED
    assert "impostor" not in (tmp_path / "calls.jsonl").read_text()
