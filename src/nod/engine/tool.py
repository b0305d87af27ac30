"""What a tool gets when it is called."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeAlias

from typing_extensions import TypeVar

from nod.engine.context import SessionContext
from nod.engine.locations import Location
from nod_protocol import record, tools
from nod_protocol.record import Report, ToolResult

Deps = TypeVar("Deps", default=Any)


@dataclass(frozen=True)
class Outcome:
    """How a call ended."""

    result: ToolResult
    value: Any = None
    """For an inner call that succeeded: the tool's typed result, as JSON."""


@dataclass(eq=False)
class Call(Generic[Deps]):
    """One call of a tool. `Call[Database]` gives its `deps` a type."""

    id: str
    session: SessionContext
    show: Callable[[str], Awaitable[None]]
    """Show the user the next piece of running output. It is not recorded."""
    max_result_bytes: int | None
    """A longer result is cut. None means any length."""
    require_permission: Callable[[dict[str, Any]], Awaitable[None]]
    """Pass the gate again with other arguments, as for a redirect. Raises `ToolError` if not."""
    call_tool: Callable[[str, dict[str, Any]], Awaitable[Outcome]]
    """Call another tool. It takes the whole pipeline, and stays out of the conversation."""
    arguments: dict[str, Any] = field(default_factory=dict, repr=False)
    """The JSON that the tool's typed arguments were read from, for passing a call on whole."""
    so_far: Callable[[], Report] | None = None
    """A tool may set this to say what it had done, should it be stopped."""
    _locations: dict[str, Location] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.deps: Deps = self.session.deps
        """What the program gave as `deps=`. A thread that outlasts its turn still has its own."""

    def locate(self, path: str | Path) -> Location:
        """Where a path leads. A call resolves it once, so the gate judges the path that is used."""
        known, workspace = self._locations, self.session.workspace
        if (path := str(path)) not in known:
            found = Location.of(workspace.absolute(path), workspace)
            known[path] = known.setdefault(str(found.given), found)
        return known[path]

    def require_unmoved(self) -> None:
        """After a wait: refuse to go on if one of its paths now leads elsewhere."""
        for location in set(self._locations.values()):
            location.require_unmoved()


Tool: TypeAlias = tools.Tool[Any, Any, Call]
Watcher: TypeAlias = record.Watcher[SessionContext]
