# Generated from the JSON Schemas. Do not edit.
"""The schema of each model, in draft 2020-12. References have the form `#/$defs/Name`."""

from typing import Any

# fmt: off
DEFINITIONS: dict[str, Any] = {
    'CreateGoalArguments': {'description': 'The arguments of `create_goal`.', 'type': 'object', 'properties': {'objective': {'type': 'string', 'minLength': 1}, 'max_rounds': {'type': 'integer', 'minimum': 1, 'maximum': 200, 'default': 20}}, 'required': ['objective'], 'additionalProperties': False},
    'GetGoalArguments': {'description': 'The arguments of `get_goal`.', 'type': 'object', 'properties': {}, 'additionalProperties': False},
    'GetGoalResult': {'description': 'The goal.', 'type': 'object', 'properties': {'goal': {'$ref': '#/$defs/Goal', 'description': 'Absent when none was ever set.'}}},
    'Goal': {'description': 'The goal from here on. A turn that ends while it is `active` leaves it `paused`.', 'x-kind': 'goal/state', 'type': 'object', 'properties': {'objective': {'type': 'string'}, 'status': {'type': 'string', 'enum': ['active', 'paused', 'complete', 'blocked', 'out_of_rounds']}, 'round': {'type': 'integer', 'minimum': 1, 'description': 'Counts from 1.'}, 'max_rounds': {'type': 'integer', 'minimum': 1}, 'reason': {'type': 'string', 'description': 'Why it is blocked or paused.'}}, 'required': ['objective', 'status', 'round', 'max_rounds']},
    'PresentPlanArguments': {'description': 'The arguments of `present_plan`.', 'type': 'object', 'properties': {'plan': {'type': 'string', 'minLength': 1, 'description': 'The whole plan, in Markdown.'}}, 'required': ['plan'], 'additionalProperties': False},
    'PresentPlanResult': {'description': 'What came of the plan. A rejection is an error, as for any call.', 'type': 'object', 'properties': {'accepted': {'type': 'boolean', 'description': 'False if nobody answered.'}}, 'required': ['accepted']},
    'TodoWriteArguments': {'description': 'The arguments of `todo_write`.', 'type': 'object', 'properties': {'todos': {'type': 'array', 'items': {'$ref': '#/$defs/Todo'}, 'maxItems': 100}}, 'required': ['todos'], 'additionalProperties': False},
    'Todo': {'description': 'One thing to do.', 'type': 'object', 'properties': {'content': {'type': 'string', 'minLength': 1}, 'status': {'type': 'string', 'enum': ['pending', 'in_progress', 'completed']}}, 'required': ['content', 'status'], 'additionalProperties': False},
    'TodoWriteResult': {'description': 'How the list stands.', 'type': 'object', 'properties': {'open': {'type': 'integer'}, 'completed': {'type': 'integer'}}, 'required': ['open', 'completed']},
    'UpdateGoalArguments': {'description': 'The arguments of `update_goal`.', 'type': 'object', 'properties': {'action': {'type': 'string', 'enum': ['edit', 'pause', 'resume', 'complete', 'blocked']}, 'objective': {'type': 'string', 'minLength': 1, 'description': 'For edit.'}, 'reason': {'type': 'string', 'description': 'Required for blocked.'}}, 'required': ['action'], 'additionalProperties': False},
}
