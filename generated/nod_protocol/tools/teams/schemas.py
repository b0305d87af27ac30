# Generated from the JSON Schemas. Do not edit.
"""The schema of each model, in draft 2020-12. References have the form `#/$defs/Name`."""

from typing import Any

# fmt: off
DEFINITIONS: dict[str, Any] = {
    'InterruptAgentArguments': {'description': 'The arguments of `interrupt_agent`.', 'type': 'object', 'properties': {'target': {'type': 'string'}}, 'required': ['target'], 'additionalProperties': False},
    'ListAgentsArguments': {'description': 'The arguments of `list_agents`.', 'type': 'object', 'properties': {}, 'additionalProperties': False},
    'ListAgentsResult': {'description': 'The team.', 'type': 'object', 'properties': {'agents': {'type': 'array', 'items': {'$ref': '#/$defs/AgentState'}}}, 'required': ['agents']},
    'AgentState': {'description': 'One member.', 'type': 'object', 'properties': {'name': {'type': 'string'}, 'state': {'type': 'string', 'enum': ['working', 'waiting', 'idle']}, 'description': {'type': 'string'}}, 'required': ['name', 'state']},
    'SendMessageArguments': {'description': 'The arguments of `send_message`.', 'type': 'object', 'properties': {'target': {'type': 'string'}, 'message': {'type': 'string', 'minLength': 1, 'maxLength': 50000}}, 'required': ['target', 'message'], 'additionalProperties': False},
    'SpawnTeammateArguments': {'description': 'The arguments of `spawn_teammate`.', 'type': 'object', 'properties': {'name': {'type': 'string', 'pattern': '^[A-Za-z][A-Za-z0-9_-]{0,39}$'}, 'prompt': {'type': 'string', 'minLength': 1}, 'description': {'type': 'string'}}, 'required': ['name', 'prompt'], 'additionalProperties': False},
    'TeamTaskCreateArguments': {'description': 'The arguments of `team_task_create`.', 'type': 'object', 'properties': {'subject': {'type': 'string', 'minLength': 1}, 'description': {'type': 'string'}, 'blocked_by': {'type': 'array', 'items': {'type': 'string'}, 'description': 'Task ids.'}}, 'required': ['subject'], 'additionalProperties': False},
    'TeamTaskGetArguments': {'description': 'The arguments of `team_task_get`.', 'type': 'object', 'properties': {'task_id': {'type': 'string'}}, 'required': ['task_id'], 'additionalProperties': False},
    'TeamTaskGetResult': {'description': 'One task.', 'type': 'object', 'properties': {'task': {'$ref': '#/$defs/Task'}, 'waiting_for': {'type': 'array', 'items': {'type': 'string'}, 'description': 'Those of its blockers that are not completed.'}}, 'required': ['task', 'waiting_for']},
    'Task': {'description': 'A task on the board, as it is from here on.', 'x-kind': 'team/task', 'type': 'object', 'properties': {'id': {'type': 'string'}, 'revision': {'type': 'integer', 'minimum': 1, 'description': 'Goes up by one with each change.'}, 'subject': {'type': 'string'}, 'description': {'type': 'string', 'default': ''}, 'status': {'$ref': '#/$defs/TaskStatus'}, 'owner': {'type': 'string'}, 'blocked_by': {'type': 'array', 'items': {'type': 'string'}, 'default': []}, 'changed_by': {'type': 'string'}}, 'required': ['id', 'revision', 'subject', 'status', 'changed_by']},
    'TaskStatus': {'description': 'How a task stands.', 'type': 'string', 'enum': ['pending', 'in_progress', 'completed', 'deleted']},
    'TeamTaskListArguments': {'description': 'The arguments of `team_task_list`.', 'type': 'object', 'properties': {'status': {'type': 'string', 'enum': ['pending', 'in_progress', 'completed']}, 'owner': {'type': 'string'}}, 'additionalProperties': False},
    'TeamTaskListResult': {'description': 'Tasks.', 'type': 'object', 'properties': {'tasks': {'type': 'array', 'items': {'$ref': '#/$defs/TeamTaskGetResult'}}}, 'required': ['tasks']},
    'TeamTaskUpdateArguments': {'description': 'The arguments of `team_task_update`.', 'type': 'object', 'properties': {'task_id': {'type': 'string'}, 'action': {'type': 'string', 'enum': ['claim', 'release', 'edit', 'complete', 'reopen', 'reassign', 'delete']}, 'expected_revision': {'type': 'integer'}, 'subject': {'type': 'string', 'minLength': 1}, 'description': {'type': 'string'}, 'blocked_by': {'type': 'array', 'items': {'type': 'string'}}, 'owner': {'type': 'string'}}, 'required': ['task_id', 'action'], 'additionalProperties': False},
    'WaitAgentArguments': {'description': 'The arguments of `wait_agent`.', 'type': 'object', 'properties': {'target': {'type': 'string'}, 'timeout_ms': {'type': 'integer', 'minimum': 1, 'maximum': 3600000, 'default': 300000}}, 'additionalProperties': False},
    'WaitAgentResult': {'description': 'Why the wait ended.', 'type': 'object', 'properties': {'reason': {'type': 'string', 'enum': ['news', 'nobody_working', 'timeout']}, 'news': {'type': 'array', 'items': {'type': 'string'}}}, 'required': ['reason', 'news']},
}
