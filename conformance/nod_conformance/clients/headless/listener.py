"""Where the agent processes that a client starts reach the kit."""

import os
import shlex
import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import anyio

from nod.rpc.descriptors import Descriptors

T = TypeVar("T")

_LONGEST_ADDRESS = 103  # On macOS. Linux takes four bytes more.


async def when_readable(source: socket.socket | int, read: Callable[[], T]) -> T:
    while True:
        with suppress(BlockingIOError):
            return read()
        await anyio.wait_readable(source)


class Dock:
    """A socket in a private folder, and the one executable that `{agent}` stands for."""

    def __init__(self, folder: Path) -> None:
        address, stand_in = str(folder / "dock"), str(Path(__file__).with_name("agent_stub.py"))
        if len(os.fsencode(address)) > _LONGEST_ADDRESS:
            raise ValueError(f"{folder.parent} is too long for a socket. Set a shorter TMPDIR.")
        words = shlex.join([sys.executable, "-I", "-S", stand_in, address])
        self.launcher = folder / "scripted-agent"
        self.launcher.write_bytes(os.fsencode(f'#!/bin/sh\nexec {words} "$@"\n'))
        self.launcher.chmod(0o700)
        self._listener = socket.create_server(address, family=socket.AF_UNIX)
        self._listener.setblocking(False)

    def close(self) -> None:
        self._listener.close()

    async def serve(self, meet: Callable[["StandIn"], Awaitable[None]]) -> None:
        async def greet(link: socket.socket) -> None:
            with link:
                link.setblocking(False)
                receive = partial(socket.recv_fds, link, 65536, 2)
                launch, descriptors, *_ = await when_readable(link, receive)
                if descriptors:
                    async with StandIn(link, launch, descriptors) as stand_in:
                        await meet(stand_in)

        async with anyio.create_task_group() as tasks:
            while True:
                link, _ = await when_readable(self._listener, self._listener.accept)
                tasks.start_soon(greet, link)


class StandIn(Descriptors):
    """The standard input and output of one stand-in process, and the means to command it."""

    def __init__(self, link: socket.socket, launch: bytes, descriptors: list[int]) -> None:
        super().__init__(*descriptors)
        _, self.sign_in_variable, *self.args = os.fsdecode(launch).split("\0")
        self._link = link
        self._is_dead = False
        self._logged = anyio.Event()

    async def watch(self) -> None:
        """Return when the process has ended. What the client wrote to it can still be read."""
        with suppress(ConnectionError):
            while await when_readable(self._link, partial(self._link.recv, 1)):
                self._logged.set()
        self._is_dead = True
        self._logged.set()
        anyio.notify_closing(self._input)

    async def log(self, size: int) -> None:
        self._logged = anyio.Event()
        with suppress(ConnectionError):
            self._link.send(b"log %d\n" % size)
            await self._logged.wait()

    def exit(self, code: int) -> None:
        with suppress(ConnectionError):
            self._link.send(b"exit %d\n" % code)

    async def send(self, item: bytes) -> None:
        if self._is_dead:
            raise anyio.BrokenResourceError
        await super().send(item)

    async def _await_input(self) -> None:
        """The client may keep the pipe open after it has killed the process."""
        if self._is_dead:
            raise anyio.EndOfStream
        with suppress(anyio.ClosedResourceError):
            await super()._await_input()
