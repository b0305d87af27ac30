"""Tools, watchers, model, settings and `deps` of one session, as a web service gives them."""

import subprocess
import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path

import anyio
import pytest

import nod
from tests.support.model_server import ModelServer
from tests.support.models import FunctionModel, in_order
from tests.support.world import call

pytestmark = pytest.mark.anyio


@nod.tool
def whose(call: nod.Call[str]) -> str:
    """Who is asking."""
    return f"{len(call.deps)} letters" if call.deps else "nobody"


@nod.tool
def extra() -> str:
    """One more."""
    return "extra"


@dataclass
class Heard(nod.Watcher):
    deps: list = field(default_factory=list)

    async def on_turn_stopping(self, fact, session):
        self.deps.append(session.deps)


def calling(tool, hold=None):
    """A model that calls `tool` at each prompt, and repeats the result."""

    async def decide(request):
        if hold:
            await hold.wait()
        last = request.messages[-1]
        return last.text if hasattr(last, "call_id") else call(tool)

    return FunctionModel(decide)


def offered(request):
    return {tool.name for tool in request.tools}


async def test_each_session_has_its_own_beside_the_agents(world):
    shared, own, heard = calling("whose"), calling("whose"), Heard()
    async with world.agent(model=shared, tools=[whose], deps="abc") as agent:
        mine = await agent.new_session(model=own, tools=[extra], watchers=[heard], deps="alice")
        other = await agent.new_session()
        assert (await mine.prompt("Who?")).text == "5 letters"
        assert (await other.prompt("Who?")).text == "3 letters"
    assert offered(own.requests[0]) - offered(shared.requests[0]) == {"extra"}
    assert heard.deps == ["alice"]


async def test_children_and_forks_get_them_and_deps_are_in_no_file(world):
    steps = call("subagent", prompt="Who?"), call("whose"), "Child", "Root", call("whose"), "Fork"
    model, heard = in_order(*steps), Heard()
    async with world.agent() as agent:
        session = await agent.new_session(
            model=model, tools=[whose], watchers=[heard], deps="zebra"
        )
        await session.prompt("Go")
        await (await session.fork()).prompt("Again")
    assert [model.requests[at].messages[-1].text for at in (2, 5)] == ["5 letters"] * 2
    assert heard.deps == ["zebra"] * 3
    files = [each for each in world.home.rglob("*") if each.is_file()]
    assert files
    assert [each for each in files if b"zebra" in each.read_bytes()] == []


async def test_settings_lie_over_the_agents_and_deny_rules_add_up(world):
    theirs = {"permissions": {"deny": ["whose"]}, "instructions": "Agent's"}
    own = {"permissions": {"deny": ["extra"]}, "instructions": "Session's"}
    model = in_order([call("whose"), call("extra")], "Done", call("extra"), "Done")
    async with world.agent(model=model, tools=[whose, extra], settings=theirs) as agent:
        first = await (await agent.new_session(settings=own)).prompt("Go")
        second = await (await agent.new_session()).prompt("Go")
    assert [bool(each.code) for each in first.calls + second.calls] == [True, True, False]
    assert ["Session's" in model.requests[at].system for at in (0, 2)] == [True, False]


async def test_a_busy_session_opens_and_each_turn_runs_with_its_own_handles(world):
    model = calling("whose", hold := anyio.Event())
    async with world.agent(model=model, tools=[whose]) as agent:
        first = await agent.new_session(deps="a", system_prompt="Kept")
        running = first.enqueue("One")
        while not model.requests:
            await anyio.lowlevel.checkpoint()
        second = await agent.open_session(first.id, deps="bb", tools=[extra])
        history = [each.kind async for each in second.history()]
        assert "user/message" in history
        assert "turn/end" not in history
        turns = [running, second.enqueue("Two"), first.enqueue("Three")]
        hold.set()
        texts = [(await turn.result()).text for turn in turns]
    assert texts == ["1 letters", "2 letters", "1 letters"]
    assert ["extra" in offered(each) for each in model.requests[::2]] == [False, True, False]
    assert all("Kept" in each.system for each in model.requests)


async def test_a_handle_that_brings_nothing_takes_what_the_open_session_has(world):
    async with world.agent(model=calling("whose")) as agent:
        first = await agent.new_session(tools=[whose], deps="abc")
        for options in ({}, {"system_prompt": "Be brief."}):
            second = await agent.open_session(first.id, **options)
            assert (await second.prompt("Who?")).text == "3 letters"
        await first.close()
        later = await agent.open_session(first.id, tools=[whose])
        assert (await later.prompt("Who?")).text == "nobody"


async def test_what_staff_bring_reaches_no_other_handle(world):
    model = calling("whose")
    async with world.agent(model=model, tools=[whose]) as agent:
        own = await agent.new_session(deps="a")
        await (await agent.open_session(own.id, tools=[extra], deps="staff")).prompt("Who?")
        for options, text in [({"deps": "bb"}, "2 letters"), ({}, "1 letters")]:
            assert (await (await agent.open_session(own.id, **options)).prompt("Who?")).text == text
        assert (await (await agent.open_session(own.id, tools=[])).prompt("Who?")).text == "nobody"
    assert ["extra" in offered(each) for each in model.requests[::2]] == [True, False, False, False]


async def test_a_thread_that_outlasts_its_turn_keeps_its_deps(world):
    began, go_on, ended, seen = threading.Event(), threading.Event(), threading.Event(), []

    @nod.tool
    def slow(call: nod.Call[str]) -> None:
        began.set()
        go_on.wait()
        seen.append(call.deps)
        ended.set()

    async with world.agent(call("slow"), "Done", tools=[slow]) as agent:
        first = await agent.new_session(deps="first")
        first.enqueue("One")
        await anyio.to_thread.run_sync(began.wait)
        first.cancel()
        await (await agent.open_session(first.id, deps="second")).prompt("Two")
        go_on.set()
        await anyio.to_thread.run_sync(ended.wait)
    assert seen == ["first"]


async def test_watchers_still_have_deps_when_the_last_handle_has_left(world):
    seen = []

    class Audit(nod.Watcher):
        async def on_session_closing(self, fact, session):
            seen.append(session.deps)

    async with world.agent("Done", watchers=[Audit()]) as agent:
        session = await agent.new_session(deps="database")
        await session.prompt("Go")
        await session.detach()
    assert seen == ["database"]


async def test_a_chosen_model_outlasts_the_rebuild_for_a_handles_turn(world):
    with ModelServer("Done").serving(world) as server:
        async with world.agent(model="custom/first") as agent:
            own = await agent.new_session()
            await agent.open_session(own.id, tools=[extra])
            own.set_model("custom/chosen")
            await own.prompt("Go")
    assert server.requests[0].body["model"] == "chosen"


async def test_the_same_options_leave_jobs_running_and_an_equal_watcher_is_another(world):
    steps = call("bash", command="sleep 600", run_in_background=True), "Begun", "Done"
    async with world.agent(*steps, on_permission=lambda _: nod.Approval(decision="allow")) as agent:
        options = {"tools": [whose], "settings": {"limits": {"steps": 9}}}
        first = await agent.new_session(**options)
        await first.prompt("Go")
        second = await agent.open_session(first.id, **options, deps="new")
        assert [job.running for job in second.jobs] == [True]
        old, new = Heard(), Heard()
        await agent.open_session(first.id, watchers=[old])
        await (await agent.open_session(first.id, **options, watchers=[new], deps="new")).prompt(
            "Go"
        )
    assert (old.deps, new.deps) == ([], ["new"])


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"settings": {"limits": {"steps": "many"}}}, nod.SettingsError, "limits.steps"),
        ({"tools": [len]}, TypeError, "@nod.tool"),
        ({"model": 4}, TypeError, "provider/id"),
        ({"dep": 1}, TypeError, "'deps'"),
    ],
)
async def test_a_bad_option_is_named_and_changes_nothing(world, options, error, cause):
    async with world.agent("Fine") as agent:
        with pytest.raises(error, match=cause):
            await agent.new_session(**options)
        assert (await agent.list_sessions()).sessions == []
        session = await agent.new_session()
        with pytest.raises(error, match=cause):
            await agent.open_session(session.id, **options)
        assert (await session.prompt("Go")).text == "Fine"


def test_no_request_holds_another_users_words(world):
    command = [sys.executable, "-m", "tests.api.many_users", "10", "5"]
    root = Path(__file__).parents[2]
    done = subprocess.run(command, cwd=root, env=world.env, capture_output=True, text=True)
    assert (done.stderr, done.stdout.splitlines()[-1]) == ("", "50 sessions, 170 requests, 0 mixed")
