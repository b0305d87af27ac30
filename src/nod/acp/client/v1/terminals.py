"""The `terminal/` methods, as local processes."""

import codecs
import itertools
import os
import signal
from pathlib import Path
from subprocess import STDOUT

import anyio
from anyio.abc import Process, TaskGroup, TaskStatus

from nod.acp.client.channel import require_absolute
from nod.acp.client.process import output_of
from nod.acp.client.v1.session_roots import SessionRoots
from nod.system.processes import guarded
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1

# Small enough that the answer fits one message even if JSON escapes every byte.
MAX_OUTPUT_BYTES = 1024 * 1024


class _Terminal:
    """The state of one command: the end of its output, and its exit status."""

    def __init__(self, limit: int | None) -> None:
        self.limit = MAX_OUTPUT_BYTES if limit is None else min(limit, MAX_OUTPUT_BYTES)
        self.output = bytearray()
        self.truncated = False
        self.status: v1.TerminalExitStatus | None = None
        self.ended = anyio.Event()
        self.kill_requested = anyio.Event()
        self.killed = anyio.Event()

    async def kill(self) -> None:
        self.kill_requested.set()
        await self.killed.wait()

    async def collect(self, process: Process) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        async with output_of(process, process.stdout) as chunks:
            async for chunk in chunks:
                self._append(decoder.decode(chunk))
        self._append(decoder.decode(b"", final=True))
        code = await process.wait()
        self.status = (
            v1.TerminalExitStatus(exit_code=code)
            if code >= 0
            else v1.TerminalExitStatus(signal=_signal_name(-code))
        )
        self.ended.set()

    def _append(self, text: str) -> None:
        self.output += text.encode()
        if (excess := len(self.output) - self.limit) > 0:
            del self.output[:excess]
            self.truncated = True


class LocalTerminals:
    """Runs each command without a shell, and kills it and its descendants on release."""

    def __init__(self, roots: SessionRoots, tasks: TaskGroup) -> None:
        self._roots = roots
        self._tasks = tasks
        self._numbers = itertools.count(1)
        self._open: dict[str, _Terminal] = {}

    async def create_terminal(self, params: v1.CreateTerminalRequest) -> v1.CreateTerminalResponse:
        terminal_id = f"terminal-{next(self._numbers)}"
        cwd = require_absolute(params.cwd or self._roots.cwd(params.session_id))
        try:
            await self._tasks.start(self._run, terminal_id, params, cwd)
        except (OSError, ValueError) as error:
            message = f"Cannot run {params.command}: {error}"
            raise RpcError(ErrorCode.INVALID_PARAMS, message) from None
        return v1.CreateTerminalResponse(terminal_id=terminal_id)

    async def terminal_output(self, params: v1.TerminalOutputRequest) -> v1.TerminalOutputResponse:
        terminal = self._find(params.terminal_id)
        return v1.TerminalOutputResponse(
            output=terminal.output.decode(errors="ignore"),  # Drops a character that was cut.
            truncated=terminal.truncated,
            exit_status=terminal.status,
        )

    async def wait_for_terminal_exit(
        self, params: v1.WaitForTerminalExitRequest
    ) -> v1.WaitForTerminalExitResponse:
        terminal = self._find(params.terminal_id)
        await terminal.ended.wait()
        status = terminal.status or v1.TerminalExitStatus()
        return v1.WaitForTerminalExitResponse(exit_code=status.exit_code, signal=status.signal)

    async def kill_terminal(self, params: v1.KillTerminalRequest) -> v1.KillTerminalResponse:
        await self._find(params.terminal_id).kill()
        return v1.KillTerminalResponse()

    async def release_terminal(
        self, params: v1.ReleaseTerminalRequest
    ) -> v1.ReleaseTerminalResponse:
        terminal = self._find(params.terminal_id)
        del self._open[params.terminal_id]
        await terminal.kill()
        return v1.ReleaseTerminalResponse()

    def _find(self, terminal_id: str) -> _Terminal:
        if terminal_id not in self._open:
            raise RpcError(ErrorCode.RESOURCE_NOT_FOUND, f"There is no terminal {terminal_id!r}.")
        return self._open[terminal_id]

    async def _run(
        self, terminal_id: str, params: v1.CreateTerminalRequest, cwd: str, task_status: TaskStatus
    ) -> None:
        command = [params.command, *(params.args or ())]
        env = os.environ | {each.name: each.value for each in params.env or ()}
        async with (
            guarded(command, cwd=Path(cwd), env=env, stderr=STDOUT) as run,
            anyio.create_task_group() as tasks,
        ):
            terminal = self._open[terminal_id] = _Terminal(params.output_byte_limit)
            task_status.started()
            tasks.start_soon(terminal.collect, run.process)
            await terminal.kill_requested.wait()
            await run.kill()
        terminal.killed.set()


def _signal_name(number: int) -> str:
    return next((each.name for each in signal.Signals if each == number), str(number))
