"""The `/mcp` command: shows a session's servers, and approves, restarts and signs in to them."""

from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

import anyio

from nod.base.errors import NodError
from nod.base.terminal_text import escaped_line
from nod.config.mcp import PROJECT_FILE, save_approval
from nod.system.threads import in_thread
from nod.tools.mcp.server import Server
from nod.tools.mcp.tool_sync import MAX_WAIT_SECONDS, McpToolSync
from nod_protocol.record import Notice

if TYPE_CHECKING:
    from nod.tools.mcp.login import Login

T = TypeVar("T")


@dataclass
class McpCommand:
    sync: McpToolSync
    hint: str

    async def run(self, rest: str) -> str:
        if (session := self.sync.context.session) and session.settings.read_only:
            return "A read-only session starts no MCP server."
        verb, _, name = rest.strip().partition(" ")
        name = name.strip()
        match verb:
            case "" | "list":
                return await self._list()
            case "approve" | "reject":
                return await self._decide(name, is_approved=verb == "approve")
            case "reconnect":
                return await self._restart(self._server(name))
            case "login":
                return await self._log_in(self._server(name))
            case "logout":
                text = await (await self._login(server := self._server(name))).log_out()
                await server.stop()
                return text
        raise NodError(f"Type /mcp {self.hint}")

    async def _list(self) -> str:
        sync, environ = self.sync, self.sync.context.environ()
        with anyio.move_on_after(MAX_WAIT_SECONDS):
            for server in list(sync.servers.values()):
                await server.settled()
        lines = [_status(server) for server in sync.servers.values()]
        for name, each in sync.unapproved.items():
            lines.append(f"{escaped_line(name)} (project): {each.status}. {each.describe(environ)}")
        if sync.unapproved:
            lines.append("To let one start, type /mcp approve NAME.")
        lines += map(str, sync.errors)
        return "\n".join(lines) or f"This session has no MCP servers. {PROJECT_FILE} can add some."

    async def _decide(self, name: str, *, is_approved: bool) -> str:
        """It is the entry that `/mcp` shows that is approved, whatever the file holds by now."""
        sync, context = self.sync, self.sync.context
        known = {key: server.configured for key, server in sync.servers.items()} | sync.unapproved
        of_project = {key: each for key, each in known.items() if each.source == "project"}
        configured = _choose(name, of_project, f"{PROJECT_FILE} has")
        home, cwd = self._own_home(), context.cwd
        await in_thread(lambda: save_approval(home, cwd, configured, approved=is_approved))
        running = sync.servers.get(name)
        if running and (is_approved or running.configured.source == "project"):
            await sync.servers.pop(name).retire()
            sync.sync_commands()
        if not is_approved:
            sync.unapproved[name] = replace(configured, status="rejected")
            return f"Rejected {escaped_line(name)}."
        sync.unapproved.pop(name, None)
        status = await self._restart(sync.add(replace(configured, status="approved")))
        return f"Approved {escaped_line(name)}: {configured.describe(context.environ())}\n{status}"

    async def _restart(self, server: Server) -> str:
        await server.stop()
        server.start()
        with anyio.move_on_after(MAX_WAIT_SECONDS):
            await server.settled()
        return _status(server)

    async def _log_in(self, server: Server) -> str:
        """Returns the link, and goes on waiting for the browser in the background."""
        login, needed = await self._login(server), server.sign_in_needed
        subject = f"the MCP server {server.name}"
        send, links = anyio.create_memory_object_stream[str | NodError](2)

        async def sign_in() -> None:
            with send:
                try:
                    await login.in_browser(needed.challenge if needed else None, send.send)
                except NodError as error:
                    if send.statistics().open_receive_streams:
                        send.send_nowait(error)
                    else:
                        self._tell("warning", f"Signing in to {subject} failed.", str(error))
                else:
                    server.sign_in_needed, server.problem = None, ""
                    server.start()
                    self._tell("info", f"Signed in to {subject}.")

        self.sync.context.tasks.start(sign_in)
        with links:
            if isinstance(link := await links.receive(), NodError):
                raise link
        return f"To sign in to {escaped_line(server.name)}, open this within 5 minutes: {link}"

    async def _login(self, server: Server) -> "Login":
        home = self._own_home()
        if not server.is_valid:
            raise NodError(server.problem)
        module = await in_thread(import_module, f"{__package__}.login")
        login: Login = module.Login(server.entry, self.sync.context.cwd, home)
        return login

    def _own_home(self) -> Path:
        if (home := self.sync.context.personal_home) is None:
            raise NodError("Only the machine user's own session can change approvals and sign-ins.")
        return home

    def _server(self, name: str) -> Server:
        if name in self.sync.unapproved and name not in self.sync.servers:
            raise NodError(f"It is not approved. Type /mcp approve {escaped_line(name)} first.")
        return _choose(name, self.sync.servers, "This session has")

    def _tell(
        self, severity: Literal["info", "warning"], title: str, detail: str | None = None
    ) -> None:
        if session := self.sync.context.session:
            session.append(Notice(severity=severity, title=title, detail=detail))


def _choose(name: str, choices: dict[str, T], subject: str) -> T:
    if name not in choices:
        names = f" It has: {escaped_line(', '.join(choices))}." if choices else ""
        raise NodError(f"{subject} no server named {name!r}.{names}")
    return choices[name]


def _status(server: Server) -> str:
    status = f"{server.state}. {server.problem if server.state == 'stopped' else ''}"
    if server.state == "ready" and server.catalog:
        status = f"ready. Tools: {len(server.tools)}. Prompts: {len(server.catalog.prompts)}."
    return f"{escaped_line(server.name)} ({server.configured.source}): {status}".rstrip()
