# Generated from the JSON Schemas. Do not edit.
"""The models of `prompt.json`."""

from typing import Literal

from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import Meta
from nod_protocol.acp.v1.models.content import ContentBlock

StopReason = TypeAliasType(
    "StopReason", Literal["end_turn", "max_tokens", "max_turn_requests", "refusal", "cancelled"]
)
"""Why a turn ended."""


class CancelNotification(AcpModel):
    """Asks the agent to stop a session's running turn."""

    session_id: str
    meta: Meta | None = None


class PromptResponse(AcpModel):
    """Ends a turn."""

    stop_reason: StopReason
    meta: Meta | None = None


class PromptRequest(AcpModel):
    """The user's message, which starts a turn."""

    session_id: str
    prompt: list[ContentBlock]
    meta: Meta | None = None
