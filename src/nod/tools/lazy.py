"""Built-in tools that are offered by their specs, and imported and built at their first call."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from nod.engine import Call, Tool
from nod_protocol.record import Access, Report
from nod_protocol.tools import TOOLS
from nod_protocol.tools.specs import SPECS

Family = Iterable[Tool]
"""All the tools of one capability."""


def lazy_tools(
    capability: str, build: Callable[[], Family], **conditions: Callable[[], bool]
) -> Iterator[Tool]:
    """`build` runs once at most. A tool with a condition is offered only while that holds."""
    family = _LazyFamily(build)
    for name, owner in TOOLS.items():
        if owner == capability:
            yield _LazyTool(name, family, conditions.get(name))


class _LazyFamily:
    def __init__(self, build: Callable[[], Family]) -> None:
        self._build = build

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return {tool.spec.name: tool for tool in self._build()}


class _LazyTool(Tool):
    def __init__(
        self, name: str, family: _LazyFamily, condition: Callable[[], bool] | None
    ) -> None:
        self.spec, self._family, self._condition = SPECS[name], family, condition

    def can_work(self) -> bool:
        return self._condition is None or self._condition()

    async def access(self, arguments: Any, call: Call) -> Access | None:
        return await self._tool.access(arguments, call)

    async def run(self, arguments: Any, call: Call) -> Any:
        return await self._tool.run(arguments, call)

    def report(self, result: Any) -> Report:
        return self._tool.report(result)

    @property
    def _tool(self) -> Tool:
        return self._family.tools[self.spec.name]
