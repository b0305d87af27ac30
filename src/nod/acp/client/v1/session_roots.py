"""The root folders of the client's sessions, which bound the agent's file access."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nod.acp.client.channel import require_absolute
from nod.system.paths import resolve
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1

OpenSessionRequest = v1.NewSessionRequest | v1.LoadSessionRequest | v1.ResumeSessionRequest


class SessionRoots:
    """Only the client's own requests add a root, never a message from the agent."""

    def __init__(self) -> None:
        self._sessions: dict[str, OpenSessionRequest] = {}
        self._pending: list[OpenSessionRequest] = []

    @contextmanager
    def opening(self, request: OpenSessionRequest) -> Iterator[None]:
        """Allow a request's roots while it is open: an agent may read files before it responds."""
        for folder in _roots_of(request):
            require_absolute(folder)
        self._pending.append(request)
        try:
            yield
        finally:
            self._pending.remove(request)

    def opened(self, request: OpenSessionRequest, session_id: str) -> None:
        self._sessions[session_id] = request

    def add_child(self, parent: str, child: v1.SubagentUpdate) -> None:
        """A child session works where its parent does, unless it names a folder in a root."""
        if origin := self._sessions.get(child.session_id) or self._sessions.get(parent):
            if isinstance(child.cwd, str) and self._contains(real := resolve(child.cwd)):
                origin = origin.model_copy(update={"cwd": real})
            self._sessions[child.session_id] = origin

    def cwd(self, session_id: str) -> str:
        if request := self._sessions.get(session_id) or next(reversed(self._pending), None):
            return request.cwd
        raise RpcError(ErrorCode.RESOURCE_NOT_FOUND, f"There is no session {session_id!r}.")

    def resolve_inside(self, path: str) -> Path:
        """`path` with its links resolved, if that lies in a root."""
        if not self._contains(real := resolve(require_absolute(path))):
            raise RpcError(ErrorCode.INVALID_PARAMS, f"{path} is outside the session's folders.")
        return Path(real)

    def _contains(self, real: str) -> bool:
        requests = [*self._sessions.values(), *self._pending]
        roots = (root for request in requests for root in _roots_of(request))
        return any(Path(real).is_relative_to(resolve(root)) for root in roots)


def _roots_of(request: OpenSessionRequest) -> list[str]:
    return [request.cwd, *(request.additional_directories or ())]
