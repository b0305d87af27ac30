"""The scripted agent on its own standard input and output, as an editor starts it."""

import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from nod.rpc import Stdio
from nod_conformance.core.connection import Connection
from nod_conformance.core.folders import temporary_folder
from nod_conformance.core.turn import Harness
from nod_conformance.core.waiting import Notifier


def stdio_harness(patience: float = 10) -> Harness:
    """For a client that a person operates."""

    async def write_stderr(size: int) -> None:
        text = f"{'scripted log line ':.<1023}\n" * (size // 1024)
        await anyio.to_thread.run_sync(os.write, 2, text.encode(), abandon_on_cancel=True)

    async def exit_agent() -> None:
        raise SystemExit(1)

    return Harness(patience, True, write_stderr, exit_agent, interrupt_client=lambda: False)


@asynccontextmanager
async def stdio_connection(
    scenario: str, protocol: int, seed: int = 0
) -> AsyncIterator[tuple[Connection, TaskGroup, Path]]:
    """A connection on stdio, a task group and a scratch folder. A signal to stop cancels them."""

    async def stop_on_signal() -> None:
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGHUP, signal.SIGINT) as signals:
            await anext(signals)
            tasks.cancel_scope.cancel()

    with temporary_folder() as scratch:
        async with Stdio() as stream, anyio.create_task_group() as tasks:
            tasks.start_soon(stop_on_signal)
            yield Connection(stream, scenario, Notifier(), protocol, seed), tasks, scratch
            tasks.cancel_scope.cancel()
