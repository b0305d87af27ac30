# Generated from the JSON Schemas. Do not edit.
"""Ask the user questions: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.questions import models
from nod_protocol.tools.questions.models import AskUserQuestionArguments, AskUserQuestionResult
from nod_protocol.tools.specs import SPECS
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = [
    "AskUserQuestionArguments",
    "AskUserQuestionResult",
    "AskUserQuestionTool",
    "QuestionsFamily",
]


class AskUserQuestionTool(
    Tool[models.AskUserQuestionArguments, models.AskUserQuestionResult, Call]
):
    """Ask the user for a decision that you cannot make or look up yourself, and wait for the answer."""

    spec: ToolSpec[models.AskUserQuestionArguments, models.AskUserQuestionResult] = SPECS[
        "ask_user_question"
    ]


class QuestionsFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(self, *, ask_user_question: "AskUserQuestionTool[Call]") -> None:
        self.ask_user_question = ask_user_question

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
