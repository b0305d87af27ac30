# Generated from the JSON Schemas. Do not edit.
"""The schema of each model, in draft 2020-12. References have the form `#/$defs/Name`."""

from typing import Any

# fmt: off
DEFINITIONS: dict[str, Any] = {
    'WorkflowArguments': {'description': 'The arguments of `workflow`.', 'type': 'object', 'properties': {'script': {'type': 'string', 'minLength': 1}, 'name': {'type': 'string'}, 'args': {}, 'concurrency': {'type': 'integer', 'minimum': 1, 'maximum': 64, 'default': 8}}, 'required': ['script'], 'additionalProperties': False},
    'WorkflowResult': {'description': 'What a workflow gave.', 'type': 'object', 'properties': {'output': {'type': 'string'}, 'value': {}, 'ran': {'type': 'integer', 'description': 'The children that answered in this run.'}, 'reused': {'type': 'integer'}, 'failed': {'type': 'integer'}}, 'required': ['output', 'ran', 'reused', 'failed']},
}
