# Generated from the JSON Schemas. Do not edit.
"""Remember between sessions: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.memory import models
from nod_protocol.tools.memory.models import (
    MemoryDeleteArguments,
    MemoryListArguments,
    MemoryListResult,
    MemorySaveArguments,
    MemoryUpdateArguments,
    SavedMemory,
)
from nod_protocol.tools.specs import SPECS
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = [
    "MemoryDeleteArguments",
    "MemoryDeleteTool",
    "MemoryFamily",
    "MemoryListArguments",
    "MemoryListResult",
    "MemoryListTool",
    "MemorySaveArguments",
    "MemorySaveTool",
    "MemoryUpdateArguments",
    "MemoryUpdateTool",
    "SavedMemory",
]


class MemoryDeleteTool(Tool[models.MemoryDeleteArguments, models.SavedMemory, Call]):
    """Forget a memory."""

    spec: ToolSpec[models.MemoryDeleteArguments, models.SavedMemory] = SPECS["memory_delete"]


class MemoryListTool(Tool[models.MemoryListArguments, models.MemoryListResult, Call]):
    """List the memories, newest first, or those that hold all the query's words."""

    spec: ToolSpec[models.MemoryListArguments, models.MemoryListResult] = SPECS["memory_list"]


class MemorySaveTool(Tool[models.MemorySaveArguments, models.SavedMemory, Call]):
    """Keep a short, lasting fact for later sessions: in this workspace, or for the user in all."""

    spec: ToolSpec[models.MemorySaveArguments, models.SavedMemory] = SPECS["memory_save"]


class MemoryUpdateTool(Tool[models.MemoryUpdateArguments, models.SavedMemory, Call]):
    """Replace a memory's text."""

    spec: ToolSpec[models.MemoryUpdateArguments, models.SavedMemory] = SPECS["memory_update"]


class MemoryFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(
        self,
        *,
        memory_delete: "MemoryDeleteTool[Call]",
        memory_list: "MemoryListTool[Call]",
        memory_save: "MemorySaveTool[Call]",
        memory_update: "MemoryUpdateTool[Call]",
    ) -> None:
        self.memory_delete = memory_delete
        self.memory_list = memory_list
        self.memory_save = memory_save
        self.memory_update = memory_update

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
