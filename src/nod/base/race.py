"""Waits for the first of several things."""

from collections.abc import Awaitable, Callable

import anyio

from nod.base.errors import ungrouped


async def race(*waits: Callable[[], Awaitable[object]]) -> None:
    """Return when one has ended, and cancel the others."""

    async def run(wait: Callable[[], Awaitable[object]]) -> None:
        await wait()
        tasks.cancel_scope.cancel()

    with ungrouped():
        async with anyio.create_task_group() as tasks:
            for wait in waits:
                tasks.start_soon(run, wait)
