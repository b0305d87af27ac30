"""The HTTP connections of one agent. httpx is loaded at the first request."""

import math
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

import anyio

from nod.base import json_limits
from nod.base.errors import ungrouped
from nod.providers.registry.local_servers import ServedModel
from nod.providers.transport.address import Address
from nod.providers.transport.body import Body

if TYPE_CHECKING:
    from httpx import AsyncHTTPTransport

    from nod.providers.transport.exchange import HttpExchange

_FETCH_SECONDS = 10
_MAX_FETCH_BYTES = 4 * 2**20
_MAX_IDLE_CONNECTIONS = 128


class Connections:
    """The connection pool and the per-server state that one agent's sessions share."""

    def __init__(self) -> None:
        self._idle: dict[str, list[AsyncHTTPTransport]] = {}
        """By origin. Each holds one connection: httpx's own pool looks at every connection for
        every request, which is slow with the fifty of a workflow."""
        self.failed_renewal = -math.inf, ""
        """When the renewal of a sign-in last failed, and why."""
        self.served_windows: dict[tuple[Address, str], ServedModel | None] = {}
        """The last probe of each server and model. None if the server reports no window."""

    @asynccontextmanager
    async def exchange(
        self,
        address: Address,
        path: str,
        body: Body | None,
        headers: Mapping[str, str],
        idle_seconds: float,
    ) -> AsyncIterator["HttpExchange"]:
        """POST `body`, or GET without one. The block is entered once the response has begun."""
        from nod.providers.transport.exchange import HttpExchange

        idle = self._idle.setdefault(str(address), [])
        exchange = HttpExchange(address, idle.pop() if idle else None, idle_seconds)
        try:
            with ungrouped():
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(exchange.run, path, body, headers)
                    await exchange.wait_for_response()
                    yield exchange
                    if not exchange.has_ended:
                        tasks.cancel_scope.cancel()
        finally:
            if transport := exchange.transport:
                is_reusable = exchange.has_ended and not exchange.failure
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
        seconds: float = _FETCH_SECONDS,
    ) -> tuple[int, Any]:
        """A small request. Returns the status, and the JSON body or None."""
        sent = None if body is None else Body.of(body)
        async with self.exchange(address, path, sent, headers, seconds) as response:
            answer = await response.read_up_to(_MAX_FETCH_BYTES, seconds)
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
