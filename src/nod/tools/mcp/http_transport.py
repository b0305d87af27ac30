"""The HTTP transports for `mcp.Client`, and what they show of whether a request was delivered."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import anyio
import httpx2
from mcp.client.oauth import Challenge
from mcp.client.sse import sse_client
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client

from nod.system.httpx2_client import new_httpx2_client
from nod.system.threads import in_thread
from nod.tools.mcp.message_filter import MAX_MESSAGE_BYTES, FilteredBody
from nod_protocol.settings import RemoteServer


@dataclass
class Delivery:
    """The answers to the POSTs of one MCP request. `mcp` sends them in their caller's context."""

    statuses: list[int] = field(default_factory=list)
    has_session: bool = False

    @property
    def may_have_run(self) -> bool:
        return any(not 300 <= status < 500 for status in self.statuses)

    @property
    def is_session_refused(self) -> bool:
        return self.has_session and self.statuses[-1] in (400, 404) and not self.may_have_run


_delivery: ContextVar[Delivery] = ContextVar("delivery")


@contextmanager
def tracked_delivery() -> Iterator[Delivery]:
    token = _delivery.set(delivery := Delivery())
    try:
        yield delivery
    finally:
        _delivery.reset(token)


class HttpTransport:
    """Streamable HTTP, or the older HTTP with server-sent events."""

    def __init__(self, entry: RemoteServer, auth: httpx2.Auth | None, ended: anyio.Event) -> None:
        self._entry = entry
        self._auth = auth
        self._ended = ended
        self._session_stream: httpx2.Response | None = None
        self.refusal: httpx2.Response | None = None
        """The answer to the latest POST, if it was an error."""

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        url, limit = self._entry.url, MAX_MESSAGE_BYTES
        if not url.lower().startswith(("http://", "https://")):
            raise ValueError("Its url must start with https:// or http://")
        http = await in_thread(self._http_client)  # It loads certificates.
        if self._entry.type == "sse":
            async with sse_client(
                url, httpx_client_factory=lambda *_, **__: http, max_sse_event_size=limit
            ) as streams:
                yield streams
        else:
            transport = streamable_http_client(
                url, http_client=http, max_sse_event_size=limit, keep_open_on_network_error=True
            )
            async with http, transport as streams:
                yield streams

    def describe_failure(self, cause: str) -> str:
        """Adds the HTTP status, such as 401, which `mcp` leaves out of its own message."""
        if (refusal := self.refusal) is None:
            return cause
        return f"It answered HTTP {refusal.status_code} {refusal.reason_phrase}. {cause}"

    def _http_client(self) -> httpx2.AsyncClient:
        return new_httpx2_client(
            auth=self._auth,
            headers={name: value.strip() for name, value in self._entry.headers.items()},
            timeout=httpx2.Timeout(30, read=None),  # A stream may be silent for hours.
            event_hooks={"request": [self._on_request], "response": [self._on_response]},
        )

    async def _on_request(self, request: httpx2.Request) -> None:
        if request.method == "POST":
            self.refusal = None

    async def _on_response(self, response: httpx2.Response) -> None:
        is_post, is_sse = response.request.method == "POST", self._entry.type == "sse"
        # The older transport's session is its one stream.
        is_session = is_sse and not is_post and response.is_success
        response.stream = FilteredBody(response, self._ended.set if is_session else lambda: None)
        response.headers.pop("content-encoding", None)  # The new stream is already decompressed.
        if is_session:
            self._session_stream = response
        if not is_post:
            return
        self.refusal = response if response.is_error else None
        if delivery := _delivery.get(None):
            delivery.statuses.append(response.status_code)
            delivery.has_session = is_sse or MCP_SESSION_ID in response.request.headers
        is_challenge = self._auth is not None and Challenge.from_response(response, self._entry.url)
        if self._session_stream and response.is_error and not is_challenge:
            self._ended.set()
            await self._session_stream.aclose()  # `mcp` would stop writing, and wait for ever.
