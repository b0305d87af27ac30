"""A v2 client beside a program's own handles, and with a program's own methods and agent."""

import errno
import socket
import time
from functools import partial

import anyio
import pytest
from anyio.abc import SocketStream

import nod
import nod.acp
from nod.base.notifier import Notifier
from nod.record.files import FileLog
from nod.testing import connect
from nod.testing.client_v2 import RecordingClientV2
from nod_protocol.acp import v2
from nod_protocol.acp.steering import AgentExtension, SteeringResponse
from nod_protocol.record import UserMessage
from tests.support.client import PATIENCE
from tests.support.models import FunctionModel, facts
from tests.support.world import call


class Undecided(RecordingClientV2):
    def __init__(self):
        super().__init__()
        self.changes, self.asked, self.withdrawn = Notifier(), anyio.Event(), anyio.Event()

    @property
    def states(self):
        states = (each for each in self.updates if each.session_update == "state_update")
        return [getattr(each, "stop_reason", None) or each.state for each in states]

    async def session_update(self, params):
        await super().session_update(params)
        self.changes.notify()

    async def request_permission(self, params):
        self.asked.set()
        try:
            await anyio.sleep_forever()
        finally:
            self.withdrawn.set()


def resume(session):
    return v2.ResumeSessionRequest(session_id=session.id, cwd=str(session.cwd))


def prompt(session_id, text="Go"):
    return v2.PromptRequest(session_id=session_id, prompt=[v2.TextContent(text=text)])


async def test_the_work_of_another_handle_is_shown_and_its_answer_withdraws_the_question(world):
    client = Undecided()

    async def allow(request):
        await client.asked.wait()
        return nod.Approval(decision="allow")

    steps = call("bash", command="touch x"), "Done."
    async with world.agent(*steps) as agent, connect(agent, client) as editor:
        session = await agent.new_session(on_permission=allow)
        await editor.resume_session(resume(session))
        await session.prompt("Go")
        await client.withdrawn.wait()
        session.set_mode("code")
        await client.changes.until(lambda: isinstance(client.updates[-1], v2.ConfigOptionUpdate))
    assert client.states == ["idle", "running", "requires_action", "running", "end_turn"]
    assert client.text == "Done."
    assert "code" in [each.current_value for each in client.updates[-1].config_options]


async def test_a_turn_goes_on_without_its_connection_and_a_retry_elsewhere_adds_nothing(world):
    steps = call("bash", command="touch x"), "Done."
    first, second = Undecided(), RecordingClientV2("allow_once")
    async with world.agent(*steps) as agent:
        session = await agent.new_session()
        keyed = prompt(session.id).model_copy(update={"idempotency_key": "k"})
        async with session.subscribe() as events:
            async with connect(agent, first) as editor:
                await editor.resume_session(resume(session))
                accepted = await editor.prompt(keyed)
                await first.asked.wait()
            async with connect(agent, second) as editor:
                await editor.resume_session(resume(session))
                assert await editor.prompt(keyed) == accepted
                async for event in events:
                    if getattr(event, "kind", None) == "turn/end":
                        break
        assert event.data.stop_reason == "end_turn"
        assert [each.key for each in facts(session, UserMessage) if each.source == "user"] == ["k"]


async def test_a_resume_without_replay_gives_only_what_is_at_work(world):
    job = call("bash", command="sleep 600", run_in_background=True)
    helper, touch = (
        call("subagent", prompt="Help", description="d"),
        call("bash", command="touch x"),
    )
    model = world.script(job, helper, children={"Help": [touch]})
    asked, client = anyio.Event(), Undecided()

    async def allow_the_job(request):
        if "touch" in request.access.command:
            asked.set()
            await anyio.sleep_forever()
        return nod.Approval(decision="allow")

    async with world.agent(model=model) as agent, connect(agent, client) as editor:
        session = await agent.new_session(on_permission=allow_the_job)
        session.enqueue("Go")
        await asked.wait()
        await editor.resume_session(resume(session))
        await client.asked.wait()
    calls = [each.name for each in client.updates if getattr(each, "status", "") == "pending"]
    assert sorted(calls) == ["bash", "subagent"]
    assert not any(isinstance(each, v2.UserMessage | v2.SessionMessage) for each in client.updates)
    [terminal] = [each for each in client.updates if isinstance(each, v2.TerminalUpdate)]
    root = [each for each in client.updates if getattr(each, "background", None)][-1]
    assert root.background == [v2.BackgroundTerminal(terminal_id=terminal.terminal_id)]


async def test_a_turn_whose_end_cannot_be_recorded_still_goes_idle(world, monkeypatch):
    def full(self, line):
        raise OSError(errno.ENOSPC, "No space left on device")

    def fill_the_disk(request):
        monkeypatch.setattr(FileLog, "append", full)
        return "Done."

    async with (
        world.agent(model=FunctionModel(fill_the_disk)) as agent,
        connect(agent, RecordingClientV2()) as editor,
    ):
        new = await editor.new_session(v2.NewSessionRequest(cwd=str(world.workspace)))
        end = await editor.run(prompt(new.session_id))
        monkeypatch.undo()
    assert (end.stop_reason, end.error.data) == ("error", {"code": "RECORD_FAILED"})


async def test_so_does_that_of_another_handle_and_it_is_told_once(world, monkeypatch):
    def full(self, line):
        raise OSError(errno.ENOSPC, "No space left on device")

    def fill_the_disk_once(request):
        if "error" not in client.states:
            monkeypatch.setattr(FileLog, "append", full)
        return "Done."

    model, client = FunctionModel(fill_the_disk_once), Undecided()
    async with world.agent(model=model) as agent, connect(agent, client) as editor:
        session = await agent.new_session()
        await editor.resume_session(resume(session))
        session.enqueue("Go")
        with anyio.fail_after(PATIENCE):
            await client.changes.until(lambda: "error" in client.states)
        assert "No space" in client.updates[-1].error.message
        monkeypatch.undo()
        await editor.run(prompt(session.id))
    assert client.states == ["idle", "running", "error", "running", "end_turn"]


async def test_a_client_that_joins_during_a_question_is_told_of_no_running(world):
    first, second = Undecided(), Undecided()
    async with (
        world.agent(call("bash", command="touch x")) as agent,
        connect(agent, second) as editor,
    ):
        session = await agent.new_session(on_permission=first.request_permission)
        session.enqueue("Go")
        await first.asked.wait()
        await editor.resume_session(resume(session))
        await second.asked.wait()
        assert set(second.states) == {"requires_action"}


async def test_a_waiting_session_that_is_closed_elsewhere_has_an_unknown_state(world):
    client, defer = Undecided(), nod.Approval(decision="defer")
    async with (
        world.agent(call("bash", command="touch x")) as agent,
        connect(agent, client) as editor,
    ):
        session = await agent.new_session(on_permission=lambda request: defer)
        await session.prompt("Go")
        await editor.resume_session(resume(session))
        await session.close()
        with anyio.fail_after(PATIENCE):
            await client.changes.until(lambda: client.states == ["requires_action", "unknown"])


async def test_an_undo_may_follow_idle_at_once_though_the_disk_is_slow(world, monkeypatch):
    monkeypatch.setattr(FileLog, "sync", lambda self: time.sleep(0.2))
    async with world.agent("Hi") as agent, connect(agent, client := Undecided()) as editor:
        session = await agent.new_session()
        await editor.resume_session(resume(session))
        session.enqueue("Go")
        await client.changes.until(lambda: "end_turn" in client.states)
        await editor.run(prompt(session.id, "/undo"))
        assert session.turns == []


async def test_sends_that_race_keep_their_order_and_start_one_turn(world):
    sent, all_sent = {}, anyio.Event()

    async def reply(request):
        await all_sent.wait()
        return "Done."

    async def send(name, key):
        sent[name] = await session.send(key, key=key)

    async with world.agent(model=FunctionModel(reply)) as agent:
        session = await agent.new_session()
        async with anyio.create_task_group() as tasks:
            for name in ("a1", "a2", "b1", "b2"):
                tasks.start_soon(send, name, name[0])
        all_sent.set()
        assert (await sent["a1"].turn.result()).stop_reason == "end_turn"
    assert sent["a1"].seq == sent["a2"].seq < sent["b1"].seq == sent["b2"].seq
    assert [name for name, each in sent.items() if each.turn] == ["a1"]


async def test_an_extension_is_advertised_and_reaches_the_session(world):
    class Nudge(AgentExtension[nod.Session]):
        async def steer(self, params):
            session = await self.connection.session(params.session_id)
            return SteeringResponse(outcome="injected" if session.steer("Hi") else "failed")

    async with (
        world.agent("Hi") as agent,
        connect(agent, RecordingClientV2(), extensions=[Nudge()]) as editor,
    ):
        new = await editor.new_session(v2.NewSessionRequest(cwd=str(world.workspace)))
        answer = await editor.channel.request("_session/steering", prompt(new.session_id))
    assert answer == {"outcome": "failed"}
    assert editor.initialized.capabilities.meta == {"_session/steering": True}


async def test_an_agent_of_one_s_own_may_speak_version_2():
    class Bare(v2.BaseAgent):
        new_session = resume_session = list_sessions = close_session = prompt = cancel = None

        async def initialize(self, params):
            info = v2.Implementation(name="bare", version="1")
            return v2.InitializeResponse(protocol_version=2, info=info)

    near, far = [await SocketStream.from_socket(end) for end in socket.socketpair()]
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(partial(nod.acp.run_agent, lambda client: Bare(), far, version=2))
        async with near, nod.acp.connect(RecordingClientV2(), near, near) as agent:
            assert agent.initialized.info.name == "bare"
    with pytest.raises(ValueError, match="1 or 2"):
        await nod.acp.run_agent(Bare, version=3)
