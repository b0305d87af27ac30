# Generated from the JSON Schemas. Do not edit.
"""Run programs that call tools: arguments and results."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class RunCodeArguments(SchemaModel):
    """The arguments of `run_code`."""

    model_config = ConfigDict(extra="forbid")
    code: Annotated[str, Field(min_length=1)]
    description: str | None = None
    timeout_ms: Annotated[int, Field(ge=1, le=600000)] = 30000
    """Of its own computing."""


class RunCodeResult(SchemaModel):
    """What a program gave."""

    output: str
    """What it printed."""
    value: Any | None = None
    """The value of its last expression."""


class CodeRunFailure(SchemaModel):
    """The `code_run` in the details of a failed program."""

    kind: Literal["exception", "timeout", "memory", "abort", "output-limit"]
    output: str
