"""Calls a program's own functions, which may be plain or `async`."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeAlias, TypeVar

from nod.system.threads import in_thread

Question = TypeVar("Question")
Answer = TypeVar("Answer")
Callback: TypeAlias = Callable[[Question], Awaitable[Answer | None] | Answer | None]


async def call_function(function: Callable[[], Any]) -> Any:
    """A plain one runs in a thread, which a cancel leaves to finish on its own."""
    if inspect.iscoroutinefunction(function):
        return await function()
    value = await in_thread(function, abandon_on_cancel=True)
    return await value if inspect.isawaitable(value) else value  # Async, under a decorator.


@dataclass(frozen=True)
class _AsyncCallback(Generic[Question, Answer]):
    """Two of one function are equal, so handles that share it are asked once."""

    function: Callback[Question, Answer]

    async def __call__(self, question: Question) -> Answer | None:
        answer: Answer | None = await call_function(partial(self.function, question))
        return answer


def as_async(
    function: Callback[Question, Answer] | None,
) -> Callable[[Question], Awaitable[Answer | None]] | None:
    return None if function is None else _AsyncCallback(function)
