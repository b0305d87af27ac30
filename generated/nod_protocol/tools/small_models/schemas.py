# Generated from the JSON Schemas. Do not edit.
"""The schema of each model, in draft 2020-12. References have the form `#/$defs/Name`."""

from typing import Any

# fmt: off
DEFINITIONS: dict[str, Any] = {
    'RenameArguments': {'description': 'The arguments of `rename`.', 'type': 'object', 'properties': {'path': {'type': 'string', 'minLength': 1}, 'to': {'type': 'string', 'minLength': 1}}, 'required': ['path', 'to'], 'additionalProperties': False},
    'RenameResult': {'description': 'A rename that was made, by an inner call of `bash`.', 'type': 'object', 'properties': {'path': {'type': 'string', 'description': 'The new path.'}}, 'required': ['path']},
}
