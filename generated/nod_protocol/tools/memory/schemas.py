# Generated from the JSON Schemas. Do not edit.
"""The schema of each model, in draft 2020-12. References have the form `#/$defs/Name`."""

from typing import Any

# fmt: off
DEFINITIONS: dict[str, Any] = {
    'MemoryDeleteArguments': {'description': 'The arguments of `memory_delete`.', 'type': 'object', 'properties': {'id': {'type': 'string'}}, 'required': ['id'], 'additionalProperties': False},
    'MemoryListArguments': {'description': 'The arguments of `memory_list`.', 'type': 'object', 'properties': {'query': {'type': 'string', 'maxLength': 500}}, 'additionalProperties': False},
    'MemoryListResult': {'description': "The workspace's and the user's memories.", 'type': 'object', 'properties': {'memories': {'type': 'array', 'items': {'$ref': '#/$defs/SavedMemory'}}}, 'required': ['memories']},
    'SavedMemory': {'description': 'One memory.', 'type': 'object', 'properties': {'id': {'type': 'string'}, 'scope': {'type': 'string', 'enum': ['workspace', 'user']}, 'content': {'type': 'string'}}, 'required': ['id', 'scope', 'content']},
    'MemorySaveArguments': {'description': 'The arguments of `memory_save`.', 'type': 'object', 'properties': {'content': {'type': 'string', 'minLength': 1, 'maxLength': 2000}, 'scope': {'type': 'string', 'enum': ['workspace', 'user'], 'default': 'workspace'}}, 'required': ['content'], 'additionalProperties': False},
    'MemoryUpdateArguments': {'description': 'The arguments of `memory_update`.', 'type': 'object', 'properties': {'id': {'type': 'string'}, 'content': {'type': 'string', 'minLength': 1, 'maxLength': 2000}}, 'required': ['id', 'content'], 'additionalProperties': False},
}
