"""The `ask_user_question` tool: shows the user a form and waits for the answers."""

from dataclasses import dataclass

from nod.base.errors import ToolError
from nod.engine import Call, User
from nod_protocol.record import Code, Questionnaire, Report
from nod_protocol.tools import questions
from nod_protocol.tools.questions import AskUserQuestionArguments, AskUserQuestionResult

_FALLBACK_ADVICE = "Make a sensible choice and say which, or end your turn with the question."


@dataclass
class AskUserQuestion(questions.AskUserQuestionTool[Call]):
    user: User
    is_child: bool

    async def run(self, arguments: AskUserQuestionArguments, call: Call) -> AskUserQuestionResult:
        session, asked = call.session, arguments.questions
        ids = [question.id for question in asked]
        if len(set(ids)) < len(ids):
            raise ToolError("Give each question an id of its own.", code=Code.INVALID_ARGS)
        if self.is_child:
            raise ToolError(f"Only the agent that started you can ask the user. {_FALLBACK_ADVICE}")
        if not self.user.takes_questions:
            raise ToolError(f"There is nobody to ask. {_FALLBACK_ADVICE}")
        await session.flush()
        answers = await self.user.ask(
            Questionnaire(session_id=session.id, call_id=call.id, questions=asked)
        )
        if answers is None:
            raise ToolError(
                "The user cannot be shown a form. Put the questions and their options in your "
                "reply, and end your turn so that they can answer."
            )
        given = {
            id_: [answer] if isinstance(answer, str) else answer for id_, answer in answers.items()
        }
        return AskUserQuestionResult(
            answers={id_: list(given[id_]) for id_ in ids if any(given.get(id_, ()))},
            questions={each.id: each.question for each in asked},
        )

    def report(self, result: AskUserQuestionResult) -> Report:
        lines = [f"{result.questions[id_]} → {'; '.join(it)}" for id_, it in result.answers.items()]
        return Report(text="\n".join(lines) or f"The user chose not to answer. {_FALLBACK_ADVICE}")
