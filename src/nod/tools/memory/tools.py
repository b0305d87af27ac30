"""The tools that save, list, change and delete memories."""

from dataclasses import dataclass

from nod.engine import Call
from nod.tools.memory.store import SavedMemories, format_memory
from nod_protocol import Model
from nod_protocol.record import Access, Report, ToolAccess
from nod_protocol.tools import memory
from nod_protocol.tools.memory import MemoryListResult, SavedMemory


@dataclass
class _MemoryTool:
    memories: SavedMemories


class SaveMemory(_MemoryTool, memory.MemorySaveTool[Call]):
    async def access(self, arguments: memory.MemorySaveArguments, call: Call) -> Access | None:
        return _access(arguments.scope, arguments)

    async def run(self, arguments: memory.MemorySaveArguments, call: Call) -> SavedMemory:
        return await self.memories.save(arguments.content, arguments.scope)

    def report(self, result: SavedMemory) -> Report:
        reach = "" if self.memories.is_shared else " Only this session can see it."
        return Report(text=f"Saved as {result.id} ({result.scope}).{reach}")


class ListMemories(_MemoryTool, memory.MemoryListTool[Call]):
    async def run(self, arguments: memory.MemoryListArguments, call: Call) -> MemoryListResult:
        return MemoryListResult(memories=await self.memories.search(arguments.query or ""))

    def report(self, result: MemoryListResult) -> Report:
        return Report(
            text="\n".join(map(format_memory, result.memories)) or "No memories were found."
        )


class UpdateMemory(_MemoryTool, memory.MemoryUpdateTool[Call]):
    async def access(self, arguments: memory.MemoryUpdateArguments, call: Call) -> Access | None:
        return _access((await self.memories.get(arguments.id)).scope, arguments)

    async def run(self, arguments: memory.MemoryUpdateArguments, call: Call) -> SavedMemory:
        return await self.memories.update(arguments.id, arguments.content)

    def report(self, result: SavedMemory) -> Report:
        return Report(text=f"Updated {result.id} ({result.scope}).")


class DeleteMemory(_MemoryTool, memory.MemoryDeleteTool[Call]):
    async def access(self, arguments: memory.MemoryDeleteArguments, call: Call) -> Access | None:
        return _access((await self.memories.get(arguments.id)).scope, arguments)

    async def run(self, arguments: memory.MemoryDeleteArguments, call: Call) -> SavedMemory:
        return await self.memories.delete(arguments.id)

    def report(self, result: SavedMemory) -> Report:
        return Report(text=f"Deleted:\n{format_memory(result)}")


def _access(scope: str, arguments: Model) -> Access | None:
    """The whole call is the subject, so that a grant covers only what the user saw."""
    return ToolAccess(subject=arguments.model_dump_json()) if scope == "user" else None
