"""The stdio and HTTP transports for `mcp.Client`. Each keeps diagnostics to explain a failure."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any

import anyio
import httpx2
from anyio.abc import ObjectReceiveStream, ObjectSendStream, Process
from mcp import types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage

from nod.base import json_text
from nod.rpc.framing import Framer, Oversize
from nod.system.http import new_httpx2_client
from nod.system.processes import Guarded, guarded
from nod.system.threads import in_thread
from nod.tools.mcp.message_filter import MAX_MESSAGE_BYTES, FilteredBody, filter_message
from nod_protocol.settings import RemoteServer, StdioServer

_GRACE_SECONDS = 1
_MAX_STDERR_BYTES = 64 * 1024
_PIPE_CLOSED = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


class StdioTransport:
    """A supervised subprocess. One started by `mcp.stdio_client` could outlive a killed nod."""

    def __init__(
        self, entry: StdioServer, cwd: Path, environ: Mapping[str, str], ended: anyio.Event
    ) -> None:
        self._entry = entry
        self._cwd = cwd
        self._environ = {**environ, **entry.env}
        self._ended = ended
        self._stderr = b""
        self._stderr_ended = anyio.Event()
        self._exit_reason: str | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        command = [self._entry.command, *self._entry.args]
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
                    await _shut_down(run)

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


async def _shut_down(run: Guarded) -> None:
    """MCP's shutdown sequence: close stdin, then SIGTERM. The guard kills what is left."""
    with anyio.CancelScope(shield=True):
        with anyio.move_on_after(_GRACE_SECONDS), suppress(*_PIPE_CLOSED):
            assert run.process.stdin
            await run.process.stdin.aclose()
            await run.process.wait()
        await run.terminate(_GRACE_SECONDS)


def _parse_message(line: bytes) -> SessionMessage | None:
    """None for a banner or a log line, which many servers print among their messages."""
    try:
        fields = json_text.loads(
            filter_message(line.decode("utf-8-sig", errors="replace").encode())
        )
        return SessionMessage(types.jsonrpc_message_adapter.validate_python(fields, by_name=False))
    except ValueError:
        return None


class HttpTransport:
    """Streamable HTTP, or the older HTTP with server-sent events."""

    def __init__(self, entry: RemoteServer) -> None:
        self._entry = entry
        self._http_error: str | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        url, limit = self._entry.url, MAX_MESSAGE_BYTES
        http = await in_thread(self._http_client)  # It loads certificates.
        if self._entry.type == "sse":
            async with sse_client(
                url, httpx_client_factory=lambda *_, **__: http, max_sse_event_size=limit
            ) as streams:
                yield streams
        else:
            transport = streamable_http_client(url, http_client=http, max_sse_event_size=limit)
            async with http, transport as streams:
                yield streams

    def describe_failure(self, cause: str) -> str:
        """Adds the HTTP status, such as 401, which `mcp` leaves out of its own message."""
        return f"{self._http_error} {cause}" if self._http_error else cause

    def _http_client(self) -> httpx2.AsyncClient:
        return new_httpx2_client(
            self._entry.url,
            headers={name: value.strip() for name, value in self._entry.headers.items()},
            timeout=httpx2.Timeout(30, read=None),  # A stream may be silent for hours.
            event_hooks={"response": [self._on_response]},
        )

    async def _on_response(self, response: httpx2.Response) -> None:
        response.stream = FilteredBody(response)
        response.headers.pop("content-encoding", None)  # The new stream is already decompressed.
        if response.request.method == "POST":
            status = f"It answered HTTP {response.status_code} {response.reason_phrase}."
            self._http_error = status if response.is_error else None
