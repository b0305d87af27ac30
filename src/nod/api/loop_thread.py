"""An event loop in a thread of its own, and blocking handles on objects that live in it."""

import asyncio
import inspect
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, ExitStack, suppress
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

from anyio.from_thread import start_blocking_portal

from nod.base.errors import NodError

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")
Context = TypeVar("Context", bound=AbstractAsyncContextManager[Any])


class LoopThread:
    """It installs no signal handler, and works where a loop runs already, as in a notebook."""

    def __init__(self, kept_open: AbstractAsyncContextManager[object]) -> None:
        with ExitStack() as stack:
            self._portal = portal = stack.enter_context(start_blocking_portal())
            self.loop = portal.call(asyncio.get_running_loop)
            stack.callback(portal.call, portal.stop, True)  # Other threads may still wait on it.
            stack.enter_context(portal.wrap_async_context_manager(kept_open))
            self.close = stack.pop_all().close

    def call(self, function: Callable[[], R]) -> R:
        """Once the loop has ended nothing changes, and any thread may read."""
        return function() if self.loop.is_closed() else self._portal.call(function)

    def wait(self, function: Callable[[], Awaitable[R]]) -> R:
        """Ctrl-C cancels the work, and is raised once that has stopped, or at a second one."""
        if self.loop.is_closed():
            raise NodError("The agent has been closed.")
        has_ended = threading.Event()

        async def run() -> R:
            try:
                return await function()
            finally:
                has_ended.set()

        future = self._portal.start_task_soon(run)
        try:
            return future.result()
        finally:
            if future.cancel():
                has_ended.wait()


class Blocking(Generic[T]):
    """A handle without `async`. It reads the properties of the one that it wraps."""

    def __init__(self, thread: LoopThread, inner: T) -> None:
        self._thread = thread
        self._inner = inner

    if not TYPE_CHECKING:  # Type checkers go by each class's annotations.

        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
            return self._thread.call(partial(getattr, self._inner, name))


class BlockingContext(Blocking[Context]):
    def __enter__(self) -> Self:
        self._thread.wait(self._inner.__aenter__)
        return self

    def __exit__(self, *exc_info: object) -> None:
        if not self._thread.loop.is_closed():
            self._thread.wait(partial(self._inner.__aexit__, None, None, None))

    def __del__(self) -> None:
        """A turn that is dropped cancels itself, which it must do in the loop's thread."""
        if finalize := getattr(self._inner, "__del__", None):
            with suppress(RuntimeError):  # The loop has ended.
                self._thread.loop.call_soon_threadsafe(finalize)


class BlockingIterator(Blocking[AsyncIterator[T]]):
    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T:
        try:
            return self._thread.wait(self._inner.__anext__)
        except StopAsyncIteration:
            raise StopIteration from None


@overload
def blocking(
    method: Callable[Concatenate[T, P], Coroutine[Any, Any, R]],
) -> Callable[Concatenate[Blocking[T], P], R]: ...


@overload
def blocking(
    method: Callable[Concatenate[T, P], R],
) -> Callable[Concatenate[Blocking[T], P], R]: ...


def blocking(method: Callable[..., Any]) -> Callable[..., Any]:
    """The same method, for a `Blocking` handle."""

    @wraps(method)
    def run(self: Blocking[Any], /, *args: Any, **kwargs: Any) -> Any:
        bound = partial(method, self._inner, *args, **kwargs)
        is_async = inspect.iscoroutinefunction(method)
        return self._thread.wait(bound) if is_async else self._thread.call(bound)

    return run
