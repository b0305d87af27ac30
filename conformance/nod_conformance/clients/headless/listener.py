"""The Unix socket that each agent stub connects to, and the kit's handle on a stub.

It uses plain sockets: anyio's Unix streams log an InvalidStateError when a read is cancelled just
as the peer closes, and a trial can end that way.
"""

import os
import shlex
import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import anyio

from nod.rpc.descriptors import Descriptors
from nod_conformance.core.waiting import when_readable

MAX_SOCKET_PATH_BYTES = 103  # On macOS. Linux takes four bytes more.


class AgentListener:
    """A socket in a private folder, and the launcher script that `{agent}` is replaced with."""

    def __init__(self, folder: Path) -> None:
        address, stub = str(folder / "sock"), str(Path(__file__).with_name("agent_stub.py"))
        if len(os.fsencode(address)) > MAX_SOCKET_PATH_BYTES:
            raise ValueError(f"{folder.parent} is too long for a socket. Set a shorter TMPDIR.")
        command = shlex.join([sys.executable, "-I", "-S", stub, address])
        self.launcher = folder / "scripted-agent"
        self.launcher.write_bytes(os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n'))
        self.launcher.chmod(0o700)
        self._socket = socket.create_server(address, family=socket.AF_UNIX)
        self._socket.setblocking(False)

    def close(self) -> None:
        self._socket.close()

    async def serve(self, on_connect: Callable[["AgentStub"], Awaitable[None]]) -> None:
        async def handle(control: socket.socket) -> None:
            with control:
                control.setblocking(False)
                receive = partial(socket.recv_fds, control, 65536, 2)
                launch, descriptors, *_ = await when_readable(control, receive)
                if descriptors:
                    async with AgentStub(control, launch, descriptors) as stub:
                        await on_connect(stub)

        async with anyio.create_task_group() as tasks:
            while True:
                control, _ = await when_readable(self._socket, self._socket.accept)
                tasks.start_soon(handle, control)


class AgentStub(Descriptors):
    """The standard input and output of one stub process, and its control socket."""

    def __init__(self, control: socket.socket, launch: bytes, descriptors: list[int]) -> None:
        super().__init__(*descriptors)
        _, self.sign_in_variable, *self.args = os.fsdecode(launch).split("\0")
        self._control = control
        self._has_exited = False
        self._logged = anyio.Event()

    async def wait_for_exit(self) -> None:
        """Return when the process has ended. What the client wrote to it can still be read."""
        with suppress(ConnectionError):
            while await when_readable(self._control, partial(self._control.recv, 1)):
                self._logged.set()
        self._has_exited = True
        self._logged.set()
        anyio.notify_closing(self._input)

    async def write_stderr(self, size: int) -> None:
        self._logged = anyio.Event()
        with suppress(ConnectionError):
            self._control.send(b"log %d\n" % size)
            await self._logged.wait()

    def exit(self, code: int) -> None:
        with suppress(ConnectionError):
            self._control.send(b"exit %d\n" % code)

    async def send(self, item: bytes) -> None:
        if self._has_exited:
            raise anyio.BrokenResourceError
        await super().send(item)

    async def _await_input(self) -> None:
        """The client may keep the pipe open after it has killed the process."""
        if self._has_exited:
            raise anyio.EndOfStream
        with suppress(anyio.ClosedResourceError):
            await super()._await_input()
