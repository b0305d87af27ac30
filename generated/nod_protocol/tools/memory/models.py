# Generated from the JSON Schemas. Do not edit.
"""Remember between sessions: arguments and results."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class MemoryDeleteArguments(SchemaModel):
    """The arguments of `memory_delete`."""

    model_config = ConfigDict(extra="forbid")
    id: str


class MemoryListArguments(SchemaModel):
    """The arguments of `memory_list`."""

    model_config = ConfigDict(extra="forbid")
    query: Annotated[str | None, Field(max_length=500)] = None


class MemorySaveArguments(SchemaModel):
    """The arguments of `memory_save`."""

    model_config = ConfigDict(extra="forbid")
    content: Annotated[str, Field(max_length=2000, min_length=1)]
    scope: Literal["workspace", "user"] = "workspace"


class SavedMemory(SchemaModel):
    """One memory."""

    id: str
    scope: Literal["workspace", "user"]
    content: str


class MemoryUpdateArguments(SchemaModel):
    """The arguments of `memory_update`."""

    model_config = ConfigDict(extra="forbid")
    id: str
    content: Annotated[str, Field(max_length=2000, min_length=1)]


class MemoryListResult(SchemaModel):
    """The workspace's and the user's memories."""

    memories: list[SavedMemory]
