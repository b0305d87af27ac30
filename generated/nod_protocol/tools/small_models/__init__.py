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
from nod_protocol.tools.specs import SPECS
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
    """Add a line to a file."""

    spec: ToolSpec[models.AppendArguments, models.AppendResult] = SPECS["append"]


class RenameTool(Tool[models.RenameArguments, models.RenameResult, Call]):
    """Rename or move a file or a folder."""

    spec: ToolSpec[models.RenameArguments, models.RenameResult] = SPECS["rename"]


class SmallModelsFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(self, *, append: "AppendTool[Call]", rename: "RenameTool[Call]") -> None:
        self.append = append
        self.rename = rename

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
