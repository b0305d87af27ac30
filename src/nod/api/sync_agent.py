"""`SyncAgent`: `Agent` for scripts and notebooks, with no `async`."""

import atexit
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Self, Unpack

from nod.api.agent import Agent, UserSessions
from nod.api.loop_thread import Blocking, BlockingIterator, LoopThread, blocking
from nod.api.options import AgentOptions, Folder, SessionOptions
from nod.api.sync_session import SyncSession
from nod.runtime.accounts import SignIn
from nod_protocol import Model
from nod_protocol.record import Entry


class SyncUserSessions(Blocking[UserSessions]):
    """`UserSessions`, with methods that block."""

    list_sessions = blocking(UserSessions.list_sessions)
    set_title = blocking(UserSessions.set_title)
    delete_session = blocking(UserSessions.delete_session)

    def new_session(self, **options: Unpack[SessionOptions]) -> SyncSession:
        session = self._thread.wait(partial(self._inner.new_session, **options))
        return SyncSession(self._thread, session)

    def open_session(self, session_id: str, **options: Unpack[SessionOptions]) -> SyncSession:
        session = self._thread.wait(partial(self._inner.open_session, session_id, **options))
        return SyncSession(self._thread, session)

    def follow_session(
        self, session_id: str, *, first_seq: int = 0
    ) -> BlockingIterator[Entry[Model]]:
        follow = partial(self._inner.follow_session, session_id, first_seq=first_seq)
        return BlockingIterator(self._thread, self._thread.wait(follow))


class SyncAgent(SyncUserSessions):
    """It is open at once, until `close`, the end of its `with` block, or that of the program."""

    workspace: Path
    is_open: bool
    sign_in: SignIn

    def __init__(self, workspace: Folder = ".", **options: Unpack[AgentOptions]) -> None:
        self._agent = Agent(workspace, **options)
        super().__init__(LoopThread(self._agent), self._agent)
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def close(self) -> None:
        """Close all its sessions."""
        atexit.unregister(self.close)
        self._thread.close()

    def sign_out(self) -> None:
        self._thread.wait(self._agent.sign_out)

    def for_user(self, name: str, *, roots: Sequence[Folder] | None = None) -> SyncUserSessions:
        return SyncUserSessions(self._thread, self._agent.for_user(name, roots=roots))
