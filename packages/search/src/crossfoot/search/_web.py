"""Brave and SearXNG. They match whole words, so abbreviations find little through them.

Both search one retailer's site. A query that names none is not sent, since no result could count.
"""

import html
import re
import threading
import time
from base64 import b64encode
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import frozen

from crossfoot.core import (
    Cause,
    Hit,
    HttpClient,
    HttpReply,
    InputError,
    Query,
    ServiceError,
    is_on_site,
    search_words,
    structure,
    web_host,
)

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")

_MAX_HITS = 20
_MAX_TEXT = 300
_MAX_URL = 2048
_MAX_QUERY_WORDS = 40
_BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"
_BRAVE_TRIES = 4
_BRAVE_COUNTRIES = {"uk": "GB"} | {
    code: code.upper()
    for code in ("au", "ca", "de", "es", "fi", "fr", "it", "mx", "nl", "nz", "se")
}
_LONGEST_WAIT = 5
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


@frozen(kw_only=True)
class _WebResult:
    title: str | None = None
    url: str | None = None
    description: str | None = None
    """Brave's snippet."""
    content: str | None = None
    """SearXNG's snippet."""


@frozen(kw_only=True)
class _WebResults:
    results: tuple[_WebResult, ...]
    unresponsive_engines: tuple[Any, ...] = ()


@frozen(kw_only=True)
class _BraveReply:
    web: _WebResults | None = None


class _Endpoint:
    """One provider's address. Its errors quote no request or reply."""

    def __init__(
        self,
        name: str,
        url: str,
        timeout: float,
        transport: "httpx.BaseTransport | None",
        key: str | None = None,
    ) -> None:
        import httpx

        self._name = name
        self._timeout = timeout
        self._headers = {
            "Accept": "application/json",
            "User-Agent": "crossfoot",
            # A provider has no close(), so it keeps no connection open.
            "Connection": "close",
        }
        given = httpx.URL(url)
        self._secret = key or given.password
        if key:
            self._headers["X-Subscription-Token"] = key
        if given.userinfo:
            login = b64encode(f"{given.username}:{given.password}".encode()).decode()
            self._headers["Authorization"] = f"Basic {login}"
        self._url = given.copy_with(userinfo=b"")
        self._client = HttpClient(
            name, Cause.SEARCH_FAILED, tls=given.scheme == "https", transport=transport
        )

    def get(self, params: dict[str, str]) -> HttpReply:
        import httpx

        request = httpx.Request("GET", self._url, params=params, headers=self._headers)
        return self._client.send(request, self._timeout)

    def parse(self, reply: HttpReply, kind: type[T]) -> T:
        if reply.status == 429:
            raise self.error("is limiting the rate of searches", Cause.SEARCH_RATE_LIMITED)
        if reply.status != 200:
            raise self.error(f"answered with HTTP {reply.status}")
        try:
            return structure(reply.json(self._secret), kind, "", extra_keys=True)
        except InputError:
            raise self.error("sent something other than search results") from None

    def error(self, problem: str, cause: Cause = Cause.SEARCH_FAILED) -> ServiceError:
        return ServiceError(f"{self._name} {problem}.", cause)


class Brave:
    """Brave's web search. It waits out the per-second limit; any other refusal is a failure."""

    def __init__(
        self,
        key: str,
        *,
        timeout: float = 30.0,
        transport: "httpx.BaseTransport | None" = None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        if not re.fullmatch(r"[!-~]+", key.strip()):
            raise InputError("BRAVE_SEARCH_API_KEY holds a space or a character that no key has.")
        self._endpoint = _Endpoint("Brave", _BRAVE_URL, timeout, transport, key.strip())
        self._sleep = sleep
        self._turn = threading.Lock()

    def search(self, query: Query) -> list[Hit]:
        if query.site is None:
            return []
        params = {"q": _query_text(query), "count": str(_MAX_HITS), "spellcheck": "false"}
        if country := _BRAVE_COUNTRIES.get(query.site.rpartition(".")[2]):
            params["country"] = country
        reply = self._endpoint.get(params)
        if reply.status == 429:
            reply = self._retry(params, reply)
        if reply.status in (401, 403) or (
            reply.status == 422 and b"SUBSCRIPTION_TOKEN_INVALID" in reply.body
        ):
            raise self._endpoint.error("refused the key", Cause.SEARCH_KEY_REFUSED)
        if reply.status != 200 and b"OPTION_NOT_IN_PLAN" in reply.body:
            raise self._endpoint.error("says that the plan lacks this", Cause.SEARCH_WRONG_PLAN)
        if reply.status == 402 or (reply.status == 429 and _wait(reply) > _LONGEST_WAIT):
            raise self._endpoint.error("says that the plan is used up", Cause.SEARCH_QUOTA_SPENT)
        web = self._endpoint.parse(reply, _BraveReply).web
        return _hits(web, query.site) if web else []

    def _retry(self, params: dict[str, str], reply: HttpReply) -> HttpReply:
        # Limited threads take turns, or they would all meet the limit again together.
        with self._turn:
            for _ in range(_BRAVE_TRIES - 1):
                if reply.status != 429 or _wait(reply) > _LONGEST_WAIT:
                    break
                self._sleep(_wait(reply))
                reply = self._endpoint.get(params)
        return reply


class SearXNG:
    """A SearXNG instance whose settings allow the JSON format."""

    def __init__(
        self, url: str, *, timeout: float = 30.0, transport: "httpx.BaseTransport | None" = None
    ) -> None:
        import httpx

        url = url.strip().rstrip("/").removesuffix("/search")
        url = url if "://" in url else f"http://{url}"
        # The message leaves the value out, because it may hold a password.
        malformed = InputError("SEARXNG_URL must be an address such as http://localhost:8080.")
        if not web_host(url) or re.search("[?#]|//.*/.*@", url):
            raise malformed
        try:
            self._endpoint = _Endpoint("SearXNG", f"{url}/search", timeout, transport)
        except (httpx.InvalidURL, UnicodeError):
            raise malformed from None

    def search(self, query: Query) -> list[Hit]:
        if query.site is None:
            return []
        reply = self._endpoint.get({"q": _query_text(query), "format": "json"})
        if reply.status == 403:
            raise self._endpoint.error("refuses JSON; add json to search.formats in its settings")
        if reply.status == 401:
            raise self._endpoint.error("wants a login; put the right one in SEARXNG_URL")
        if reply.status == 429:
            raise self._endpoint.error("turns programs away", Cause.SEARCH_LIMITER_ON)
        found = self._endpoint.parse(reply, _WebResults)
        if found.unresponsive_engines and not found.results:
            raise self._endpoint.error("got no answer from its engines")
        return _hits(found, query.site)


def _wait(reply: HttpReply) -> int:
    """Seconds until the spent limits reset. Both headers list the per-second limit first."""
    resets, remaining = (
        [int(n) for n in re.findall(r"[0-9]{1,9}", reply.headers.get(f"X-RateLimit-{name}", ""))]
        for name in ("Reset", "Remaining")
    )
    # A plan with no monthly limit reports that limit, and what remains of it, as 0.
    limits = re.findall(r"[0-9]+", reply.headers.get("X-RateLimit-Limit", ""))
    spent = [
        reset
        for reset, left, limit in zip(resets, remaining, limits, strict=False)
        if left == 0 and limit != "0"
    ]
    return max([1, *resets[:1], *spent])


def _query_text(query: Query) -> str:
    """Only words, so that a receipt or a model cannot use operators such as `site:` or `!bang`."""
    text = " ".join(search_words(query.text)[:_MAX_QUERY_WORDS]).replace(" %", "%")[:_MAX_TEXT]
    return f"site:{query.site} {text}"


def _hits(found: _WebResults, site: str) -> list[Hit]:
    hits = [
        Hit(title=_plain(r.title), url=r.url, snippet=_plain(r.description or r.content or ""))
        for r in found.results
        if r.title and r.url and len(r.url) <= _MAX_URL and r.url.isprintable()
        if is_on_site(r.url, site)
    ]
    return hits[:_MAX_HITS]


def _plain(markup: str) -> str:
    text = html.unescape(_TAG.sub("", markup[: 4 * _MAX_TEXT]))
    return " ".join(text.encode(errors="replace").decode().split())[:_MAX_TEXT]
