"""Facts that outlast a session. The user's reach every workspace, so changing one is sensitive."""

from collections.abc import Iterator

from nod.engine import Call, Part, SessionContext
from nod.tools.memory.memories import Memories, line
from nod.tools.memory.recall import Recall
from nod_protocol import Model
from nod_protocol.record import Access, Report, ToolAccess
from nod_protocol.tools.memory import (
    MemoryDeleteArguments,
    MemoryDeleteTool,
    MemoryFamily,
    MemoryListArguments,
    MemoryListResult,
    MemoryListTool,
    MemorySaveArguments,
    MemorySaveTool,
    MemoryUpdateArguments,
    MemoryUpdateTool,
    SavedMemory,
)


def equip(session: SessionContext) -> Iterator[Part]:
    save = Save(is_shared=session.owner.type != "nobody")
    yield from MemoryFamily(
        memory_save=save, memory_list=List(), memory_update=Update(), memory_delete=Delete()
    )
    yield Recall()


class Save(MemorySaveTool[Call]):
    def __init__(self, *, is_shared: bool) -> None:
        self._reach = "" if is_shared else " Only this session can see it."

    async def access(self, arguments: MemorySaveArguments, call: Call) -> Access | None:
        return _access(arguments.scope, arguments)

    async def run(self, arguments: MemorySaveArguments, call: Call) -> SavedMemory:
        return await Memories(call.session).save(arguments.content, arguments.scope)

    def report(self, result: SavedMemory) -> Report:
        return Report(text=f"Saved as {result.id} ({result.scope}).{self._reach}")


class List(MemoryListTool[Call]):
    async def run(self, arguments: MemoryListArguments, call: Call) -> MemoryListResult:
        memories = await Memories(call.session).matching(arguments.query or "")
        return MemoryListResult(memories=memories)

    def report(self, result: MemoryListResult) -> Report:
        return Report(text="\n".join(map(line, result.memories)) or "No memories were found.")


class Update(MemoryUpdateTool[Call]):
    async def access(self, arguments: MemoryUpdateArguments, call: Call) -> Access | None:
        return _access((await Memories(call.session).get(arguments.id)).scope, arguments)

    async def run(self, arguments: MemoryUpdateArguments, call: Call) -> SavedMemory:
        return await Memories(call.session).update(arguments.id, arguments.content)

    def report(self, result: SavedMemory) -> Report:
        return Report(text=f"Updated {result.id} ({result.scope}).")


class Delete(MemoryDeleteTool[Call]):
    async def access(self, arguments: MemoryDeleteArguments, call: Call) -> Access | None:
        return _access((await Memories(call.session).get(arguments.id)).scope, arguments)

    async def run(self, arguments: MemoryDeleteArguments, call: Call) -> SavedMemory:
        return await Memories(call.session).delete(arguments.id)

    def report(self, result: SavedMemory) -> Report:
        return Report(text=f"Deleted:\n{line(result)}")


def _access(scope: str, arguments: Model) -> Access | None:
    """The whole call is the subject, so that a grant covers only what the user saw."""
    return ToolAccess(subject=arguments.model_dump_json()) if scope == "user" else None
