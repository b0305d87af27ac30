"""A call that can mean only one thing runs. Any other is refused."""

import json
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from pydantic import BaseModel

import nod
from nod.engine.argument_repair import parse_nearly_json, repair_arguments
from nod_protocol.record import ToolCall, ToolResult
from tests.support.model_server import ModelServer
from tests.support.models import codes, facts, in_order
from tests.support.world import call


class Line(BaseModel):
    count: int


@nod.tool
def order(
    code: str = "",
    count: int = 1,
    gift: bool = False,
    lines: list[Line] | None = None,
    size: Literal[1, 2] = 1,
    either: int | str = 0,
) -> str:
    return "ordered"


def raw(name, text):
    return {"name": name, "raw": text}


async def run(world, asked, **options):
    async with world.agent(model=in_order(asked, "done"), tools=[order], **options) as agent:
        await (session := await agent.new_session()).prompt("go")
    return session


@pytest.mark.parametrize(
    ("asked", "name", "arguments"),
    [
        (call("Glob", pattern="*"), "glob", {"pattern": "*"}),
        (call("functions.read", path="a"), "read", {"file_path": "a"}),
        (call("read_file", filePath="a", limit="2"), "read", {"file_path": "a", "limit": 2}),
        (call("TodoWrite", todos="[]"), "todo_write", {"todos": []}),
        (call("order", gift="true", count=None, size="2"), "order", {"gift": True, "size": 2}),
        (call("order", gift="False", lines=None), "order", {"gift": False, "lines": None}),
        (call("order", lines='[{"count": "3"}]'), "order", {"lines": [{"count": 3}]}),
        (call("order", code="12", either="12"), "order", {"code": "12", "either": "12"}),
        (raw("order", '{"code": "a\n\tb"}'), "order", {"code": "a\n\tb"}),
        (raw("order", '{"code": "a, }",}'), "order", {"code": "a, }"}),
        (raw("order", json.dumps('{"count": 2}')), "order", {"count": 2}),
    ],
)
async def test_a_near_miss_runs_and_the_record_keeps_what_was_written(
    world, asked, name, arguments
):
    world.write("a", "text")
    session = await run(world, asked)
    [started] = facts(session, ToolCall)
    assert (started.name, started.arguments, codes(session)) == (name, arguments, [None])
    [written] = world.record(session.id, "assistant/message")[0]["calls"]
    assert written["name"] == asked["name"]
    assert written["arguments"] == (asked.get("raw") or json.dumps(asked["arguments"]))


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        (call("order", code=12), "code: Input should be a valid string"),
        (call("order", code=["a"]), "code: Input should be a valid string"),
        (call("order", count="2.5"), "count: Input should be a valid integer"),
        (call("order", count="null"), "count: Input should be a valid integer"),
        (call("order", gift="1"), "gift: Input should be a valid boolean"),
        (call("order", size="3"), "size: Input should be 1 or 2"),
        (call("read", file_path=None), "file_path: Input should be a valid string"),
        (call("read", file_path="a", path="b"), "read takes: file_path, offset, limit"),
        (call("read", file="a", path="b"), "path: Extra inputs"),
        (call("bash", command="true", timeout=5), "bash takes: command"),
        (raw("write", '{"file_path": "a", "content": "def f() {}'), "not a JSON object"),
        (raw("bash", '{"command": "touch a"'), "not a JSON object"),
        (call("grepp", pattern="a"), "Did you mean grep?"),
    ],
)
async def test_a_call_with_no_single_reading_does_not_run(world, asked, words):
    session = await run(world, asked)
    assert not facts(session, ToolCall)
    assert words in facts(session, ToolResult)[0].text


async def test_the_gate_and_watchers_see_the_repaired_call(world):
    seen = []

    class Guard(nod.Watcher):
        async def on_tool_before(self, fact, session):
            seen.append((fact.name, fact.arguments))
            return fact

    settings = {"permissions": {"deny": ["bash"]}}
    session = await run(world, call("Bash", cmd="touch a"), watchers=[Guard()], settings=settings)
    assert (seen, codes(session)) == ([("bash", {"command": "touch a"})], ["PERMISSION_DENIED"])


def test_the_editor_sees_what_runs_and_the_server_gets_json_back(world):
    path = world.write("a.txt", "one\ntwo\n")
    world.settings(permissions={"allow": ["edit"]})
    nearly = '{"path": "a.txt", "old_text": "one\ntwo", "new_text": "1\t2", "replace_all": null}'
    steps = call("read", file_path="a.txt"), {"name": "Edit", "arguments": nearly}, "done"
    with ModelServer(*steps).serving(world) as server:
        (client := world.session()).prompt()
    assert path.read_text() == "1\t2\n"
    assert (client.calls()[1]["title"], client.calls()[1]["kind"]) == ("Edit a.txt", "edit")
    assert client.calls()[1]["rawInput"]["old_string"] == "one\ntwo"
    [sent] = server.requests[-1].body["messages"][-2]["tool_calls"]
    assert json.loads(sent["function"]["arguments"])["new_string"] == "1\t2"


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 3) | st.sampled_from(["", "1", "true", "[]", "}"]),
    lambda inner: st.lists(inner, max_size=2) | st.fixed_dictionaries({"count": inner}),
    max_leaves=3,
)
ARGUMENTS = st.dictionaries(st.sampled_from(list(order.spec.parameters["properties"])), VALUES)


@given(ARGUMENTS)
def test_what_the_schema_takes_is_never_changed(arguments):
    schema = order.spec.parameters
    repaired = repair_arguments(arguments, schema)
    for key, value in arguments.items():
        if Draft202012Validator(schema).is_valid({key: value}):
            assert repaired[key] == value
        assert isinstance(value, str) or not isinstance(repaired.get(key), str)


@given(ARGUMENTS)
def test_a_call_that_is_cut_short_is_never_completed(arguments):
    text = json.dumps(arguments)
    assert parse_nearly_json(text) == arguments
    assert not any(isinstance(parse_nearly_json(text[:end]), dict) for end in range(len(text)))
