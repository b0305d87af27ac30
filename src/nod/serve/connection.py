"""One client's connection, as the ACP server sees it. Each request passes through here first."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from nod.acp.server.errors import as_rpc_errors
from nod.rpc import Handler
from nod.serve.channel import Channel
from nod.serve.client_sessions import ClientSessions
from nod.serve.users import User
from nod_protocol import ErrorCode, RpcError

_START_WORK = ("session/new", "session/prompt", "_session/steering")


@dataclass(eq=False)
class Connection:
    channel: Channel
    sessions: ClientSessions
    is_server_stopping: Callable[[], bool]
    open_prompts: int = 0
    _handler: Handler = field(init=False)

    @property
    def user(self) -> User:
        return self.sessions.user

    def guard(self, handler: Handler) -> Self:
        self._handler = handler
        return self

    async def handle_request(self, method: str, params: Any) -> Any:
        if method in _START_WORK and self.is_server_stopping():
            message = "The server is stopping, and takes no new work. Connect again in a moment."
            raise RpcError(ErrorCode.INVALID_REQUEST, message)
        if method == "initialize":
            _drop_local_capabilities(params)
        self.open_prompts += method == "session/prompt"
        try:
            result = await self._handler.handle_request(method, params)
        finally:
            self.open_prompts -= method == "session/prompt"
        if method == "session/close":
            with as_rpc_errors():
                await self.sessions.held.close(self.sessions, params["sessionId"])
        return result

    async def handle_notification(self, method: str, params: Any) -> None:
        await self._handler.handle_notification(method, params)


def _drop_local_capabilities(params: Any) -> None:
    """The client's files are not the server's, and a sign-in in its terminal would stay there."""
    for key in ("clientCapabilities", "capabilities") if isinstance(params, dict) else ():
        if isinstance(capabilities := params.get(key), dict):
            capabilities.pop("fs", None)
            capabilities.pop("auth", None)
            if isinstance(meta := capabilities.get("_meta"), dict):
                meta.pop("terminal-auth", None)
