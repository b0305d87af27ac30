"""The watchers that run the hooks, one for each fact."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nod.base import json_text
from nod.base.errors import TurnError
from nod.engine import Services, SessionContext
from nod.engine.children import tools_run
from nod.engine.watchers import CallStopped
from nod.permissions.patterns.wildcards import matches
from nod.record import Conversation, TurnProgress
from nod.tools.hooks.process import HookExit, run_hook
from nod.tools.hooks.reformatting import HookChange, WatchedFiles
from nod_protocol import Model
from nod_protocol.record import Code, Entry, ToolAfter, ToolBefore, TurnEnd, TurnStopping, Watcher
from nod_protocol.settings import Hook

MAX_OBJECTIONS_PER_TURN = 8


@dataclass
class HookWatcher(Watcher[SessionContext]):
    services: Services
    fact_name: str

    def _hooks(self, tools: set[str]) -> list[tuple[Hook, Path]]:
        return [
            (hook, source.folder)
            for source in self.services.hooks
            if source.status == "approved"
            for its_fact, hook in source
            if its_fact == self.fact_name
            and any(matches(each.lower(), tool.lower()) for each in hook.tools for tool in tools)
        ]

    def _file(self, name: str, arguments: dict[str, Any]) -> Path | None:
        tool = self.services.registry.tools.get(name)
        path = arguments.get(tool.spec.location or "") if tool else None
        is_path = isinstance(path, str) and "\0" not in path
        return self.services.session.workspace.absolute(str(path)) if is_path else None

    async def _run(self, hook: Hook, folder: Path, fact: Model, file: Path | None) -> HookExit:
        async with self.services.snapshots.changing():
            return await run_hook(self.services, hook, folder, json_text.dumps(fact), file)

    async def _run_all(
        self, hooks: list[tuple[Hook, Path]], fact: Model, file: Path | None, call_id: str
    ) -> tuple[list[HookChange], list[str]]:
        """What they changed, and their objections. One that fails is the user's business."""
        if not hooks:
            return [], []
        session, objections = self.services.session, []
        watched = await WatchedFiles.of(session, file)
        for hook, folder in hooks:
            ended = await self._run(hook, folder, fact, file)
            if ended.failure:
                session.warn("A hook failed.", ended.failure)
            elif ended.objects:
                objections.append(f"The user's hook `{hook.command}` objects:\n{ended.words}")
        return await watched.changes(call_id, self.services.secrets), objections

    def _record(self, changes: list[HookChange]) -> list[str]:
        for change in changes:
            self.services.session.append(change.seen)
        return [change.told for change in changes]


class BeforeCall(HookWatcher):
    async def on_tool_before(self, fact: ToolBefore, session: SessionContext) -> ToolBefore:
        """A hook here is a guard, so the call does not run if the hook fails either."""
        for hook, folder in self._hooks({fact.name}):
            ended = await self._run(hook, folder, fact, self._file(fact.name, fact.arguments))
            if ended.failure:
                session.warn(f"A call of {fact.name} did not run.", ended.failure)
                raise CallStopped(f"{ended.failure}\nNothing ran.", code=Code.WATCHER_FAILED)
            if ended.objects:
                told = f"A hook denied this call, and nothing ran. {ended.words}"
                raise CallStopped(told.strip(), code=Code.PERMISSION_DENIED)
        return fact


class AfterCall(HookWatcher):
    async def on_tool_after(self, fact: ToolAfter, session: SessionContext) -> ToolAfter:
        hooks, file = self._hooks({fact.name}), self._file(fact.name, fact.arguments)
        if fact.code is not None and file is not None:
            return fact  # The file is not as the call meant it to be, and may not exist.
        changes, objections = await self._run_all(hooks, fact, file, fact.call_id)
        text = "\n\n".join([fact.report.text, *self._record(changes), *objections])
        return fact.model_copy(update={"report": fact.report.model_copy(update={"text": text})})


@dataclass
class Stopping(HookWatcher):
    _objections: dict[int, int] = field(default_factory=dict)
    """How often they have kept a turn going, by its number."""
    _untold: list[HookChange] = field(default_factory=list)

    async def on_turn_stopping(self, fact: TurnStopping, session: SessionContext) -> None:
        if session.fold(Conversation).unanswered:  # The turn goes on anyway, as for mail or a goal.
            return
        own = tools_run(self.services.entries[0][session.fold(TurnProgress).turn_seq :])
        hooks = self._hooks({"", *own, *self.services.turn.tools_run})  # `*` matches the "".
        changes, objections = await self._run_all(hooks, fact, None, "")
        count = self._objections.get(fact.turn, 0)
        if objections and count < MAX_OBJECTIONS_PER_TURN:
            self._objections = {fact.turn: count + 1}
            session.tell("\n\n".join([*self._record(changes), *objections]))
            return
        self._untold += changes
        if objections:
            told = f"A hook still objects after {count} more tries."
            raise TurnError(Code.INVALID_ANSWER, "\n".join([told, *objections]))

    async def on_entry(self, entry: Entry[Model], session: SessionContext) -> None:
        """Told any sooner, a formatter's changes would keep the turn going."""
        if isinstance(entry.data, TurnEnd) and self._untold:
            changes, self._untold = self._untold, []
            session.tell("\n\n".join(self._record(changes)))
