"""A connection's prompts. One runs at a time, in any of its sessions."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import anyio
import anyio.lowlevel

from nod import Turn
from nod.acp.server.errors import as_rpc_errors
from nod.acp.server.run_commands import run_command_in
from nod.acp.server.session import AcpSession
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1 as acp
from nod_protocol.record import Part


@dataclass(eq=False)
class Prompt:
    """It can be cancelled before its turn has begun."""

    session_id: str
    previous: "Prompt | None"
    """The one that it waits for."""
    is_steering: bool
    """Whether it came as steering, so that the client has no request open for it."""
    turn: Turn | None = None
    cancelled: bool = False
    command: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    answered: anyio.Event = field(default_factory=anyio.Event)

    def cancel(self) -> None:
        self.cancelled = True
        self.command.cancel()
        if self.turn is not None:
            self.turn.cancel()


@dataclass
class Prompts:
    find: Callable[[str], Awaitable[AcpSession]]
    _last: Prompt | None = None

    def of(self, session_id: str | None = None) -> list[Prompt]:
        """Those that are not yet answered, newest first: of one session, or of all."""
        found, prompt = [], self._last
        while prompt is not None:
            if session_id in (None, prompt.session_id) and not prompt.answered.is_set():
                found.append(prompt)
            prompt = prompt.previous
        return found

    def accept(self, session_id: str, *, is_steering: bool = False) -> Prompt:
        """Take the connection's one place, for `run`."""
        for other in self.of():
            if not (other.cancelled or other.is_steering):
                raise RpcError(ErrorCode.INVALID_REQUEST, _refusal(other, session_id))
        self._last = Prompt(session_id, self._last, is_steering)
        return self._last

    async def run(self, prompt: Prompt, parts: list[Part]) -> acp.StopReason:
        opened = None
        try:
            waiting = self.of()
            for earlier in waiting[waiting.index(prompt) + 1 :]:
                await earlier.answered.wait()
            prompt.previous = None
            opened = await self.find(prompt.session_id)
            with as_rpc_errors():
                return await _answer(prompt, opened, parts)
        finally:
            prompt.answered.set()
            if opened is not None:
                opened.progress.notify()

    async def stop(self, session_id: str) -> None:
        for prompt in (prompts := self.of(session_id)):
            prompt.cancel()
        for prompt in prompts:
            await prompt.answered.wait()


async def _answer(prompt: Prompt, opened: AcpSession, parts: list[Part]) -> acp.StopReason:
    if command := run_command_in(opened, parts):
        with prompt.command:
            await anyio.lowlevel.checkpoint_if_cancelled()
            await command()
        return "cancelled" if prompt.cancelled else "end_turn"
    async with opened.prompt(parts) as prompt.turn:
        if prompt.cancelled:
            prompt.cancel()
        return await opened.relay(prompt.turn)


def _refusal(running: Prompt, session_id: str) -> str:
    if running.session_id == session_id:
        return "A prompt is already running in this chat. Wait for it, or cancel it."
    return (
        f"A prompt is already running in another chat (session {running.session_id}), and one "
        "nod process runs one at a time. Wait for it or cancel it there, and send this again. "
        "To work in both at once, add nod to the editor a second time, under another name."
    )
