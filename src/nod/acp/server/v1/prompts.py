"""A connection's prompts. One runs at a time: in all its sessions, or for a remote one in each."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from nod import Turn
from nod.acp.server.editor_wrapping import with_words_first, without_resent
from nod.acp.server.errors import as_rpc_errors
from nod.acp.server.run_commands import run_command_in, typed_command
from nod.acp.server.v1.session import AcpSession
from nod.base.keyed_scopes import KeyedScopes
from nod.base.notifier import Notifier
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1 as acp
from nod_protocol.record import Part


@dataclass(eq=False, repr=False)
class Prompt:
    """A prompt that has been accepted. It can be cancelled before its turn has begun."""

    session_id: str
    is_steering: bool
    """Whether it came as steering, so that the client has no request open for it."""
    turn: Turn | None = None
    leave: Callable[[], None] = lambda: None
    """Lets its turn go on with no client."""
    is_command: bool = False
    """Whether it is a slash command that takes a turn, such as `/compact`."""
    has_begun: bool = False
    """Whether its turn is in the record."""
    cancelled: bool = False


class Prompts:
    def __init__(
        self, find: Callable[[str], Awaitable[AcpSession]], *, is_remote: bool = False
    ) -> None:
        self.find = find
        self._is_remote = is_remote
        self._has_left = False
        self.open: list[Prompt] = []
        """Those that are not yet answered, oldest first."""
        self.progress = Notifier()
        """Notified when a prompt gets its turn, when that begins, and when it is answered."""
        self.scopes = KeyedScopes()
        """For work outside a turn, which is cancelled with its session's prompts."""

    def of(self, session_id: str) -> list[Prompt]:
        return [each for each in self.open if each.session_id == session_id]

    def accept(self, session_id: str, *, is_steering: bool = False) -> Prompt:
        """Queue a prompt for `run`, or raise if another is running.

        A client cannot know when a turn that steering started ends, so its chat may wait for it.
        """
        for other in self._rivals(session_id):
            if not (other.cancelled or (other.is_steering and other.session_id == session_id)):
                raise RpcError(ErrorCode.INVALID_REQUEST, _refusal(other, session_id))
        self.open.append(prompt := Prompt(session_id, is_steering))
        return prompt

    async def run(self, prompt: Prompt, parts: list[Part]) -> acp.StopReason:
        try:
            await self.progress.until(lambda: self._rivals(prompt.session_id)[0] is prompt)
            opened = await self.find(prompt.session_id)
            with as_rpc_errors():
                return await self._answer(prompt, opened, parts)
        finally:
            self.open.remove(prompt)
            self.progress.notify()

    def cancel(self, session_id: str | None = None) -> None:
        """Cancel the prompts of one session, or of all."""
        self.scopes.cancel(session_id)
        for prompt in self.open if session_id is None else self.of(session_id):
            prompt.cancelled = True
            if prompt.turn is not None:
                prompt.turn.cancel()

    def hang_up(self) -> None:
        """The client will send nothing more. A remote one's turns go on."""
        if self._is_remote:
            self._has_left = True
            for prompt in self.open:
                prompt.leave()
        else:
            self.cancel()

    async def stop(self, session_id: str) -> None:
        self.cancel(session_id)
        stopping = set(self.of(session_id))
        await self.progress.until(lambda: stopping.isdisjoint(self.open))

    def _rivals(self, session_id: str) -> list[Prompt]:
        return self.of(session_id) if self._is_remote else self.open

    async def _answer(self, prompt: Prompt, opened: AcpSession, sent: list[Part]) -> acp.StopReason:
        if prompt.cancelled:
            return "cancelled"
        parts = with_words_first(without_resent(sent, opened.stopped_prompt))
        command = run_command_in(opened, parts)
        try:
            if command is None:
                prompt.is_command = typed_command(opened.session, parts)[0] is not None
                return await self._take_turn(prompt, opened, parts)
            with self.scopes.open(prompt.session_id):
                await command()
            return "cancelled" if prompt.cancelled else "end_turn"
        finally:
            if opened.features.resends_stopped and (command or prompt.has_begun):
                opened.stopped_prompt = sent if prompt.cancelled else []

    async def _take_turn(
        self, prompt: Prompt, opened: AcpSession, parts: list[Part]
    ) -> acp.StopReason:
        def on_start() -> None:
            prompt.has_begun = True
            self.progress.notify()

        async with opened.prompt(parts) as prompt.turn:
            if prompt.cancelled:
                prompt.turn.cancel()
            prompt.leave = partial(opened.leave, prompt.turn)
            if self._has_left:
                prompt.leave()
            self.progress.notify()
            return await opened.relay(prompt.turn, on_start)


def _refusal(running: Prompt, session_id: str) -> str:
    if running.session_id == session_id:
        return "A prompt is already running in this chat. Wait for it, or cancel it."
    return (
        f"A prompt is already running in another chat (session {running.session_id}), and one "
        "nod process runs one at a time. Wait for it or cancel it there, and send this again. "
        "To work in both at once, add nod to the editor a second time, under another name."
    )
