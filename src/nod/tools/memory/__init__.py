"""Memories: facts that outlast a session. Changing a user-wide one needs permission."""

from collections.abc import Iterator
from functools import partial

from nod.engine import Extension, Services
from nod.record.backends import database_of
from nod.tools.lazy import Family, lazy_tools
from nod.tools.memory.prompt import MemoryPrompt
from nod.tools.memory.store import SavedMemories


def register(services: Services) -> Iterator[Extension]:
    storage = services.storage
    database = database_of(storage.index.store, storage.data)
    memories = SavedMemories(database, storage.owner, services.session.workspace.cwd)
    yield from lazy_tools("memory", partial(_family, memories))
    yield MemoryPrompt(memories)


def _family(memories: SavedMemories) -> Family:
    from nod.tools.memory.tools import DeleteMemory, ListMemories, SaveMemory, UpdateMemory
    from nod_protocol.tools.memory import MemoryFamily

    return MemoryFamily(
        memory_save=SaveMemory(memories),
        memory_list=ListMemories(memories),
        memory_update=UpdateMemory(memories),
        memory_delete=DeleteMemory(memories),
    )
