import gc
import json
import os
import weakref

import anyio
import pytest

import nod
from nod.providers import ModelError
from nod.testing import ScriptedModel
from nod_protocol.record import ToolResult
from tests.support.client import choose
from tests.support.model_server import HttpError, ModelServer
from tests.support.models import FunctionModel, facts, in_order, text_of
from tests.support.world import call

WRITE = call("write", file_path="new.txt", content="hi")
SLEEP = call("bash", command="echo $$ > pid; exec sleep 60")


def delegate(prompt, tool="subagent"):
    return call(tool, prompt=prompt, description=f"{prompt} helper")


async def test_subagents_asked_together_run_at_once_on_fresh_context_and_their_tokens_add_up(world):
    arrived, all_here = [], anyio.Event()

    async def decide(request):
        first = request.messages[0]
        if first.source == "user":
            return "done" if len(request.messages) > 1 else list(map(delegate, "abc"))
        assert len(request.messages) == 1
        arrived.append(first)
        if len(arrived) == 3:
            all_here.set()
        await all_here.wait()
        return {"text": text_of(first).upper(), "usage": {"output_tokens": 7}}

    async with world.agent(model=(model := FunctionModel(decide))) as agent:
        result = await (session := await agent.new_session()).prompt("go")
        assert [each.id for each in (await agent.list_sessions()).sessions] == [session.id]
    assert [message.text for message in model.requests[-1].messages[2:]] == ["A", "B", "C"]
    assert result.usage.output_tokens == 21
    first = facts(session, ToolResult)[0]
    [start] = world.record(first.details["session_id"], "session/start")
    assert start["parent"] == {"session_id": session.id, "call_id": first.call_id}


async def test_a_child_that_fails_gives_an_error_with_its_partial_answer(world):
    partial = {"text": "Half of it.", "calls": [call("get_goal")]}
    model = in_order(delegate("a"), partial, ModelError("PROVIDER_ERROR", "Down."), "noted")
    async with world.agent(model=model) as agent:
        assert (await (session := await agent.new_session()).prompt("go")).text == "noted"
    [result] = facts(session, ToolResult)
    assert result.text.startswith(
        "TOOL_FAILED: The subagent did not finish (PROVIDER_ERROR: Down.)"
    )
    assert result.text.endswith("Half of it.")


async def test_agents_nest_three_deep(world):
    def decide(request):
        return delegate("deeper") if len(request.messages) == 1 else request.messages[-1].text

    async with world.agent(model=FunctionModel(decide)) as agent:
        result = await (await agent.new_session()).prompt("go")
    assert "nest at most 3 deep" in result.text
    assert len(list(world.home.glob("sessions/*/*.jsonl"))) == 4


async def test_a_child_never_holds_more_than_its_parent(world):
    model = in_order(delegate("a"), [WRITE, call("bash", command="true")], "tried", "done")
    async with world.agent(model=model, settings={"capabilities": {"commands": False}}) as agent:
        await (await agent.new_session()).prompt("go")
    assert [each.code for each in model.requests[2].messages[2:]] == [
        "PERMISSION_DENIED",
        "UNKNOWN_TOOL",
    ]


async def test_two_agents_cannot_silently_overwrite_each_other(world):
    path, read = world.write("f", "old"), call("read", file_path="f")
    mine, theirs = (call("write", file_path="f", content=text) for text in ("mine", "theirs"))
    model = in_order(read, delegate("a"), read, theirs, "changed it", mine, "done")
    async with world.agent(model=model, mode="code") as agent:
        await (session := await agent.new_session()).prompt("go")
    assert (path.read_text(), facts(session, ToolResult)[-1].code) == ("theirs", "TOOL_FAILED")


@pytest.mark.parametrize(("is_edited", "left"), [(True, "parent's"), (False, "fork's")])
async def test_a_fork_may_overwrite_only_what_its_own_history_shows(world, is_edited, left):
    path, read = world.write("f", "old"), call("read", file_path="f")
    edit = [call("write", file_path="f", content="parent's")] * is_edited
    overwrite = call("write", file_path="f", content="fork's")
    model = in_order(read, [*edit, delegate("a", "subagent_fork")], overwrite, "tried", "done")
    async with world.agent(model=model, mode="code") as agent:
        await (await agent.new_session()).prompt("go")
    assert path.read_text() == left


def test_children_without_a_description_are_told_apart_by_their_prompts(world):
    asks = [call("subagent", prompt="Mend\nthe docs"), call("subagent", prompt="Test " * 20)]
    world.script(asks, "ok", children={"Mend": [WRITE, "no"], "Test": [WRITE, "no"]})
    client = world.session()
    client.handlers["session/request_permission"] = choose("reject")
    client.prompt()
    titles = {each["toolCall"]["title"] for each in client.received("session/request_permission")}
    assert titles == {"Mend the docs: Write new.txt", f"{'Test ' * 7}Test…: Write new.txt"}


def test_a_plain_client_sees_progress_and_is_asked_in_the_child_s_name(world):
    world.script(delegate("docs"), "ok", children={"docs": [WRITE, "written"]})
    client = world.session()
    client.prompt()
    [asked] = client.received("session/request_permission")
    assert (asked["sessionId"], asked["toolCall"]["title"]) == (
        client.session,
        "docs helper: Write new.txt",
    )
    assert [(each["kind"], each["status"]) for each in client.calls()] == [
        ("think", "completed"),
        ("edit", "completed"),
    ]
    assert {params["sessionId"] for params in client.received("session/update")} == {client.session}
    progress = [each for each in client.updates("tool_call_update") if "status" not in each]
    assert "docs helper: Write new.txt" in json.dumps(progress)
    assert (client.text(), client.updates("subagent_update")) == ("ok", [])


def test_a_client_that_knows_subagents_gets_each_as_a_session(world):
    world.script(delegate("docs"), "ok", children={"docs": [WRITE, "written"]})
    client = world.session(subagents={})
    client.handlers["session/request_permission"] = choose("reject")
    client.prompt()
    running, idle = client.updates("subagent_update")
    assert (running["title"], running["state"]) == ("docs helper", {"state": "running"})
    assert idle["state"] == {"state": "idle", "stopReason": "end_turn"}
    child, sent = running["sessionId"], client.received("session/update")
    theirs = [each["update"] for each in sent if each["sessionId"] == child]
    assert [each["update"] for each in sent].index(running) < [
        each["sessionId"] for each in sent
    ].index(child)
    assert [each["content"]["text"] for each in theirs if "chunk" in each["sessionUpdate"]] == [
        "docs",
        "written",
    ]
    assert client.received("session/request_permission")[0]["sessionId"] == child


def test_a_replay_shows_that_client_each_child_as_it_was(world):
    def seen(client):
        sent = [(each["sessionId"], each["update"]) for each in client.received("session/update")]
        return [
            (id_, update["sessionUpdate"], update.get("status"), update.get("content"))
            for id_, update in sent
            if id_ != client.session and update.get("status") != "in_progress"
        ]

    children = {"outer": [delegate("inner"), "passed"], "inner": [WRITE, "written"]}
    world.script(delegate("outer"), "ok", children=children)
    live = world.session(subagents={})
    live.prompt()
    live.close()
    (later := world.connect(subagents={})).load(live.session)

    assert seen(later) == seen(live)
    assert len({id_ for id_, *_ in seen(later)}) == 2


@pytest.mark.parametrize("how", ["cancel", "close", "end of input"])
@pytest.mark.parametrize("through", ["subagent", "teammate", "workflow"])
def test_a_stop_reaches_every_descendant_and_its_commands(world, how, through):
    first = {
        "subagent": delegate("outer"),
        "teammate": call("spawn_teammate", name="ann", prompt="outer"),
        "workflow": call("workflow", script="await agent('outer')"),
    }
    inner = {"text": "So far.", "calls": [SLEEP]}
    world.script(
        first[through], "waiting", children={"outer": [delegate("inner")], "inner": [inner]}
    )
    client = world.session()
    running = client.start_prompt()
    client.until(lambda message: message.get("method") == "session/request_permission")
    pid = int(world.wait_for(world.workspace / "pid"))
    if how == "end of input":
        client.close()
    elif how == "close":
        client.call("session/close", sessionId=client.session)
    else:
        client.cancel()
    assert client.finish(running)["stopReason"] == "cancelled"
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    records = [world.record(path.stem) for path in world.home.glob("sessions/*/*.jsonl")]
    assert [entries[-1]["data"] for entries in records] == [{"stop_reason": "cancelled"}] * 3
    assert "Its answer so far:\\nSo far." in json.dumps(records)
    assert {each["status"] for each in client.calls()} <= {"completed", "failed"}


async def test_a_fork_keeps_its_own_task_through_a_summary_and_its_call_ids_stay_unique(world):
    looks, too_long = [call("get_goal")] * 10, ModelError("CONTEXT_LENGTH", "Too long.")
    model = in_order(
        *looks, delegate("count", "subagent_fork"), *looks, too_long, too_long, "10", "ok"
    )
    async with world.agent(model=model) as agent:
        await (await agent.new_session()).prompt("Deploy")
    assert "began with:\ncount" in text_of(model.requests[-2].messages[0])


async def test_a_question_is_not_kept_waiting_by_a_sibling_that_streams(world):
    class TalksUntilAsked(ScriptedModel):
        async def reply(self, request, show):
            while text_of(request.messages[0]) == "talk" and not asked:
                await show(nod.TextDelta("word "))
            return await super().reply(request, show)

    async def reject(request):
        asked.append(request.tool)

    asked, children = [], {"talk": [""], "write": [{"calls": [WRITE]}, "no"]}
    model = TalksUntilAsked([{"calls": [delegate("talk"), delegate("write")]}, "ok"], children)
    async with world.agent(model=model, on_permission=reject) as agent:
        async for _ in (await agent.new_session()).stream("go"):
            await anyio.sleep(0.001)  # A reader that is slower than the stream.
    assert asked == ["write"]


async def test_finished_children_hold_no_memory_and_no_files(world):
    class Tracks(nod.Watcher):
        async def on_session_closing(self, fact, session):
            closed.append(weakref.ref(session))

    closed = []
    model = in_order([delegate("a")] * 5, *"12345", "ok")
    async with world.agent(model=model, watchers=[Tracks()]) as agent:
        gc.disable()  # They must not wait for the collector, which runs seldom.
        try:
            await (await agent.new_session()).prompt("go")
            assert [child() for child in closed] == [None] * 5
        finally:
            gc.enable()
        for path in world.home.glob("sessions/*/*.jsonl"):
            if world.record(path.stem)[0]["data"].get("parent"):
                await (await agent.open_session(path.stem)).close()  # Its lock is free.


def test_after_a_kill_the_child_s_record_is_repaired_with_its_parent_s(world):
    world.script(delegate("nap"), children={"nap": [SLEEP]})
    client = world.session()
    client.start_prompt()
    client.until(lambda message: message.get("method") == "session/request_permission")
    world.wait_for(world.workspace / "pid")
    client.process.kill()
    client.process.wait()
    world.connect().load(client.session)
    [end] = world.record(client.session, "child/end")
    assert end["stop_reason"] == "interrupted"
    assert world.results(end["session_id"])[0]["code"] == "TOOL_OUTCOME_UNKNOWN"


def test_after_a_kill_the_tokens_of_running_descendants_are_counted_once(world):
    def costing(step, tokens):
        return {"calls": [step], "usage": {"prompt_tokens": tokens}}

    steps = costing(delegate("outer"), 1), costing(delegate("inner"), 20), costing(SLEEP, 300)
    with ModelServer(*steps).serving(world):
        client = world.session()
        client.start_prompt()
        client.until(lambda message: message.get("method") == "session/request_permission")
        client.process.kill()
        client.process.wait()
        for _ in range(2):
            (later := world.connect()).load(client.session)
            later.close()

    spent = world.record(client.session, "usage/side")
    assert [each["usage"]["input_tokens"] for each in spent] == [320]


async def test_a_child_need_not_learn_what_a_refusal_taught_its_parent(world):
    @nod.tool
    def label(names: set[str]) -> None:
        """Its schema has a keyword that a plain one lacks."""

    refusal = HttpError(400, "Invalid schema for function 'label'")
    with ModelServer(refusal, delegate("docs"), "found", "ok").serving(world) as server:
        async with world.agent(tools=[label]) as agent:
            await (await agent.new_session()).prompt("go")

    assert [b'"uniqueItems"' in each.raw for each in server.requests] == [True, False, False, False]
    assert all(b'"label"' in each.raw for each in server.requests)
