"""Stands between a client and an agent: passes their bytes on unchanged, and saves a copy."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any, Literal

import anyio
from anyio.abc import ByteReceiveStream, ByteSendStream

from nod.acp.client.process import output_of
from nod.acp.recording.file import MAX_RECORDING_BYTES, RecordingWriter
from nod.acp.recording.redactor import Redactor
from nod.acp.recording.secrets import argument_secrets
from nod.base import json_limits
from nod.base.notifier import Notifier
from nod.base.secret_values import secrets_of
from nod.rpc import MAX_LINE_BYTES, Stdio
from nod.rpc.framing import Framer, Oversize
from nod.system.processes import guarded
from nod.system.threads import in_thread
from nod_protocol.acp.recording import RecordedLine

Sender = Literal["client", "agent"]

_GRACE_SECONDS = 2
_LINE_OVERHEAD_BYTES = 256  # For its sender and time, and for placeholders that lengthen it.
_REST_PER_SAVE = 2
"""After a save, the recorder rests this many times as long as the save took."""
_CLOSED = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


class Recorder:
    def __init__(self, path: Path, command: Sequence[str]) -> None:
        self.status = 0
        """The agent's exit status, or 1 if it succeeded and the recording is not whole."""
        self._path, self._command = path, command
        self._redactor = Redactor(secrets_of(os.environ.items()) | argument_secrets(command))
        self._lines: list[tuple[Sender, float, bytes]] = []
        self._bytes = 0
        self._saved = 0
        self._began = time.monotonic()
        self._notifier = Notifier()

    async def run(self) -> None:
        """Relay this process's standard input and output until the agent ends."""
        async with guarded(
            self._command, cwd=Path.cwd(), env=os.environ, stdin=PIPE, stderr=sys.stderr
        ) as agent:
            process = agent.process
            assert process.stdin
            with closing(RecordingWriter(self._path)) as writer:
                try:
                    async with (
                        Stdio() as client,
                        output_of(process, process.stdout) as from_agent,
                        anyio.create_task_group() as tasks,
                    ):
                        tasks.start_soon(self._keep_saving, writer)
                        tasks.start_soon(self._relay_requests, client, process.stdin)
                        await self._relay("agent", from_agent, client)
                        tasks.cancel_scope.cancel()
                finally:
                    self._save(writer)
                    await agent.shut_down(_GRACE_SECONDS)
        code = process.returncode or 0
        self.status = (128 - code if code < 0 else code) or self.status

    async def _relay_requests(self, client: ByteReceiveStream, agent: ByteSendStream) -> None:
        await self._relay("client", client, agent)
        with suppress(*_CLOSED):
            await agent.aclose()

    async def _relay(self, sender: Sender, source: ByteReceiveStream, sink: ByteSendStream) -> None:
        framer = Framer()
        with suppress(*_CLOSED):
            async for chunk in source:
                for line in framer.feed(chunk):
                    self._keep(sender, line)
                await sink.send(chunk)
        for line in framer.end_line():
            self._keep(sender, line)

    def _keep(self, sender: Sender, line: bytes | Oversize) -> None:
        if self._bytes > MAX_RECORDING_BYTES:
            return
        if isinstance(line, Oversize):
            if line.tail is None:
                self._report_gap(
                    f"A line over {MAX_LINE_BYTES >> 20} MiB was passed on, not saved."
                )
            return
        self._bytes += len(line) + _LINE_OVERHEAD_BYTES
        if self._bytes > MAX_RECORDING_BYTES:
            self._report_gap(f"The recording stops at {MAX_RECORDING_BYTES >> 20} MiB.")
        else:
            self._lines.append((sender, round(time.monotonic() - self._began, 3), line))
            self._notifier.notify()

    async def _keep_saving(self, writer: RecordingWriter) -> None:
        """Editors kill their agents, so the file cannot wait for the end."""
        while True:
            await self._notifier.until(lambda: len(self._lines) > self._saved)
            began = time.monotonic()
            await in_thread(self._save, writer)
            await anyio.sleep((time.monotonic() - began) * _REST_PER_SAVE)

    def _save(self, writer: RecordingWriter) -> None:
        new = self._lines[self._saved :]
        self._saved += len(new)
        recorded = {}
        for index, body in self._redactor.add((who, _parsed(it)) for who, _, it in new).items():
            sender, seconds, _ = self._lines[index]
            content = {"text" if isinstance(body, str) else "message": body}
            recorded[index] = RecordedLine(sender=sender, seconds=seconds, **content)
        try:
            writer.save(recorded)
        except OSError as error:
            self._report_gap(f"Cannot write {self._path}: {error.strerror}")

    def _report_gap(self, why: str) -> None:
        self.status = 1
        with suppress(OSError):
            sys.stderr.write(f"nod record: {why}\n")


def _parsed(line: bytes) -> dict[str, Any] | str:
    """What looks like JSON and is no object may hold secrets that cannot be found."""
    text = line.decode("utf-8-sig", errors="replace").strip()
    with suppress(ValueError):
        if isinstance(body := json_limits.loads(text.encode()), dict):
            json_limits.check_depth(body)
            return body
    return f"({len(line)} bytes that are no JSON-RPC message)" if '"' in text else text
