# Generated from the JSON Schemas. Do not edit.
"""The lines of a recording."""

from typing import Annotated, Any, Literal

from pydantic import Field

from nod_protocol.base import Model


class RecordingHeader(Model):
    """The first line of a recording."""

    format: Literal["acp-recording"] = "acp-recording"
    version: Annotated[int, Field(ge=1)]
    """Of this format, and not of the protocol."""


class RecordedLine(Model):
    """One line that one side sent, with its secrets redacted."""

    sender: Literal["client", "agent"]
    seconds: Annotated[float, Field(ge=0.0)]
    """Since the agent started."""
    message: dict[str, Any] | None = None
    """The line, if it was a JSON object."""
    text: str | None = None
    """Any other line. It is never replayed."""


class ReplayNote(Model):
    """One line of a replay's report."""

    kind: Literal["departed", "withheld"]
    """The client `departed` from the recording, or a recorded message was `withheld` from it."""
    line: Annotated[int | None, Field(ge=1)] = None
    """The line of the recording that it is about."""
    text: str
