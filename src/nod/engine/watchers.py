"""Shares facts with watchers, in the one way that the schema fixes for each fact."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import anyio

from nod.base.background_tasks import BackgroundTasks
from nod.base.errors import ToolError, TurnError
from nod.base.notifier import Notifier
from nod.engine.context import SessionContext
from nod.record import Record, RecordWriteError
from nod_protocol import Model
from nod_protocol.record import Code, Watcher
from nod_protocol.record.watcher import PASSED, WAITED

Fact = TypeVar("Fact", bound=Model)

_CATCH_UP_SECONDS = 2

_log = logging.getLogger("nod.watchers")
_within: ContextVar[frozenset[object]] = ContextVar("within", default=frozenset())


class WatcherFailed(TurnError):
    """A fact could not pass through a watcher, so the work that needs the fact cannot go on."""

    def __init__(self, watcher: object, cause: str) -> None:
        super().__init__(Code.WATCHER_FAILED, f"The watcher {type(watcher).__name__} {cause}")


class CallStopped(ToolError):
    """From one of nod's own watchers: the call does not run, and this is its result."""


class Watchers:
    """The watchers of one session, in the order in which they were added."""

    def __init__(self, session: SessionContext, record: Record, tasks: BackgroundTasks) -> None:
        self._session = session
        self._record = record
        self._tasks = tasks
        self._is_announcing = False
        self._by_method: dict[str, list[Watcher[SessionContext]]] = {}
        self._heard: dict[int, int] = {}  # For each announced watcher: the next `seq` it is due.
        self._open_calls: set[object] = set()
        self._notifier = Notifier()

    @property
    def is_called_from_watcher(self) -> bool:
        """Whether the present task was started by a call to a watcher that has yet to return."""
        return not self._open_calls.isdisjoint(_within.get())

    def add(self, watcher: Watcher[SessionContext], *, first: bool = False) -> None:
        for method in (*PASSED.values(), *WAITED.values()):
            if _overrides(watcher, method):
                others = self._by_method.setdefault(method, [])
                others.insert(0 if first else len(others), watcher)
        if _overrides(watcher, "on_entry"):
            self._heard[id(watcher)] = self._record.first_new_seq
            self._tasks.start(partial(self._announce_to, watcher))

    @contextmanager
    def including(self, watcher: Watcher[SessionContext]) -> Iterator[None]:
        """Have a watcher, of no announced fact, for one block only."""
        self.add(watcher)
        try:
            yield
        finally:
            for watchers in self._by_method.values():
                watchers[:] = [each for each in watchers if each is not watcher]

    def clear(self) -> None:
        """The session has closed."""
        self._by_method.clear()

    def start(self) -> None:
        """Begin to announce entries. Until now the session was being built, and nobody had it."""
        self._is_announcing = True
        self.announce()

    def announce(self) -> None:
        """Say that the record has grown. It is the queue, so a slow watcher costs nothing."""
        self._notifier.notify()

    async def catch_up(self) -> None:
        """Wait for the announced watchers to hear the rest, for as long as one of them gets on."""
        with suppress(RecordWriteError):
            await self._record.flush()
        self.start()
        end = self._record.written

        def unheard() -> int:
            return sum(max(0, end - at) for at in self._heard.values())

        while left := unheard():
            with anyio.move_on_after(_CATCH_UP_SECONDS) as wait:
                await self._notifier.until(lambda: unheard() < left)
            if wait.cancelled_caught:
                _log.warning("A watcher is stuck, and misses the last entries of its session")
                return

    def watch(self, fact: type[Model]) -> bool:
        """Whether a fact would pass through anyone."""
        return bool(self._by_method.get(PASSED[fact]))

    async def pass_through(self, fact: Fact) -> Fact:
        """The fact as the last watcher leaves it."""
        shape = type(fact)
        for place, (watcher, handle) in enumerate(self._handlers(PASSED[shape])):
            try:
                # Each gets a fresh value: no watcher holds a part of the record, and `model_copy`
                # validates nothing.
                fresh = fact if place else shape.model_validate(fact.model_dump())
                adjusted = await handle(fresh, self._session)
                if not isinstance(adjusted, shape):
                    raise TypeError(f"it must return a {shape.__name__}")
                fact = shape.model_validate(adjusted.model_dump(warnings=False))
            except (TurnError, CallStopped):
                raise
            except Exception as error:
                _log.exception("The watcher %r failed", watcher)
                raise WatcherFailed(watcher, f"failed: {error}") from error
        return fact

    async def wait_on(self, fact: Model) -> None:
        for watcher, handle in self._handlers(WAITED[type(fact)]):
            try:
                with self._calling():
                    await handle(fact, self._session)
            except TurnError:
                raise
            except Exception:
                _log.exception("The watcher %r failed", watcher)

    @contextmanager
    def _calling(self) -> Iterator[None]:
        self._open_calls.add(call := object())
        token = _within.set(_within.get() | {call})
        try:
            yield
        finally:
            _within.reset(token)
            self._open_calls.remove(call)

    def _handlers(self, method: str) -> list[tuple[object, Callable[..., Awaitable[Any]]]]:
        return [(each, getattr(each, method)) for each in self._by_method.get(method, ())]

    async def _announce_to(self, watcher: Watcher[SessionContext]) -> None:
        entries, key = self._record.entries, id(watcher)
        try:
            while True:
                await self._notifier.until(
                    lambda: self._is_announcing and self._heard[key] < self._record.written
                )
                entry = await entries.get(self._heard[key])
                entry = replace(entry, data=entry.data.model_copy(deep=True))
                with self._calling():
                    await watcher.on_entry(entry, self._session)
                self._heard[key] += 1
                self._notifier.notify()
        except Exception:
            _log.exception("The watcher %r failed, and has been set aside", watcher)
        finally:
            del self._heard[key]
            self._notifier.notify()


def _overrides(watcher: object, method: str) -> bool:
    return getattr(type(watcher), method) is not getattr(Watcher, method)
