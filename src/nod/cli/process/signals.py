"""Graceful shutdown on SIGINT, SIGTERM and SIGHUP."""

import signal
from collections.abc import Awaitable, Callable

import anyio

from nod.base.errors import ungrouped


def run_until_signalled(work: Callable[[], Awaitable[object]]) -> int:
    """Run `work` in a new event loop. Returns the exit status: 0, or 128 plus the signal."""
    received = anyio.run(until_signalled, work)
    return 128 + received if received else 0


async def until_signalled(work: Callable[[], Awaitable[object]]) -> signal.Signals | None:
    """Run `work`. A signal cancels it, so that records are closed and commands end."""
    received: signal.Signals | None = None

    async def listen() -> None:
        nonlocal received
        received = await anext(signals)
        tasks.cancel_scope.cancel()

    is_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    stopping = [signal.SIGINT, signal.SIGTERM, *([] if is_nohup else [signal.SIGHUP])]
    with ungrouped(), anyio.open_signal_receiver(*stopping) as signals:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(listen)
            await work()
            tasks.cancel_scope.cancel()
    return received
