# Generated from the JSON Schemas. Do not edit.
"""Offered only to small models: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.small_models import models
from nod_protocol.tools.small_models.models import (
    AppendArguments,
    AppendResult,
    RenameArguments,
    RenameResult,
)
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = [
    "AppendArguments",
    "AppendResult",
    "AppendTool",
    "RenameArguments",
    "RenameResult",
    "RenameTool",
    "SmallModelsFamily",
]


class AppendTool(Tool[models.AppendArguments, models.AppendResult, Call]):
    """Add a line to the end of a file."""

    spec = ToolSpec(
        name="append",
        description="Add a line to the end of a file.",
        parameters={
            "type": "object",
            "properties": {
                "file_path": {"type": "string", "minLength": 1},
                "line": {"type": "string", "minLength": 1},
            },
            "required": ["file_path", "line"],
            "additionalProperties": False,
        },
        arguments=models.AppendArguments,
        result=models.AppendResult,
        capability="small_models",
        kind="edit",
        sensitive=False,
        parallel=False,
        title="Append to {file_path}",
    )


class RenameTool(Tool[models.RenameArguments, models.RenameResult, Call]):
    """Rename or move a file or a folder."""

    spec = ToolSpec(
        name="rename",
        description="Rename or move a file or a folder.",
        parameters={
            "type": "object",
            "properties": {
                "path": {"type": "string", "minLength": 1},
                "to": {"type": "string", "minLength": 1},
            },
            "required": ["path", "to"],
            "additionalProperties": False,
        },
        arguments=models.RenameArguments,
        result=models.RenameResult,
        capability="small_models",
        kind="move",
        sensitive=False,
        parallel=False,
        title="Rename {path} to {to}",
    )


class SmallModelsFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(self, *, append: "AppendTool[Call]", rename: "RenameTool[Call]") -> None:
        self.append = append
        self.rename = rename

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
