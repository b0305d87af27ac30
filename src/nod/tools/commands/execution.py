"""The execution of one command. It runs as a task of the session, which tool calls observe."""

import errno
import os
import signal
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

import anyio

from nod.base.errors import ToolError
from nod.base.notifier import Notifier
from nod.base.redaction import StreamRedactor, redact
from nod.system.login_path import with_login_path
from nod.system.processes import Guarded, guarded
from nod.system.threads import in_thread
from nod.system.timeouts import move_on_after_running
from nod.tools.commands import limits
from nod.tools.commands.context import CommandContext
from nod.tools.commands.environment import non_interactive
from nod.tools.commands.output import Cursor, Output
from nod.tools.commands.pipe import Pipe
from nod.tools.commands.sandbox_notes import sandbox_notes
from nod.tools.commands.screen import Screen
from nod_protocol.record import CommandResult
from nod_protocol.tools.commands import CommandOutput

_NOTE_BYTES = 250
_SANDBOX_NOTE_BYTES = 500
_TOO_MANY_LINGERING = (
    f"\n[What it left running was killed, since {limits.MAX_LINGERING_COMMANDS} earlier commands "
    "have left processes behind. End some of those, or use run_in_background.]\n"
)

Show = Callable[[str], Awaitable[None]]


class Execution:
    def __init__(
        self,
        context: CommandContext,
        command: str,
        cwd: Path,
        max_result_bytes: int | None,
        job_id: str | None = None,
        *,
        confined: bool = False,
        by_user: bool = False,
    ) -> None:
        self.job_id = job_id
        self.running = True
        self.is_end_reported = False
        self._confined = confined
        self._is_approved = not (confined or by_user)
        self._context = context
        self._command = command
        self._cwd = cwd
        path = context.outputs / f"command-{os.urandom(6).hex()}.txt"
        budget = min(max_result_bytes or limits.MAX_TAIL_BYTES, limits.MAX_TAIL_BYTES)
        notes = len(bytes(path)) + _NOTE_BYTES + confined * _SANDBOX_NOTE_BYTES
        tail_bytes = max(budget - notes, budget // 4, 1)
        self._output = Output(path, tail_bytes, context.root_outputs)
        self._notifier = Notifier()
        secrets = self._secrets = set(context.secrets)
        hide = partial(redact, secrets=secrets)
        self._pipes = [
            Pipe(StreamRedactor(secrets), Screen(self._output, hide), self._notifier.notify)
            for _ in ("stdout", "stderr")
        ]
        self._waiting = anyio.CancelScope()
        self._grace = anyio.CancelScope()
        self._reported = self._output.cursor()
        self._started = time.monotonic()
        self._ended: float | None = None
        self._has_spawned = self._timed_out = False
        self._status: int | None = None
        self._failure: OSError | None = None

    async def start(self, program: Sequence[str], timeout: float | None) -> None:
        """Return once the command runs. Raises `ToolError` if it cannot."""
        context = self._context
        environ = non_interactive(await with_login_path(context.environ()), self._cwd)
        find_secrets = partial(context.secrets_near, self._command, self._cwd, self._is_approved)
        self._secrets |= await in_thread(find_secrets, abandon_on_cancel=True)
        try:
            await (context.sandbox.start() if self._confined else context.sandbox.set_aside())
        except OSError as error:
            raise ToolError(f"The command could not be started: {error}") from None
        self._started = time.monotonic()
        self._task = self._context.tasks.start(lambda: self._run(program, environ, timeout))
        with anyio.CancelScope(shield=True):
            await self._notifier.until(lambda: self._has_spawned or not self.running)
        if self._failure is not None:
            is_long = self._failure.errno == errno.E2BIG
            advice = " Write it to a file, and run that." if is_long else ""
            raise ToolError(f"The command could not be started: {self._failure}.{advice}")

    async def finish(self, show: Show) -> None:
        """Follow it to its end. A cancel stops it."""
        try:
            await self.follow(show)
        finally:
            if self.running:
                with anyio.CancelScope(shield=True):
                    await self.stop(limits.CANCEL_GRACE_SECONDS)

    async def wait(self) -> None:
        await self._notifier.until(lambda: not self.running)

    async def follow(self, show: Show) -> None:
        """Stream the output until the command ends. A slow client misses some, and never blocks."""
        await self._stream(self._output.cursor(self._reported.position), show)

    async def watch(self, show: Show) -> None:
        """Like `follow`, but from the start of the output to its very end."""
        await self._stream(shown := self._output.cursor(), show)
        await self._show_unread(shown, show)

    async def _stream(self, shown: Cursor, show: Show) -> None:
        while True:
            await self._notifier.until(
                lambda: self._output.size > shown.position or not self.running
            )
            if not self.running:
                return
            await self._show_unread(shown, show)
            with anyio.move_on_after(limits.SHOW_INTERVAL_SECONDS):
                await self.wait()

    async def _show_unread(self, shown: Cursor, show: Show) -> None:
        back = "\r" if shown.rewound else ""
        text, skipped = self._output.read(shown, limits.MAX_SHOWN_BYTES)
        await show(f"\n[…]\n{text}" if skipped else back + text)

    async def stop(self, grace: float = limits.GRACE_SECONDS) -> None:
        """End the command and all that it started: terminate, then kill."""
        self._grace.deadline = min(self._grace.deadline, anyio.current_time() + grace)
        self._waiting.cancel()
        await self.wait()
        self._task.cancel()

    def take_output(self) -> CommandOutput:
        """The output since the last call of this method."""
        text, truncated = self._output.read_ends(self._reported)
        self.is_end_reported = not self.running
        overwritten_lines, self._output.overwritten_lines = self._output.overwritten_lines, 0
        facts = self.result(truncated=truncated)
        return CommandOutput(
            output=text,
            redrawn=overwritten_lines or None,
            notes=sandbox_notes(self._context.sandbox, facts, text) or None,
            running=self.running,
            job_id=self.job_id,
            command_result=facts,
        )

    def result(self, *, truncated: bool = False) -> CommandResult:
        status, saved = self._status, self._output.saved
        return CommandResult(
            kind="background" if self.job_id else "foreground",
            command=self._command,
            cwd=str(self._cwd),
            exit_code=status if status is not None and status >= 0 else None,
            signal=_signal_name(-status) if status is not None and status < 0 else None,
            timed_out=self._timed_out,
            duration_ms=round(((self._ended or time.monotonic()) - self._started) * 1000),
            stdout_bytes=self._pipes[0].size,
            stderr_bytes=self._pipes[1].size,
            lines=self._output.lines,
            confined=self._confined,
            truncated=truncated,
            output_file=str(saved) if saved else None,
        )

    async def _run(
        self, program: Sequence[str], environ: dict[str, str], timeout: float | None
    ) -> None:
        supervise = self._context.sandbox.guarded if self._confined else guarded
        try:
            with self._pipes[0] as out, self._pipes[1] as err:
                async with supervise(
                    program, cwd=self._cwd, env=environ, stdout=out.writer, stderr=err.writer
                ) as shell:
                    out.writer.close()
                    err.writer.close()
                    self._has_spawned = True
                    self._notifier.notify()
                    try:
                        await self._wait_for_exit(shell, timeout)
                        await self._wait_for_leftovers(shell)
                    except anyio.get_cancelled_exc_class():  # The session is closing.
                        await self._terminate(shell)
                        raise
        except OSError as error:
            self._failure = error
        finally:
            self._context.lingering.discard(self)
            self._mark_ended()
            self._output.close()

    async def _wait_for_exit(self, shell: Guarded, timeout: float | None) -> None:
        async with anyio.create_task_group() as pumps:
            for pipe in self._pipes:
                pumps.start_soon(pipe.pump)
            async with move_on_after_running(timeout) as clock:
                with self._waiting:
                    await shell.process.wait()
            if shell.process.returncode is None:
                self._timed_out = clock.cancelled_caught
                with self._grace:
                    await shell.terminate(limits.GRACE_SECONDS)
                await shell.kill()
            # Allow for late output, such as from a `tee` in a process substitution.
            pumps.cancel_scope.deadline = anyio.current_time() + limits.LATE_OUTPUT_SECONDS
        self._status = shell.process.returncode
        for pipe in self._pipes:
            pipe.finish()
        sandbox = self._context.sandbox
        await (sandbox.set_aside() if self._confined else sandbox.accept())

    async def _wait_for_leftovers(self, shell: Guarded) -> None:
        """Wait until the processes that the command left behind end, or the session does."""
        if len(self._context.lingering) < limits.MAX_LINGERING_COMMANDS:
            self._mark_ended()
            self._context.lingering.add(self)
            await self._drain_during(shell.wait_for_descendants)
        elif await shell.has_descendants():
            self._output.add(_TOO_MANY_LINGERING)
            await self._terminate(shell)

    async def _terminate(self, shell: Guarded) -> None:
        """Send SIGTERM and wait for the grace period. Leaving `guarded` kills what remains."""
        with anyio.CancelScope(shield=True):
            await self._drain_during(lambda: shell.terminate(limits.GRACE_SECONDS))

    async def _drain_during(self, wait: Callable[[], Awaitable[None]]) -> None:
        """Drain the pipes during `wait`. Only a job's output is kept: no call can get another's."""
        async with anyio.create_task_group() as drains:
            for pipe in self._pipes:
                drains.start_soon(pipe.pump if self.job_id else pipe.discard)
            await wait()
            drains.cancel_scope.cancel()
        for pipe in self._pipes if self.job_id else ():
            pipe.finish()

    def _mark_ended(self) -> None:
        self.running = False
        self._ended = self._ended or time.monotonic()
        if not self.job_id:
            self._output.close()
        self._notifier.notify()


def _signal_name(number: int) -> str:
    return next((each.name for each in signal.Signals if each == number), f"SIG{number}")
