"""Open permission requests and elicitations, which are cancelled with their turn."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import anyio


class PendingRequests:
    def __init__(self) -> None:
        self._open: dict[anyio.CancelScope, str | None] = {}
        self._turns: Counter[str] = Counter()
        self._cancelled: set[str] = set()

    @contextmanager
    def turn(self, session_id: str) -> Iterator[None]:
        self._turns[session_id] += 1
        try:
            yield
        finally:
            self._turns[session_id] -= 1
            if not self._turns[session_id]:
                del self._turns[session_id]
                self._cancelled.discard(session_id)

    def cancel(self, session_id: str) -> None:
        if session_id in self._turns:
            self._cancelled.add(session_id)
        for scope, session in self._open.items():
            if session == session_id:
                scope.cancel()

    def is_cancelled(self, session_id: str | None) -> bool:
        """Whether the running turn is cancelled. A request may cross the cancel on the wire."""
        return session_id in self._cancelled

    @contextmanager
    def track(self, session_id: str | None) -> Iterator[None]:
        """A block that `cancel` interrupts."""
        with anyio.CancelScope() as scope:
            self._open[scope] = session_id
            try:
                yield
            finally:
                del self._open[scope]
