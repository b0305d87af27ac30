"""The interfaces through which `nod.serve` restricts a connection's sessions and requests."""

from typing import Protocol, Unpack

from nod import Session, SessionOptions
from nod.record.index import Page
from nod.rpc import Handler


class Sessions(Protocol):
    """The sessions that a client may reach. An `Agent` is one, and so is what `for_user` gives."""

    async def new_session(self, **options: Unpack[SessionOptions]) -> Session: ...

    async def open_session(self, session_id: str, **options: Unpack[SessionOptions]) -> Session: ...

    async def list_sessions(self, *, cwd: str | None = None, cursor: str | None = None) -> Page: ...

    async def set_title(self, session_id: str, title: str) -> str: ...

    async def delete_session(self, session_id: str) -> None: ...


class Remote(Protocol):
    """A client on the network. Its turns go on when its connection ends."""

    @property
    def sessions(self) -> Sessions: ...

    def guard(self, handler: Handler) -> Handler:
        """Wrap the connection's handler, to see each message first."""
