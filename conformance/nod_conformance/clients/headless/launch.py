"""Starts and ends the client under test: a command, or a Python function."""

import asyncio
import inspect
import os
import secrets
import shlex
import signal
import subprocess
import threading
import traceback
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import anyio
import psutil
from anyio.abc import Process

from nod_conformance.clients.headless.process_tree import MARKER_VARIABLE, process_tree
from nod_conformance.core.waiting import Notifier

MAX_OUTPUT_BYTES = 4000


class CannotStart(Exception):
    """The client's program cannot be run."""


@dataclass
class RunningClient:
    interrupt: Callable[[], bool] = lambda: False
    ending: str | None = None
    """How it ended, once it has."""
    crashed: bool = False
    output: bytes = b""


class ClientUnderTest(Protocol):
    name: str

    def start(
        self, agent: Path, cwd: Path, scenario: str, notifier: Notifier
    ) -> AbstractAsyncContextManager[RunningClient]:
        """Run the client for the length of a block. `notifier` is notified if it exits sooner."""


class CommandClient:
    def __init__(self, command: Sequence[str]) -> None:
        if not any("{agent}" in arg for arg in command):
            raise ValueError("Put {agent} in the client's command, where the agent's path goes.")
        self.name = shlex.join(command)
        self._command = [_absolute_if_path(arg) for arg in command]

    @asynccontextmanager
    async def start(
        self, agent: Path, cwd: Path, scenario: str, notifier: Notifier
    ) -> AsyncIterator[RunningClient]:
        argv = [w.replace("{agent}", str(agent)).replace("{cwd}", str(cwd)) for w in self._command]
        marker = secrets.token_hex(8)
        variables = {"PWD": str(cwd), "NOD_SCENARIO": scenario, MARKER_VARIABLE: marker}
        try:
            process = await anyio.open_process(
                argv,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.STDOUT,
                cwd=cwd,
                env=os.environ | variables,
                start_new_session=True,
            )
        except OSError as error:
            raise CannotStart(f"Cannot run {argv[0]}: {error.strerror}.") from None
        running = RunningClient(interrupt=lambda: _signal_group(process, signal.SIGINT))
        async with process, anyio.create_task_group() as tasks:
            tasks.start_soon(_capture_output, process, running)
            tasks.start_soon(_await_exit, process, running, notifier)
            try:
                yield running
            finally:
                with anyio.CancelScope(shield=True):
                    await _terminate(process, marker)
                tasks.cancel_scope.deadline = anyio.current_time() + 1


def _absolute_if_path(arg: str) -> str:
    """Make a relative path absolute, since the client does not run in the user's folder."""
    looks_like_path = "/" in arg.rstrip("/") or ("." in arg and os.path.isfile(arg))
    return os.path.abspath(arg) if looks_like_path and os.path.exists(arg) else arg


async def _capture_output(process: Process, running: RunningClient) -> None:
    assert process.stdout
    async for chunk in process.stdout:
        running.output = (running.output + chunk)[-MAX_OUTPUT_BYTES:]


async def _await_exit(process: Process, running: RunningClient, notifier: Notifier) -> None:
    code = await process.wait()
    running.crashed = code != 0
    running.ending = f"exited with code {code}" if code >= 0 else f"was ended by signal {-code}"
    notifier.notify()


def _signal_group(process: Process, number: signal.Signals) -> bool:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)
        return True
    return False


async def _terminate(process: Process, marker: str) -> None:
    """End the client, its process group, and the descendants that left the group."""
    # Listed before the client exits, since its children then lose their parent.
    tree = process_tree(process.pid if process.returncode is None else None, marker)
    _signal_group(process, signal.SIGTERM)
    with anyio.move_on_after(1):
        await process.wait()
    _signal_group(process, signal.SIGKILL)
    for survivor in tree | process_tree(None, marker):
        with suppress(psutil.Error):
            survivor.kill()


class FunctionClient:
    """A function of the agent's path and a folder. It runs in a thread, so it may block."""

    def __init__(self, function: Callable[[str, str], Any]) -> None:
        self.name: str = getattr(function, "__name__", repr(function))
        self._function = function

    @asynccontextmanager
    async def start(
        self, agent: Path, cwd: Path, scenario: str, notifier: Notifier
    ) -> AsyncIterator[RunningClient]:
        running, kit_loop = RunningClient(), asyncio.get_running_loop()
        cancels: list[Callable[[], object]] = []

        async def run_cancellable(awaitable: Any) -> None:
            loop, task = asyncio.get_running_loop(), asyncio.ensure_future(awaitable)
            cancels.append(lambda: loop.call_soon_threadsafe(task.cancel))
            await task

        def call() -> None:
            try:
                if inspect.isawaitable(result := self._function(str(agent), str(cwd))):
                    asyncio.run(run_cancellable(result))
                running.ending = "returned"
            except BaseException as error:
                running.output = traceback.format_exc().encode(errors="replace")[-MAX_OUTPUT_BYTES:]
                running.crashed = True
                running.ending = f"raised {type(error).__name__}"
            with suppress(RuntimeError):  # The kit may have finished long ago.
                kit_loop.call_soon_threadsafe(notifier.notify)

        threading.Thread(target=call, name=f"client in {scenario}", daemon=True).start()
        try:
            yield running
        finally:
            with suppress(RuntimeError), anyio.CancelScope(shield=True):  # Its loop may be closed.
                for cancel in cancels:
                    cancel()
                    await notifier.until(lambda: running.ending, 5)
