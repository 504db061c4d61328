"""The guard, tried with a fake resolver and a fake transport: nothing here opens a socket."""

import httpx
import pytest

from crossfoot.core import Cause, InputError, ServiceError
from crossfoot.transport import ModelServer


def first_requests(host, *answers, refusing=(), error="not installed"):
    """The requests that looking a model up makes. Each DNS lookup takes the next answer."""
    seen, answers = [], list(answers)

    def fake_transport(request):
        seen.append(request)
        if request.url.host in refusing:
            raise httpx.ConnectError("refused")
        return httpx.Response(200, json={"models": []})

    server = ModelServer(
        host, resolve=lambda name: answers.pop(0), transport=httpx.MockTransport(fake_transport)
    )
    for _ in range(2):
        with pytest.raises(ServiceError, match=error):
            server.model("a")
    return seen


@pytest.mark.parametrize(
    ("host", "url"),
    [
        (None, "http://127.0.0.1:11434"),
        (":9", "http://127.0.0.1:9"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (' "10.1.2.3:80" ', "http://10.1.2.3"),
        ("http://172.16.0.1", "http://172.16.0.1"),
        ("HTTPS://192.168.1.1/ollama/", "https://192.168.1.1/ollama"),
        ("100.64.0.1", "http://100.64.0.1:11434"),
        ("::1", "http://[::1]:11434"),
        ("[fd12::1]:9", "http://[fd12::1]:9"),
    ],
)
def test_a_host_is_read_as_ollama_spells_it(host, url):
    assert first_requests(host)[0].url == f"{url}/api/tags"


@pytest.mark.parametrize(
    "address",
    [
        *("203.0.113.9", "169.254.1.1", "172.32.0.1", "100.128.0.1", "224.0.0.1"),
        *("fe80::1", "fe80::1%en0", "2001:db8::1", "::ffff:203.0.113.9"),
    ],
)
def test_any_other_address_is_never_connected_to(address):
    for host in (address, "box.local"):
        with pytest.raises(InputError) as raised:
            first_requests(host, [address])
        assert raised.value.cause is Cause.DESTINATION_REFUSED
    requests = first_requests(
        "box.local", [address, "10.0.0.1"], refusing=["10.0.0.1"], error="cannot be reached"
    )
    assert {request.url.host for request in requests} == {"10.0.0.1"}


def test_a_name_is_resolved_once_and_the_checked_address_is_used():
    requests = first_requests("https://ollama:8443", ["10.0.0.7"], ["203.0.113.9"])
    assert {request.url.host for request in requests} == {"10.0.0.7"}
    assert requests[0].headers["host"] == "ollama:8443"
    assert requests[0].extensions["sni_hostname"] == "ollama"


def test_a_name_s_other_checked_address_is_tried_when_one_refuses():
    requests = first_requests("localhost", ["::1", "127.0.0.1"], refusing=["127.0.0.1"])
    assert [request.url.host for request in requests[:2]] == ["127.0.0.1", "::1"]


@pytest.mark.parametrize("host", ["ftp://box", "http://me:hunter2@box", "box:port", "box?hunter2"])
def test_a_malformed_host_is_refused_without_being_quoted(host):
    with pytest.raises(InputError, match="OLLAMA_HOST must be") as raised:
        first_requests(host)
    assert "hunter2" not in str(raised.value)
