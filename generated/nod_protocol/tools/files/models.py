# Generated from the JSON Schemas. Do not edit.
"""Read and edit files: arguments and results."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from nod_protocol.record import FileChange, ImagePart
from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class EditArguments(SchemaModel):
    """The arguments of `edit`."""

    model_config = ConfigDict(extra="forbid")
    file_path: Annotated[str, Field(min_length=1)]
    old_string: Annotated[str, Field(min_length=1)]
    new_string: str
    replace_all: bool = False


class EditResult(SchemaModel):
    """A file that was edited."""

    replacements: int
    change: FileChange


class GlobArguments(SchemaModel):
    """The arguments of `glob`."""

    model_config = ConfigDict(extra="forbid")
    pattern: Annotated[str, Field(min_length=1)]
    """Such as src/**/*.{js,ts}"""
    path: str | None = None
    """Default: the working folder."""


class GlobResult(SchemaModel):
    """The newest files that match."""

    paths: list[str]
    """Relative to the working folder if they are in it, else absolute."""
    truncated: bool
    """Whether more files match."""
    note: str | None = None
    """What the search passed over, where that may matter."""


class GrepArguments(SchemaModel):
    """The arguments of `grep`."""

    model_config = ConfigDict(extra="forbid")
    pattern: Annotated[str, Field(min_length=1)]
    path: str | None = None
    """A file or folder. Default: the working folder."""
    include: str | None = None
    """A glob, such as *.py"""


class LineMatch(SchemaModel):
    """One line that matches."""

    path: str
    """Relative to the working folder if it is in it, else absolute."""
    line: int
    text: str
    """Of a very long line, the parts around its matches."""


class ReadArguments(SchemaModel):
    """The arguments of `read`."""

    model_config = ConfigDict(extra="forbid")
    file_path: Annotated[str, Field(min_length=1)]
    offset: Annotated[int | None, Field(ge=1)] = None
    """First line, from 1."""
    limit: Annotated[int | None, Field(ge=1)] = None
    """How many lines."""
    column: Annotated[int | None, Field(ge=1)] = None
    """To read on in a cut line."""


class ReadResult(SchemaModel):
    """Some lines of a file."""

    path: str
    unit: Literal["line", "page", "cell"] = "line"
    """What the offsets count: pages for a PDF, and cells for a notebook."""
    first_line: int
    lines: list[str]
    """Without their numbers and line ends. A very long one is cut, and names the `column` at which it goes on: its byte, from 1."""
    images: Annotated[list[ImagePart], Field(validate_default=True)] = []
    next_offset: int | None = None
    """Where to read on; absent at the end of the file."""


class ReadImageArguments(SchemaModel):
    """The arguments of `read_image`."""

    model_config = ConfigDict(extra="forbid")
    file_path: Annotated[str, Field(min_length=1)]


class ReadImageResult(SchemaModel):
    """An image file."""

    path: str
    image: ImagePart


class WriteArguments(SchemaModel):
    """The arguments of `write`."""

    model_config = ConfigDict(extra="forbid")
    file_path: Annotated[str, Field(min_length=1)]
    content: str


class WriteResult(SchemaModel):
    """A file that was written."""

    created: bool
    change: FileChange


class GrepResult(SchemaModel):
    """The lines that match, by path and number."""

    matches: list[LineMatch]
    truncated: bool
    """Whether more lines match."""
    note: str | None = None
    """What the search passed over, where that may matter."""
