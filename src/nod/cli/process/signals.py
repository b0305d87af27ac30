"""Graceful shutdown on SIGINT, SIGTERM and SIGHUP."""

import signal
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import anyio

from nod.base.errors import ungrouped

_ignored: set[signal.Signals] = set()


@contextmanager
def interrupts_ignored() -> Iterator[None]:
    """While another program has the terminal, Ctrl-C is meant for it. It inherits nothing."""
    _ignored.add(signal.SIGINT)
    try:
        yield
    finally:
        _ignored.clear()


def run_until_signalled(work: Callable[[], Awaitable[object]]) -> int:
    """Run `work` in a new event loop. Returns the exit status: 0, or 128 plus the signal."""
    received = anyio.run(until_signalled, work)
    return 128 + received if received else 0


async def until_signalled(work: Callable[[], Awaitable[object]]) -> signal.Signals | None:
    """Run `work`. A signal cancels it, so that records are closed and commands end."""
    received: signal.Signals | None = None

    async def listen() -> None:
        nonlocal received
        received = await anext(each async for each in signals if each not in _ignored)
        tasks.cancel_scope.cancel()

    is_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    stopping = [signal.SIGINT, signal.SIGTERM, *([] if is_nohup else [signal.SIGHUP])]
    with ungrouped(), anyio.open_signal_receiver(*stopping) as signals:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(listen)
            await work()
            tasks.cancel_scope.cancel()
    return received
