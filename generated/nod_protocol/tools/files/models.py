# Generated from the JSON Schemas. Do not edit.
"""Read and edit files: arguments and results."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from nod_protocol.base import Model
from nod_protocol.record import FileChange, ImagePart


class EditArguments(Model):
    """The arguments of `edit`."""

    model_config = ConfigDict(
        extra="forbid",
    )
    file_path: Annotated[str, Field(min_length=1)]
    old_string: Annotated[str, Field(min_length=1)]
    new_string: str
    replace_all: bool = False


class EditResult(Model):
    """A file that was edited."""

    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    replacements: int
    change: FileChange


class GlobArguments(Model):
    """The arguments of `glob`."""

    model_config = ConfigDict(
        extra="forbid",
    )
    pattern: Annotated[str, Field(min_length=1)]
    """Such as src/**/*.{js,ts}"""
    path: str | None = None
    """Default: the working folder."""


class GlobResult(Model):
    """The newest files that match."""

    paths: list[str]
    """Relative to the working folder if they are in it, else absolute."""
    truncated: bool
    """Whether more files match."""
    note: str | None = None
    """What the search passed over, where that may matter."""


class GrepArguments(Model):
    """The arguments of `grep`."""

    model_config = ConfigDict(
        extra="forbid",
    )
    pattern: Annotated[str, Field(min_length=1)]
    path: str | None = None
    """A file or folder. Default: the working folder."""
    include: str | None = None
    """A glob, such as *.py"""


class LineMatch(Model):
    """One line that matches."""

    path: str
    """Relative to the working folder if it is in it, else absolute."""
    line: int
    text: str
    """A very long line is cut."""


class ReadArguments(Model):
    """The arguments of `read`."""

    model_config = ConfigDict(
        extra="forbid",
    )
    file_path: Annotated[str, Field(min_length=1)]
    offset: Annotated[int | None, Field(ge=1)] = None
    """First line, from 1."""
    limit: Annotated[int | None, Field(ge=1)] = None
    """How many lines."""


class ReadResult(Model):
    """Some lines of a file."""

    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    path: str
    unit: Literal["line", "page", "cell"] = "line"
    """What the offsets count: pages for a PDF, and cells for a notebook."""
    first_line: int
    lines: list[str]
    """Without their numbers and line ends. A very long one is cut."""
    images: list[ImagePart] = []
    next_offset: int | None = None
    """Where to read on; absent at the end of the file."""


class ReadImageArguments(Model):
    """The arguments of `read_image`."""

    model_config = ConfigDict(
        extra="forbid",
    )
    file_path: Annotated[str, Field(min_length=1)]


class ReadImageResult(Model):
    """An image file."""

    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    path: str
    image: ImagePart


class WriteArguments(Model):
    """The arguments of `write`."""

    model_config = ConfigDict(
        extra="forbid",
    )
    file_path: Annotated[str, Field(min_length=1)]
    content: str


class WriteResult(Model):
    """A file that was written."""

    model_config = ConfigDict(
        arbitrary_types_allowed=True,
    )
    created: bool
    change: FileChange


class GrepResult(Model):
    """The lines that match, by path and number."""

    matches: list[LineMatch]
    truncated: bool
    """Whether more lines match."""
    note: str | None = None
    """What the search passed over, where that may matter."""
