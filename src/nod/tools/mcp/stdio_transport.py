"""The stdio transport for `mcp.Client`. It keeps the end of stderr to explain a failure."""

import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream, Process
from mcp import types
from mcp.shared.message import SessionMessage

from nod.base import json_text
from nod.rpc.framing import Framer, Oversize
from nod.system.processes import guarded
from nod.tools.mcp.message_filter import MAX_MESSAGE_BYTES, filter_message
from nod_protocol.settings import StdioServer

_GRACE_SECONDS = 1
_MAX_STDERR_BYTES = 64 * 1024
_PIPE_CLOSED = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


class StdioTransport:
    """A supervised subprocess. One started by `mcp.stdio_client` could outlive a killed nod."""

    def __init__(
        self, entry: StdioServer, cwd: Path, environ: Mapping[str, str], ended: anyio.Event
    ) -> None:
        self._entry = entry
        self._cwd = cwd / os.path.expanduser(entry.cwd or "")
        self._environ = {**environ, **entry.env}
        self._ended = ended
        self._stderr = b""
        self._stderr_ended = anyio.Event()
        self._exit_reason: str | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        if not self._cwd.is_dir():
            raise ValueError(f"Its cwd, {self._cwd}, is not a folder")
        command = [os.path.expanduser(self._entry.command), *self._entry.args]
        to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
        with to_client, incoming, outgoing, from_client:
            async with (
                guarded(command, cwd=self._cwd, env=self._environ, stdin=PIPE, stderr=PIPE) as run,
                anyio.create_task_group() as tasks,
            ):
                tasks.start_soon(self._capture_stderr, run.process)
                tasks.start_soon(self._read, run.process, to_client)
                tasks.start_soon(self._write, run.process, from_client)
                try:
                    yield incoming, outgoing
                finally:
                    tasks.cancel_scope.cancel()
                    await run.shut_down(_GRACE_SECONDS)  # As MCP says. The guard kills the rest.

    def describe_failure(self, cause: str) -> str:
        return f"{self._exit_reason or cause}\n{self._stderr.decode(errors='replace')}"

    async def _read(self, process: Process, to_client: ObjectSendStream[Any]) -> None:
        async with to_client:
            with suppress(*_PIPE_CLOSED):
                await self._relay(process, to_client)
            if self._exit_reason is None:
                with anyio.move_on_after(_GRACE_SECONDS):
                    self._exit_reason = f"It exited with status {await process.wait()}."
                    await self._stderr_ended.wait()
        self._ended.set()

    async def _relay(self, process: Process, to_client: ObjectSendStream[Any]) -> None:
        assert process.stdout
        framer = Framer(MAX_MESSAGE_BYTES)
        async for chunk in process.stdout:
            for line in framer.feed(chunk):
                if isinstance(line, Oversize):
                    self._exit_reason = f"It sent a message of over {MAX_MESSAGE_BYTES >> 20} MiB."
                    return
                if message := _parse_message(line):
                    await to_client.send(message)

    async def _write(self, process: Process, from_client: ObjectReceiveStream[Any]) -> None:
        assert process.stdin
        async for each in from_client:
            fields = each.message.model_dump(by_alias=True, exclude_unset=True)
            with suppress(*_PIPE_CLOSED):  # `_read` reports why the pipe closed.
                await process.stdin.send(json_text.dumps(fields) + b"\n")

    async def _capture_stderr(self, process: Process) -> None:
        assert process.stderr
        with suppress(*_PIPE_CLOSED):
            async for chunk in process.stderr:
                self._stderr = (self._stderr + chunk)[-_MAX_STDERR_BYTES:]
        self._stderr_ended.set()


def _parse_message(line: bytes) -> SessionMessage | None:
    """None for a banner or a log line, which many servers print among their messages."""
    try:
        fields = json_text.loads(
            filter_message(line.decode("utf-8-sig", errors="replace").encode())
        )
        return SessionMessage(types.jsonrpc_message_adapter.validate_python(fields, by_name=False))
    except ValueError:
        return None
