"""A health check of the configured MCP servers, outside any session."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import anyio

from nod.base.background_tasks import BackgroundTasks
from nod.base.redaction import redact
from nod.config.mcp import ConfiguredServer
from nod.config.mcp.servers import ApprovalStatus
from nod.tools.mcp.context import ServerContext
from nod.tools.mcp.server import Server
from nod.tools.mcp.tool_names import qualified_name

_MAX_CHECK_SECONDS = 30


@dataclass(frozen=True)
class ServerHealth:
    name: str
    state: Literal["ready", "failed"] | ApprovalStatus
    tools: tuple[str, ...] = ()
    """The names that the model would see."""
    problem: str = ""
    """A message for the user, without secrets."""


async def check_servers(
    servers: Sequence[ConfiguredServer],
    cwd: Path,
    environ: Mapping[str, str],
    *,
    home: Path | None = None,
) -> list[ServerHealth]:
    """Start the approved servers concurrently, list their tools, and stop them again.

    An entry can refer to any variable of `environ`, so leave the provider keys out of it.
    """
    async with anyio.create_task_group() as group:
        tasks = BackgroundTasks(group)
        context = ServerContext(cwd=cwd, environ=lambda: environ, home=home, tasks=tasks)
        started = [Server(each, context) if each.status == "approved" else each for each in servers]
        running = [each for each in started if isinstance(each, Server)]
        for server in running:
            server.start()
        with anyio.move_on_after(_MAX_CHECK_SECONDS):
            for server in running:
                await server.settled()
        results = list(map(_health, started))
        group.cancel_scope.cancel()
    return results


def _health(server: Server | ConfiguredServer) -> ServerHealth:
    name = server.name
    if isinstance(server, ConfiguredServer):
        return ServerHealth(name, server.status, problem=server.how_to_approve)
    if server.state != "ready":
        problem = server.problem or f"It was not ready after {_MAX_CHECK_SECONDS} s."
        return ServerHealth(name, "failed", problem=problem)
    usable = (each for each in server.tools if each.schema_error is None)
    tools = tuple(qualified_name(name, redact(each.name, server.secrets)) for each in usable)
    return ServerHealth(name, "ready", tools)
