# Generated from the JSON Schemas. Do not edit.
"""The models of `terminals.json`."""

from typing import Annotated

from pydantic import Field

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import EnvVariable, Meta


class CreateTerminalRequest(AcpModel):
    """Starts a command in a new terminal."""

    session_id: str
    command: str
    args: list[str] | None = None
    env: list[EnvVariable] | None = None
    cwd: str | None = None
    """The absolute path that the command runs in."""
    output_byte_limit: Annotated[int | None, Field(ge=0)] = None
    """The most output to keep; the oldest is dropped first, in whole characters."""
    meta: Meta | None = None


class CreateTerminalResponse(AcpModel):
    """The new terminal's id, sent without waiting for the command."""

    terminal_id: str
    meta: Meta | None = None


class TerminalOutputRequest(AcpModel):
    """Asks what a terminal has printed so far."""

    session_id: str
    terminal_id: str
    meta: Meta | None = None


class TerminalExitStatus(AcpModel):
    """How a command ended."""

    exit_code: Annotated[int | None, Field(ge=0)] = None
    """The command's exit code, unless a signal ended it."""
    signal: str | None = None
    """The signal that ended the command, if one did."""
    meta: Meta | None = None


class WaitForTerminalExitRequest(AcpModel):
    """Waits for a terminal's command to end."""

    session_id: str
    terminal_id: str
    meta: Meta | None = None


class WaitForTerminalExitResponse(AcpModel):
    """How the awaited command ended."""

    exit_code: Annotated[int | None, Field(ge=0)] = None
    """The command's exit code, unless a signal ended it."""
    signal: str | None = None
    """The signal that ended the command, if one did."""
    meta: Meta | None = None


class KillTerminalRequest(AcpModel):
    """Ends a terminal's command and keeps its output readable."""

    session_id: str
    terminal_id: str
    meta: Meta | None = None


class KillTerminalResponse(AcpModel):
    """Confirms that the command was killed."""

    meta: Meta | None = None


class ReleaseTerminalRequest(AcpModel):
    """Frees a terminal, ending its command if that still runs."""

    session_id: str
    terminal_id: str
    meta: Meta | None = None


class ReleaseTerminalResponse(AcpModel):
    """Confirms that the terminal is freed."""

    meta: Meta | None = None


class TerminalOutputResponse(AcpModel):
    """A terminal's output so far."""

    output: str
    truncated: bool
    """Whether output was dropped to stay within the limit."""
    exit_status: TerminalExitStatus | None = None
    """Present once the command has ended."""
    meta: Meta | None = None
