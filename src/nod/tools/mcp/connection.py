"""Everything that is said to one server, through the `mcp` package."""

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
from nod.tools.mcp.offers import Offer
from nod.tools.mcp.transports import LocalLine, RemoteLine
from nod_protocol.base import problems
from nod_protocol.settings import McpServer, StdioServer

_MOST_PAGES = 100
_MOST_TOOLS = 1000
_LONGEST_LIST = 4 * 1024 * 1024

# The package and its HTTP client log URLs and what servers say, where secrets may be. Their lines
# are dropped for nod's connections only, so an embedding program keeps its own.
_is_ours = ContextVar("is_ours", default=False)
for _name in list(logging.root.manager.loggerDict):
    if _name.partition(".")[0] in ("mcp", "client", "httpx2", "httpcore2"):
        logging.getLogger(_name).addFilter(lambda record: not _is_ours.get())


class Connection:
    def __init__(self, entry: McpServer, cwd: Path, environ: Mapping[str, str]) -> None:
        self.ended = anyio.Event()
        """Set when the server is found to have gone."""
        self._line = (
            LocalLine(entry, cwd, environ, self.ended)
            if isinstance(entry, StdioServer)
            else RemoteLine(entry)
        )
        self._client = Client(
            self._line.open(),
            client_info=types.Implementation(name="nod", version=__version__),
            message_handler=self._hear,
            validate_tool_results=False,
            cache=None,
        )
        self._has_changed = False

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        with _unlogged():
            async with self._client:
                yield

    @property
    def may_have_changed(self) -> bool:
        """Newer servers announce a change only on a stream held open for it. Asking is cheaper."""
        return self._has_changed or self._client.protocol_version in MODERN_PROTOCOL_VERSIONS

    async def list_tools(self) -> list[Offer]:
        self._has_changed = False
        if self._client.server_capabilities.tools is None:
            return []
        tools: list[types.Tool] = []
        cursor, size = None, 0
        try:
            for _ in range(_MOST_PAGES):
                with self._asking():
                    page = await self._client.list_tools(cursor=cursor)
                tools += page.tools
                size += len(page.model_dump_json(exclude_none=True))
                if len(tools) > _MOST_TOOLS or size > _LONGEST_LIST:
                    most = f"{_MOST_TOOLS:,} tools or {_LONGEST_LIST >> 20} MiB"
                    raise ValueError(f"Its list of tools has more than {most}")
                if not (cursor := page.next_cursor):
                    return await in_thread(list, map(Offer.of, tools))
            raise ValueError(f"Its list of tools has more than {_MOST_PAGES} pages")
        except BaseException:
            self._has_changed = True
            raise

    async def call(
        self, tool: str, arguments: dict[str, Any], show: Callable[[str], Awaitable[None]]
    ) -> types.CallToolResult:
        """Cancelling this tells the server to stop."""
        showing = anyio.Lock(fast_acquire=True)

        async def advance(progress: float, total: float | None, message: str | None) -> None:
            """Each report has a task of its own, so they must not queue up for a slow client."""
            count = f"{progress:g} of {total:g}" if total else f"{progress:g}"
            if not showing.locked():
                async with showing:
                    await show(f"{message or count}\n")

        with self._asking():
            return await self._client.call_tool(tool, arguments, progress_callback=advance)

    def explain(self, error: Exception | None) -> str:
        """A line on what went wrong, and then the server's stderr. Both may hold secrets."""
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
                cause = (
                    " ".join(str(error).split("\nFor more information")[0].splitlines())
                    or type(error).__name__
                )
        return self._line.explain(cause.rstrip(".") + ".")

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            with _unlogged():
                yield
        except (ConnectionClosedError, SessionNotFoundError):
            self.ended.set()
            raise

    async def _hear(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._has_changed = True


@contextmanager
def _unlogged() -> Iterator[None]:
    token = _is_ours.set(True)
    try:
        yield
    finally:
        _is_ours.reset(token)
