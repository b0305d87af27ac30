"""The scripted agent as a process of its own, which an editor starts."""

import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import anyio
from anyio.abc import TaskGroup

from nod.rpc import Stdio
from nod_conformance.core.connection import Wire
from nod_conformance.core.notifier import Bell


@dataclass
class OwnProcess:
    """The host of a turn in which a person drives the client."""

    patience: float = 10
    user_patience: float = 600

    async def log(self, size: int) -> None:
        text = f"{'scripted log line ':.<1023}\n" * (size // 1024)
        await anyio.to_thread.run_sync(os.write, 2, text.encode(), abandon_on_cancel=True)

    async def die(self) -> None:
        raise SystemExit(1)

    def interrupt(self) -> bool:
        return False


@asynccontextmanager
async def on_stdio(scenario: str) -> AsyncIterator[tuple[Wire, TaskGroup]]:
    """A wire on standard input and output. A signal to stop leaves the block in good order."""

    async def stop_on_signal() -> None:
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGHUP, signal.SIGINT) as signals:
            await anext(signals)
            tasks.cancel_scope.cancel()

    async with Stdio() as stream, anyio.create_task_group() as tasks:
        tasks.start_soon(stop_on_signal)
        yield Wire(stream, scenario, Bell()), tasks
        tasks.cancel_scope.cancel()
