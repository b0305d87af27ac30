# Generated from the JSON Schemas. Do not edit.
"""Hand work to subagents: arguments and results."""

from typing import Annotated

from pydantic import ConfigDict, Field

from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class SubagentArguments(SchemaModel):
    """The arguments of `subagent`."""

    model_config = ConfigDict(extra="forbid")
    prompt: Annotated[str, Field(min_length=1)]
    description: str | None = None
    """A few words."""


class SubagentResult(SchemaModel):
    """A child's final answer."""

    answer: str
    session_id: str


class SubagentForkArguments(SchemaModel):
    """The arguments of `subagent_fork`."""

    model_config = ConfigDict(extra="forbid")
    prompt: Annotated[str, Field(min_length=1)]
    description: str | None = None
