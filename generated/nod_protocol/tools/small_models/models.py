# Generated from the JSON Schemas. Do not edit.
"""Offered only to small models: arguments and results."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class AppendArguments(SchemaModel):
    """The arguments of `append`."""

    model_config = ConfigDict(extra="forbid")
    file_path: Annotated[str, Field(min_length=1)]
    line: Annotated[str, Field(min_length=1)]
    place: Literal["top", "end", "before", "after"] = "end"
    other_line: str | None = None
    """The line that it goes before or after."""


class AppendResult(SchemaModel):
    """A line that was added, by inner calls of `read` and `edit`."""

    path: str


class RenameArguments(SchemaModel):
    """The arguments of `rename`."""

    model_config = ConfigDict(extra="forbid")
    path: Annotated[str, Field(min_length=1)]
    to: Annotated[str, Field(min_length=1)]


class RenameResult(SchemaModel):
    """A rename that was made, by an inner call of `bash`."""

    path: str
    """The new path."""
