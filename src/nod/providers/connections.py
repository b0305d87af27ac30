"""The HTTP connections of one agent. httpx is loaded at the first request."""

import math
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

import anyio

from nod.base import json_limits
from nod.base.errors import ungrouped
from nod.providers.address import Address
from nod.providers.local_servers import Served

if TYPE_CHECKING:
    from httpx import AsyncHTTPTransport

    from nod.providers.transfer import Transfer

_ANSWER_SECONDS = 10
_MAX_ANSWER_BYTES = 4 * 2**20
_MAX_IDLE_CONNECTIONS = 128


class Connections:
    """What all the sessions of one agent share on the way to their providers."""

    def __init__(self) -> None:
        self._idle: dict[str, list[AsyncHTTPTransport]] = {}
        """By origin. Each holds one connection: httpx's own pool looks at every connection for
        every request, which is slow with the fifty of a workflow."""
        self.failed_renewal = -math.inf, ""
        """When the renewal of a sign-in last failed, and why."""
        self.served_windows: dict[tuple[Address, str], Served | None] = {}
        """What a server last told of a model's window, or None if it tells nothing."""

    @asynccontextmanager
    async def exchange(
        self,
        address: Address,
        path: str,
        body: bytes | None,
        headers: Mapping[str, str],
        idle_seconds: float,
    ) -> AsyncIterator["Transfer"]:
        """POST `body`, or GET without one. The block is entered once the answer has begun."""
        from nod.providers.transfer import Transfer

        idle = self._idle.setdefault(str(address), [])
        transfer = Transfer(address, idle.pop() if idle else None, idle_seconds)
        try:
            with ungrouped():
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(transfer.run, path, body, headers)
                    await transfer.wait_for_answer()
                    yield transfer
                    tasks.cancel_scope.cancel()
        finally:
            if transport := transfer.transport:
                is_reusable = transfer.has_ended and not transfer.failure
                is_open = self._idle.get(str(address)) is idle
                if is_reusable and is_open and len(idle) < _MAX_IDLE_CONNECTIONS:
                    idle.append(transport)
                else:
                    await _close(transport)

    async def fetch(
        self,
        address: Address,
        path: str,
        body: bytes | None,
        headers: Mapping[str, str],
        seconds: float = _ANSWER_SECONDS,
    ) -> tuple[int, Any]:
        """A short exchange: its status, and its JSON or None."""
        async with self.exchange(address, path, body, headers, seconds) as response:
            answer = await response.take_start(_MAX_ANSWER_BYTES, seconds)
        try:
            return response.status, json_limits.loads(answer)
        except ValueError:
            return response.status, None

    async def aclose(self) -> None:
        by_origin, self._idle = self._idle, {}
        for transports in by_origin.values():
            for transport in transports:
                await _close(transport)


async def _close(transport: "AsyncHTTPTransport") -> None:
    with anyio.CancelScope(shield=True):
        await transport.aclose()
