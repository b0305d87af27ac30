"""Reads the tools that a file declares: with `x-tool`, or as an MCP `tools/list` result."""

import re
from dataclasses import dataclass
from typing import Any, get_args

from nod_codegen.documents import Document, Place
from nod_codegen.errors import SchemaError
from nod_codegen.option_checks import refuse_unknown_keys, require_valid
from nod_codegen.subschemas import Json, map_subschemas
from nod_protocol.record import ToolKind

_TEXT, _FLAG, _SCHEMA = {"type": "string"}, {"type": "boolean"}, {"type": ["object", "boolean"]}
_OPTIONAL_TEXT = {"type": ["string", "null"]}
_X_TOOL: Json = {
    "type": "object",
    "properties": {
        "name": _TEXT,
        "arguments": _SCHEMA,
        "result": _SCHEMA,
        "capability": _OPTIONAL_TEXT,
        "kind": {"enum": list(get_args(ToolKind.__value__))},
        "sensitive": _FLAG,
        "parallel": _FLAG,
        "title": _OPTIONAL_TEXT,
        "location": _OPTIONAL_TEXT,
        "brief": {
            "type": "object",
            "properties": {
                "description": _TEXT,
                "arguments": {"type": "object", "additionalProperties": _TEXT},
            },
            "required": ["description", "arguments"],
        },
    },
    "required": ["name", "arguments"],
}
_MCP_TOOL: Json = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "minLength": 1},
        "title": _OPTIONAL_TEXT,
        "description": _OPTIONAL_TEXT,
        "inputSchema": {"type": "object"},
        "outputSchema": {"type": ["object", "null"]},
    },
    "required": ["name", "inputSchema"],
}


@dataclass(frozen=True)
class ToolDeclaration:
    place: Place
    name: str
    description: str
    arguments: Document
    result: Document
    capability: str | None = None
    kind: str = "other"
    sensitive: bool = True
    parallel: bool = False
    title: str | None = None
    location: str | None = None
    brief: Json | None = None


def x_tool(document: Document) -> ToolDeclaration | None:
    if "x-tool" not in document.contents:
        return None
    block, place = document.contents["x-tool"], document.place.at("x-tool")
    require_valid(_X_TOOL, block, place)
    refuse_unknown_keys(_X_TOOL, block, place, owner="tool", noun="option")
    if not re.fullmatch(r"[\w./-]{1,128}", name := block["name"], re.ASCII):
        raise SchemaError(place.at("name"), "Use 1 to 128 letters, digits, _, -, . and /.")
    if "description" not in document.contents:
        raise SchemaError(document.place, "Add a `description` beside `x-tool`, for the model.")
    schemas: Json = {
        part: document.embedded(block.get(part, True), place.at(part), name)
        for part in ("arguments", "result")
    }
    given: Json = {key: value for key, value in block.items() if key in _X_TOOL["properties"]}
    return ToolDeclaration(place, description=document.contents["description"], **given | schemas)


def mcp_tools(document: Document, warnings: list[str]) -> list[ToolDeclaration] | None:
    """None for any other file. The result may be in its JSON-RPC response, or only its list."""
    match document.contents:
        case {"result": {"tools": list(tools)} as result}:
            place = document.place.at("result", "tools")
        case {"tools": list(tools)} as result:
            place = document.place.at("tools")
        case [{"inputSchema": _}, *_] as tools:
            place, result = document.place, {}
        case _:
            return None
    if not tools:
        raise SchemaError(place, "The server listed no tools. Remove the file.")
    if result.get("nextCursor"):
        warnings.append(f"{place}: This is one page. Save the next ones beside it.")
    return [_mcp_tool(document, tool, place.at(index)) for index, tool in enumerate(tools)]


def _mcp_tool(document: Document, tool: Any, place: Place) -> ToolDeclaration:
    """Its `annotations` are not trusted: it needs permission, and runs alone."""
    require_valid(_MCP_TOOL, tool, place)
    name, title = tool["name"], tool.get("title")
    arguments = _without_nulls(tool["inputSchema"])
    result = _without_nulls(tool.get("outputSchema") or {})
    return ToolDeclaration(
        place,
        name=name,
        description=tool.get("description") or title or "",
        arguments=document.embedded(arguments, place.at("inputSchema"), name),
        result=document.embedded(result, place.at("outputSchema"), name),
        title=title and re.sub("[{}]", "", title),
    )


def _without_nulls(schema: Json) -> Json:
    """Some servers write null for a keyword that they do not use, as Go does for an empty list."""
    copy = map_subschemas(schema, _without_nulls)
    return {key: it for key, it in copy.items() if it is not None or key in ("const", "default")}
