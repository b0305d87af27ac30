# Generated from the JSON Schemas. Do not edit.
"""The schema of each model, in draft 2020-12. References have the form `#/$defs/Name`."""

from typing import Any

# fmt: off
DEFINITIONS: dict[str, Any] = {
    'AppendArguments': {'description': 'The arguments of `append`.', 'type': 'object', 'properties': {'file_path': {'type': 'string', 'minLength': 1}, 'line': {'type': 'string', 'minLength': 1}, 'place': {'type': 'string', 'enum': ['top', 'end', 'before', 'after'], 'default': 'end'}, 'other_line': {'type': 'string', 'description': 'The line that it goes before or after.'}}, 'required': ['file_path', 'line'], 'additionalProperties': False},
    'AppendResult': {'description': 'A line that was added, by inner calls of `read` and `edit`.', 'type': 'object', 'properties': {'path': {'type': 'string'}}, 'required': ['path']},
    'RenameArguments': {'description': 'The arguments of `rename`.', 'type': 'object', 'properties': {'path': {'type': 'string', 'minLength': 1}, 'to': {'type': 'string', 'minLength': 1}}, 'required': ['path', 'to'], 'additionalProperties': False},
    'RenameResult': {'description': 'A rename that was made, by an inner call of `bash`.', 'type': 'object', 'properties': {'path': {'type': 'string', 'description': 'The new path.'}}, 'required': ['path']},
}
