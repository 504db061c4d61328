"""What a profile does to the requests, live and recorded."""

import io
import json

import attrs
import PIL.Image
import pytest

from crossfoot.core import (
    Cause,
    Image,
    InputError,
    Profile,
    Sampling,
    ServiceError,
)
from crossfoot.transport import Recordings, probe
from support.asking import ask, cause_of
from support.cli import ROOT

PLAIN = Profile(model="fake:1b")
RELEASED = ROOT / "tests/transport/legacy_recording"


def sent(fake, option):
    return [body["options"][option] for body in fake.chats]


def page(width, height):
    data = io.BytesIO()
    PIL.Image.new("L", (width, height)).save(data, "JPEG")
    return Image(key=f"{width}x{height}", data=data.getvalue())


def test_only_the_sampling_that_a_profile_sets_replaces_the_request_s(server, fake_ollama):
    request = ask(sampling=Sampling(temperature=0.7, top_p=0.8, top_k=20))
    server.open(attrs.evolve(PLAIN, temperature=0.0, seed=7)).chat(request)
    values = [sent(fake_ollama, key) for key in ("temperature", "top_p", "top_k", "seed")]
    assert values == [[0], [0.8], [20], [7]]


def test_an_output_limit_raises_and_lowers_a_request_s_own(server, fake_ollama):
    for limit in (None, 50, 2000):
        server.open(attrs.evolve(PLAIN, output_limit=limit)).chat(ask(output_tokens=96))
    assert sent(fake_ollama, "num_predict") == [96, 50, 2000]


def test_the_context_grows_to_fit_and_then_stays(server, fake_ollama):
    model = server.open(PLAIN)
    for request in (ask("A plain sentence. " * 400), ask(images=(page(1536, 2048),)), ask()):
        model.chat(request)
    assert sent(fake_ollama, "num_ctx") == [4096, 8192, 8192]


def test_a_context_size_is_kept_even_when_it_is_too_small(server, fake_ollama):
    fixed = server.open(attrs.evolve(PLAIN, context_size=4096))
    assert cause_of(lambda: fixed.chat(ask("word " * 4000))) is Cause.CONTEXT_OVERFLOW
    assert server.open(PLAIN).chat(ask("word " * 4000)).text == "{}"


def test_an_image_takes_room_from_text_only_where_the_context_cannot_grow(server):
    whole = page(1536, 2048)
    assert (whole.size, whole.tokens, page(40, 9).tokens) == ((1536, 2048), 3072, 1024)
    assert server.open(PLAIN).limits.text_room([whole]) == 4096
    assert server.open(attrs.evolve(PLAIN, context_size=4096)).limits.text_room([whole]) == 1024


def test_production_refuses_other_weights_at_once_and_after_a_swap(server, fake_ollama):
    measured = attrs.evolve(PLAIN, digest=server.open(PLAIN).identity.digest)
    model = server.open(measured)
    fake_ollama.install("fake:1b", digest="retrained")
    assert cause_of(lambda: server.open(measured)) is Cause.MODEL_CHANGED
    assert cause_of(lambda: model.chat(ask())) is Cause.MODEL_CHANGED
    fake_ollama.install("fake:1b")
    assert model.chat(ask()).text == "{}"


@pytest.mark.parametrize("wrong", ["fake:1b", Profile()])
def test_opening_takes_a_profile_with_a_model(server, wrong):
    with pytest.raises(InputError):
        server.open(wrong)


def test_thinking_has_a_budget_on_top_of_the_answer_s(server, fake_ollama):
    thinking = attrs.evolve(PLAIN, think=True, thinking_limit=500)
    assert cause_of(lambda: server.open(thinking)) is Cause.NO_THINKING
    fake_ollama.install("fake:1b", thinking=True)
    for profile in (thinking, PLAIN):
        server.open(profile).chat(ask(output_tokens=96))
    assert [body["think"] for body in fake_ollama.chats] == [True, False]
    assert sent(fake_ollama, "num_predict") == [596, 96]


@pytest.mark.parametrize(
    ("parser", "version", "thinks", "notice"),
    [
        ("qwen3.5", "0.24.0", True, "before 0.31.2"),
        ("qwen3-vl-thinking", "0.31.1", True, "before 0.31.2"),
        ("qwen3.5", "0.31.2", False, ""),
        ("qwen3-vl-thinking", "0.31.2", False, "read from its thinking"),
        ("harmony", "0.32.0", True, "cannot stop thinking"),
    ],
)
def test_a_thinking_model_keeps_to_the_schema_by_default(
    server, fake_ollama, parser, version, thinks, notice
):
    fake_ollama.version = version
    fake_ollama.install("fake:1b", thinking=True, parser=parser)
    fake_ollama.answer = lambda body: '{"probe": "yes"}'
    model = server.open(PLAIN)
    assert probe(model).calls == 1
    assert fake_ollama.chats[0]["think"] is thinks
    assert [notice in text for text in model.notices] == [True] * bool(notice)


def test_unfinished_thinking_is_no_answer(server, fake_ollama):
    fake_ollama.answer = lambda body: {"message": {"thinking": "{}"}, "done_reason": "length"}
    reply = server.open(PLAIN).chat(ask())
    assert (reply.text, reply.cut_off) == ("", True)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("Yes.", Cause.INVALID_OUTPUT),
        ('{"answer": "yes"}', Cause.INVALID_OUTPUT),
        ({"done_reason": "length"}, Cause.OUTPUT_CUT_OFF),
    ],
)
def test_a_probe_finds_a_dropped_schema_and_endless_thinking(server, fake_ollama, answer, cause):
    fake_ollama.answer = lambda body: answer
    assert cause_of(lambda: probe(server.open(PLAIN))) is cause


def test_profiles_and_repeats_of_one_model_share_a_recording(server, fake_ollama, tmp_path):
    fake_ollama.install("fake:1b", thinking=True)
    fake_ollama.answer = json.dumps
    changes = {"seed": 1, "think": True, "context_size": 512, "output_limit": 9, "top_k": 3}
    profiles = [PLAIN, *(attrs.evolve(PLAIN, **{key: value}) for key, value in changes.items())]
    recordings = Recordings(tmp_path)
    live = [recordings.record(server.open(p)).chat(ask(output_tokens=96)) for p in profiles]
    assert len({reply.text for reply in live}) == len(profiles)
    recordings = Recordings(tmp_path)
    assert [recordings.replay(p).chat(ask(output_tokens=96)) for p in profiles] == live
    assert recordings.replay(Profile()).chat(ask(output_tokens=96)) == live[-1]
    other = attrs.evolve(PLAIN, output_limit=10)
    assert cause_of(lambda: recordings.replay(other)) is Cause.NOT_RECORDED


@pytest.mark.parametrize(
    "profile",
    [
        PLAIN,
        Profile(model="fake:2b", context_size=100_000, output_limit=2000),
    ],
)
def test_a_legacy_recording_replays_and_is_reused(server, fake_ollama, tmp_path, profile):
    (tmp_path / "calls.jsonl").write_bytes((RELEASED / "calls.jsonl").read_bytes())
    recordings = Recordings(tmp_path)
    models = [recordings.replay(profile), recordings.replay(profile.model)]
    models += [recordings.record(server.open(profile)), recordings.replay(profile)]
    for model in models:
        for request in (ask(), ask(output_tokens=96), ask(images=(page(2048, 2048),))):
            assert model.chat(request).text == f"from {profile.model}"
    assert fake_ollama.chats == []


def test_a_failed_call_keeps_its_time_when_replayed(server, fake_ollama, tmp_path):
    fake_ollama.answer = lambda body: (503, {})
    times = []
    for model in (Recordings(tmp_path).record(server.open(PLAIN)), None):
        with pytest.raises(ServiceError) as raised:
            (model or Recordings(tmp_path).replay(PLAIN)).chat(ask())
        times.append(raised.value.failure.seconds)
    assert times[0] == times[1] > 0


@pytest.mark.parametrize(("refusals", "calls"), [(1, 1), (4, 2)])
def test_a_failing_check_never_loses_an_answer(
    server, fake_ollama, tmp_path, monkeypatch, refusals, calls
):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    model = Recordings(tmp_path).record(server.open(PLAIN))
    busy = iter([(503, {})] * refusals)
    fake_ollama.routes["/api/tags"] = lambda handler: handler.send_json(
        *next(busy, fake_ollama.respond("/api/tags", None))
    )
    assert model.chat(ask()) == Recordings(tmp_path).replay().chat(ask())
    model.chat(ask())  # Only an answer whose model was confirmed is reused.
    assert len(fake_ollama.chats) == calls


def test_a_broken_connection_is_tried_again_only_for_a_check(server, fake_ollama):
    def hang_up(handler):
        del fake_ollama.routes[handler.path]
        handler.close_connection = True

    fake_ollama.routes |= {"/api/show": hang_up, "/api/chat": hang_up}
    model = server.open(PLAIN)
    assert cause_of(lambda: model.chat(ask())) is Cause.SERVER_UNREACHABLE
    assert len(fake_ollama.chats) == 1
