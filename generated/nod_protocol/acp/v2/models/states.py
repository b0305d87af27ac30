# Generated from the JSON Schemas. Do not edit.
"""The models of `states.json`."""

from typing import Literal

from pydantic import ConfigDict
from typing_extensions import TypeAliasType

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import ErrorObject, Meta


class OtherStateUpdate(AcpModel):
    """A state that this version does not define."""

    model_config = ConfigDict(extra="allow")
    session_update: Literal["state_update"] = "state_update"
    state: str


class OtherBackgroundWork(AcpModel):
    """Work of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str


class BackgroundTerminal(AcpModel):
    """A command that still runs."""

    type: Literal["terminal"] = "terminal"
    terminal_id: str
    meta: Meta | None = None


class BackgroundToolCall(AcpModel):
    """A tool call that still runs."""

    type: Literal["tool_call"] = "tool_call"
    tool_call_id: str
    meta: Meta | None = None


class BackgroundSubagent(AcpModel):
    """A child session that still works."""

    type: Literal["subagent"] = "subagent"
    session_id: str
    meta: Meta | None = None


BackgroundWork = TypeAliasType(
    "BackgroundWork",
    BackgroundTerminal | BackgroundToolCall | BackgroundSubagent | OtherBackgroundWork,
)
"""Something that goes on whatever the state."""


class RunningStateUpdate(AcpModel):
    """The session is at work."""

    session_update: Literal["state_update"] = "state_update"
    state: Literal["running"] = "running"
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class IdleStateUpdate(AcpModel):
    """The session has no foreground work."""

    session_update: Literal["state_update"] = "state_update"
    state: Literal["idle"] = "idle"
    stop_reason: str | None = None
    """Why the work stopped, if the agent says."""
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class FailedStateUpdate(AcpModel):
    """The session is idle because its work ended in an error."""

    session_update: Literal["state_update"] = "state_update"
    state: Literal["idle"] = "idle"
    stop_reason: Literal["error"] = "error"
    error: ErrorObject | None = None
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class RequiresActionStateUpdate(AcpModel):
    """The session is waiting for the user."""

    session_update: Literal["state_update"] = "state_update"
    state: Literal["requires_action"] = "requires_action"
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


class UnknownStateUpdate(AcpModel):
    """The agent cannot tell what the session is doing."""

    session_update: Literal["state_update"] = "state_update"
    state: Literal["unknown"] = "unknown"
    background: list[BackgroundWork] | None = None
    """All that runs in the background, if the agent says."""
    meta: Meta | None = None


StateUpdate = TypeAliasType(
    "StateUpdate",
    RunningStateUpdate
    | FailedStateUpdate
    | IdleStateUpdate
    | RequiresActionStateUpdate
    | UnknownStateUpdate
    | OtherStateUpdate,
)
"""What a session is doing now, in place of its last state."""
