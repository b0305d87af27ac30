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

    spec = ToolSpec(
        name="memory_delete",
        description="Forget a memory.",
        parameters={
            "type": "object",
            "properties": {"id": {"type": "string"}},
            "required": ["id"],
            "additionalProperties": False,
        },
        arguments=models.MemoryDeleteArguments,
        result=models.SavedMemory,
        capability="memory",
        kind="delete",
        sensitive=True,
        parallel=False,
        title="Forget {id}",
    )


class MemoryListTool(Tool[models.MemoryListArguments, models.MemoryListResult, Call]):
    """List the memories, newest first, or those that hold all the query's words."""

    spec = ToolSpec(
        name="memory_list",
        description="List the memories, newest first, or those that hold all the query's words.",
        parameters={
            "type": "object",
            "properties": {"query": {"type": "string", "maxLength": 500}},
            "additionalProperties": False,
        },
        arguments=models.MemoryListArguments,
        result=models.MemoryListResult,
        capability="memory",
        kind="read",
        sensitive=False,
        parallel=True,
        title="List memories {query}",
    )


class MemorySaveTool(Tool[models.MemorySaveArguments, models.SavedMemory, Call]):
    """Keep a short, lasting fact for later sessions: in this workspace, or for the user in all."""

    spec = ToolSpec(
        name="memory_save",
        description="Keep a short, lasting fact for later sessions: in this workspace, or for the user in all.",
        parameters={
            "type": "object",
            "properties": {
                "content": {"type": "string", "minLength": 1, "maxLength": 2000},
                "scope": {"type": "string", "enum": ["workspace", "user"], "default": "workspace"},
            },
            "required": ["content"],
            "additionalProperties": False,
        },
        arguments=models.MemorySaveArguments,
        result=models.SavedMemory,
        capability="memory",
        kind="other",
        sensitive=True,
        parallel=False,
        title="Remember {content}",
    )


class MemoryUpdateTool(Tool[models.MemoryUpdateArguments, models.SavedMemory, Call]):
    """Replace a memory's text."""

    spec = ToolSpec(
        name="memory_update",
        description="Replace a memory's text.",
        parameters={
            "type": "object",
            "properties": {
                "id": {"type": "string"},
                "content": {"type": "string", "minLength": 1, "maxLength": 2000},
            },
            "required": ["id", "content"],
            "additionalProperties": False,
        },
        arguments=models.MemoryUpdateArguments,
        result=models.SavedMemory,
        capability="memory",
        kind="other",
        sensitive=True,
        parallel=False,
        title="Change {id} to {content}",
    )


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
