"""Hooks: the user's commands, as watchers of calls and of a turn's end."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from nod.base.errors import NodError
from nod.config.hooks import HookSource, describe, save_approvals
from nod.engine import Command, Services, Watcher
from nod.system.threads import in_thread

_DECISIONS = {"approve": True, "reject": False}


def hook_watchers(services: Services) -> Iterator[Watcher]:
    """Nothing without a hook to run, since a watcher costs every call a copy of its fact."""
    if not services.hooks:
        return

    from nod.tools.hooks.watcher import HookWatcher

    yield HookWatcher(services)
    if services.is_child:
        return
    services.registry.commands["hooks"] = Command(
        "Show the hooks, or decide on the project's",
        hint="approve or reject",
        run=partial(_hooks_command, services.storage.home, services.hooks),
    )


async def _hooks_command(home: Path | None, sources: list[HookSource], decision: str) -> str:
    if decision := decision.strip():
        if decision not in _DECISIONS:
            raise NodError("Give /hooks alone, /hooks approve or /hooks reject.")
        if home is None:
            raise NodError("This agent has no home, so it cannot keep an approval.")
        await in_thread(partial(save_approvals, home, sources, approved=_DECISIONS[decision]))
    return describe(sources)
