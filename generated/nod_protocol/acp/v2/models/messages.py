# Generated from the JSON Schemas. Do not edit.
"""The models of `messages.json`."""

from typing import Literal

from pydantic import MISSING

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import Meta
from nod_protocol.acp.v2.models.content import ContentBlock


class UserMessage(AcpModel):
    """Starts or changes a message from the user; an absent field stays and null clears it."""

    session_update: Literal["user_message"] = "user_message"
    message_id: str
    content: list[ContentBlock] | None | MISSING = MISSING
    """The whole content, in place of any sent before."""
    meta: Meta | MISSING = MISSING


class UserMessageChunk(AcpModel):
    """A piece to add to the end of a message from the user."""

    session_update: Literal["user_message_chunk"] = "user_message_chunk"
    message_id: str
    content: ContentBlock
    meta: Meta | None = None


class AgentMessage(AcpModel):
    """Starts or changes a reply of the agent; an absent field stays and null clears it."""

    session_update: Literal["agent_message"] = "agent_message"
    message_id: str
    content: list[ContentBlock] | None | MISSING = MISSING
    """The whole content, in place of any sent before."""
    meta: Meta | MISSING = MISSING


class AgentMessageChunk(AcpModel):
    """A piece to add to the end of a reply of the agent."""

    session_update: Literal["agent_message_chunk"] = "agent_message_chunk"
    message_id: str
    content: ContentBlock
    meta: Meta | None = None


class AgentThought(AcpModel):
    """Starts or changes a stretch of the agent's reasoning; an absent field stays and null clears it."""

    session_update: Literal["agent_thought"] = "agent_thought"
    message_id: str
    content: list[ContentBlock] | None | MISSING = MISSING
    """The whole content, in place of any sent before."""
    meta: Meta | MISSING = MISSING


class AgentThoughtChunk(AcpModel):
    """A piece to add to the end of a stretch of the agent's reasoning."""

    session_update: Literal["agent_thought_chunk"] = "agent_thought_chunk"
    message_id: str
    content: ContentBlock
    meta: Meta | None = None
