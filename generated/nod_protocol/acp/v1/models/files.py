# Generated from the JSON Schemas. Do not edit.
"""The models of `files.json`."""

from typing import Annotated

from pydantic import Field

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import Meta


class ReadTextFileRequest(AcpModel):
    """Asks for a file's text as the client sees it."""

    session_id: str
    path: str
    """The file's absolute path."""
    line: Annotated[int | None, Field(ge=0)] = None
    """The first line to read, counted from 1."""
    limit: Annotated[int | None, Field(ge=0)] = None
    """The most lines to read."""
    meta: Meta | None = None


class ReadTextFileResponse(AcpModel):
    """The text that was read."""

    content: str
    meta: Meta | None = None


class WriteTextFileRequest(AcpModel):
    """Asks the client to create a file or replace its text."""

    session_id: str
    path: str
    """The file's absolute path."""
    content: str
    meta: Meta | None = None


class WriteTextFileResponse(AcpModel):
    """Confirms that the file is written."""

    meta: Meta | None = None
