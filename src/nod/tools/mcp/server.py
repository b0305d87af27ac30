"""The lifecycle of one MCP server: start, calls, failure and restart."""

import logging
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import anyio

from nod.base.errors import SettingsError, ToolError
from nod.base.notifier import Notifier
from nod.base.redaction import redact
from nod.base.secret_values import secrets_of
from nod.config.mcp import ConfiguredServer, expand
from nod.system.login_path import with_login_path
from nod.system.threads import in_thread
from nod.system.timeouts import move_on_after_running
from nod.tools.mcp.credentials import entry_secrets, private_values, withheld_variables

if TYPE_CHECKING:
    from mcp.types import CallToolResult

    from nod.tools.mcp.connection import Connection
    from nod.tools.mcp.definition import ToolDefinition

MAX_START_SECONDS = 120
MAX_CALL_SECONDS = 600
_MAX_PROBLEM_CHARACTERS = 800
_MAX_STDERR_LINES = 10

_log = logging.getLogger("nod.mcp")


class Server:
    """`run` owns the connection, which the `mcp` package must enter and leave in one task."""

    def __init__(
        self, configured: ConfiguredServer, cwd: Path, environ: Callable[[], Mapping[str, str]]
    ) -> None:
        """`environ` is called at each start, since tools registered later may add key names."""
        self.name = configured.name
        self.state: Literal["starting", "ready", "failed", "lost"] = "starting"
        """`failed`: it never became ready. `lost`: it did, has stopped, and can be run again."""
        self.problem = ""
        self.tools: Sequence[ToolDefinition] = ()
        self._entry = configured.entry
        self._withheld = withheld_variables(configured.entry, environ())
        self._cwd = cwd
        self._environ = environ
        self._connection: Connection | None = None
        self._was_ready = False
        self._notifier = Notifier()
        if configured.source != "client":
            try:
                self._entry = expand(self._entry, environ())
            except SettingsError as error:
                self.state, self.problem = "failed", str(error)
        self.secrets = entry_secrets(self._entry) | secrets_of(environ().items())

    async def run(self) -> None:
        """Start the server, and keep it until it goes away or this task is cancelled."""
        if self.state != "starting":
            return
        try:
            module = await in_thread(import_module, f"{__package__}.connection")
        except ImportError as error:
            self._mark_stopped(
                f"The installed mcp library does not suit nod: {error}. Reinstall nod."
            )
            return
        given = {key: value for key, value in self._environ().items() if key not in self._withheld}
        environ = await with_login_path(given)
        connection: Connection = module.Connection(self._entry, self._cwd, environ)
        try:
            with anyio.fail_after(MAX_START_SECONDS) as starting:
                async with connection.open():
                    self.tools = await connection.list_tools()
                    starting.deadline = float("inf")
                    self._connection, self.state, self._was_ready = connection, "ready", True
                    self._notifier.notify()
                    await connection.ended.wait()
            self._mark_stopped(connection.describe_failure(None))
        except Exception as error:
            self._mark_stopped(connection.describe_failure(error))

    async def wait_until_settled(self) -> None:
        """Wait until it is neither starting nor disconnecting."""
        await self._notifier.until(lambda: self.state != "starting" and not self._is_disconnecting)

    @property
    def _is_disconnecting(self) -> bool:
        return self._connection is not None and self._connection.ended.is_set()

    async def refresh(self) -> None:
        """List its tools again, if they may have changed. After a failure the old list is kept."""
        if (connection := self._connection) and connection.may_have_changed:
            try:
                self.tools = await connection.list_tools()
            except Exception as error:
                cause = self._format_problem(connection.describe_failure(error))
                _log.warning("%s listed no tools: %s", self.name, cause)

    async def call(
        self, tool: str, arguments: dict[str, Any], show: Callable[[str], Awaitable[None]]
    ) -> "CallToolResult":
        if (connection := self._connection) is None:
            raise ToolError(
                f"The MCP server {self.name} has stopped, so nothing ran. {self.problem}\n"
                "It is started again at the user's next prompt."
            )
        try:
            async with move_on_after_running(MAX_CALL_SECONDS):
                return await connection.call(tool, arguments, show)
            raise TimeoutError
        except Exception as error:
            cause = self._format_problem(connection.describe_failure(error))
            raise ToolError(
                f"The call to the MCP server {self.name} failed. {cause}\n"
                "Check what it did before you repeat it."
            ) from None

    def _format_problem(self, problem: str) -> str:
        """Redact, then truncate, so that the cut cannot leave half of a secret."""
        problem = redact(problem, self.secrets | private_values(self._entry))
        cause, _, output = problem.partition("\n")
        lines = output.strip()[-_MAX_PROBLEM_CHARACTERS:].splitlines()[-_MAX_STDERR_LINES:]
        heading = " Its last output:" if lines else ""
        missed = sorted(self._withheld.intersection(re.findall(r"\w+", output)))
        advice = [f'To give it {name}, add "{name}": "${{{name}}}" to its env.' for name in missed]
        return "\n".join([cause[:_MAX_PROBLEM_CHARACTERS] + heading, *lines, *advice])

    def _mark_stopped(self, problem: str) -> None:
        self.state = "lost" if self._was_ready else "failed"
        self.problem, self._connection = self._format_problem(problem), None
        _log.warning("%s has stopped: %s", self.name, self.problem)
        self._notifier.notify()
