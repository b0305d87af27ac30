"""The folders that the client has opened sessions in."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nod.system.paths import resolve
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1

Opening = v1.NewSessionRequest | v1.LoadSessionRequest | v1.ResumeSessionRequest


class Workspace:
    """Only the client's own requests add a root. Nothing that the agent says does."""

    def __init__(self) -> None:
        self._sessions: dict[str, Opening] = {}
        self._pending: list[Opening] = []

    @contextmanager
    def opening(self, request: Opening) -> Iterator[None]:
        """An agent may read a project's files before it answers the request."""
        for folder in _roots(request):
            absolute(folder)
        self._pending.append(request)
        try:
            yield
        finally:
            self._pending.remove(request)

    def opened(self, request: Opening, result: Any) -> None:
        if not isinstance(request, v1.NewSessionRequest):
            self._sessions[request.session_id] = request
        elif isinstance(result, dict):
            self._sessions[str(result.get("sessionId"))] = request

    def adopt(self, parent: str, child: v1.SubagentUpdate) -> None:
        """A child session works where its parent does, unless it names a folder in a root."""
        if origin := self._sessions.get(child.session_id) or self._sessions.get(parent):
            if isinstance(child.cwd, str) and self._holds(real := resolve(child.cwd)):
                origin = origin.model_copy(update={"cwd": real})
            self._sessions[child.session_id] = origin

    def cwd(self, session_id: str) -> str:
        if request := self._sessions.get(session_id) or next(reversed(self._pending), None):
            return request.cwd
        raise RpcError(ErrorCode.RESOURCE_NOT_FOUND, f"There is no session {session_id!r}.")

    def inside(self, path: str) -> Path:
        """`path` with its links resolved, if that lies in a root."""
        if not self._holds(real := resolve(absolute(path))):
            raise RpcError(ErrorCode.INVALID_PARAMS, f"{path} is outside the session's folders.")
        return Path(real)

    def _holds(self, real: str) -> bool:
        requests = [*self._sessions.values(), *self._pending]
        roots = (root for request in requests for root in _roots(request))
        return any(Path(real).is_relative_to(resolve(root)) for root in roots)


def absolute(path: str) -> str:
    if not os.path.isabs(path) or "\0" in path:
        raise RpcError(ErrorCode.INVALID_PARAMS, f"{path!r} is not an absolute path.")
    return path


def _roots(request: Opening) -> list[str]:
    return [request.cwd, *(request.additional_directories or ())]
