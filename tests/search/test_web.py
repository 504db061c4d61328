import subprocess
import sys
import traceback

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.core import MIB, Cause, Hit, InputError, Query, ServiceError
from crossfoot.search import Brave, SearXNG

KEY = "canary-key"
QUERY = Query(text="salsa 2%", site="costco.ca")
PAGE = "https://www.costco.ca/salsa.product.1.html"


class FakeService:
    """Gives its replies in turn, and then the last one again."""

    def __init__(self, *replies):
        self.replies, self.requests, self.waits = list(replies), [], []

    def __call__(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, Exception):
            raise reply
        return reply if isinstance(reply, httpx.Response) else httpx.Response(200, json=reply)

    def brave(self, **options):
        return Brave(KEY, transport=httpx.MockTransport(self), sleep=self.waits.append, **options)

    def searxng(self, url="searx.example:8080"):
        return SearXNG(url, transport=httpx.MockTransport(self))


def limited(limit="1, 2000", remaining="0, 900"):
    headers = {"Limit": limit, "Remaining": remaining, "Reset": "1, 1419704"}
    return httpx.Response(429, headers={f"X-RateLimit-{k}": v for k, v in headers.items()})


def test_brave_is_asked_as_its_docs_say_and_answers_in_plain_text():
    results = [
        {"title": "Salsa &amp; Dip", "url": PAGE, "description": "<strong>Hot</strong>", "age": 1},
        {"title": "Elsewhere", "url": "https://other.example/"},
    ]
    service = FakeService({"type": "search", "web": {"results": results}})
    assert service.brave().search(QUERY) == [Hit(title="Salsa & Dip", url=PAGE, snippet="Hot")]
    [request] = service.requests
    assert request.headers["X-Subscription-Token"] == KEY
    assert dict(request.url.params) == {
        "q": "site:costco.ca salsa 2%",
        "count": "20",
        "spellcheck": "false",
        "country": "CA",
    }


@pytest.mark.parametrize("reply", [{}, {"web": None}, {"web": {"results": []}}])
def test_brave_may_leave_out_its_results(reply):
    assert FakeService(reply).brave().search(QUERY) == []


@pytest.mark.parametrize("refusal", [limited(), limited("50, 0", "0, 0"), httpx.Response(429)])
def test_brave_waits_out_the_per_second_limit(refusal):
    service = FakeService(refusal, {})
    assert service.brave().search(QUERY) == []
    assert service.waits == [1]


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (httpx.Response(422, text=f"SUBSCRIPTION_TOKEN_INVALID {KEY}"), "search_key_refused", 1),
        (httpx.Response(422, text="VALIDATION"), "search_failed", 1),
        (httpx.Response(400, text="OPTION_NOT_IN_PLAN"), "search_wrong_plan", 1),
        (httpx.Response(402), "search_quota_spent", 1),
        (limited(remaining="1, 0"), "search_quota_spent", 1),
        (limited(), "search_rate_limited", 4),
        (httpx.Response(302, headers={"Location": "https://other.example"}), "search_failed", 1),
        (httpx.Response(200, text=f"<html>{KEY}"), "search_failed", 1),
        (httpx.Response(200, text=" " * (9 * MIB)), "reply_too_large", 1),
        ({"web": {"results": "none"}}, "search_failed", 1),
        (httpx.ReadTimeout(KEY), "timeout", 1),
        (httpx.ConnectError(KEY), "search_failed", 1),
    ],
)
def test_each_failure_has_its_cause_and_never_shows_the_key(reply, cause, requests):
    service = FakeService(reply)
    with pytest.raises(ServiceError) as raised:
        service.brave().search(QUERY)
    assert (raised.value.cause, len(service.requests)) == (cause, requests)
    assert KEY not in "".join(traceback.format_exception(raised.value))


def test_a_reply_that_trickles_for_ever_times_out():
    endless = httpx.Response(200, content=iter(lambda: b" ", None))
    with pytest.raises(ServiceError) as raised:
        FakeService(endless).brave(timeout=0.02).search(QUERY)
    assert raised.value.cause is Cause.TIMEOUT


@given(st.text(max_size=600) | st.just("!g site:other.example -a :fr " + "word " * 90))
def test_no_text_becomes_an_operator_or_passes_braves_limits(text):
    service = FakeService({})
    service.brave().search(Query(text=text, site="costco.ca"))
    sent = service.requests[0].url.params["q"]
    assert len(sent) <= 400 and len(sent.split()) <= 50
    assert not set(sent.removeprefix("site:costco.ca")) & set('!:-"<')


@pytest.mark.parametrize("url", ["searx.example:8080", "http://searx.example:8080/search/"])
def test_searxng_results_are_filtered_by_host(url):
    results = [{"title": "Salsa", "url": u, "content": "Hot"} for u in (PAGE, "https://a.example")]
    service = FakeService({"results": results, "unresponsive_engines": [["bing", "timeout"]]})
    assert service.searxng(url).search(QUERY) == [Hit(title="Salsa", url=PAGE, snippet="Hot")]
    assert str(service.requests[0].url).startswith("http://searx.example:8080/search?q=")
    assert service.requests[0].url.params["format"] == "json"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (httpx.Response(403), "search.formats"),
        ({"results": [], "unresponsive_engines": [["bing", "timeout"]]}, "engines"),
        ({"error": "no"}, "other than search results"),
    ],
)
def test_a_failed_searxng_search_is_not_an_empty_one(reply, message):
    with pytest.raises(ServiceError, match=message):
        FakeService(reply).searxng().search(QUERY)


def test_a_query_for_no_site_is_never_sent():
    service = FakeService({})
    assert service.brave().search(Query(text="tea")) == []
    assert service.searxng().search(Query(text="tea")) == []
    assert service.requests == []


def test_bad_settings_are_refused_without_being_quoted():
    for provider, setting in ((Brave, f"{KEY}\nx"), (SearXNG, f"ftp://{KEY}")):
        with pytest.raises(InputError) as raised:
            provider(setting)
        assert KEY not in str(raised.value)


def test_importing_loads_no_heavy_library():
    code = (
        "import sys, crossfoot.search; sys.exit('httpx' in sys.modules or 'numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_searxng_s_limiter_is_not_a_thing_to_wait_for():
    limiter = httpx.MockTransport(lambda request: httpx.Response(429))
    with pytest.raises(ServiceError) as raised:
        SearXNG("search.example", transport=limiter).search(QUERY)
    assert "limiter: false" in raised.value.cause.remedy
