"""Which tools a request holds, and that every other one can still be reached."""

import json
import subprocess
import sys
from datetime import date
from typing import Annotated

import pytest
from pydantic import Field

import nod
from nod_protocol.record import Opening, ToolResult
from nod_protocol.settings import StdioServer
from nod_protocol.tools import TOOLS
from tests.support.client import PATIENCE
from tests.support.model_server import HttpError, ModelServer
from tests.support.models import codes, facts, in_order
from tests.support.world import call

FINDER = {"find_tools", "use_tool"}
CORE = {name for name, capability in TOOLS.items() if capability in ("files", "commands")}
TODO = {"todos": [{"content": "Sweep", "status": "pending"}]}

# An MCP server with as many tools as its argument says, each of which answers with its own name.
SERVER = """
import json, sys
schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
tools = [
    {"name": f"t{n}", "description": f"Does job{n}.", "inputSchema": schema}
    for n in range(int(sys.argv[1]))
]
for asked in map(json.loads, sys.stdin):
    params = asked.get("params") or {}
    result = {
        "initialize": {
            "protocolVersion": params.get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "s", "version": "1"},
        },
        "tools/list": {"tools": tools},
        "tools/call": {"content": [{"type": "text", "text": f"ran {params.get('name')}"}]},
    }.get(asked["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "No."}}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
"""


@pytest.fixture(autouse=True)
def _patient(world, monkeypatch):
    """It comes after `world`, which clears nod's variables."""
    monkeypatch.setenv("NOD_MCP_WAIT", str(PATIENCE))


def servers(**counts):
    return {
        name: StdioServer(command=sys.executable, args=["-S", "-c", SERVER, str(count)])
        for name, count in counts.items()
    }


def offers(request):
    return {tool.name: tool for tool in request.tools}


async def allow(request):
    return nod.Approval(decision="allow")


async def run(world, model, **options):
    async with world.agent(model=model, personal=True, on_permission=allow, **options) as agent:
        await (session := await agent.new_session()).prompt("go")
    return session


@nod.tool
def refund(note: Annotated[str, Field(max_length=2000)], stars: Annotated[int, Field(ge=1, le=5)]):
    """Give the money back."""
    return "refunded"


async def test_a_large_window_holds_every_tool_that_can_work(world):
    await run(world, model := in_order("done"))
    assert TOOLS.keys() - offers(model.requests[0]) - {"pwsh"} == {
        "web_search",
        "ask_user_question",
        "present_plan",
    }
    assert not FINDER & offers(model.requests[0]).keys()
    assert len(model.requests[0].messages) == 1


async def test_a_tool_is_offered_once_it_can_work(world, monkeypatch):
    search = {"web": {"search": {"backend": "brave"}}}
    monkeypatch.delenv("BRAVE_API_KEY", raising=False)
    (blind := in_order("done")).vision = False
    await run(world, blind, settings=search)
    monkeypatch.setenv("BRAVE_API_KEY", "k3y-of-the-test")
    await run(world, able := in_order("done"), settings=search, on_question=allow)

    gained = offers(able.requests[0]).keys() - offers(blind.requests[0])
    assert gained == {"web_search", "ask_user_question", "read_image"}


@pytest.mark.parametrize(
    ("setting", "window", "is_folded"),
    [("auto", 16_384, True), ("core", 10**6, True), ("all", 16_384, False)],
)
async def test_the_core_is_files_commands_and_the_program_s_own(world, setting, window, is_folded):
    model = in_order("done", context_window=window)
    await run(world, model, tools=[refund], settings={"tool_offer": setting})
    names = offers(model.requests[0]).keys()
    assert (names | {"pwsh"} == CORE | FINDER | {"refund"}) == is_folded
    assert ("todo_write" in names) != is_folded


@pytest.mark.parametrize("is_small", [False, True])
async def test_every_folded_tool_is_named_and_found(world, is_small):
    await run(world, whole := in_order("done"))
    everything = offers(whole.requests[0])
    model = in_order(*(call("find_tools", query=name) for name in everything), "done")
    model.context_window, model.is_small = 16_384, is_small
    session = await run(world, model)

    offered = offers(model.requests[0])
    for (name, offer), result in zip(everything.items(), facts(session, ToolResult), strict=True):
        if offered.get(name) != offer:
            assert json.loads(result.text.splitlines()[0]) == offer.model_dump()
        assert name in offered or TOOLS[name] in offered["find_tools"].description
    assert len(facts(session, Opening)) == 1


async def test_a_folded_tool_is_found_by_words_and_called_either_way(world):
    model = in_order(
        call("find_tools", query="remember a fact"),
        call("find_tools", query="xyzzy"),
        call("use_tool", name="todo_write", arguments=TODO),
        call("use_tool", name="todo_write", arguments=json.dumps(TODO)),
        call("todo_write", **TODO),
        call("use_tool", name="nope"),
        call("use_tool", arguments={}),
        "done",
        context_window=16_384,
    )
    session = await run(world, model)
    found, nothing, *_ = facts(session, ToolResult)
    assert '"memory_save"' in found.text
    assert "todo_write" in nothing.text
    assert codes(session) == [None] * 5 + ["UNKNOWN_TOOL", "INVALID_ARGS"]
    assert [each["name"] for each in world.record(session.id, "tool/call")][2:] == [
        "todo_write"
    ] * 3


async def test_the_finder_is_no_way_round_a_rule_or_a_switch(world):
    model = in_order(
        call("use_tool", name="bash", arguments={"command": "touch made"}),
        call("use_tool", name="use_tool", arguments={"name": "Bash", "command": "touch made"}),
        call("use_tool", name="todo_write", arguments=TODO),
        call("run_code", code="await use_tool(name='bash', arguments={'command': 'touch made'})"),
        "done",
        context_window=16_384,
    )
    settings = {"permissions": {"deny": ["bash"]}, "capabilities": {"planning": False}}
    session = await run(world, model, settings=settings)
    assert codes(session) == [*["PERMISSION_DENIED"] * 2, "UNKNOWN_TOOL", "CODE_RUN_FAILED"]
    assert not (world.workspace / "made").exists()


async def test_the_largest_server_folds_first(world):
    await run(world, model := in_order("done"), mcp_servers=servers(vast=100, tiny=2))
    offered = offers(model.requests[0])
    assert {"mcp__tiny__t1", "todo_write"} <= offered.keys()
    assert not any(name.startswith("mcp__vast") for name in offered)
    assert offered["find_tools"].description.endswith(": vast.")


@pytest.mark.parametrize("cap", [128, 40])
async def test_150_tools_work_under_a_cap_that_is_known_or_learned(world, cap):
    steps = iter([call("find_tools", query="job149"), call("use_tool", name="mcp__s__t149"), "ok"])

    def capped(request):
        if (count := len(request.body["tools"])) > cap:
            words = (
                "Invalid 'tools': array too long. Expected an array with maximum length "
                f"{cap}, but got an array with length {count} instead."
            )
            return HttpError(400, words, "array_above_max_length")
        return next(steps)

    with ModelServer(capped).serving(world) as server:
        options = {"mcp_servers": servers(s=150), "settings": {"limits": {"window": 10**6}}}
        session = await run(world, None, **options)
    found, ran = facts(session, ToolResult)
    assert (json.loads(found.text.splitlines()[0])["name"], ran.text) == (
        "mcp__s__t149",
        "ran t149",
    )
    assert {"read", "bash"} <= {
        tool["function"]["name"] for tool in server.requests[-1].body["tools"]
    }


async def test_the_program_s_own_tools_fold_only_past_the_cap(world):
    own = [nod.tool(name=f"own{n:02}")(lambda: "ran") for n in range(30)]
    (model := in_order(call("use_tool", name="own29"), "done")).max_tools = 20
    session = await run(world, model, tools=own)
    assert len(model.requests[0].tools) == 20
    assert "own29" in offers(model.requests[0])["find_tools"].description
    assert codes(session) == [None]


async def test_a_bound_is_not_sent_and_is_still_enforced(world):
    model = in_order(call("refund", note="x" * 2001, stars=1), "done")
    session = await run(world, model, tools=[refund])
    sent = json.dumps([tool.parameters for tool in model.requests[0].tools])
    assert not [word for word in ("maxLength", "minLength", "maxItems", '"maximum') if word in sent]
    stars = offers(model.requests[0])["refund"].parameters["properties"]["stars"]
    assert stars["description"] == "From 1 to 5."
    assert codes(session) == ["INVALID_ARGS"]


async def test_the_date_and_the_branch_are_told_once_and_stay(world):
    def git(*words):
        subprocess.run(["git", *words], cwd=world.workspace, env=world.env, check=True)

    git("init", "-q", "-b", "fix/köln")
    model, days = in_order("one", "two"), {date.today()}
    async with world.agent(model=model) as agent:
        await (session := await agent.new_session()).prompt("go")
        git("symbolic-ref", "HEAD", "refs/heads/other")
        await (await agent.open_session(session.id)).prompt("go")
    first, second = model.requests
    told = [f"began on {day}, on git branch fix/köln." for day in days | {date.today()}]
    assert any(words in first.system for words in told)
    assert (second.system, second.tools) == (first.system, first.tools)
