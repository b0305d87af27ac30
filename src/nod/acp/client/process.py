"""The agent's process, and the reading of a child process's pipes."""

import math
import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE

import anyio
from anyio.abc import ByteReceiveStream, ByteSendStream, Process

from nod.system.processes import guarded

StrPath = str | os.PathLike[str]

_GRACE_SECONDS = 2
_LATE_OUTPUT_SECONDS = 0.5
_MAX_STDERR_BYTES = 4096


class _ExpiringPipe(ByteReceiveStream):
    """A pipe that ends soon after its process does, even while a grandchild holds it open."""

    def __init__(self, pipe: ByteReceiveStream) -> None:
        self._pipe = pipe
        self._seconds_left = math.inf
        self._waiting = anyio.CancelScope()

    async def expire_with(self, process: Process) -> None:
        await process.wait()
        self._seconds_left = _LATE_OUTPUT_SECONDS
        self._waiting.deadline = anyio.current_time() + self._seconds_left

    async def receive(self, max_bytes: int = 65536) -> bytes:
        # Only time spent waiting counts, so a slow reader still gets all that was written.
        began, seconds_left = anyio.current_time(), self._seconds_left
        with anyio.move_on_after(seconds_left) as self._waiting:
            chunk = await self._pipe.receive(max_bytes)
            if seconds_left < math.inf:
                self._seconds_left -= anyio.current_time() - began
            return chunk
        raise anyio.EndOfStream

    async def aclose(self) -> None:
        await self._pipe.aclose()


@asynccontextmanager
async def output_of(
    process: Process, pipe: ByteReceiveStream | None
) -> AsyncIterator[ByteReceiveStream]:
    assert pipe is not None
    output = _ExpiringPipe(pipe)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(output.expire_with, process)
        yield output
        tasks.cancel_scope.cancel()


@dataclass
class AgentProcess:
    process: Process
    incoming: ByteReceiveStream
    outgoing: ByteSendStream
    _stderr: bytearray = field(default_factory=bytearray)
    _drained: anyio.Event = field(default_factory=anyio.Event)

    async def exit_details(self) -> str:
        """How the process ended, and the end of its standard error."""
        with anyio.move_on_after(_GRACE_SECONDS):
            await self.process.wait()
            await self._drained.wait()
        match self.process.returncode:
            case None:
                how = "It closed its output."
            case int(code) if code < 0:
                how = f"Signal {-code} ended it."
            case code:
                how = f"It exited with code {code}."
        stderr = self._stderr.decode(errors="replace").strip()
        return f"{how} Its standard error ends:\n{stderr}" if stderr else how

    async def drain_stderr(self) -> None:
        async with output_of(self.process, self.process.stderr) as chunks:
            async for chunk in chunks:
                self._stderr += chunk
                del self._stderr[:-_MAX_STDERR_BYTES]
        self._drained.set()


@asynccontextmanager
async def agent_process(
    command: Sequence[StrPath], cwd: StrPath | None, env: Mapping[str, str] | None
) -> AsyncIterator[AgentProcess]:
    argv, folder = [os.fspath(word) for word in command], Path(cwd or "").absolute()
    environ = os.environ if env is None else env
    async with (
        guarded(argv, cwd=folder, env=environ, stdin=PIPE, stderr=PIPE) as run,
        output_of(run.process, run.process.stdout) as incoming,
        anyio.create_task_group() as tasks,
    ):
        assert run.process.stdin is not None
        agent = AgentProcess(run.process, incoming, run.process.stdin)
        tasks.start_soon(agent.drain_stderr)
        try:
            yield agent
        finally:
            await run.shut_down(_GRACE_SECONDS)
            tasks.cancel_scope.cancel()
