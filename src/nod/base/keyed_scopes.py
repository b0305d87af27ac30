"""Cancel scopes that are cancelled together by a key, such as those of one session."""

from collections.abc import Iterator
from contextlib import contextmanager

import anyio

from nod.base.notifier import Notifier


class KeyedScopes:
    def __init__(self) -> None:
        self._keys: dict[anyio.CancelScope, str | None] = {}
        self._exits = Notifier()

    @contextmanager
    def open(self, key: str | None) -> Iterator[anyio.CancelScope]:
        with anyio.CancelScope() as scope:
            self._keys[scope] = key
            try:
                yield scope
            finally:
                del self._keys[scope]
                self._exits.notify()

    def cancel(self, key: str | None = None) -> None:
        """Cancel the open scopes with that key, or with no key all of them."""
        for scope, own in self._keys.items():
            if key in (None, own):
                scope.cancel()

    async def stop(self, key: str) -> None:
        """Cancel them, and wait until they have been left."""
        self.cancel(key)
        stopping = {scope for scope, own in self._keys.items() if own == key}
        await self._exits.until(lambda: stopping.isdisjoint(self._keys))
