"""The HTTP connections of one agent. libcurl is loaded at the first request."""

import asyncio
import math
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from typing import TYPE_CHECKING, Any

import anyio.to_thread

from nod import untrusted
from nod.providers.address import Address
from nod.version import __version__

if TYPE_CHECKING:
    from pycurl import AsyncCurlMulti

    from nod.providers.transfer import Transfer

_ANSWER_SECONDS = 10
_LONGEST_ANSWER = 4 * 2**20
_HEADERS = {"user-agent": f"nod/{__version__}", "accept-encoding": "identity"}


class Connections:
    """What all the sessions of one agent share on the way to their providers."""

    def __init__(self) -> None:
        self._pool: AsyncCurlMulti | None = None
        self.failed_renewal = -math.inf, ""
        """When the renewal of a sign-in last failed, and why."""
        self.server_kinds: dict[tuple[Address, str], str | None] = {}
        """For a server and a model: the kind of probe that told its window, or None if none did."""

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
        from nod.providers.transfer import Transfer, new_pool

        self._pool = self._pool or new_pool()
        sent = {**_HEADERS, **headers}
        with closing(Transfer(self._pool, address, path, body, sent, idle_seconds)) as transfer:
            await transfer.wait_for_answer()
            yield transfer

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
            answer = await response.take_start(_LONGEST_ANSWER)
        try:
            return response.status, untrusted.loads(answer)
        except ValueError:
            return response.status, None

    async def aclose(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            # It blocks until a lookup that was given up has ended. No transfer is left in it.
            await anyio.to_thread.run_sync(lambda: asyncio.run(pool.aclose()))
