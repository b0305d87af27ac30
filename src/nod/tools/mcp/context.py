"""What the MCP servers of one session, or of one health check, share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nod.base.background_tasks import BackgroundTasks
from nod.engine import SessionContext, User


@dataclass(kw_only=True, repr=False)
class ServerContext:
    cwd: Path
    environ: Callable[[], Mapping[str, str]]
    """Called at each start, since tools that are registered later may add key names."""
    home: Path | None
    """Where sign-ins are kept. None for a session that may not use them."""
    personal_home: Path | None = None
    """None for a session that may not change sign-ins and approvals, which others use too."""
    tasks: BackgroundTasks
    secrets: set[str] = field(default_factory=set)
    session: SessionContext | None = None
    user: User | None = None
    _warned: set[tuple[str, str]] = field(default_factory=set)

    def warn(self, title: str, detail: str, *, by_detail: bool = False) -> None:
        """Tell the user once for each title, or `by_detail` once for each title and detail."""
        if self.session and (key := (title, detail * by_detail)) not in self._warned:
            self._warned.add(key)
            self.session.warn(title, detail)
