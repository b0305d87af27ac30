"""Mends a list of tools that the `mcp` package would refuse whole, for the schema of one."""

from typing import Any

from nod.base import json_limits, json_text


def with_object_schemas(message: bytes) -> bytes:
    """MCP wants `"type": "object"` at the top of a schema, and servers send a bare `anyOf`."""
    if b'"inputSchema"' not in message:
        return message
    match document := json_limits.loads(message):
        case {"result": {"tools": list(tools)} as result}:
            # Since the revision that has `resultType`, an output may be of any type.
            is_mended = [_mend(tool, any_output="resultType" in result) for tool in tools]
            return json_text.dumps(document) if any(is_mended) else message
    return message


def _mend(tool: Any, *, any_output: bool) -> bool:
    if not isinstance(tool, dict):
        return False
    before = dict(tool)
    schema = tool.get("inputSchema") or {}
    if _has_usual_members(schema):
        tool["inputSchema"] = schema | {"type": "object"}
    else:  # Out of the package's sight. If it is no schema, that tool alone is left out.
        tool["inputSchema"] = {"type": "object", "allOf": [schema]}
    output: Any = tool.get("outputSchema")
    if not any_output and not (_has_usual_members(output) and output.get("type") == "object"):
        tool.pop("outputSchema", None)
    return tool != before


def _has_usual_members(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    properties, required = schema.get("properties", {}), schema.get("required", [])
    return (
        isinstance(properties, dict)
        and all(isinstance(each, dict | bool) for each in properties.values())
        and isinstance(required, list)
        and all(isinstance(each, str) for each in required)
    )
