# Generated from the JSON Schemas. Do not edit.
"""The schema of each model, in draft 2020-12. References have the form `#/$defs/Name`."""

from typing import Any

# fmt: off
DEFINITIONS: dict[str, Any] = {
    'AskUserQuestionArguments': {'description': 'The arguments of `ask_user_question`.', 'type': 'object', 'properties': {'questions': {'type': 'array', 'items': {'$ref': '#/$defs/Question'}, 'minItems': 1, 'maxItems': 10}}, 'required': ['questions'], 'additionalProperties': False},
    'Question': {'description': 'One question.', 'type': 'object', 'properties': {'id': {'type': 'string', 'minLength': 1}, 'question': {'type': 'string', 'minLength': 1}, 'options': {'type': 'array', 'items': {'$ref': '#/$defs/QuestionOption'}, 'default': [], 'description': 'Without any, the answer is free text.'}, 'multi_select': {'type': 'boolean', 'default': False}}, 'required': ['id', 'question'], 'additionalProperties': False},
    'QuestionOption': {'description': 'A possible answer.', 'type': 'object', 'properties': {'label': {'type': 'string', 'minLength': 1}, 'description': {'type': 'string'}}, 'required': ['label'], 'additionalProperties': False},
    'AskUserQuestionResult': {'description': "The user's answers.", 'type': 'object', 'properties': {'answers': {'type': 'object', 'additionalProperties': {'type': 'array', 'items': {'type': 'string'}}, 'description': 'By question id. A question that the user passed over is left out.'}, 'questions': {'type': 'object', 'additionalProperties': {'type': 'string'}, 'default': {}, 'description': 'The words of each question, by its id.'}}, 'required': ['answers']},
}
