"""Repairs the schemas of a `tools/list` result, which `mcp` refuses whole for one bad schema."""

from typing import Any

from nod.base import json_limits, json_text


def repair_tool_schemas(message: bytes) -> bytes:
    """MCP requires `"type": "object"` at the top of a schema, but servers send a bare `anyOf`."""
    if b'"inputSchema"' not in message:
        return message
    match document := json_limits.loads(message):
        case {"result": {"tools": list(tools)} as result}:
            # Since the revision that has `resultType`, an output may be of any type.
            repaired = [_repair_tool(tool, any_output="resultType" in result) for tool in tools]
            return json_text.dumps(document) if any(repaired) else message
    return message


def _repair_tool(tool: Any, *, any_output: bool) -> bool:
    if not isinstance(tool, dict):
        return False
    before = dict(tool)
    schema = tool.get("inputSchema") or {}
    if _has_valid_keywords(schema):
        tool["inputSchema"] = schema | {"type": "object"}
    else:  # `mcp` does not look inside `allOf`, so an invalid schema costs only this tool.
        tool["inputSchema"] = {"type": "object", "allOf": [schema]}
    output: Any = tool.get("outputSchema")
    if not any_output and not (_has_valid_keywords(output) and output.get("type") == "object"):
        tool.pop("outputSchema", None)
    return tool != before


def _has_valid_keywords(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    properties, required = schema.get("properties", {}), schema.get("required", [])
    return (
        isinstance(properties, dict)
        and all(isinstance(each, dict | bool) for each in properties.values())
        and isinstance(required, list)
        and all(isinstance(each, str) for each in required)
    )
