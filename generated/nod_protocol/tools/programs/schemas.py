# Generated from the JSON Schemas. Do not edit.
"""The schema of each model, in draft 2020-12. References have the form `#/$defs/Name`."""

from typing import Any

# fmt: off
DEFINITIONS: dict[str, Any] = {
    'RunCodeArguments': {'description': 'The arguments of `run_code`.', 'type': 'object', 'properties': {'code': {'type': 'string', 'minLength': 1}, 'description': {'type': 'string'}, 'timeout_ms': {'type': 'integer', 'minimum': 1, 'maximum': 600000, 'default': 30000, 'description': 'Of its own computing.'}}, 'required': ['code'], 'additionalProperties': False},
    'RunCodeResult': {'description': 'What a program gave.', 'type': 'object', 'properties': {'output': {'type': 'string', 'description': 'What it printed.'}, 'value': {'description': 'The value of its last expression.'}}, 'required': ['output']},
    'CodeRunFailure': {'description': 'The `code_run` in the details of a failed program.', 'type': 'object', 'properties': {'kind': {'type': 'string', 'enum': ['exception', 'timeout', 'memory', 'abort', 'output-limit']}, 'output': {'type': 'string'}}, 'required': ['kind', 'output']},
}
