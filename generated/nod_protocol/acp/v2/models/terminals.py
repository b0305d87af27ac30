# Generated from the JSON Schemas. Do not edit.
"""The models of `terminals.json`."""

from typing import Annotated, Literal

from pydantic import MISSING, Field

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import Meta


class TerminalOutputChunk(AcpModel):
    """Bytes to add to the end of a terminal's output."""

    session_update: Literal["terminal_output_chunk"] = "terminal_output_chunk"
    terminal_id: str
    data: str
    """The bytes in base64. They may end inside a character."""
    meta: Meta | None = None


class TerminalOutput(AcpModel):
    """All of a terminal's output, in place of any sent before."""

    data: str
    """The bytes in base64."""
    meta: Meta | None = None


class TerminalExitStatus(AcpModel):
    """Present once the command has ended."""

    exit_code: int | None = None
    signal: str | None = None
    """The name of the signal that ended it."""
    meta: Meta | None = None


class TerminalSize(AcpModel):
    """The width and height that the command writes for, in characters."""

    cols: Annotated[int, Field(ge=1, le=65535)]
    rows: Annotated[int, Field(ge=1, le=65535)]
    meta: Meta | None = None


class TerminalCancelCapabilities(AcpModel):
    """Present while `terminal/cancel` may name the terminal."""

    meta: Meta | None = None


class CancelTerminalRequest(AcpModel):
    """Asks the agent to stop a terminal's command."""

    session_id: str
    terminal_id: str
    meta: Meta | None = None


class CancelTerminalResponse(AcpModel):
    """Accepts the request. An update with `exitStatus` tells when the command has stopped."""

    meta: Meta | None = None


class TerminalCapabilities(AcpModel):
    """What a client may do to a terminal at present."""

    cancel: TerminalCancelCapabilities | None = None
    meta: Meta | None = None


class TerminalUpdate(AcpModel):
    """Starts or changes a terminal; an absent field stays and null clears it."""

    session_update: Literal["terminal_update"] = "terminal_update"
    terminal_id: str
    command: str | None | MISSING = MISSING
    cwd: str | None | MISSING = MISSING
    """The absolute path that the command runs in."""
    output: TerminalOutput | None | MISSING = MISSING
    exit_status: TerminalExitStatus | None | MISSING = MISSING
    size: TerminalSize | None | MISSING = MISSING
    capabilities: TerminalCapabilities | None | MISSING = MISSING
    meta: Meta | MISSING = MISSING
