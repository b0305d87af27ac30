"""Facts that outlast a session. The user's reach every workspace, so changing one is sensitive."""

from collections.abc import Iterator
from dataclasses import dataclass

from nod.engine import Call, Extension, Services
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


def register(services: Services) -> Iterator[Extension]:
    storage = services.storage
    memories = Memories(storage.data, storage.owner, services.session.workspace.cwd)
    yield from MemoryFamily(
        memory_save=Save(memories),
        memory_list=List(memories),
        memory_update=Update(memories),
        memory_delete=Delete(memories),
    )
    yield Recall(memories)


@dataclass
class _MemoryTool:
    memories: Memories


class Save(_MemoryTool, MemorySaveTool[Call]):
    async def access(self, arguments: MemorySaveArguments, call: Call) -> Access | None:
        return _access(arguments.scope, arguments)

    async def run(self, arguments: MemorySaveArguments, call: Call) -> SavedMemory:
        return await self.memories.save(arguments.content, arguments.scope)

    def report(self, result: SavedMemory) -> Report:
        reach = "" if self.memories.is_shared else " Only this session can see it."
        return Report(text=f"Saved as {result.id} ({result.scope}).{reach}")


class List(_MemoryTool, MemoryListTool[Call]):
    async def run(self, arguments: MemoryListArguments, call: Call) -> MemoryListResult:
        memories = await self.memories.matching(arguments.query or "")
        return MemoryListResult(memories=memories)

    def report(self, result: MemoryListResult) -> Report:
        return Report(text="\n".join(map(line, result.memories)) or "No memories were found.")


class Update(_MemoryTool, MemoryUpdateTool[Call]):
    async def access(self, arguments: MemoryUpdateArguments, call: Call) -> Access | None:
        return _access((await self.memories.get(arguments.id)).scope, arguments)

    async def run(self, arguments: MemoryUpdateArguments, call: Call) -> SavedMemory:
        return await self.memories.update(arguments.id, arguments.content)

    def report(self, result: SavedMemory) -> Report:
        return Report(text=f"Updated {result.id} ({result.scope}).")


class Delete(_MemoryTool, MemoryDeleteTool[Call]):
    async def access(self, arguments: MemoryDeleteArguments, call: Call) -> Access | None:
        return _access((await self.memories.get(arguments.id)).scope, arguments)

    async def run(self, arguments: MemoryDeleteArguments, call: Call) -> SavedMemory:
        return await self.memories.delete(arguments.id)

    def report(self, result: SavedMemory) -> Report:
        return Report(text=f"Deleted:\n{line(result)}")


def _access(scope: str, arguments: Model) -> Access | None:
    """The whole call is the subject, so that a grant covers only what the user saw."""
    return ToolAccess(subject=arguments.model_dump_json()) if scope == "user" else None
