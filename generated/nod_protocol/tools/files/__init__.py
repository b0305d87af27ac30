# Generated from the JSON Schemas. Do not edit.
"""Read and edit files: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.files import models
from nod_protocol.tools.files.models import (
    EditArguments,
    EditResult,
    GlobArguments,
    GlobResult,
    GrepArguments,
    GrepResult,
    LineMatch,
    ReadArguments,
    ReadImageArguments,
    ReadImageResult,
    ReadResult,
    WriteArguments,
    WriteResult,
)
from nod_protocol.tools.specs import SPECS
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = [
    "EditArguments",
    "EditResult",
    "EditTool",
    "FilesFamily",
    "GlobArguments",
    "GlobResult",
    "GlobTool",
    "GrepArguments",
    "GrepResult",
    "GrepTool",
    "LineMatch",
    "ReadArguments",
    "ReadImageArguments",
    "ReadImageResult",
    "ReadImageTool",
    "ReadResult",
    "ReadTool",
    "WriteArguments",
    "WriteResult",
    "WriteTool",
]


class EditTool(Tool[models.EditArguments, models.EditResult, Call]):
    """Replace old_string with new_string in a file that you have read. old_string is literal, and must occur exactly once, unless replace_all."""

    spec: ToolSpec[models.EditArguments, models.EditResult] = SPECS["edit"]


class GlobTool(Tool[models.GlobArguments, models.GlobResult, Call]):
    """List files by name."""

    spec: ToolSpec[models.GlobArguments, models.GlobResult] = SPECS["glob"]


class GrepTool(Tool[models.GrepArguments, models.GrepResult, Call]):
    """Search for text inside files."""

    spec: ToolSpec[models.GrepArguments, models.GrepResult] = SPECS["grep"]


class ReadTool(Tool[models.ReadArguments, models.ReadResult, Call]):
    """Read a file."""

    spec: ToolSpec[models.ReadArguments, models.ReadResult] = SPECS["read"]


class ReadImageTool(Tool[models.ReadImageArguments, models.ReadImageResult, Call]):
    """Look at a PNG, JPEG, WebP or GIF file."""

    spec: ToolSpec[models.ReadImageArguments, models.ReadImageResult] = SPECS["read_image"]


class WriteTool(Tool[models.WriteArguments, models.WriteResult, Call]):
    """Create a file, or replace all of its content."""

    spec: ToolSpec[models.WriteArguments, models.WriteResult] = SPECS["write"]


class FilesFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(
        self,
        *,
        edit: "EditTool[Call]",
        glob: "GlobTool[Call]",
        grep: "GrepTool[Call]",
        read: "ReadTool[Call]",
        read_image: "ReadImageTool[Call]",
        write: "WriteTool[Call]",
    ) -> None:
        self.edit = edit
        self.glob = glob
        self.grep = grep
        self.read = read
        self.read_image = read_image
        self.write = write

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
