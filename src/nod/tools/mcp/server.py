"""The lifecycle of one MCP server: start, requests, failure and restart."""

import logging
import re
import shlex
from collections.abc import Awaitable, Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Literal, TypeVar

import anyio

from nod.base.errors import SettingsError, ToolError
from nod.base.notifier import Notifier
from nod.base.redaction import redact
from nod.base.secret_values import secrets_of
from nod.config.mcp import ConfiguredServer, expand
from nod.engine import Call
from nod.system.login_path import with_login_path
from nod.system.threads import in_thread
from nod.system.timeouts import move_on_after_running
from nod.tools.mcp.asking import Asker
from nod.tools.mcp.context import ServerContext
from nod.tools.mcp.credentials import entry_secrets, private_values, withheld_variables
from nod.tools.mcp.entry_sources import completed
from nod.tools.mcp.errors import NotDelivered
from nod_protocol.settings import RemoteServer

if TYPE_CHECKING:
    from mcp.client.oauth import AuthorizationRequiredError

    from nod.tools.mcp.catalog import Catalog
    from nod.tools.mcp.connection import Connection
    from nod.tools.mcp.definition import ToolDefinition

T = TypeVar("T")

MAX_START_SECONDS = 120
MAX_CALL_SECONDS = 600
MAX_RECONNECT_SECONDS = 3
_MAX_CLOSE_SECONDS = 5
_MAX_PROBLEM_CHARACTERS = 800
_MAX_STDERR_LINES = 10

_log = logging.getLogger("nod.mcp")


class Server:
    """`_run` owns the connection, which the `mcp` package must enter and leave in one task."""

    def __init__(
        self,
        configured: ConfiguredServer,
        context: ServerContext,
        on_catalog: Callable[[], None] = lambda: None,
    ) -> None:
        self.configured, self.name, self.entry = configured, configured.name, configured.entry
        self.state: Literal["starting", "ready", "stopped"] = "stopped"
        self.problem = ""
        self.catalog: Catalog | None = None
        """What it last offered. None until it has been ready."""
        self.sign_in_needed: AuthorizationRequiredError | None = None
        self.secrets = context.secrets
        self._context = context
        self._on_catalog = on_catalog
        self._withheld = withheld_variables(self.entry, context.environ())
        self._private: set[str] = set()
        self._asker = Asker(self.name, context)
        self._connection: Connection | None = None
        self._task = anyio.CancelScope()
        self._notifier = Notifier()
        self.is_valid = True
        if configured.source != "client":
            try:
                self.entry = expand(self.entry, context.environ(), context.cwd)
            except SettingsError as error:
                self.is_valid, self.problem = False, str(error)
        self.secrets |= entry_secrets(self.entry) | secrets_of(context.environ().items())

    @property
    def tools(self) -> "Sequence[ToolDefinition]":
        """Those that its entry does not filter out."""
        included, excluded = self.entry.include_tools, self.entry.exclude_tools or ()
        tools = self.catalog.tools if self.catalog else ()
        tools = [each for each in tools if included is None or each.name in included]
        return [each for each in tools if each.name not in excluded]

    def start(self) -> None:
        if self.state == "stopped" and self.is_valid:
            self.state = "starting"
            self._task = self._context.tasks.start(self._run)

    async def stop(self) -> None:
        self._task.cancel()
        await self._notifier.until(lambda: self.state == "stopped")

    async def retire(self) -> None:
        """Stop it for good: a running turn or a subagent may still hold its tools."""
        self.is_valid, self.problem = False, "The user has withdrawn it."
        await self.stop()

    async def settled(self) -> None:
        """Wait until it is neither starting nor disconnecting."""
        await self._notifier.until(lambda: self.state == "stopped" or self._is_connected)

    async def recover(self) -> None:
        """Connect again if it has stopped. A program that never worked is left alone."""
        await self.settled()
        is_worth_trying = self.catalog or isinstance(self.entry, RemoteServer)
        if self.state == "stopped" and self.is_valid and is_worth_trying:
            problem = self.problem if self.catalog and not self.sign_in_needed else ""
            self.start()
            await self.settled()
            if problem and self._connection:  # One that stays down has a warning of its own.
                title = f"The MCP server {self.name} stopped, and was started again."
                self._context.warn(title, problem)

    async def refresh(self) -> None:
        """Read its catalog again, if that may have changed. After a failure the old one is kept."""
        if (connection := self._connection) and connection.may_have_changed:
            try:
                self.catalog = await connection.read_catalog()
            except Exception as error:
                _log.warning("%s listed no tools: %s", self.name, self._explain(connection, error))
            self._on_catalog()

    async def request(self, send: "Callable[[Connection], Awaitable[T]]", call: Call | None) -> T:
        """Raises `ToolError`. A request is sent again only if the server cannot have had it."""
        seconds = max(MAX_CALL_SECONDS, (self.entry.timeout or 0) / 1000)
        for _ in range(2):
            connection = await self._connected()
            try:
                async with move_on_after_running(seconds):
                    with self._asker.during(call):
                        return await send(connection)
                raise TimeoutError
            except NotDelivered as error:
                cause = self._explain(connection, error)
            except Exception as error:
                cause = self._explain(connection, error)
                if connection.sign_in_needed(error):
                    self._context.warn(f"The MCP server {self.name} needs a sign-in.", cause)
                    break
                raise ToolError(
                    f"The call to the MCP server {self.name} failed. {cause}\n"
                    "Check what it did before you repeat it."
                ) from None
        raise ToolError(f"The MCP server {self.name} refused, so nothing ran. {cause}")

    @property
    def _is_connected(self) -> bool:
        return self._connection is not None and not self._connection.ended.is_set()

    async def _connected(self) -> "Connection":
        """A remote server that is restarting gets a few seconds to come back."""
        seconds = MAX_RECONNECT_SECONDS if isinstance(self.entry, RemoteServer) else 0
        deadline = anyio.current_time() + seconds
        await self.recover()
        while not (self._connection or self.sign_in_needed) and anyio.current_time() < deadline:
            await anyio.sleep(1)
            await self.recover()
        if self._connection is None:
            raise ToolError(f"The MCP server {self.name} is down, so nothing ran. {self.problem}")
        return self._connection

    async def _run(self) -> None:
        """Start the server, and keep it until it goes away or this task is cancelled."""
        try:
            module = await in_thread(import_module, f"{__package__}.connection")
            cwd, home = self._context.cwd, self._context.home
            await self._keep(module.Connection(cwd, home, self.secrets, self._asker.ask))
        except ImportError as error:
            self.problem = f"The installed mcp library does not suit nod: {error}. Reinstall nod."
        finally:
            self.state, self._connection = "stopped", None
            self._notifier.notify()
        _log.warning("%s has stopped: %s", self.name, self.problem)

    async def _keep(self, connection: "Connection") -> None:
        given = {k: v for k, v in self._context.environ().items() if k not in self._withheld}
        try:
            with anyio.fail_after(MAX_START_SECONDS) as limit:
                is_local = not isinstance(self.entry, RemoteServer) or self.entry.headers_helper
                environ = await with_login_path(given) if is_local else given
                entry = await completed(self.entry, self._context.cwd, environ)
                self.secrets |= entry_secrets(entry)
                self._private |= private_values(entry)
                async with connection.open(entry, environ):
                    self.catalog = await connection.read_catalog()
                    limit.deadline = float("inf")
                    self._connection, self.state, self.sign_in_needed = connection, "ready", None
                    self.problem = ""
                    self._notifier.notify()
                    self._on_catalog()
                    await connection.ended.wait()
                    limit.deadline = anyio.current_time() + _MAX_CLOSE_SECONDS
            self.problem = self._explain(connection, None)
        except Exception as error:
            self.sign_in_needed = None
            self.problem = self._explain(connection, error)

    def _explain(self, connection: "Connection", error: Exception | None) -> str:
        """Redact, then truncate, so that the cut cannot leave half of a secret."""
        problem = connection.describe_failure(error)
        if error and (needed := connection.sign_in_needed(error)):
            self.sign_in_needed = needed
            problem += f" {self._how_to_sign_in(needed)}"
        cause, _, output = redact(problem, self.secrets | self._private).partition("\n")
        lines = output.strip()[-_MAX_PROBLEM_CHARACTERS:].splitlines()[-_MAX_STDERR_LINES:]
        heading = " Its last output:" if lines else ""
        missed = sorted(self._withheld.intersection(re.findall(r"\w+", output)))
        advice = [f'To give it {name}, add "{name}": "${{{name}}}" to its env.' for name in missed]
        return "\n".join([cause[:_MAX_PROBLEM_CHARACTERS] + heading, *lines, *advice])

    def _how_to_sign_in(self, needed: "AuthorizationRequiredError") -> str:
        if self._context.home is None:
            return "This session cannot sign in. Give the server a token in its headers."
        challenge, is_given = needed.challenge, self.configured.source == "client"
        scopes = challenge.scopes if challenge and challenge.insufficient_scope else ()
        flags = "".join(f"--scope {shlex.quote(each)} " for each in scopes)
        run = f"run: nod mcp login {flags}{'URL' if is_given else self.configured.argument}"
        if self._context.personal_home is None:
            return f"To sign in, {run}"
        return f"To sign in, type /mcp login {self.name}" + ("" if is_given else f", or {run}")
