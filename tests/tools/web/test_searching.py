import json
import threading

import pytest

from nod.tools.web.rate_limits import seconds_to_wait
from nod_protocol.record import Approval
from tests.support.world import call

pytestmark = pytest.mark.anyio

QUERY = "C++ & é #1"
HIT = {"title": "Tom &amp; Jerry", "url": "https://a.test/?a&copy=1"}
SHOWN = "1. Tom & Jerry\nhttps://a.test/?a&copy=1\nA cat, a mouse."


@pytest.fixture
def search(use, site, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", "brave-key-123")
    monkeypatch.setenv("TAVILY_API_KEY", "tavily-key-123\r\n")

    async def search(backend, answer, status=200, **service):
        path = "/res/v1/web/search" if backend == "brave" else "/search"
        site.page(path, json.dumps(answer), "application/json", status)
        service = {"backend": backend, "base_url": f"{site.url}/", **service}
        return await use("web_search", {"search": service}, query=QUERY)

    return search


async def test_searxng(search, site):
    results = [{"url": None, "title": "No link"}, HIT | {"content": "A cat,\n a mouse."}]
    assert await search("searxng", {"results": results, "unresponsive_engines": []}) == SHOWN
    assert site.requests[0].query == {"q": [QUERY], "format": ["json"]}


async def test_brave(search, site):
    answer = {"type": "search", "web": {"results": [HIT | {"description": "A cat, a mouse."}]}}
    assert await search("brave", answer) == SHOWN
    [request] = site.requests
    assert request.query == {"q": [QUERY], "count": ["10"], "text_decorations": ["false"]}
    assert request.headers["X-Subscription-Token"] == "brave-key-123"


async def test_tavily(search, site):
    assert await search("tavily", {"results": [HIT | {"content": "A cat, a mouse."}]}) == SHOWN
    [request] = site.requests
    assert (request.method, request.headers["Authorization"]) == ("POST", "Bearer tavily-key-123")
    assert json.loads(request.body) == {"query": QUERY, "max_results": 10}


@pytest.mark.parametrize(
    ("backend", "answer", "status", "words"),
    [
        ("brave", {"type": "search"}, 200, "No results."),
        ("brave", {"error": {"code": "QUOTA_LIMITED"}}, 429, "quota is spent"),
        ("brave", {}, 402, "quota is spent"),
        ("searxng", {}, 429, "pass_ip in its limiter.toml"),
        ("tavily", {}, 401, "check the key"),
        ("tavily", {}, 432, "limit is reached"),
        ("tavily", ["other"], 200, "not Tavily's"),
        ("searxng", {}, 403, "add json to search.formats"),
        ("searxng", {"results": [], "unresponsive_engines": [["bing", "x"]]}, 200, "bing failed"),
    ],
)
async def test_a_search_without_results_says_why(search, backend, answer, status, words):
    assert words in await search(backend, answer, status)


async def test_what_is_missing_from_the_setup_is_named(search, use, site):
    assert '"backend": "brave"' in await use("web_search", {}, query="a")
    assert "set web.search.base_url" in await search("searxng", {}, base_url=None)
    assert "put it in MY_KEY" in await search("brave", {}, key_variable="MY_KEY")
    assert site.requests == []


def brave_windows(limit, remaining, reset):
    names = ("x-ratelimit-limit", "x-ratelimit-remaining", "x-ratelimit-reset")
    return dict(zip(names, (limit, remaining, reset), strict=True))


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        (brave_windows("1, 2000", "0, 1987", "1, 1419704"), 1),
        (brave_windows("1, 2000", "1, 0", "1, 1419704"), 1419704),
        (brave_windows("50, 0", "0, 0", "1, 1419704"), 1),
        ({"retry-after": "2.5"}, 2.5),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_the_wait_is_that_of_the_longest_window_that_is_used_up(headers, seconds):
    assert seconds_to_wait(headers) == seconds


class Limited(dict):
    """The pages of a service that turns its first requests away."""

    def __init__(self, refusals, headers):
        self.refusals, self.headers = threading.Semaphore(refusals), headers

    def get(self, path, default):
        if self.refusals.acquire(blocking=False):
            return 429, self.headers, b'{"error": {"code": "RATE_LIMITED"}}'
        return 200, {}, json.dumps({"web": {"results": [HIT]}}).encode()


async def test_searches_at_once_wait_for_the_rate_limit(world, search, site):
    async def allow(request):
        return Approval(decision="allow")

    site.pages = Limited(3, brave_windows("1, 2000", "0, 1987", "0, 1419704"))
    settings = {"web": {"search": {"backend": "brave", "base_url": site.url}}}
    calls = [call("web_search", query=each) for each in "abc"]
    async with world.agent(calls, "Done.", settings=settings, on_permission=allow) as agent:
        await (session := await agent.new_session()).prompt("Look.")
    assert ["Tom & Jerry" in each["text"] for each in world.results(session.id)] == [True] * 3


@pytest.mark.parametrize(
    ("headers", "requests", "words"),
    [
        (brave_windows("1, 2000", "0, 0", "1, 1419704"), 1, "quota is spent for the next 16 days"),
        ({"Retry-After": "0"}, 4, "rate limit still holds"),
    ],
)
async def test_a_limit_that_a_wait_does_not_lift_is_named(search, site, headers, requests, words):
    site.pages = Limited(99, headers)
    assert words in await search("brave", {})
    assert len(site.requests) == requests
