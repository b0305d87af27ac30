"""Background tasks that can be cancelled together, such as those of one session."""

import logging
from collections.abc import Awaitable, Callable

import anyio
from anyio.abc import TaskGroup

from nod.base.notifier import Notifier

_log = logging.getLogger("nod")


class BackgroundTasks:
    """A set of tasks that are stopped together. A failure is logged, and stops no other."""

    def __init__(self, group: TaskGroup) -> None:
        self._group = group
        self._scopes: set[anyio.CancelScope] = set()
        self._notifier = Notifier()

    def sibling(self) -> "BackgroundTasks":
        """Another set in the same task group."""
        return BackgroundTasks(self._group)

    def start(self, work: Callable[[], Awaitable[object]]) -> anyio.CancelScope:
        """Run `work` until it ends, the returned scope is cancelled, or `stop` is called."""
        scope = anyio.CancelScope()
        self._scopes.add(scope)
        self._group.start_soon(self._run, work, scope)
        return scope

    def cancel(self) -> None:
        for scope in self._scopes:
            scope.cancel()

    async def stop(self) -> None:
        def all_have_ended() -> bool:
            self.cancel()  # Each time, since a task may start another as it ends.
            return not self._scopes

        await self._notifier.until(all_have_ended)

    async def _run(self, work: Callable[[], Awaitable[object]], scope: anyio.CancelScope) -> None:
        try:
            with scope:
                await work()
        except Exception:
            _log.exception("A background task failed")
        finally:
            self._scopes.discard(scope)
            self._notifier.notify()
