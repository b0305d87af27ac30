"""The ways to a server. Each also keeps what it saw, to explain a failure with."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any

import anyio
import httpx2
from anyio.abc import (
    ByteReceiveStream,
    ByteSendStream,
    ObjectReceiveStream,
    ObjectSendStream,
    Process,
)
from mcp import types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage

from nod.base import json_text
from nod.rpc.framing import Framer, Oversize
from nod.system.network import proxy_for, tls_context
from nod.system.processes import Guarded, guarded
from nod.system.threads import in_thread
from nod.tools.mcp.screening import LARGEST_MESSAGE, ScreenedBody, screened
from nod_protocol.settings import RemoteServer, StdioServer

_GRACE_SECONDS = 1
_KEPT_STDERR_BYTES = 64 * 1024
_PIPE_CLOSED = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


class LocalLine:
    """A program's stdin and stdout. With the package's own, it could outlive a killed nod."""

    def __init__(
        self, entry: StdioServer, cwd: Path, environ: Mapping[str, str], ended: anyio.Event
    ) -> None:
        self._entry = entry
        self._cwd = cwd
        self._environ = {**environ, **entry.env}
        self._ended = ended
        self._stderr = b""
        self._stderr_ended = anyio.Event()
        self._fate: str | None = None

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
                process = run.process
                assert process.stdin
                assert process.stdout
                assert process.stderr
                tasks.start_soon(self._keep_stderr, process.stderr)
                tasks.start_soon(self._read, process.stdout, process, to_client)
                tasks.start_soon(self._write, process.stdin, from_client)
                try:
                    yield incoming, outgoing
                finally:
                    tasks.cancel_scope.cancel()
                    await _dismiss(run)

    def explain(self, cause: str) -> str:
        return f"{self._fate or cause}\n{self._stderr.decode(errors='replace')}"

    async def _read(
        self, stdout: ByteReceiveStream, process: Process, to_client: ObjectSendStream[Any]
    ) -> None:
        async with to_client:
            with suppress(*_PIPE_CLOSED):
                await self._relay(stdout, to_client)
            if self._fate is None:
                with anyio.move_on_after(_GRACE_SECONDS):
                    self._fate = f"It exited with status {await process.wait()}."
                    await self._stderr_ended.wait()
        self._ended.set()

    async def _relay(self, stdout: ByteReceiveStream, to_client: ObjectSendStream[Any]) -> None:
        framer = Framer(LARGEST_MESSAGE)
        async for chunk in stdout:
            for line in framer.feed(chunk):
                if isinstance(line, Oversize):
                    self._fate = f"It sent a message of over {LARGEST_MESSAGE >> 20} MiB."
                    return
                if message := _parse(line):
                    await to_client.send(message)

    async def _write(
        self, stdin: ByteSendStream, from_client: ObjectReceiveStream[SessionMessage]
    ) -> None:
        async for each in from_client:
            fields = each.message.model_dump(by_alias=True, exclude_unset=True)
            with suppress(*_PIPE_CLOSED):  # The reader finds out why.
                await stdin.send(json_text.dumps(fields) + b"\n")

    async def _keep_stderr(self, stderr: ByteReceiveStream) -> None:
        with suppress(*_PIPE_CLOSED):
            async for chunk in stderr:
                self._stderr = (self._stderr + chunk)[-_KEPT_STDERR_BYTES:]
        self._stderr_ended.set()


async def _dismiss(run: Guarded) -> None:
    """As MCP prescribes: end its input, then ask it to end. The guard kills what is left."""
    with anyio.CancelScope(shield=True):
        with anyio.move_on_after(_GRACE_SECONDS), suppress(*_PIPE_CLOSED):
            assert run.process.stdin
            await run.process.stdin.aclose()
            await run.process.wait()
        await run.terminate(_GRACE_SECONDS)


def _parse(line: bytes) -> SessionMessage | None:
    """None for a banner or a log line, which many servers print among their messages."""
    try:
        fields = json_text.loads(screened(line.decode("utf-8-sig", errors="replace").encode()))
        return SessionMessage(types.jsonrpc_message_adapter.validate_python(fields, by_name=False))
    except ValueError:
        return None


class RemoteLine:
    """Streamable HTTP, or the older HTTP with server-sent events."""

    def __init__(self, entry: RemoteServer) -> None:
        self._entry = entry
        self._refusal: str | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        url, most = self._entry.url, LARGEST_MESSAGE
        http = await in_thread(self._http_client)  # It loads certificates.
        async with AsyncExitStack() as stack:
            if self._entry.type == "sse":
                line = sse_client(
                    url, httpx_client_factory=lambda *_, **__: http, max_sse_event_size=most
                )
            else:
                await stack.enter_async_context(http)
                line = streamable_http_client(url, http_client=http, max_sse_event_size=most)
            yield await stack.enter_async_context(line)

    def explain(self, cause: str) -> str:
        """The package turns a status such as 401 into words that no longer name it."""
        return f"{self._refusal} {cause}" if self._refusal else cause

    def _http_client(self) -> httpx2.AsyncClient:
        """The MCP library takes no httpx client, so this one only shares nod's CAs and proxies."""
        tls, proxy = tls_context(), proxy_for(self._entry.url)
        proxy_tls = tls if proxy and proxy.startswith("https:") else None
        return httpx2.AsyncClient(
            verify=tls,
            proxy=httpx2.Proxy(proxy, ssl_context=proxy_tls) if proxy else None,
            trust_env=False,
            headers={name: value.strip() for name, value in self._entry.headers.items()},
            timeout=httpx2.Timeout(30, read=None),  # A stream may be silent for hours.
            event_hooks={"response": [self._note]},
        )

    async def _note(self, response: httpx2.Response) -> None:
        ScreenedBody.put_in(response)
        if response.request.method == "POST":
            status = f"It answered HTTP {response.status_code} {response.reason_phrase}."
            self._refusal = status if response.is_error else None
