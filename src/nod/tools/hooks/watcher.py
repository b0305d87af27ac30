"""The watcher that runs the hooks."""

from pathlib import Path
from typing import Any

from nod.base import json_text
from nod.engine import Services, SessionContext
from nod.engine.watchers import CallStopped
from nod.permissions.patterns.wildcards import matches
from nod.record import TurnProgress
from nod.tools.hooks.process import HookExit, run_hook
from nod.tools.hooks.reformatting import HookChange, WatchedFiles
from nod_protocol import Model
from nod_protocol.record import (
    Code,
    Entry,
    InnerCall,
    ToolAfter,
    ToolBefore,
    ToolCall,
    TurnEnd,
    TurnStopping,
    Watcher,
)
from nod_protocol.settings import Hook

MAX_OBJECTIONS_PER_TURN = 8


class HookWatcher(Watcher[SessionContext]):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._objections: dict[int, int] = {}
        self._untold: list[HookChange] = []

    async def on_tool_before(self, fact: ToolBefore, session: SessionContext) -> ToolBefore:
        """A hook here is a guard, so the call does not run if the hook fails either."""
        for hook, folder in self._hooks("tool/before", {fact.name}):
            ended = await self._run(hook, folder, fact, self._file(fact.name, fact.arguments))
            if ended.failure:
                session.warn(f"A call of {fact.name} did not run.", ended.failure)
                raise CallStopped(f"{ended.failure}\nNothing ran.", code=Code.WATCHER_FAILED)
            if ended.objects:
                told = f"A hook denied this call, and nothing ran. {ended.words}"
                raise CallStopped(told.strip(), code=Code.PERMISSION_DENIED)
        return fact

    async def on_tool_after(self, fact: ToolAfter, session: SessionContext) -> ToolAfter:
        hooks, file = self._hooks("tool/after", {fact.name}), self._file(fact.name, fact.arguments)
        if fact.code is not None and file is not None:
            return fact  # The file is not as the call meant it to be, and may not exist.
        changes, objections = await self._run_all(hooks, fact, file, fact.call_id)
        text = "\n\n".join([fact.report.text, *self._record(changes), *objections])
        return fact.model_copy(update={"report": fact.report.model_copy(update={"text": text})})

    async def on_turn_stopping(self, fact: TurnStopping, session: SessionContext) -> None:
        if self._services.is_child:
            return
        hooks = self._hooks("turn/stopping", self._tools_that_ran())
        changes, objections = await self._run_all(hooks, fact, None, "")
        count = self._objections.get(fact.turn, 0) + bool(objections)
        self._objections = {fact.turn: count}
        if objections and count > MAX_OBJECTIONS_PER_TURN:
            session.warn("The turn ends, though a hook still objects.", "\n".join(objections))
        elif objections:
            session.tell("\n\n".join([*self._record(changes), *objections]))
            return
        self._untold += changes

    async def on_entry(self, entry: Entry[Model], session: SessionContext) -> None:
        """Told any sooner, a formatter's changes would keep the turn going."""
        if isinstance(entry.data, TurnEnd) and self._untold:
            changes, self._untold = self._untold, []
            session.tell("\n\n".join(self._record(changes)))

    def _record(self, changes: list[HookChange]) -> list[str]:
        for change in changes:
            self._services.session.append(change.seen)
        return [change.told for change in changes]

    def _hooks(self, fact: str, tools: set[str]) -> list[tuple[Hook, Path]]:
        return [
            (hook, source.folder)
            for source in self._services.hooks
            if source.status == "approved"
            for its_fact, hook in source
            if its_fact == fact
            and any(matches(each.lower(), tool.lower()) for each in hook.tools for tool in tools)
        ]

    def _tools_that_ran(self) -> set[str]:
        """With the empty name, which only `*` matches."""
        first = self._services.session.fold(TurnProgress).turn_seq
        facts = (entry.data for entry in self._services.entries[0][first:])
        calls = (each.call if isinstance(each, InnerCall) else each for each in facts)
        return {"", *(each.name for each in calls if isinstance(each, ToolCall))}

    def _file(self, name: str, arguments: dict[str, Any]) -> Path | None:
        tool = self._services.registry.tools.get(name)
        path = arguments.get(tool.spec.location or "") if tool else None
        is_path = isinstance(path, str) and "\0" not in path
        return self._services.session.workspace.absolute(str(path)) if is_path else None

    async def _run_all(
        self, hooks: list[tuple[Hook, Path]], fact: Model, file: Path | None, call_id: str
    ) -> tuple[list[HookChange], list[str]]:
        """What they changed, and their objections. One that fails is the user's business."""
        if not hooks:
            return [], []
        session, objections = self._services.session, []
        watched = await WatchedFiles.of(session, file)
        for hook, folder in hooks:
            ended = await self._run(hook, folder, fact, file)
            if ended.failure:
                session.warn("A hook failed.", ended.failure)
            elif ended.objects:
                objections.append(f"The user's hook `{hook.command}` objects:\n{ended.words}")
        return await watched.changes(call_id, self._services.secrets), objections

    async def _run(self, hook: Hook, folder: Path, fact: Model, file: Path | None) -> HookExit:
        async with self._services.snapshots.changing():
            return await run_hook(self._services, hook, folder, json_text.dumps(fact), file)
