# Generated from the JSON Schemas. Do not edit.
"""Ask the user questions: arguments and results."""

from typing import Annotated

from pydantic import ConfigDict, Field

from nod_protocol.record import Question
from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class AskUserQuestionArguments(SchemaModel):
    """The arguments of `ask_user_question`."""

    model_config = ConfigDict(extra="forbid")
    questions: Annotated[list[Question], Field(max_length=10, min_length=1)]


class AskUserQuestionResult(SchemaModel):
    """The user's answers."""

    answers: dict[str, list[str]]
    """By question id. A question that the user passed over is left out."""
    questions: dict[str, str] = {}
    """The words of each question, by its id."""
