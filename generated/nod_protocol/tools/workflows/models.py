# Generated from the JSON Schemas. Do not edit.
"""Run workflows of many agents: arguments and results."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field

from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class WorkflowArguments(SchemaModel):
    """The arguments of `workflow`."""

    model_config = ConfigDict(extra="forbid")
    script: Annotated[str, Field(min_length=1)]
    name: str | None = None
    args: Any | None = None
    concurrency: Annotated[int, Field(ge=1, le=64)] = 8


class WorkflowResult(SchemaModel):
    """What a workflow gave."""

    output: str
    value: Any | None = None
    ran: int
    """The children that answered in this run."""
    reused: int
    failed: int
