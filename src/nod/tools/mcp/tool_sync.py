"""A session's MCP servers, and what they add to it: tools, instructions and slash commands."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import anyio

from nod.base.errors import SettingsError
from nod.base.redaction import redact
from nod.base.terminal_text import escaped_line
from nod.config.mcp import ConfiguredServer, variables_notice
from nod.engine import Registry, SessionContext
from nod.tools.mcp.context import ServerContext
from nod.tools.mcp.prompts import prompt_command
from nod.tools.mcp.server import Server
from nod.tools.mcp.tool import McpTool, truncate
from nod.tools.mcp.tool_names import qualified_name
from nod_protocol.record import PromptAssemble, Watcher

MAX_WAIT_SECONDS = 15
MAX_INSTRUCTION_BYTES = 8000


@dataclass(repr=False)
class McpToolSync(Watcher[SessionContext]):
    """Commands join as soon as a server is ready, and the rest at the start of each turn."""

    context: ServerContext
    registry: Registry
    commands_changed: Callable[[], None]
    errors: list[SettingsError]
    servers: dict[str, Server] = field(default_factory=dict)
    unapproved: dict[str, ConfiguredServer] = field(default_factory=dict)
    _slow: set[Server] = field(default_factory=set)
    _commands: set[str] = field(default_factory=set)

    def add(self, configured: ConfiguredServer) -> Server:
        server = self.servers[configured.name] = Server(
            configured, self.context, self.sync_commands
        )
        return server

    def sync_commands(self) -> None:
        commands = self.registry.commands
        for name in self._commands:
            commands.pop(name, None)
        offered = {
            qualified_name(server.name, redact(prompt.name, server.secrets)): prompt_command(
                server, prompt
            )
            for server in self.servers.values()
            for prompt in (server.catalog.prompts if server.catalog else ())
        }
        self._commands = offered.keys() - commands.keys()
        commands.update({name: each for name, each in offered.items() if name in self._commands})
        self.commands_changed()

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        wait = self.context.environ().get("NOD_MCP_WAIT", "")
        seconds = float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else MAX_WAIT_SECONDS
        with anyio.move_on_after(seconds):
            async with anyio.create_task_group() as tasks:
                for server in self.servers.values():
                    tasks.start_soon(self._sync_server, server)
        self._slow = {
            server
            for server in self.servers.values()
            if server.state == "starting" or (server in self._slow and server.state != "ready")
        }
        self._register_tools(session)
        self._warn()
        if not (sections := dict(self._instructions())):
            return fact
        return fact.model_copy(update={"sections": fact.sections | sections})

    async def _sync_server(self, server: Server) -> None:
        if server in self._slow and server.state != "ready":  # It holds up one turn only.
            self.context.tasks.start(server.recover)
            return
        await server.settled()
        await server.refresh()
        await server.recover()

    def _register_tools(self, session: SessionContext) -> None:
        """A server that is down keeps its tools, since a call connects to it again."""
        tools = self.registry.tools
        for name in [name for name, tool in tools.items() if isinstance(tool, McpTool)]:
            del tools[name]
        for server in self.servers.values():
            for definition in server.tools:
                if definition.schema_error is None:
                    tool = McpTool(server, definition, session.settings.limits.mcp_descriptions)
                    tools.setdefault(tool.spec.name, tool)

    def _instructions(self) -> Iterator[tuple[str, str]]:
        for name, server in self.servers.items():
            if server.catalog and (text := server.catalog.instructions.strip()):
                text = truncate(redact(text, server.secrets), MAX_INSTRUCTION_BYTES)
                yield f"mcp:{name}", f"The MCP server {name} says this about its tools:\n\n{text}"

    def _warn(self) -> None:
        warn = self.context.warn
        for error in self.errors:
            warn("An MCP file cannot be used.", str(error), by_detail=True)
        for name, each in self.unapproved.items():
            if each.status == "pending":
                notice = variables_notice(each.entry, self.context.environ())
                typed = f"Type /mcp to see it, and /mcp approve {escaped_line(name)} to start it."
                detail = f"{notice} {typed} {each.how_to_approve}".strip()
                warn(f"The MCP server {name} of .mcp.json waits for approval.", detail)
        for name, server in self.servers.items():
            subject = f"The MCP server {name}"
            if server.state == "starting" and not server.problem:
                warn(f"{subject} is still starting.", "Its tools join a later turn.")
            elif server.state != "ready" and server.sign_in_needed:
                warn(f"{subject} needs a sign-in.", server.problem)
            elif server.state != "ready":
                warn(
                    f"{subject} {'is down' if server.catalog else 'did not start'}.", server.problem
                )
            for definition in server.tools:
                if definition.schema_error is not None:
                    detail = f"{definition.name}: {definition.schema_error}"
                    warn(f"{subject} has a tool that cannot be offered.", detail, by_detail=True)
