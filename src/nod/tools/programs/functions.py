"""Exposes a session's tools to a program as async functions."""

import re
from collections.abc import Mapping
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

import anyio
from pydantic_core import to_jsonable_python

from nod.engine import Call, Tool
from nod.engine.calls import MAX_PARALLEL_CALLS
from nod.tools.programs.interpreter import Function
from nod_protocol.tools import TOOLS

MAX_CALLS = 5000

_PROGRAM_CAPABILITIES = ("programs", "workflows")


def tool_functions(call: Call, tools: Mapping[str, Tool], code: str) -> dict[str, Function]:
    """Includes names that are not tools of this session, so that they fail as `UNKNOWN_TOOL`."""
    calls = _InnerCalls(call, tools)
    names = [*re.findall(r"\bawait\s+(\w+)\(", code), *TOOLS, *tools]
    return {re.sub(r"\W", "_", name): partial(calls.make, name) for name in names}


class _InnerCalls:
    """As in a reply, parallel-safe calls run concurrently, and any other runs alone."""

    def __init__(self, outer: Call, tools: Mapping[str, Tool]) -> None:
        self._tools = tools
        self._outer = outer
        self._made = 0
        self._queue = anyio.Lock()
        self._slots = anyio.Semaphore(MAX_PARALLEL_CALLS, fast_acquire=True)

    async def make(self, name: str, /, *unnamed: Any, **arguments: Any) -> Any:
        if unnamed:
            raise TypeError(f"{name}() takes keyword arguments only")
        if TOOLS.get(name) in _PROGRAM_CAPABILITIES:
            raise RuntimeError("A program cannot start another program.")
        self._made += 1
        if self._made > MAX_CALLS:
            raise RuntimeError(f"A program may make at most {MAX_CALLS} calls.")
        tool = self._tools.get(name)
        async with AsyncExitStack() as held:
            async with self._queue:  # One call at a time takes slots, or two could deadlock.
                for _ in range(1 if tool and tool.spec.parallel else MAX_PARALLEL_CALLS):
                    await held.enter_async_context(self._slots)
            outcome = await self._outer.call_tool(name, to_jsonable_python(arguments))
        if outcome.result.code:
            raise RuntimeError(outcome.result.text)
        return outcome.value
