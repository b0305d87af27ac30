"""Repairs responses that `mcp` would drop, or refuse whole for one bad part."""

from typing import Any

from nod.base import json_text
from nod_protocol import ErrorCode


def repair_message(message: bytes, document: Any) -> bytes:
    """`document` is `message`, parsed. It is the same bytes that come back if nothing is wrong."""
    match document:
        case {"method": _} | {"error": {"code": int(), "message": str()}, "jsonrpc": _}:
            pass
        case {"jsonrpc": _, "id": id_, "error": error} if error is not None:
            words = error.get("message", error) if isinstance(error, dict) else error
            return _error(id_, words if isinstance(words, str) else json_text.dumps(words).decode())
        case {"result": {"tools": list(tools)} as result}:
            # Since the revision that has `resultType`, an output may be of any type.
            repaired = [_repair_tool(tool, any_output="resultType" in result) for tool in tools]
            return json_text.dumps(document) if any(repaired) else message
        case {"jsonrpc": _, "id": id_} if not isinstance(document.get("result"), dict):
            return _error(id_, "Its answer is not valid MCP: the result is no object.")
    return message


def _error(id_: Any, message: str) -> bytes:
    error = {"code": ErrorCode.INTERNAL_ERROR, "message": message}
    return json_text.dumps({"jsonrpc": "2.0", "id": id_, "error": error})


def _repair_tool(tool: Any, *, any_output: bool) -> bool:
    """MCP requires `"type": "object"` at the top of a schema, but servers send a bare `anyOf`."""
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
