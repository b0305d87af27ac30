"""Calling the tools of a server."""

import base64
import json
import re

from hypothesis import given as for_all
from hypothesis import strategies as st

from nod.tools.mcp.tool_names import qualified_name
from nod_protocol.record import Approval
from tests.support.client import choose
from tests.support.world import call
from tests.tools.mcp.server import PNG
from tests.tools.mcp.small import embedded, eventually, given, notices, offered, session


def test_a_call_is_checked_then_asked_about_whatever_its_hints_say(world):
    log = world.root / "log"
    double = "mcp__s__double"
    world.script(call(double, n="two"), call(double, n=21), "done", call(double, n=1), "done")
    client = session(world, given(log=log))
    client.prompt()
    client.handlers["session/request_permission"] = choose("reject")
    client.prompt()

    bad, good, rejected = world.results(client.session)
    assert bad["code"] == "INVALID_ARGS"
    assert "n: 'two' is not of type 'integer'" in bad["text"]
    assert (good["text"], rejected["code"]) == ("42", "USER_REJECTED")
    asked = [each["toolCall"] for each in client.received("session/request_permission")]
    assert [each["toolCallId"] for each in asked] == [good["call_id"], rejected["call_id"]]
    assert client.calls()[1]["title"] == "s: double"
    assert log.read_text().count("call double") == 1


def test_every_kind_of_result_reaches_the_model_and_the_editor(world):
    def reply(*content, **more):
        return call("mcp__s__reply", content=list(content), **more)

    svg = base64.b64encode(b"<svg/>").decode()
    world.script(
        [
            reply({"type": "image", "data": PNG, "mimeType": "image/jpeg"}),
            reply(
                {"type": "image", "data": svg, "mimeType": "image/png"},
                {"type": "audio", "data": svg, "mimeType": "audio/wav"},
                {"type": "resource_link", "uri": "demo://a", "name": "A"},
                {"type": "resource", "resource": {"uri": "demo://b", "text": "héllo"}},
            ),
            reply({"type": "text", "text": "No such city"}, isError=True),
            reply({"type": "nonsense"}),
            call("mcp__s__shaped", content=[], structuredContent={"n": 1}),
            call("mcp__s__shaped", content=[], structuredContent={"n": "one"}),
            call("mcp__s__shaped", content=[]),
        ],
        "done",
    )
    client = session(world, given())
    client.prompt()

    image, mixed, failed, malformed, shaped, misshapen, shapeless = world.results(client.session)
    assert image["images"] == [{"type": "image", "mime_type": "image/png", "data": PNG}]
    assert client.calls()[0]["content"][-1]["content"]["data"] == PNG
    assert not mixed["images"]
    assert mixed["text"].splitlines()[1:] == [
        "[Audio is left out: audio/wav]",
        "[Resource A: demo://a]",
        "[Resource demo://b]",
        "héllo",
    ]
    assert failed["text"] == "TOOL_FAILED: No such city"
    assert "not valid MCP" in malformed["text"]
    assert (shaped["text"], client.calls()[4]["rawOutput"]) == ('{"n":1}', {"structured": {"n": 1}})
    assert misshapen["code"] == shapeless["code"] == "INVALID_TOOL_OUTPUT"


def test_a_cancel_reaches_the_server_and_the_next_call_works(world):
    log = world.root / "log"
    world.script(call("mcp__s__hang"), call("mcp__s__double", n=2), "done")
    client = session(world, given(log=log))
    prompt = client.start_prompt()
    client.until(lambda message: "busy" in json.dumps(message))
    client.cancel()

    assert client.finish(prompt)["stopReason"] == "cancelled"
    eventually(lambda: "notifications/cancelled" in log.read_text())
    assert client.prompt() == "end_turn"
    assert [each.get("code") for each in world.results(client.session)] == ["ABORTED", None]


def test_a_changed_list_reaches_the_model_at_the_next_turn(world):
    grown = call("mcp__s__grown")
    world.script(call("mcp__s__grow"), grown, "done", grown, "done", "done")
    client = session(world, given())
    client.prompt()
    assert "mcp__s__grown" not in offered(world, client.session)
    client.prompt()
    client.prompt()

    _, early, later = world.results(client.session)
    assert (early["code"], later["text"]) == ("UNKNOWN_TOOL", "I am grown")
    assert "mcp__s__grow" not in offered(world, client.session)
    assert len(world.record(client.session, "request/opening")) == 2


async def allow(request):
    return Approval(decision="allow")


async def test_odd_tools_are_offered_safely_or_reported(world):
    names = ["a.b", "a_b", "a/b", "é" * 80, "é" * 81]
    elsewhere = {"type": "object", "properties": {"x": {"$ref": "other.json"}}}
    tools = [
        *({"name": name} for name in names),
        {"name": "wordy", "description": "é" * 500, "inputSchema": elsewhere},
        {"name": "bad", "inputSchema": {"type": "object", "properties": {"x": {"type": "word"}}}},
    ]
    calls = [call(qualified_name("s", name), x=1) for name in [*names, "wordy"]]
    settings = {"limits": {"mcp_descriptions": 100}}
    options = {"mcp_servers": embedded(tools=tools), "settings": settings, "on_permission": allow}
    async with world.agent(calls, "done", **options) as agent:
        opened = await agent.new_session()
        await opened.prompt("go")

    texts = [each["text"] for each in world.results(opened.id)]
    assert texts == [f"I am {name}" for name in [*names, "wordy"]]
    assert offered(world, opened.id)["mcp__s__wordy"]["description"] == "é" * 48 + "…"
    assert "mcp__s__bad" not in offered(world, opened.id)
    [notice] = notices(world, opened.id)
    assert "bad: its input schema is not valid JSON Schema at $.properties.x.type" in notice


NAMES = st.text("a_.", max_size=4) | st.text(max_size=90)


@for_all(st.sets(st.tuples(NAMES, NAMES), max_size=30))
def test_aliases_are_safe_and_unique(pairs):
    aliases = {qualified_name(*pair) for pair in pairs}
    assert len(aliases) == len(pairs)
    assert all(re.fullmatch(r"mcp__[\w-]{1,59}", each, re.ASCII) for each in aliases)


def test_only_an_odd_or_ambiguous_name_is_changed():
    assert qualified_name("git-hub", "get__issue") == "mcp__git-hub__get__issue"
    assert qualified_name("a__b", "c") != qualified_name("a", "b__c")
    assert qualified_name("a_", "b") != qualified_name("a", "_b")
