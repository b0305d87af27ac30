# Generated from the JSON Schemas. Do not edit.
"""The schema of each model, in draft 2020-12. References have the form `#/$defs/Name`."""

from typing import Any

# fmt: off
DEFINITIONS: dict[str, Any] = {
    'SubagentArguments': {'description': 'The arguments of `subagent`.', 'type': 'object', 'properties': {'prompt': {'type': 'string', 'minLength': 1}, 'description': {'type': 'string', 'description': 'A few words.'}}, 'required': ['prompt'], 'additionalProperties': False},
    'SubagentResult': {'description': "A child's final answer.", 'type': 'object', 'properties': {'answer': {'type': 'string'}, 'session_id': {'type': 'string'}}, 'required': ['answer', 'session_id']},
    'SubagentForkArguments': {'description': 'The arguments of `subagent_fork`.', 'type': 'object', 'properties': {'prompt': {'type': 'string', 'minLength': 1}, 'description': {'type': 'string'}}, 'required': ['prompt'], 'additionalProperties': False},
}
