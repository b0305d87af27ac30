"""A tool from a server's `tools/list`, and validation against its JSON Schemas."""

import re
from itertools import islice
from typing import Any, Literal

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from mcp import types
from referencing import Registry
from referencing.exceptions import Unresolvable

from nod_protocol.base import schema as schema_document

_MAX_REPORTED_ERRORS = 5

Method = Literal["tools/call", "resources/list", "resources/read"]


class ToolDefinition:
    def __init__(self, tool: types.Tool, method: Method = "tools/call") -> None:
        self.method = method
        self.name = tool.name
        self.title = tool.title or tool.name
        self.description = tool.description or tool.title or ""
        self.input_schema = tool.input_schema
        self.output_schema = tool.output_schema
        input_error = _check_schema("input", tool.input_schema)
        self.schema_error = input_error or _check_schema("output", tool.output_schema or {})
        """If set, the tool is not offered: one bad schema makes a provider refuse the request."""

    def argument_errors(self, arguments: dict[str, Any]) -> list[str]:
        return validation_errors(arguments, self.input_schema)

    def result_errors(self, structured: Any) -> list[str]:
        if self.output_schema is None:
            return []
        if structured is None:
            return ["it has no structured content"]
        return validation_errors(structured, self.output_schema)


def resource_tools() -> list[ToolDefinition]:
    """Two tools that reach a server's resources. Like its own, they go by the server's name."""
    shapes = schema_document("tools")["$defs"]

    def define(name: str, arguments: str, method: Method) -> ToolDefinition:
        shape = dict(shapes[arguments])
        tool = types.Tool(name=name, description=shape.pop("description"), input_schema=shape)
        return ToolDefinition(tool, method)

    return [
        define("list_mcp_resources", "ListMcpResourcesArguments", "resources/list"),
        define("read_mcp_resource", "ReadMcpResourceArguments", "resources/read"),
    ]


def _validator_class(schema: dict[str, Any]) -> Any:
    is_named = isinstance(schema.get("$schema"), str)
    return validator_for(schema, Draft202012Validator) if is_named else Draft202012Validator


def _check_schema(role: str, schema: dict[str, Any]) -> str | None:
    try:
        _validator_class(schema).check_schema(schema, format_checker=None)
    except SchemaError as error:
        return f"its {role} schema is not valid JSON Schema at {error.json_path}."
    except RecursionError:
        return f"its {role} schema is nested too deeply."
    return None


def validation_errors(value: Any, schema: dict[str, Any]) -> list[str]:
    # An empty registry keeps the validator from fetching the URL of a `$ref`.
    errors = _validator_class(schema)(schema, registry=Registry()).iter_errors(value)
    try:
        first = list(islice(errors, _MAX_REPORTED_ERRORS))
    except (Unresolvable, re.error, RecursionError):
        return []  # A `$ref` or a pattern that only the server can evaluate.
    found = (f"{each.json_path}: {each.message}" for each in first)
    return [each.removeprefix("$: ").removeprefix("$.") for each in found]
