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
from nod_protocol.tools.tool import Brief, Call, Tool, ToolSpec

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

    spec = ToolSpec(
        name="edit",
        description="Replace old_string with new_string in a file that you have read. old_string is literal, and must occur exactly once, unless replace_all. Leave out the line numbers.",
        parameters={
            "type": "object",
            "properties": {
                "file_path": {"type": "string", "minLength": 1},
                "old_string": {"type": "string", "minLength": 1},
                "new_string": {"type": "string"},
                "replace_all": {"type": "boolean", "default": False},
            },
            "required": ["file_path", "old_string", "new_string"],
            "additionalProperties": False,
        },
        arguments=models.EditArguments,
        result=models.EditResult,
        capability="files",
        kind="edit",
        sensitive=True,
        parallel=False,
        title="Edit {file_path}",
        location="file_path",
        brief=Brief(
            "Replace the old text in a file with the updated text.",
            {"file_path": "file_path", "old": "old_string", "updated": "new_string"},
        ),
    )


class GlobTool(Tool[models.GlobArguments, models.GlobResult, Call]):
    """List files by name."""

    spec = ToolSpec(
        name="glob",
        description="List files by name. The newest come first, and ignored ones are left out. A pattern with no slash matches names at any depth.",
        parameters={
            "type": "object",
            "properties": {
                "pattern": {
                    "type": "string",
                    "minLength": 1,
                    "description": "Such as src/**/*.{js,ts}",
                },
                "path": {"type": "string", "description": "Default: the working folder."},
            },
            "required": ["pattern"],
            "additionalProperties": False,
        },
        arguments=models.GlobArguments,
        result=models.GlobResult,
        capability="files",
        kind="search",
        sensitive=False,
        parallel=True,
        title="Find {pattern}",
        brief=Brief("List files by name.", {"pattern": "pattern"}),
    )


class GrepTool(Tool[models.GrepArguments, models.GrepResult, Call]):
    """Search for text inside files."""

    spec = ToolSpec(
        name="grep",
        description="Search for text inside files. The pattern is a ripgrep regular expression. Ignored files are left out.",
        parameters={
            "type": "object",
            "properties": {
                "pattern": {"type": "string", "minLength": 1},
                "path": {
                    "type": "string",
                    "description": "A file or folder. Default: the working folder.",
                },
                "include": {"type": "string", "description": "A glob, such as *.py"},
            },
            "required": ["pattern"],
            "additionalProperties": False,
        },
        arguments=models.GrepArguments,
        result=models.GrepResult,
        capability="files",
        kind="search",
        sensitive=False,
        parallel=True,
        title="Search for {pattern}",
        brief=Brief("Search for text inside all files.", {"pattern": "pattern"}),
    )


class ReadTool(Tool[models.ReadArguments, models.ReadResult, Call]):
    """Read a file."""

    spec = ToolSpec(
        name="read",
        description="Read a file. Gives numbered lines, up to 2,000 at a time, or the pages of a PDF, or the cells of a notebook.",
        parameters={
            "type": "object",
            "properties": {
                "file_path": {"type": "string", "minLength": 1},
                "offset": {"type": "integer", "minimum": 1, "description": "First line, from 1."},
                "limit": {"type": "integer", "minimum": 1, "description": "How many lines."},
                "column": {
                    "type": "integer",
                    "minimum": 1,
                    "description": "To read on in a cut line.",
                },
            },
            "required": ["file_path"],
            "additionalProperties": False,
        },
        arguments=models.ReadArguments,
        result=models.ReadResult,
        capability="files",
        kind="read",
        sensitive=False,
        parallel=True,
        title="Read {file_path}",
        location="file_path",
        brief=Brief("Read a file.", {"file_path": "file_path", "offset": "offset"}),
    )


class ReadImageTool(Tool[models.ReadImageArguments, models.ReadImageResult, Call]):
    """Look at a PNG, JPEG, WebP or GIF file."""

    spec = ToolSpec(
        name="read_image",
        description="Look at a PNG, JPEG, WebP or GIF file.",
        parameters={
            "type": "object",
            "properties": {"file_path": {"type": "string", "minLength": 1}},
            "required": ["file_path"],
            "additionalProperties": False,
        },
        arguments=models.ReadImageArguments,
        result=models.ReadImageResult,
        capability="files",
        kind="read",
        sensitive=False,
        parallel=True,
        title="Look at {file_path}",
        location="file_path",
    )


class WriteTool(Tool[models.WriteArguments, models.WriteResult, Call]):
    """Create a file, or replace all of its content."""

    spec = ToolSpec(
        name="write",
        description="Create a file, or replace all of its content. Its folders are made. Read a file before you replace it.",
        parameters={
            "type": "object",
            "properties": {
                "file_path": {"type": "string", "minLength": 1},
                "content": {"type": "string"},
            },
            "required": ["file_path", "content"],
            "additionalProperties": False,
        },
        arguments=models.WriteArguments,
        result=models.WriteResult,
        capability="files",
        kind="edit",
        sensitive=True,
        parallel=False,
        title="Write {file_path}",
        location="file_path",
        brief=Brief("Create a new file.", {"file_path": "file_path", "text": "content"}),
    )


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
