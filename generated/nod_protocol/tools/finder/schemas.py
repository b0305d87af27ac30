# Generated from the JSON Schemas. Do not edit.
"""The schema of each model, in draft 2020-12. References have the form `#/$defs/Name`."""

from typing import Any

# fmt: off
DEFINITIONS: dict[str, Any] = {
    'FindToolsArguments': {'description': 'The arguments of `find_tools`.', 'type': 'object', 'properties': {'query': {'type': 'string', 'maxLength': 1000, 'default': ''}}, 'additionalProperties': False},
    'FindToolsResult': {'description': "The folded tools that fit a query: a tool's name, a capability, a server or some words.", 'type': 'object', 'properties': {'tools': {'type': 'array', 'items': {'$ref': '#/$defs/ToolOffer'}, 'description': 'The best fits.'}, 'others': {'type': 'array', 'items': {'type': 'string'}, 'description': 'The names of the other fits, or of all the folded tools if none fits.'}}, 'required': ['tools', 'others']},
    'ToolOffer': {'description': 'A tool as the model sees it.', 'type': 'object', 'properties': {'name': {'type': 'string'}, 'description': {'type': 'string'}, 'parameters': {'type': 'object', 'description': 'The JSON Schema of its arguments.'}}, 'required': ['name', 'description', 'parameters']},
    'UseToolArguments': {'description': 'The arguments of `use_tool`.', 'type': 'object', 'properties': {'name': {'type': 'string'}, 'arguments': {'type': 'object', 'default': {}}}, 'required': ['name'], 'additionalProperties': False},
    'UseToolResult': {'description': "Never made: the call becomes one of the named tool, and has that tool's result.", 'type': 'object', 'properties': {}},
}
