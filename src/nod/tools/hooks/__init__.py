"""Hooks: the user's commands, as watchers of calls and of a turn's end."""

from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from nod.base.errors import NodError
from nod.config.hooks import HookSource, describe, save_approvals
from nod.engine import Command, Services, Watcher
from nod.permissions.dead_rules import could_match_tool
from nod.system.threads import in_thread

_DECISIONS = {"approve": True, "reject": False}


def hook_watchers(services: Services) -> Iterator[Watcher]:
    """Only for the facts that have a hook, since a watcher costs every call a copy of its fact."""
    if not services.hooks:
        return

    from nod.tools.hooks.watchers import AfterCall, BeforeCall, Stopping

    facts = {fact for source in services.hooks for fact, _ in source}
    if "tool/before" in facts:
        yield BeforeCall(services, "tool/before")
    if "tool/after" in facts:
        yield AfterCall(services, "tool/after")
    if services.is_child:
        return
    if "turn/stopping" in facts:
        yield Stopping(services, "turn/stopping")
    services.registry.commands["hooks"] = Command(
        "Show the hooks, or decide on the project's",
        hint="approve or reject",
        run=partial(_hooks_command, services.storage.home, services.hooks),
    )


def hook_warnings(sources: list[HookSource], tools: Collection[str]) -> Iterator[str]:
    """Of the hooks that will not run. `tools` are all the known ones, but for MCP servers'."""
    names = ["append", "rename", *map(str.lower, tools)]  # A small model gets those two later.
    for source in sources:
        if source.status == "pending":
            yield (
                f"The hooks of {source.folder} do not run until you approve them. "
                "See them with /hooks, or with nod hooks."
            )
        elif source.status == "approved":
            for fact, wanted in ((fact, each) for fact, hook in source for each in hook.tools):
                if not could_match_tool(wanted.lower(), names):
                    yield f"A {fact} hook is for {wanted!r}, and no tool has that name."


async def _hooks_command(home: Path | None, sources: list[HookSource], decision: str) -> str:
    if decision := decision.strip():
        if decision not in _DECISIONS:
            raise NodError("Give /hooks alone, /hooks approve or /hooks reject.")
        if home is None:
            raise NodError("This agent has no home, so it cannot keep an approval.")
        await in_thread(partial(save_approvals, home, sources, approved=_DECISIONS[decision]))
    return describe(sources)
