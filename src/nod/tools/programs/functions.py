"""A session's tools as the async functions of a program."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import anyio
from pydantic_core import to_jsonable_python

from nod.base.notifier import Notifier
from nod.engine import Call, Tool
from nod.engine.calls import MAX_PARALLEL_CALLS
from nod.tools.programs.sandbox import Function
from nod_protocol.tools import TOOLS

MOST_CALLS = 5000

_PROGRAMS = ("programs", "workflows")


def tool_functions(call: Call, tools: Mapping[str, Tool], code: str) -> dict[str, Function]:
    """Names that are no tool of this session are here too, so that they fail as `UNKNOWN_TOOL`."""
    calls = _InnerCalls(call, tools)
    names = [*re.findall(r"\bawait\s+(\w+)\(", code), *TOOLS, *tools]
    return {re.sub(r"\W", "_", name): partial(calls.make, name) for name in names}


class _InnerCalls:
    """Calls overlap by the same rule as in a reply: the parallel-safe together, the rest alone."""

    def __init__(self, outer: Call, tools: Mapping[str, Tool]) -> None:
        self._tools = tools
        self._outer = outer
        self._made = 0
        self._free = MAX_PARALLEL_CALLS
        self._queue = anyio.Lock()
        self._notifier = Notifier()

    async def make(self, name: str, /, *unnamed: Any, **arguments: Any) -> Any:
        if unnamed:
            raise TypeError(f"{name}() takes keyword arguments only")
        if TOOLS.get(name) in _PROGRAMS:
            raise RuntimeError("A program cannot start another program.")
        self._made += 1
        if self._made > MOST_CALLS:
            raise RuntimeError(f"A program may make at most {MOST_CALLS} calls.")
        tool = self._tools.get(name)
        async with self._lanes(1 if tool and tool.spec.parallel else MAX_PARALLEL_CALLS):
            outcome = await self._outer.call_tool(name, to_jsonable_python(arguments))
        if outcome.result.code:
            raise RuntimeError(outcome.result.text)
        return outcome.value

    @asynccontextmanager
    async def _lanes(self, needed: int) -> AsyncIterator[None]:
        async with self._queue:
            await self._notifier.until(lambda: self._free >= needed)
            self._free -= needed
        try:
            yield
        finally:
            self._free += needed
            self._notifier.notify()
