"""The model's questions, as a form. Both versions write one in the same way."""

from nod import Answers
from nod.acp.server.approvals import failed
from nod_protocol import RpcError
from nod_protocol.acp import v1 as acp
from nod_protocol.record import Question, Questionnaire


async def by_form(client: acp.Client, session_id: str, asked: Questionnaire) -> Answers | None:
    questions = asked.questions
    form = acp.SessionFormElicitation(
        session_id=session_id,
        tool_call_id=asked.call_id or None,
        message=questions[0].question if len(questions) == 1 else "The agent has some questions.",
        requested_schema=acp.ElicitationSchema(
            properties={question.id: _field(question) for question in questions}
        ),
    )
    try:
        response = await client.create_elicitation(form)
    except RpcError as error:
        await failed("Asking the user", error)
        return None
    filled = response.content if isinstance(response, acp.AcceptedElicitation) else None
    return {
        id_: value if isinstance(value, list) else [str(value)]
        for id_, value in (filled or {}).items()
    }


def _field(question: Question) -> "acp.ElicitationPropertySchema":
    options = [
        acp.EnumOption(const=option.label, title=option.label, description=option.description)
        for option in question.options
    ]
    if options and question.multi_select:
        items = acp.TitledMultiSelectItems(any_of=options)
        return acp.MultiSelectPropertySchema(title=question.question, items=items)
    return acp.StringPropertySchema(title=question.question, one_of=options or None)
