import pytest

from tests.support.world import call

OPTIONS = [{"label": "Red", "description": "Loud"}, {"label": "Blue"}]
SINGLE = {"id": "colour", "question": "Which colour?", "options": OPTIONS}
MANY = {"id": "more", "question": "Which others?", "options": OPTIONS, "multi_select": True}
FREE = {"id": "name", "question": "What name?"}


def ask(world, *questions, handlers, **capabilities):
    world.script(call("ask_user_question", questions=list(questions)), "ok")
    client = world.session(**capabilities)
    client.handlers = handlers
    client.prompt()
    return client, world.results(client.session)[0]["text"]


def test_a_form_takes_every_kind_of_question(world):
    content = {"colour": "Red", "more": ["Red", "Blue"], "name": "Ünï", "unasked": "x"}
    handlers = {"elicitation/create": lambda params: {"action": "accept", "content": content}}
    client, text = ask(world, SINGLE, MANY, FREE, handlers=handlers, elicitation={"form": {}})
    assert text == "Which colour? → Red\nWhich others? → Red; Blue\nWhat name? → Ünï"
    fields = client.received("elicitation/create")[0]["requestedSchema"]["properties"]
    assert [field["type"] for field in fields.values()] == ["string", "array", "string"]
    assert [each["const"] for each in fields["colour"]["oneOf"]] == ["Red", "Blue"]


def test_a_declined_form_is_no_answer(world):
    handlers = {"elicitation/create": lambda params: {"action": "decline"}}
    _, text = ask(world, FREE, handlers=handlers, elicitation={"form": {}})
    assert text.startswith("The user chose not to answer.")


def test_without_forms_no_client_can_answer_for_the_user(world):
    client, text = ask(world, SINGLE, handlers={})
    assert client.received("session/request_permission") == []
    assert "Put the questions and their options in your reply" in text


@pytest.mark.parametrize(
    ("questions", "words"),
    [
        ([FREE], "TOOL_FAILED: The user cannot be shown"),
        ([FREE, FREE], "INVALID_ARGS"),
        ([], "INVALID_ARGS"),
    ],
)
def test_what_cannot_be_asked_says_so_at_once(world, questions, words):
    assert ask(world, *questions, handlers={})[1].startswith(words)


async def test_an_embedder_answers_by_callback_or_there_is_nobody(world):
    async def answer(asked):
        return {asked.questions[0].id: ["nod"]}

    async with world.agent(call("ask_user_question", questions=[FREE]), "ok") as agent:
        sessions = [await agent.new_session(on_question=answer), await agent.new_session()]
        for session in sessions:
            await session.prompt("go")
    answered, alone = (world.results(session.id)[0]["text"] for session in sessions)
    assert (answered, "There is nobody to ask" in alone) == ("What name? → nod", True)
