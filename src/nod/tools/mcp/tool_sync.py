"""Brings the session's tools up to date with its servers, between turns and never within one."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import anyio

from nod.base.background_tasks import BackgroundTasks
from nod.engine import SessionContext, Tool
from nod.tools.mcp.server import Server
from nod.tools.mcp.tool import McpTool
from nod_protocol.record import PromptAssemble, Watcher

WAIT_SECONDS = 15


class McpToolSync(Watcher[SessionContext]):
    def __init__(
        self,
        servers: Sequence[Server],
        warnings: Iterable[tuple[str, str]],
        tools: dict[str, Tool],
        tasks: BackgroundTasks,
        environ: Mapping[str, str],
    ) -> None:
        self._tools, self._tasks = tools, tasks
        given = environ.get("NOD_MCP_WAIT", "")
        self._wait_seconds = float(given) if re.fullmatch(r"\d+(\.\d+)?", given) else WAIT_SECONDS
        self._servers = servers
        self._warnings = list(warnings)
        self._warned: set[tuple[str, str]] = set()
        self._late: set[Server] = set()

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        with anyio.move_on_after(self._wait_seconds):
            async with anyio.create_task_group() as tasks:
                for server in self._servers:
                    tasks.start_soon(self._catch_up, server, session)
        self._late = {server for server in self._servers if server.state == "starting"}
        self._offer_tools(session)
        for warning in (*self._warnings, *self._troubles()):
            self._warn_once(session, *warning)
        return fact

    async def _catch_up(self, server: Server, session: SessionContext) -> None:
        if server not in self._late:  # A slow start holds up one turn only.
            await server.settled()
        await server.refresh()
        if server.state == "lost":
            title = f"The MCP server {server.name} stopped, and is being started again."
            self._warn_once(session, title, server.problem)
            server.state = "starting"
            self._tasks.start(server.run)
            await server.settled()

    def _offer_tools(self, session: SessionContext) -> None:
        for name in [name for name, tool in self._tools.items() if isinstance(tool, McpTool)]:
            del self._tools[name]
        budget = session.settings.limits.mcp_descriptions
        for server in self._servers:
            for offer in server.offers if server.state == "ready" else ():
                if offer.fault is None:
                    tool = McpTool(server, offer, budget)
                    self._tools.setdefault(tool.spec.name, tool)

    def _warn_once(self, session: SessionContext, title: str, detail: str) -> None:
        if (title, detail) not in self._warned:
            self._warned.add((title, detail))
            session.warn(title, detail)

    def _troubles(self) -> Iterator[tuple[str, str]]:
        for server in self._servers:
            subject = f"The MCP server {server.name}"
            if server.state == "failed":
                yield f"{subject} did not start.", server.problem
            elif server.state == "lost":
                yield f"{subject} is down, and is tried again at each prompt.", server.problem
            elif server.state == "starting":
                yield f"{subject} is still starting.", "Its tools join a later turn."
            for offer in server.offers:
                if offer.fault is not None:
                    detail = f"{offer.name}: {offer.fault}"
                    yield f"{subject} has a tool that cannot be offered.", detail
