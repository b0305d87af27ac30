# Generated from the JSON Schemas. Do not edit.
"""The shapes in your schemas."""

from typing import Annotated, Literal

from pydantic import Field

from nod_protocol.acp.v1 import ContentBlock
from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class SteeringOptions(SchemaModel):
    idle_behavior: Annotated[Literal["promptRequired"] | None, Field(alias="idleBehavior")] = None
    """With `promptRequired`, no turn is started for the message if none is running."""


class SteeringResponse(SchemaModel):
    """What became of the message."""

    outcome: Literal["injected", "startedNewTurn", "promptRequired", "failed"]
    """`injected`: it joined the running turn. `startedNewTurn`: it is the prompt of a new one. `promptRequired` and `failed`: nothing was recorded."""


class SteeringMeta(SchemaModel):
    steering: SteeringOptions | None = None


class SteeringRequest(SchemaModel):
    """What the user typed while the agent was working."""

    session_id: Annotated[str, Field(alias="sessionId")]
    prompt: Annotated[list[ContentBlock], Field(min_length=1)]
    meta: Annotated[SteeringMeta | None, Field(alias="_meta")] = None
