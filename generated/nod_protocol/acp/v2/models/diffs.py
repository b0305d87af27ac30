# Generated from the JSON Schemas. Do not edit.
"""The models of `diffs.json`."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import Meta

DiffFileType = TypeAliasType("DiffFileType", str)
"""What is at a path."""


class DiffPatch(AcpModel):
    """A text to show, which need not cover every change."""

    format: str
    text: str
    meta: Meta | None = None


class OtherChange(AcpModel):
    """An operation that this version does not define."""

    model_config = ConfigDict(extra="allow")
    operation: str
    file_type: DiffFileType | None = None
    mime_type: str | None = None
    meta: Meta | None = None


class AddChange(AcpModel):
    """A new file."""

    operation: Literal["add"] = "add"
    path: str
    """An absolute path."""
    file_type: DiffFileType | None = None
    mime_type: str | None = None
    meta: Meta | None = None


class DeleteChange(AcpModel):
    """A removed file."""

    operation: Literal["delete"] = "delete"
    path: str
    """An absolute path."""
    file_type: DiffFileType | None = None
    mime_type: str | None = None
    meta: Meta | None = None


class ModifyChange(AcpModel):
    """A file whose contents changed."""

    operation: Literal["modify"] = "modify"
    path: str
    """An absolute path."""
    file_type: DiffFileType | None = None
    mime_type: str | None = None
    meta: Meta | None = None


class MoveChange(AcpModel):
    """A file that has a new path."""

    operation: Literal["move"] = "move"
    old_path: str
    """The absolute path that it came from."""
    path: str
    """The absolute path that it has now."""
    file_type: DiffFileType | None = None
    mime_type: str | None = None
    meta: Meta | None = None


class CopyChange(AcpModel):
    """A file that was made from another."""

    operation: Literal["copy"] = "copy"
    old_path: str
    """The absolute path that it came from."""
    path: str
    """The absolute path that it has now."""
    file_type: DiffFileType | None = None
    mime_type: str | None = None
    meta: Meta | None = None


DiffChange = TypeAliasType(
    "DiffChange", AddChange | DeleteChange | ModifyChange | MoveChange | CopyChange | OtherChange
)
"""What happened to one path."""


class Diff(AcpModel):
    """Changed files, and perhaps a patch that shows them."""

    type: Literal["diff"] = "diff"
    changes: Annotated[list[DiffChange], Field(min_length=1)]
    patch: DiffPatch | None = None
    meta: Meta | None = None
