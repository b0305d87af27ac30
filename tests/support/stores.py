"""A store whose calls a test can watch, hold up or fail."""

import errno

import nod


class WatchedStore:
    """`before(name, *arguments)` runs ahead of each call of the store or of one of its logs."""

    def __init__(self, before=lambda name, *arguments: None):
        self.before = before
        self._proxy = _Proxy(nod.MemoryStore(), self)

    def __getattr__(self, name):
        return getattr(self._proxy, name)


def full_disk(name, *arguments):
    if name == "append":
        raise OSError(errno.ENOSPC, "No space left on device")


class _Proxy:
    def __init__(self, inner, store):
        self._inner, self._store = inner, store

    def __getattr__(self, name):
        method = getattr(self._inner, name)

        def watched(*arguments):
            self._store.before(name, *arguments)
            result = method(*arguments)
            return _Proxy(result, self._store) if name in ("create", "open") else result

        return watched
