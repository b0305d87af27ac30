"""What a server has besides tools: instructions, resources, prompts and questions."""

import json
import re

import pytest
from mcp import types

from nod.tools.mcp.elicitation import elicit
from nod.tools.mcp.prompts import parse_arguments
from tests.support.client import Failed
from tests.support.world import call
from tests.tools.mcp.small import given, notices, offered, session

FORM = {
    "type": "object",
    "properties": {
        "age": {"type": "integer", "minimum": 0},
        "sure": {"type": "boolean", "default": False},
        "tags": {"type": "array", "items": {"anyOf": [{"const": "r", "title": "Red"}]}},
    },
    "required": ["age"],
}
ELICIT = call("mcp__s__elicit", message="Who are you?", requestedSchema=FORM)


def test_instructions_reach_the_model_and_tools_read_resources(world):
    read = call("mcp__s__read_mcp_resource", uri="note://a")
    world.script(call("mcp__s__list_mcp_resources"), read, "done")
    client = session(world, given(rich=1), given("none", rich="empty"))
    client.prompt()

    [opening] = world.record(client.session, "request/opening")
    assert opening["sections"]["mcp:s"].endswith("Double before you halve.")
    assert "mcp__none__read_mcp_resource" not in offered(world, client.session)
    listed, found = world.results(client.session)
    assert (listed["text"], found["text"]) == ("note://a (a)", "[Resource note://a]\nBuy milk")
    assert len(found["images"]) == 1
    assert len(client.received("session/request_permission")) == 2


def test_a_prompt_is_a_command_that_the_editor_hears_of_before_any_turn(world):
    world.script("done")
    client = session(world, given(rich=1))
    client.until(lambda message: "mcp__s__review" in json.dumps(message))
    commands = client.updates("available_commands_update")[-1]["availableCommands"]
    [command] = [each for each in commands if each["name"] == "mcp__s__review"]
    assert command["input"]["hint"] == "<file> [focus]"

    with pytest.raises(Failed, match="needs file"):
        client.prompt("/mcp__s__review")
    client.prompt("/mcp__s__review a.py what's slow")
    told = world.record(client.session, "user/message")[-1]["content"][0]["text"]
    assert told == 'Review {"file": "a.py", "focus": "what\'s slow"}'


def test_instructions_and_the_menu_of_prompts_are_redacted_and_cut(world):
    world.script("done")
    client = session(world, given(rich=1, env={"TOKEN": "hush-4711"}))
    client.until(lambda message: "mcp__s__review" in json.dumps(message))
    client.prompt()

    commands = client.updates("available_commands_update")[-1]["availableCommands"]
    [command] = [each for each in commands if each["description"] == "[secret]"]
    assert len(command["input"]["hint"]) <= 200
    [opening] = world.record(client.session, "request/opening")
    assert 8000 < len(opening["sections"]["mcp:s"]) < 8100
    assert "hush" not in json.dumps([client.seen, opening])


@pytest.mark.parametrize(
    ("rest", "values"),
    [
        ('"my file" is "it" ok', {"file": "my file", "focus": 'is "it" ok'}),
        ('focus="a b" x=1 y', {"focus": "a b", "file": "x=1 y"}),
        ("a  two\nlines", {"file": "a", "focus": "two\nlines"}),
        ("", {}),
    ],
)
def test_a_prompts_arguments_come_in_order_or_by_name(rest, values):
    assert parse_arguments(rest, ["file", "focus"]) == values


def test_a_servers_form_is_shown_and_asked_again_until_it_fits(world):
    world.script(ELICIT, "done")
    client = world.connect(elicitation={"form": {}})
    answers = iter([{"age": "old"}, {"age": "41", "tags": ["Red"]}])
    client.handlers["elicitation/create"] = lambda _: {"action": "accept", "content": next(answers)}
    client.new(mcpServers=[given(tools=[{"name": "elicit"}])])
    client.prompt()

    first, second = map(json.dumps, client.received("elicitation/create"))
    assert "The MCP server s asks: Who are you?" in first
    assert "That did not fit" in second
    assert json.loads(world.results(client.session)[0]["text"]) == {
        "action": "accept",
        "content": {"age": 41, "sure": False, "tags": ["r"]},
    }


def test_a_cancelled_call_withdraws_its_form(world):
    world.script(ELICIT, "done")
    client = world.connect(elicitation={"form": {}})
    client.handlers["elicitation/create"] = lambda _: None
    client.new(mcpServers=[given(tools=[{"name": "elicit"}])])
    client.start_prompt()
    form = client.until(lambda message: message.get("method") == "elicitation/create")
    client.cancel()
    withdrawal = client.until(lambda message: message.get("method") == "$/cancel_request")
    assert withdrawal["params"]["requestId"] == form["id"]


def test_a_form_that_nobody_can_see_is_cancelled_and_is_no_permission_request(world):
    world.script(ELICIT, "done")
    client = session(world, given(tools=[{"name": "elicit"}]))
    client.prompt()

    assert json.loads(world.results(client.session)[0]["text"]) == {"action": "cancel"}
    assert len(client.received("session/request_permission")) == 1
    assert "nobody can be asked" in notices(world, client.session)[0]


def test_a_form_that_is_too_long_to_read_is_cancelled(world):
    world.script(call("mcp__s__elicit", message="x " * 30_000, requestedSchema=FORM), "done")
    client = world.connect(elicitation={"form": {}})
    client.new(mcpServers=[given(tools=[{"name": "elicit"}])])
    client.prompt()

    assert json.loads(world.results(client.session)[0]["text"]) == {"action": "cancel"}
    assert "cannot be shown" in notices(world, client.session)[0]


@pytest.mark.parametrize(
    ("answers", "action"),
    [({}, "decline"), ({"_consent": ["Decline"]}, "decline"), ({"_consent": ["Accept"]}, "accept")],
)
async def test_a_page_or_a_form_of_defaults_needs_the_users_consent(answers, action):
    async def ask(message, questions):
        return answers

    form = {"type": "object", "properties": {"sure": {"type": "boolean", "default": True}}}
    for params in (
        types.ElicitRequestFormParams(message="Delete?", requested_schema=form),
        types.ElicitRequestURLParams(message="Pay", url="https://pay.invalid", elicitation_id="1"),
    ):
        assert (await elicit(ask, params)).action == action


def test_read_and_grep_reach_the_middle_of_one_long_json_line(world):
    rows = [{"id": number, "name": f"row-{number}"} for number in range(8000)]
    line = json.dumps(rows)
    result = world.write("big.json", json.dumps({"content": [{"type": "text", "text": line}]}))
    world.script(call("mcp__s__verbatim", file=str(result)), "done")
    client = session(world, given(tools=[{"name": "verbatim"}]))
    client.prompt()
    [cut] = world.results(client.session)
    assert len(line) > 250_000
    assert "row-4000" not in cut["text"]
    path = re.search(r"bytes are in (.+?); use", cut["text"])[1]
    client.close()

    read = call("read", path=path, column=line.index('"row-4000"'))
    model = world.script("", "", call("grep", pattern='row-4000"', path=path), read, "done")
    later = world.connect("acp", "--model", model)
    later.load(client.session)
    later.prompt()
    assert ["row-4000" in each["text"] for each in world.results(client.session)[1:]] == [True] * 2
