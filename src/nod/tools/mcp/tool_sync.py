"""Updates the session's MCP tools from its servers at the start of each turn."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import anyio

from nod.base.background_tasks import BackgroundTasks
from nod.engine import SessionContext, Tool
from nod.tools.mcp.server import Server
from nod.tools.mcp.tool import McpTool
from nod_protocol.record import PromptAssemble, Watcher

MAX_WAIT_SECONDS = 15


@dataclass(repr=False)
class McpToolSync(Watcher[SessionContext]):
    servers: Sequence[Server]
    config_warnings: Sequence[tuple[str, str]]
    tools: dict[str, Tool]
    tasks: BackgroundTasks
    environ: Mapping[str, str]
    _warned: set[tuple[str, str]] = field(default_factory=set)
    _still_starting: set[Server] = field(default_factory=set)

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        wait = self.environ.get("NOD_MCP_WAIT", "")
        seconds = float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else MAX_WAIT_SECONDS
        with anyio.move_on_after(seconds):
            async with anyio.create_task_group() as tasks:
                for server in self.servers:
                    tasks.start_soon(self._sync_server, server, session)
        self._still_starting = {server for server in self.servers if server.state == "starting"}
        self._register_tools(session)
        for warning in (*self.config_warnings, *self._server_warnings()):
            self._warn_once(session, *warning)
        return fact

    async def _sync_server(self, server: Server, session: SessionContext) -> None:
        if server not in self._still_starting:  # A slow start holds up one turn only.
            await server.wait_until_settled()
        await server.refresh()
        if server.state == "lost":
            title = f"The MCP server {server.name} stopped, and is being started again."
            self._warn_once(session, title, server.problem)
            server.state = "starting"
            self.tasks.start(server.run)
            await server.wait_until_settled()

    def _register_tools(self, session: SessionContext) -> None:
        for name in [name for name, tool in self.tools.items() if isinstance(tool, McpTool)]:
            del self.tools[name]
        max_bytes = session.settings.limits.mcp_descriptions
        for server in self.servers:
            for definition in server.tools if server.state == "ready" else ():
                if definition.schema_error is None:
                    tool = McpTool(server, definition, max_bytes)
                    self.tools.setdefault(tool.spec.name, tool)

    def _warn_once(self, session: SessionContext, title: str, detail: str) -> None:
        if (title, detail) not in self._warned:
            self._warned.add((title, detail))
            session.warn(title, detail)

    def _server_warnings(self) -> Iterator[tuple[str, str]]:
        for server in self.servers:
            subject = f"The MCP server {server.name}"
            if server.state == "failed":
                yield f"{subject} did not start.", server.problem
            elif server.state == "lost":
                yield f"{subject} is down, and is tried again at each prompt.", server.problem
            elif server.state == "starting":
                yield f"{subject} is still starting.", "Its tools join a later turn."
            for definition in server.tools:
                if definition.schema_error is not None:
                    detail = f"{definition.name}: {definition.schema_error}"
                    yield f"{subject} has a tool that cannot be offered.", detail
