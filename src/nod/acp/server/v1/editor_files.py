"""The client's view of text files, through `fs/*`."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anyio

from nod.acp.server.v1.session import AcpSession
from nod.base.errors import ToolError, ungrouped
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1 as acp
from nod_protocol.acp.v1.methods import READ_TEXT_FILE, WRITE_TEXT_FILE
from nod_protocol.calling import Channel
from nod_protocol.record import Notice

SILENCE_SECONDS = 10
_MAX_REASON_CHARACTERS = 1000
_REASON_KEYS = ("error", "message", "details")


@dataclass(eq=False, repr=False)
class EditorFiles:
    channel: Channel
    opened: Callable[[], AcpSession]

    async def read(self, path: Path) -> str | None:
        params = acp.ReadTextFileRequest(session_id=self.opened().session.id, path=str(path))
        try:
            async with self._waiting_shown("read", path):
                result = await self.channel.request(READ_TEXT_FILE.name, params)
        except RpcError as error:
            if error.code == ErrorCode.RESOURCE_NOT_FOUND:
                return None
            raise _failure("read", path, error.message, error.data) from None
        match result:
            case {"content": str(text)}:
                return text
        raise _failure("read", path, "Its answer has no content.", result)

    async def write(self, path: Path, text: str) -> None:
        params = acp.WriteTextFileRequest(
            session_id=self.opened().session.id, path=str(path), content=text
        )
        try:
            async with self._waiting_shown("write", path):
                result = await self.channel.request(WRITE_TEXT_FILE.name, params)
        except RpcError as error:
            raise _failure("write", path, error.message, error.data) from None
        match result:  # avante gives the reason for a failure as the result.
            case False | {"success": False}:
                raise _failure("write", path, result)
            case (str() as reason) | {"error": reason} if reason:
                raise _failure("write", path, reason)

    @asynccontextmanager
    async def _waiting_shown(self, verb: str, path: Path) -> AsyncIterator[None]:
        """The disk is no way round: it lacks unsaved text, and the editor may yet write."""

        async def show_later() -> None:
            await anyio.sleep(SILENCE_SECONDS)
            title = f"Waiting for the editor to {verb} {path}."
            detail = "If it shows no question, cancel the turn."
            await self.opened().show(Notice(severity="warning", title=title, detail=detail))

        with ungrouped():
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(show_later)
                yield
                tasks.cancel_scope.cancel()


def _failure(verb: str, path: Path, *places: Any) -> ToolError:
    reason = " ".join(dict.fromkeys(word for each in places for word in _sentences(each)))
    reason = reason[:_MAX_REASON_CHARACTERS] or "It gave no reason."
    return ToolError(f"The editor could not {verb} {path}: {reason}")


def _sentences(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [each for key in _REASON_KEYS for each in _sentences(value.get(key))]
    return [value] if value and isinstance(value, str) else []
