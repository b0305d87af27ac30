# Generated from the JSON Schemas. Do not edit.
"""The models of `prompt.json`."""

from typing import Annotated

from pydantic import Field

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import Meta
from nod_protocol.acp.v2.models.content import ContentBlock


class PromptResponse(AcpModel):
    """Says that the message is in the conversation. State updates tell when the work ends."""

    message_id: str
    """The id under which the agent echoes and replays the message."""
    meta: Meta | None = None


class CancelSessionNotification(AcpModel):
    """Asks the agent to stop a session's foreground work."""

    session_id: str
    meta: Meta | None = None


class PromptRequest(AcpModel):
    """The user's message. It starts work, or joins the work that is going on."""

    session_id: str
    prompt: Annotated[list[ContentBlock], Field(min_length=1)]
    idempotency_key: Annotated[str | None, Field(max_length=255, min_length=1)] = None
    """The same on each try of one prompt, so that it is inserted only once."""
    meta: Meta | None = None
