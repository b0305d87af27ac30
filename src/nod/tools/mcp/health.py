"""A health check of the configured MCP servers, outside any session."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import anyio

from nod.base.redaction import redact
from nod.config.mcp import ConfiguredServer
from nod.tools.mcp.server import Server
from nod.tools.mcp.tool_names import qualified_name


@dataclass(frozen=True)
class ServerHealth:
    name: str
    state: Literal["ready", "failed", "pending", "rejected"]
    tools: tuple[str, ...] = ()
    """The names that the model would see."""
    problem: str = ""
    """A message for the user, without secrets."""


async def check_servers(
    servers: Sequence[ConfiguredServer], cwd: Path, environ: Mapping[str, str], seconds: float = 30
) -> list[ServerHealth]:
    """Start the approved servers concurrently, list their tools, and stop them again.

    An entry can refer to any variable of `environ`, so leave the provider keys out of it.
    """
    results: dict[int, ServerHealth] = {}

    async def check(index: int) -> None:
        results[index] = await _check_server(servers[index], cwd, environ, seconds)

    async with anyio.create_task_group() as tasks:
        for index in range(len(servers)):
            tasks.start_soon(check, index)
    return [results[index] for index in range(len(servers))]


async def _check_server(
    configured: ConfiguredServer, cwd: Path, environ: Mapping[str, str], seconds: float
) -> ServerHealth:
    name = configured.name
    if configured.status != "approved":
        return ServerHealth(name, configured.status, problem=configured.how_to_approve)
    server = Server(configured, cwd, lambda: environ)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(server.run)
        with anyio.move_on_after(seconds):
            await server.wait_until_settled()
        tasks.cancel_scope.cancel()
    if server.state != "ready":
        problem = server.problem or f"It was not ready after {seconds:g} s."
        return ServerHealth(name, "failed", problem=problem)
    usable = (each for each in server.tools if each.schema_error is None)
    tools = tuple(qualified_name(name, redact(each.name, server.secrets)) for each in usable)
    return ServerHealth(name, "ready", tools)
