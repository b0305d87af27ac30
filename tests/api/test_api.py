"""The public Python API, used as a host program would."""

import asyncio
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from datetime import date

import anyio
import pytest
from pydantic import BaseModel

import nod
import nod.acp
import nod.testing
from nod.testing import RecordingClient, ScriptedModel, call, connect
from nod_protocol.acp import v1
from tests.support.models import FunctionModel, in_order, text_of


class City(BaseModel):
    name: str
    people: int


@pytest.mark.parametrize("package", [nod, nod.acp, nod.testing])
def test_every_public_name_can_be_imported(package):
    assert all(getattr(package, name) for name in package.__all__)
    assert not hasattr(package, "made_up")


def test_ask_blocks_and_leaves_no_trace(world, capfd):
    before = os.getcwd(), dict(os.environ), signal.getsignal(signal.SIGINT)
    world.settings(this_file="is broken")
    model = ScriptedModel([call("bash", command="touch ran"), "Denied."])
    result = nod.ask("go", workspace=world.workspace, model=model, home=None)
    assert (result.text, result.stop_reason) == ("Denied.", "end_turn")
    assert (os.getcwd(), dict(os.environ), signal.getsignal(signal.SIGINT)) == before
    assert [path.name for path in world.root.rglob("*") if path.is_file()] == ["settings.json"]
    assert capfd.readouterr() == ("", "")


def test_ask_saves_a_session_only_if_it_had_a_turn(world):
    with pytest.raises(nod.TurnError, match="NO_CREDENTIALS"):
        nod.ask("go", workspace=world.workspace, home=world.home)
    result = nod.ask("go", workspace=world.workspace, home=world.home, model=ScriptedModel(["Hi"]))
    assert [path.stem for path in world.home.glob("sessions/*/*")] == [result.session_id]


async def test_ask_works_where_an_event_loop_is_running():
    assert nod.ask("go", model=ScriptedModel(["Hi"]), home=None).text == "Hi"


def test_structured_output_is_corrected_until_it_fits():
    model = in_order(
        "Oslo, I think", '{"name": "Oslo"}', '```json\n{"name": "Oslo", "people": 7}\n```'
    )
    assert nod.ask("City?", model=model, output=City, home=None).output == City(
        name="Oslo", people=7
    )
    assert '"people"' in text_of(model.requests[0].messages[-1])
    assert "people: Field required" in text_of(model.requests[-1].messages[-1])


async def test_output_that_never_fits_fails_that_turn_only():
    async with nod.Agent(model=ScriptedModel([*"abc", "plain"]), home=None) as agent:
        session = await agent.new_session()
        with pytest.raises(nod.TurnError, match="INVALID_ANSWER"):
            await session.prompt("City?", output=City)
        result = await session.prompt("Anything")
    with pytest.raises(nod.NodError, match="no `output` type"):
        _ = result.output


async def test_a_function_tool_gets_typed_arguments_and_stays_a_function():
    @dataclass
    class Stay:
        start: date
        nights: int = 1

    @nod.tool
    async def book(stay: Stay, context: nod.Call, guests: int = 2) -> City:
        """Book a room."""
        await context.show("Booking")
        return City(name=stay.start.strftime("%B"), people=guests)

    @nod.tool(name="add")
    def plus(json: int, copy: int) -> int:
        return json + copy

    program = "(await book(stay={'start': '2027-05-01'}))['people'] + await add(json=1, copy=2)"
    model = in_order(
        call("book", stay={"start": "2027-05-01"}), call("run_code", code=program), "ok"
    )
    async with nod.Agent(model=model, tools=[book, plus], home=None) as agent:
        events = [event async for event in (await agent.new_session()).stream("go")]
    [offer] = [tool for tool in model.requests[0].tools if tool.name == "book"]
    assert (offer.description, list(offer.parameters["properties"])) == (
        "Book a room.",
        ["stay", "guests"],
    )
    results = [message.text for message in model.requests[-1].messages[2::2]]
    assert results == ['{"name":"May","people":2}', "5"]
    assert next(event.text for event in events if isinstance(event, nod.CallOutput)) == "Booking"
    assert plus(2, 3) == 5


def test_mistakes_in_the_host_program_are_named():
    class Guard(nod.Watcher):
        async def on_tool_befor(self, fact, session):
            return fact

    with pytest.raises(TypeError, match="no option 'tool'. Did you mean 'tools'"):
        nod.Agent(tool=[])
    with pytest.raises(TypeError, match="parameter x of the tool same needs a name and a type"):
        nod.tool(name="same")(lambda x: x)
    with pytest.raises(TypeError, match="Providers refuse the name 'my tool'"):
        nod.tool(name="my tool")(lambda: 1)
    with pytest.raises(TypeError, match="Guard.on_tool_befor is not a fact"):
        nod.Agent(watchers=[Guard()])
    with pytest.raises(TypeError, match="list of folders"):
        nod.Agent(directories="/tmp")
    with pytest.raises(TypeError, match="must be a nod.StdioServer"):
        nod.Agent(mcp_servers={"a": {"command": "x"}})
    with pytest.raises(TypeError, match="@nod.tool"):
        nod.Agent(tools=[len])
    with pytest.raises(nod.NodError, match="async with"):
        anyio.run(nod.Agent(home=None).new_session)


async def test_the_host_s_own_exception_comes_out_as_it_is_and_the_turn_is_stopped(world):
    async def host():
        async with world.agent(model=FunctionModel(lambda _: anyio.sleep_forever())) as agent:
            sessions.append(session := await agent.new_session())
            turns.append(session.stream("go"))
            await anyio.wait_all_tasks_blocked()
            raise KeyError("mine")

    sessions, turns = [], []
    with pytest.raises(KeyError, match="mine"):
        await host()
    assert world.record(sessions[0].id)[-1]["data"] == {"stop_reason": "cancelled"}


async def test_a_timeout_around_a_prompt_cancels_the_turn():
    model = in_order({"text": "Half", "then": anyio.sleep_forever}, "whole")
    async with nod.Agent(model=model, home=None) as agent:
        session = await agent.new_session()
        with anyio.move_on_after(0.05):
            await session.prompt("go")
        assert (await session.prompt("again")).text == "whole"


async def test_many_agents_and_sessions_run_at_once(world):
    everyone, arrived, answers = anyio.Event(), [], {}

    async def echo(request):
        arrived.append(1)
        if len(arrived) == 30:
            everyone.set()
        await everyone.wait()
        return text_of(request.messages[0])

    async def talk(agent, text):
        answers[text] = (await (await agent.new_session()).prompt(text)).text

    async def host(name):
        async with (
            world.agent(model=FunctionModel(echo)) as agent,
            anyio.create_task_group() as tasks,
        ):
            for n in range(10):
                tasks.start_soon(talk, agent, f"{name}{n}")

    async with anyio.create_task_group() as tasks:
        for name in "abc":
            tasks.start_soon(host, name)
    assert (len(answers), list(answers)) == (30, list(answers.values()))


async def test_the_in_process_client_speaks_the_real_protocol(world):
    agent = world.agent(call("write", file_path="a", content="b"), "Written.")
    client = RecordingClient(answer="allow_once")
    async with connect(agent, client) as remote:
        session = await remote.new_session(
            v1.NewSessionRequest(cwd=str(world.workspace), mcp_servers=[])
        )
        await remote.prompt(
            v1.PromptRequest(session_id=session.session_id, prompt=[v1.TextContent(text="go")])
        )
    assert (client.text, len(client.permission_requests)) == ("Written.", 1)
    assert ((world.workspace / "a").read_text(), agent.is_open) == ("b", False)


OWN_AGENT = """
import sys, anyio, nod.acp
from nod_protocol.acp import v1

class Echo(v1.BaseAgent):
    def __init__(self, client):
        self.client = client
    async def initialize(self, params):
        return v1.InitializeResponse(protocol_version=1)
    async def new_session(self, params):
        return v1.NewSessionResponse(session_id="s")
    async def prompt(self, params):
        loaded = [name for name in sys.modules if name.startswith(("nod.engine", "nod.record"))]
        said = v1.TextContent(text=f"{params.prompt[0].text} {loaded}")
        chunk = v1.AgentMessageChunk(content=said)
        await self.client.session_update(v1.SessionNotification(session_id="s", update=chunk))
        return v1.PromptResponse(stop_reason="end_turn")
    async def cancel(self, params):
        pass

anyio.run(nod.acp.run_agent, Echo)
"""


def test_an_agent_of_one_s_own_loads_none_of_the_engine(world):
    client = world.spawn("-c", OWN_AGENT, command=[sys.executable])
    client.initialize()
    client.new()
    assert (client.prompt("hello"), client.text(), client.close()) == ("end_turn", "hello []", 0)


def test_importing_nod_loads_nothing():
    code = "import sys, nod, nod.acp; print({'pydantic', 'anyio', 'httpx'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


async def test_an_empty_reply_is_never_read_as_the_turn_before_s_output():
    model = ScriptedModel(['{"name": "Oslo", "people": 7}', "", "", ""])
    async with nod.Agent(model=model, home=None) as agent:
        await (session := await agent.new_session()).prompt("One", output=City)
        with pytest.raises(nod.TurnError, match="INVALID_ANSWER"):
            await session.prompt("Another", output=City)


async def test_closing_a_session_from_its_own_turn_is_refused_and_does_not_hang():
    @nod.tool
    async def leave() -> None:
        await session.close()

    async with nod.Agent(
        model=(model := in_order(call("leave"), "ok")), tools=[leave], home=None
    ) as agent:
        await (session := await agent.new_session()).prompt("go")
    assert "cannot be closed from inside" in model.requests[-1].messages[-1].text


@pytest.mark.parametrize("method", ["on_entry", "on_session_closing"])
@pytest.mark.parametrize("how", ["close", "close in a task", "reopen", "delete"])
async def test_a_watcher_that_would_wait_for_its_own_session_s_close_is_refused(world, method, how):
    refused = anyio.Event()
    ways = {
        "close": lambda: session.close(),
        "close in a task": lambda: asyncio.gather(session.close()),
        "reopen": lambda: agent.open_session(session.id),
        "delete": lambda: agent.delete_session(session.id),
    }

    async def leave(self, fact, context):
        with pytest.raises(nod.SessionBusy):
            await ways[how]()
        refused.set()

    class Leaves(nod.Watcher):
        pass

    setattr(Leaves, method, leave)
    async with world.agent(watchers=[Leaves()]) as agent:
        session = await agent.new_session()
        await anyio.wait_all_tasks_blocked()
        await session.close()
    assert refused.is_set()


async def test_a_watcher_may_leave_the_close_to_a_task_that_it_does_not_wait_for(world):
    class Leaves(nod.Watcher):
        async def on_entry(self, entry, context):
            if entry.kind == "session/mode":
                tasks.start_soon(session.close)

    async with world.agent(watchers=[Leaves()]) as agent:
        async with anyio.create_task_group() as tasks:
            (session := await agent.new_session()).set_mode("code")
            await anyio.wait_all_tasks_blocked()
        with pytest.raises(nod.SessionNotFound, match="closed"):
            await session.prompt("go")


async def test_deleting_a_session_waits_for_a_close_that_has_begun(world):
    class Lingers(nod.Watcher):
        async def on_session_closing(self, fact, session):
            closing.set()
            await anyio.wait_all_tasks_blocked()

    closing = anyio.Event()
    async with world.agent(watchers=[Lingers()]) as agent, anyio.create_task_group() as tasks:
        session = await agent.new_session()
        tasks.start_soon(session.close)
        await closing.wait()
        await agent.delete_session(session.id)
        assert not (await agent.list_sessions()).sessions
