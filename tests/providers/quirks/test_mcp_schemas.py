"""Tools of an MCP server whose schemas, or whose number, a provider refuses."""

import json
import re

import pytest

from tests.providers.streams import FORMATS, agent, calls, entries, says
from tests.support.client import PATIENCE
from tests.support.model_server import HttpError
from tests.tools.mcp.small import embedded

each_wire = pytest.mark.parametrize("wire", FORMATS)
TEXT = {"type": "string"}
BY_ID = {"type": "object", "properties": {"id": TEXT, "kind": TEXT}, "required": ["id", "kind"]}
BY_URL = {"type": "object", "properties": {"url": TEXT, "kind": TEXT}, "required": ["url", "kind"]}
ODD_KEY = {"type": "object", "properties": {"filter[name]": TEXT}, "required": ["filter[name]"]}


@pytest.fixture(autouse=True)
def _patient(world, monkeypatch):
    monkeypatch.setenv("NOD_MCP_WAIT", str(PATIENCE))


def schemas(request):
    tools = (each.get("function", each) for each in request.body["tools"])
    return {each["name"]: each.get("parameters") or each.get("input_schema") for each in tools}


async def run(world, server, wire, schema, rule, arguments=None):
    """A turn that calls the server's `double`, or else the tool with `schema`."""
    name = "mcp__s__odd" if arguments else "mcp__s__double"
    steps = iter([calls(wire, json.dumps(arguments or {"n": 2}), name=name), says(wire)])

    def answer(request):
        found = (rule(*each, place) for place, each in enumerate(schemas(request).items()))
        return HttpError(400, words) if (words := next(filter(None, found), None)) else next(steps)

    server.play(answer)
    servers = embedded(tools=[{"name": "odd", "inputSchema": schema}])
    async with agent(world, server, f"{wire}/m") as nod:
        session = await nod.new_session(mcp_servers=servers)
        assert (await session.prompt("go")).text == "Done."
    assert entries(session, "tool/result")[0].code is None
    return " ".join(each.title for each in entries(session, "session/notice"))


def like_anthropic(name, schema, place):
    where = f"tools.{place}.custom.input_schema"
    if schema.get("type") != "object" or schema.keys() & {"anyOf", "oneOf", "allOf"}:
        return f"{where}: input_schema does not support oneOf, allOf, or anyOf at the top level"
    if not all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key) for key in schema["properties"]):
        return f"{where}.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{{1,64}}$'"
    return None


@each_wire
@pytest.mark.parametrize("typed", [{}, {"type": "object"}])
async def test_a_choice_at_the_top_is_offered_as_one_object(world, server, wire, typed):
    schema = typed | {"anyOf": [BY_ID, {"$ref": "#/$defs/ByUrl"}], "$defs": {"ByUrl": BY_URL}}
    await run(world, server, wire, schema, like_anthropic, {"url": "u", "kind": "k"})

    offered = schemas(server.requests[0])["mcp__s__odd"]
    assert (list(offered["properties"]), offered["required"]) == (["id", "kind", "url"], ["kind"])
    assert len(server.requests) == 2


@each_wire
async def test_a_refused_key_is_told_in_words_and_can_be_given(world, server, wire):
    await run(world, server, wire, ODD_KEY, like_anthropic, {"filter[name]": "x"})

    first, last = schemas(server.requests[0]), schemas(server.requests[-1])
    assert '"filter[name]"' in last["mcp__s__odd"]["description"]
    assert {name for name in first if first[name] != last[name]} <= {"mcp__s__odd"}


@each_wire
@pytest.mark.parametrize("words", ["Invalid schema for function '{}'", "failed to parse grammar"])
async def test_a_tool_that_no_form_saves_is_left_out_with_a_notice(world, server, wire, words):
    def rule(name, schema, place):
        return "url" in schema["properties"] and name.startswith("mcp") and words.format(name)

    told = await run(world, server, wire, BY_URL, rule)

    assert "not offered mcp__s__odd." in told
    assert "mcp__s__double" in schemas(server.requests[-1])


@pytest.mark.parametrize("schema", [{"properties": ["a"]}, {"required": "a"}, "text"])
async def test_what_is_no_schema_costs_only_its_own_tool(world, server, schema):
    assert "has a tool that cannot be offered" in await run(
        world, server, "chat", schema, like_anthropic
    )


async def test_a_grammar_that_fails_on_a_pattern_gets_plain_tools(world, server):
    def rule(name, schema, place):
        return "uniqueItems" in json.dumps(schema) and "failed to parse grammar"

    schema = {"type": "object", "properties": {"a": {"type": "array", "uniqueItems": True}}}
    assert not await run(world, server, "chat", schema, rule, {"a": ["x"]})


@pytest.mark.parametrize(
    "words",
    [
        "Invalid 'tools': array too long. Expected an array with maximum length 9, but got 60.",
        "'tools' : maximum number of items is 9",
        "tools[0].function_declarations: At most 9 function declarations can be specified.",
        "You may not include more than 9 tools in your request.",
    ],
)
async def test_a_cap_on_tools_is_learned_from_its_words(world, server, words):
    server.play(lambda it: HttpError(400, words) if len(it.body["tools"]) > 9 else "Done.")
    async with agent(world, server) as nod:
        await (session := await nod.new_session()).prompt("go")
        await session.prompt("again")

    assert len(server.requests) == 3
    assert "at most 9 tools" in entries(session, "session/notice")[0].title


@each_wire
async def test_a_malformed_definition_that_the_dialect_ignores_fails_no_turn(world, server, wire):
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "allOf": [{"$ref": "#/$defs/Empty"}],
        "$defs": {"Empty": {"properties": [], "anyOf": None}},
    }
    assert not await run(world, server, wire, schema, like_anthropic)
