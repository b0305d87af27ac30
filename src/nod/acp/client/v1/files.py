"""The `fs/` methods, on the local disk."""

import itertools
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from nod.acp.client.v1.session_roots import SessionRoots
from nod.rpc import MAX_LINE_BYTES
from nod.system.file_writes import write_file
from nod.system.threads import in_thread
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1

T = TypeVar("T")


class LocalFiles:
    """Reads and writes UTF-8 text inside the sessions' folders, and preserves line ends."""

    def __init__(self, roots: SessionRoots) -> None:
        self._roots = roots

    async def read_text_file(self, params: v1.ReadTextFileRequest) -> v1.ReadTextFileResponse:
        text = await self._run_on_file(params.path, lambda path: _read(path, params))
        return v1.ReadTextFileResponse(content=text)

    async def write_text_file(self, params: v1.WriteTextFileRequest) -> v1.WriteTextFileResponse:
        await self._run_on_file(params.path, lambda path: _write(path, params.content))
        return v1.WriteTextFileResponse()

    async def _run_on_file(self, name: str, work: Callable[[Path], T]) -> T:
        path = self._roots.resolve_inside(name)
        try:
            if path.exists() and not path.is_file():
                raise ValueError("it is not a regular file")
            return await in_thread(work, path)
        except FileNotFoundError:
            raise RpcError(ErrorCode.RESOURCE_NOT_FOUND, f"{name} does not exist.") from None
        except (OSError, ValueError) as error:
            raise RpcError(ErrorCode.INTERNAL_ERROR, f"Cannot use {name}: {error}") from None


def _read(path: Path, params: v1.ReadTextFileRequest) -> str:
    text = bytearray()
    with path.open("rb") as file:
        for _ in range((params.line or 1) - 1):
            while (piece := file.readline(MAX_LINE_BYTES)) and not piece.endswith(b"\n"):
                pass
            if not piece:
                break
        lines = iter(lambda: file.readline(MAX_LINE_BYTES + 1), b"")
        for line in itertools.islice(lines, params.limit):
            text += line
            if len(text) > MAX_LINE_BYTES:
                raise ValueError("it is too long for one message; read it with line and limit")
    return text.decode()


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and not os.access(path, os.W_OK):
        raise ValueError("it is read-only")
    write_file(path, [text.encode()])
