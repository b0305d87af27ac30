"""One connection to an MCP server: a wrapper around `mcp.Client`."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp import Client, MCPError, types
from mcp.client import oauth
from mcp.shared.exceptions import ConnectionClosedError
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from nod.base.errors import first_cause
from nod.base.version import __version__
from nod.tools.mcp.catalog import Catalog, read_catalog, resource_lines
from nod.tools.mcp.content import prompt_text
from nod.tools.mcp.definition import ToolDefinition
from nod.tools.mcp.elicitation import Ask, elicit
from nod.tools.mcp.errors import NotDelivered, cause_of
from nod.tools.mcp.failures import describe_error
from nod.tools.mcp.http_transport import HttpTransport, tracked_delivery
from nod.tools.mcp.oauth import TokenStore, has_own_auth, user_auth
from nod.tools.mcp.stdio_transport import StdioTransport
from nod_protocol.settings import McpServer, StdioServer

_UNREACHABLE = (httpx2.ConnectError, httpx2.ConnectTimeout)
_LIST_CHANGES = (
    types.ToolListChangedNotification,
    types.PromptListChangedNotification,
    types.ResourceListChangedNotification,
)

# `mcp` and its HTTP client log URLs and server output, which may hold secrets. Their log records
# are dropped for nod's connections only, so an embedding program keeps its own.
_is_logging_muted = ContextVar("is_logging_muted", default=False)
for _name in list(logging.root.manager.loggerDict):
    if _name.partition(".")[0] in ("mcp", "client", "httpx2", "httpcore2"):
        logging.getLogger(_name).addFilter(lambda record: not _is_logging_muted.get())


class Connection:
    def __init__(self, cwd: Path, token_home: Path | None, secrets: set[str], ask: Ask) -> None:
        self.ended = anyio.Event()
        """Set once the connection is known to be lost."""
        self._cwd = cwd
        self._tokens = TokenStore(token_home, secrets)
        self._ask = ask
        self._transport: StdioTransport | HttpTransport | None = None
        self._client: Client
        self._has_changed = False

    @asynccontextmanager
    async def open(self, entry: McpServer, environ: Mapping[str, str]) -> AsyncIterator[None]:
        """Try the newest way to begin, and an older one if the failure suggests it."""
        with muted_logging():
            async with AsyncExitStack() as stack:
                try:
                    await stack.enter_async_context(await self._new_client(entry, environ, "auto"))
                except Exception as error:
                    if (older := self._fallback(entry, error)) is None:
                        raise
                    first = self._transport
                    try:
                        client = await self._new_client(older, environ, "legacy")
                        await stack.enter_async_context(client)
                    except Exception as second:
                        if older is entry or cause_of(second, oauth.OAuthError):
                            raise
                        self._transport = first
                        raise error from None
                yield

    def _fallback(self, entry: McpServer, error: Exception) -> McpServer | None:
        transport = self._transport
        if isinstance(transport, HttpTransport) and entry.type == "http" and transport.refusal:
            is_other_transport = transport.refusal.status_code in (400, 404, 405)
            return entry.model_copy(update={"type": "sse"}) if is_other_transport else None
        # Some servers exit or hang up at `server/discover`, which they do not know.
        has_hung_up = isinstance(first_cause(error), ConnectionClosedError)
        is_refused = cause_of(error, (*_UNREACHABLE, oauth.OAuthError))
        return entry if has_hung_up and not is_refused else None

    async def _new_client(self, entry: McpServer, environ: Mapping[str, str], mode: str) -> Client:
        self.ended = anyio.Event()
        if isinstance(entry, StdioServer):
            self._transport = StdioTransport(entry, self._cwd, environ, self.ended)
        else:
            auth = None if has_own_auth(entry) else await user_auth(entry, self._cwd, self._tokens)
            self._transport = HttpTransport(entry, auth, self.ended)
        self._client = Client(
            self._transport.open(),
            mode="legacy" if entry.type == "sse" else mode,
            client_info=types.Implementation(name="nod", version=__version__),
            message_handler=self._on_message,
            elicitation_callback=lambda context, params: elicit(self._ask, params),
            validate_tool_results=False,
            cache=None,
        )
        return self._client

    @property
    def may_have_changed(self) -> bool:
        """Newer servers notify changes only on a subscription stream. Listing again is cheaper."""
        return self._has_changed or self._client.protocol_version in MODERN_PROTOCOL_VERSIONS

    async def read_catalog(self) -> Catalog:
        self._has_changed = False
        try:
            async with self._request():
                return await read_catalog(self._client)
        except BaseException:
            self._has_changed = True
            raise

    async def call(
        self,
        tool: ToolDefinition,
        arguments: dict[str, Any],
        show: Callable[[str], Awaitable[None]],
    ) -> types.CallToolResult:
        """Cancelling this sends the server a cancellation."""
        showing = anyio.Lock(fast_acquire=True)

        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            """Each notification has its own task. Drop it rather than queue for a slow client."""
            count = f"{progress:g} of {total:g}" if total else f"{progress:g}"
            if not showing.locked():
                async with showing:
                    await show(f"{message or count}\n")

        async with self._request():
            client = self._client
            if tool.method == "resources/list":
                text = "\n".join(await resource_lines(client))
                return types.CallToolResult(content=[types.TextContent(text=text)])
            if tool.method == "resources/read":
                found = (await client.read_resource(arguments["uri"])).contents
                parts = [types.EmbeddedResource(resource=each) for each in found]
                return types.CallToolResult(content=[*parts])
            return await client.call_tool(tool.name, arguments, progress_callback=on_progress)

    async def prompt(self, name: str, arguments: dict[str, str]) -> str:
        async with self._request():
            return prompt_text(await self._client.get_prompt(name, arguments))

    def sign_in_needed(self, error: Exception) -> oauth.AuthorizationRequiredError | None:
        """None also when the scopes that the server wants were asked for, and did not help."""
        found = cause_of(error, oauth.AuthorizationRequiredError)
        if found and found.challenge and found.challenge.insufficient_scope:
            return None if {*found.challenge.scopes} <= {*self._tokens.requested_scopes} else found
        return found

    def describe_failure(self, error: Exception | None) -> str:
        """One line with the cause, followed by the server's stderr. Both may hold secrets."""
        cause = describe_error(error)
        return self._transport.describe_failure(cause) if self._transport else cause

    @asynccontextmanager
    async def _request(self) -> AsyncIterator[None]:
        """Raises `NotDelivered` only where the server cannot have acted on the request."""
        with muted_logging(), tracked_delivery() as delivery:
            try:
                yield
            except MCPError as error:
                is_unreachable = cause_of(error, _UNREACHABLE) and not cause_of(
                    error, oauth.OAuthError
                )
                if (is_unreachable and not delivery.may_have_run) or (
                    delivery.is_session_refused and await self._is_forgotten()
                ):
                    self.ended.set()
                    raise NotDelivered from error
                raise

    async def _is_forgotten(self) -> bool:
        """A 400 or a 404 may be about the session or about the request. A ping tells which."""
        with tracked_delivery() as delivery, anyio.move_on_after(10), suppress(MCPError):
            await self._client.session.send_request(types.PingRequest(), types.EmptyResult)
        return self.ended.is_set() or delivery.is_session_refused

    async def _on_message(self, message: object) -> None:
        self._has_changed |= isinstance(message, _LIST_CHANGES)


@contextmanager
def muted_logging() -> Iterator[None]:
    token = _is_logging_muted.set(True)
    try:
        yield
    finally:
        _is_logging_muted.reset(token)
