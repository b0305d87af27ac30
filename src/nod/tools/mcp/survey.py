"""Tries every configured server once, outside any session."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import anyio

from nod.base.redaction import redact
from nod.config.mcp import ConfiguredServer
from nod.tools.mcp.aliases import alias
from nod.tools.mcp.server import Server


@dataclass(frozen=True)
class Finding:
    """How one server fared."""

    name: str
    state: Literal["ready", "failed", "pending", "rejected"]
    tools: tuple[str, ...] = ()
    """As the model would see them."""
    problem: str = ""
    """In words for the user, without secrets."""


async def survey(
    servers: Sequence[ConfiguredServer], cwd: Path, environ: Mapping[str, str], seconds: float = 30
) -> list[Finding]:
    """Start the approved ones side by side, list their tools, and stop them again.

    They get `environ` less its secrets, and an entry can name any of it, so leave the
    provider keys out of it.
    """
    findings: dict[int, Finding] = {}

    async def examine(index: int) -> None:
        findings[index] = await _examine(servers[index], cwd, environ, seconds)

    async with anyio.create_task_group() as tasks:
        for index in range(len(servers)):
            tasks.start_soon(examine, index)
    return [findings[index] for index in range(len(servers))]


async def _examine(
    configured: ConfiguredServer, cwd: Path, environ: Mapping[str, str], seconds: float
) -> Finding:
    name = configured.name
    if configured.status != "approved":
        return Finding(name, configured.status, problem=configured.how_to_approve)
    server = Server(configured, cwd, lambda: environ)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(server.run)
        with anyio.move_on_after(seconds):
            await server.settled()
        tasks.cancel_scope.cancel()
    if server.state != "ready":
        problem = server.problem or f"It was not ready after {seconds:g} s."
        return Finding(name, "failed", problem=problem)
    names = (redact(each.name, server.secrets) for each in server.offers if each.fault is None)
    return Finding(name, "ready", tuple(alias(name, each) for each in names))
