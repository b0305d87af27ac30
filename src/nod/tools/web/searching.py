"""The `web_search` tool."""

import html
from collections.abc import Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import anyio

from nod.base import json_limits
from nod.base.errors import ToolError
from nod.engine import Call
from nod.tools.web import limits, rate_limits
from nod.tools.web.backends import OVER_PLAN, SEARCH_APIS, SearchApi, key_variable
from nod_protocol.record import Report
from nod_protocol.settings import WebSearchService
from nod_protocol.tools.web import WebHit, WebSearchArguments, WebSearchResult, WebSearchTool

_NOT_CONFIGURED = (
    "No search service is set up. Tell the user to add one to ~/.nod/settings.json: "
    '{"web": {"search": {"backend": "brave"}}} with BRAVE_API_KEY set, "tavily" with '
    'TAVILY_API_KEY set, or "searxng" with a "base_url". web_fetch works without one.'
)


class _Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass
class WebSearch(WebSearchTool[Call]):
    service: WebSearchService | None
    environ: Mapping[str, str]
    _retry_lock: anyio.Lock = field(default_factory=anyio.Lock)

    async def run(self, arguments: WebSearchArguments, call: Call) -> WebSearchResult:
        if (service := self.service) is None:
            raise ToolError(_NOT_CONFIGURED)
        body = await self._search(service, arguments.query)
        api = SEARCH_APIS[service.backend]
        try:
            answer = json_limits.loads(body)
            hits = [_hit(each, api) for each in api.results(answer) if each.get("url")]
            failed = [str(name) for name, *_ in answer.get("unresponsive_engines", ())]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ToolError(
                f"The answer is not {api.name}'s. Ask the user to check web.search.base_url."
            ) from None
        if failed and not hits:  # SearXNG reports success even when all its sources are down.
            raise ToolError(f"Nothing was found, but {', '.join(failed)} failed. Try again later.")
        return WebSearchResult(results=hits[: limits.MAX_SEARCH_RESULTS])

    def report(self, result: WebSearchResult) -> Report:
        hits = (
            f"{number}. {hit.title}\n{hit.url}\n{hit.snippet}".strip()
            for number, hit in enumerate(result.results, 1)
        )
        return Report(text="\n\n".join(hits) or "No results. Try other words.")

    async def _search(self, service: WebSearchService, query: str) -> bytes:
        """Searches that a rate limit turned away go again one at a time, or they would collide."""
        api, answer = SEARCH_APIS[service.backend], await _request(service, query, self.environ)
        if _retry_wait(api, answer):
            async with self._retry_lock:
                for _ in range(rate_limits.MAX_RETRIES):
                    if wait := _retry_wait(api, answer):
                        await anyio.sleep(wait)
                        answer = await _request(service, query, self.environ)
        if answer.status // 100 != 2:
            raise ToolError(
                f"{api.name} answered with status {answer.status}. {_advice(api, answer)}"
            )
        return answer.body


def _retry_wait(api: SearchApi, answer: _Answer) -> float | None:
    """None if the answer is no rate limit, or one that a short wait does not lift."""
    if answer.status != 429 or any(code in answer.body for code in api.spent_codes):
        return None
    asked = rate_limits.seconds_to_wait(answer.headers)
    if asked is None:
        return api.retry_seconds
    return max(asked, 0.1) if asked <= rate_limits.MAX_WAIT_SECONDS else None


def _advice(api: SearchApi, answer: _Answer) -> str:
    if answer.status == 429:
        wait = rate_limits.seconds_to_wait(answer.headers) or 0
        if wait > rate_limits.MAX_WAIT_SECONDS:
            return f"Its quota is spent for the next {rate_limits.in_words(wait)}. Tell the user."
        if any(code in answer.body for code in api.spent_codes):
            return OVER_PLAN
        return api.advice.get(429, "Its rate limit still holds. Wait, then search again.")
    return api.advice.get(answer.status, "Tell the user.")


async def _request(service: WebSearchService, query: str, environ: Mapping[str, str]) -> _Answer:
    """The user chose the service, so it may be at a private address."""
    import httpx

    from nod.system.http import new_transport
    from nod.system.network import proxy_for
    from nod.tools.web.transfer import HEADERS, network_errors, read_body

    api = SEARCH_APIS[service.backend]
    if not (base_url := service.base_url or api.base_url):
        raise ToolError(f"{api.name} has no address. Ask the user to set web.search.base_url.")
    url = base_url.rstrip("/").removesuffix(api.path) + api.path
    headers = {**HEADERS, "Accept": "application/json"}
    if (variable := key_variable(service)) is not None:
        key = environ.get(variable, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            raise ToolError(f"{api.name} needs a key. Ask the user to put it in {variable}.")
        headers |= api.key_header(key)
    fields: dict[str, Any] = {"params" if api.method == "GET" else "json": api.fields(query)}
    request = httpx.Request(api.method, url, headers=headers, **fields)
    if request.url.userinfo:
        next(httpx.BasicAuth(request.url.username, request.url.password).auth_flow(request))
    with network_errors(api.name, limits.MAX_NETWORK_SECONDS):
        async with (
            await new_transport(request.url, proxy_for(url)) as transport,
            aclosing(await transport.handle_async_request(request)) as response,
        ):
            if response.is_success:
                return _Answer(response.status_code, {}, await read_body(response))
            body = b""
            with suppress(ToolError):  # The status says more than a damaged body does.
                body = await read_body(response)
            return _Answer(response.status_code, response.headers, body)


def _hit(result: Mapping[str, Any], api: SearchApi) -> WebHit:
    def line(key: str) -> str:
        return " ".join(html.unescape(result.get(key) or "").split())[
            : limits.MAX_SNIPPET_CHARACTERS
        ]

    return WebHit(title=line("title"), url=result["url"], snippet=line(api.snippet))
