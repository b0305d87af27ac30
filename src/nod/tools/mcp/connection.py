"""One connection to an MCP server: a wrapper around `mcp.Client`."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, types
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from nod.base.errors import first_cause
from nod.base.version import __version__
from nod.system.threads import in_thread
from nod.tools.mcp.definition import ToolDefinition
from nod.tools.mcp.transports import HttpTransport, StdioTransport
from nod_protocol.base import problems
from nod_protocol.settings import McpServer, StdioServer

_MAX_PAGES = 100
_MAX_TOOLS = 1000
_MAX_LIST_BYTES = 4 * 1024 * 1024

# `mcp` and its HTTP client log URLs and server output, which may hold secrets. Their log records
# are dropped for nod's connections only, so an embedding program keeps its own.
_is_logging_muted = ContextVar("is_logging_muted", default=False)
for _name in list(logging.root.manager.loggerDict):
    if _name.partition(".")[0] in ("mcp", "client", "httpx2", "httpcore2"):
        logging.getLogger(_name).addFilter(lambda record: not _is_logging_muted.get())


class Connection:
    def __init__(self, entry: McpServer, cwd: Path, environ: Mapping[str, str]) -> None:
        self.ended = anyio.Event()
        """Set once the connection is known to be lost."""
        self._transport = (
            StdioTransport(entry, cwd, environ, self.ended)
            if isinstance(entry, StdioServer)
            else HttpTransport(entry)
        )
        self._client = Client(
            self._transport.open(),
            client_info=types.Implementation(name="nod", version=__version__),
            message_handler=self._on_message,
            validate_tool_results=False,
            cache=None,
        )
        self._has_changed = False

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        with _muted_logging():
            async with self._client:
                yield

    @property
    def may_have_changed(self) -> bool:
        """Newer servers notify changes only on a subscription stream. Listing again is cheaper."""
        return self._has_changed or self._client.protocol_version in MODERN_PROTOCOL_VERSIONS

    async def list_tools(self) -> list[ToolDefinition]:
        self._has_changed = False
        if self._client.server_capabilities.tools is None:
            return []
        tools: list[types.Tool] = []
        cursor, size = None, 0
        try:
            for _ in range(_MAX_PAGES):
                with self._request():
                    page = await self._client.list_tools(cursor=cursor)
                tools += page.tools
                size += len(page.model_dump_json(exclude_none=True))
                if len(tools) > _MAX_TOOLS or size > _MAX_LIST_BYTES:
                    limit = f"{_MAX_TOOLS:,} tools or {_MAX_LIST_BYTES >> 20} MiB"
                    raise ValueError(f"Its list of tools has more than {limit}")
                if not (cursor := page.next_cursor):
                    return await in_thread(list, map(ToolDefinition, tools))
            raise ValueError(f"Its list of tools has more than {_MAX_PAGES} pages")
        except BaseException:
            self._has_changed = True
            raise

    async def call(
        self, tool: str, arguments: dict[str, Any], show: Callable[[str], Awaitable[None]]
    ) -> types.CallToolResult:
        """Cancelling this sends the server a cancellation."""
        showing = anyio.Lock(fast_acquire=True)

        async def on_progress(progress: float, total: float | None, message: str | None) -> None:
            """Each notification has its own task. Drop it rather than queue for a slow client."""
            count = f"{progress:g} of {total:g}" if total else f"{progress:g}"
            if not showing.locked():
                async with showing:
                    await show(f"{message or count}\n")

        with self._request():
            return await self._client.call_tool(tool, arguments, progress_callback=on_progress)

    def describe_failure(self, error: Exception | None) -> str:
        """One line with the cause, followed by the server's stderr. Both may hold secrets."""
        error = error and first_cause(error)
        match error:
            case None | ConnectionClosedError():
                cause = "The connection closed"
            case TimeoutError():
                cause = "It did not answer in time"
            case ValidationError():
                cause = f"Its answer is not valid MCP: {problems(error)}"
            case _ if "input_value=" in str(error):
                cause = "Its answer is not MCP"  # The quoted input is cut, perhaps within a secret.
            case _:
                message = str(error).partition("\nFor more information")[0]
                cause = " ".join(message.splitlines()) or type(error).__name__
        return self._transport.describe_failure(cause.rstrip(".") + ".")

    @contextmanager
    def _request(self) -> Iterator[None]:
        try:
            with _muted_logging():
                yield
        except (ConnectionClosedError, SessionNotFoundError):
            self.ended.set()
            raise

    async def _on_message(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._has_changed = True


@contextmanager
def _muted_logging() -> Iterator[None]:
    token = _is_logging_muted.set(True)
    try:
        yield
    finally:
        _is_logging_muted.reset(token)
