"""A harmless shell script for the client to run, which the kit can observe and pause.

The script holds the FIFO `alive` open while it runs, and can wait on the FIFO `gate`. So the kit
sees it start and exit without trusting the client. It takes no arguments, so a client that mangles
them still runs it. A waiting script exits when the kit closes `gate`.
"""

import os
import shlex
from contextlib import suppress
from typing import Any

import anyio

from nod_conformance.core.transcript import Json
from nod_conformance.core.turn import Failure, Turn, expect
from nod_conformance.core.waiting import when_readable

WAIT = "read go <&4"
"""A line of script that waits for `Command.resume`."""


class Command:
    def __init__(self, turn: Turn, *script: str) -> None:
        self._turn = turn
        self.path = turn.folder / turn.vary.name("command")
        self.notes = self.path.with_suffix(".notes")
        """A file for the script to write to, as `$notes`."""
        self.id: Any = None
        self._pipes = alive, gate = self.path.with_suffix(".alive"), self.path.with_suffix(".gate")
        for pipe in self._pipes:
            os.mkfifo(pipe)
        self._alive = os.open(alive, os.O_RDONLY | os.O_NONBLOCK)
        self._placeholder = alive.open("wb")  # Prevents EOF until the script has started.
        self._gate = os.open(gate, os.O_RDWR)
        turn.cleanup.push_async_callback(self._close)
        alive_name, gate_name, notes = (shlex.quote(str(p)) for p in (alive, gate, self.notes))
        opening = ["#!/bin/sh", f"exec 3>{alive_name} 4<{gate_name}", f"notes={notes}", "echo >&3"]
        self.path.write_bytes(os.fsencode("\n".join([*opening, *script, ""])))
        self.path.chmod(0o700)

    async def create(self, **params: Any) -> "Command":
        result = await self._turn.call("terminal/create", command=str(self.path), **params)
        self.id = result.get("terminalId")
        expect(self.id is not None, "The answer has no terminalId.")
        expect(await self._read_alive(), "The command did not start.")
        self._placeholder.close()
        return self

    def resume(self) -> None:
        os.write(self._gate, b"\n")

    async def has_ended(self) -> bool:
        return await self._read_alive() == b""

    async def call(self, verb: str) -> Json:
        return await self._turn.call(f"terminal/{verb}", terminalId=self.id)

    async def release(self) -> None:
        id_, self.id = self.id, None
        await self._turn.call("terminal/release", terminalId=id_)

    async def _read_alive(self) -> bytes | None:
        with anyio.move_on_after(self._turn.patience):
            return await when_readable(self._alive, lambda: os.read(self._alive, 64))
        return None

    async def _close(self) -> None:
        for pipe in self._pipes:
            pipe.unlink(missing_ok=True)
        self._placeholder.close()
        os.close(self._alive)
        os.close(self._gate)
        if self.id is not None:
            with suppress(Failure), anyio.move_on_after(1):
                await self.release()
