"""Open permission requests and elicitations, which are cancelled with their turn."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from nod.base.keyed_scopes import KeyedScopes


class PendingRequests:
    def __init__(self) -> None:
        self.scopes = KeyedScopes()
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
        self.scopes.cancel(session_id)

    def is_cancelled(self, session_id: str | None) -> bool:
        """Whether the running turn is cancelled. A request may cross the cancel on the wire."""
        return session_id in self._cancelled
