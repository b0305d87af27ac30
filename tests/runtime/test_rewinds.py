"""What a rewind and a fork do to the conversation."""

import asyncio
from dataclasses import dataclass
from itertools import count

import anyio
import pytest

import nod
from nod_protocol.record import AssistantMessage, ToolResult, UserMessage
from tests.support.models import FunctionModel, codes, facts, text_of
from tests.support.stores import WatchedStore, full_disk
from tests.support.workspaces import directed, state_of, write
from tests.support.world import call

pytestmark = pytest.mark.anyio


def sent(model):
    return [text_of(each) for each in model.requests[-1].messages]


def last_result(session):
    return facts(session, ToolResult)[-1].text


@pytest.mark.parametrize("is_reopened", [False, True])
async def test_the_model_gets_the_request_that_it_would_have_got_then(world, is_reopened):
    world.write("a", "text")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, prompt="one")
        goal = call("create_goal", objective="Win", max_goal_rounds=1)
        first = len(model.requests)
        await model.turn(session, call("read", file_path="a"), goal, prompt="two")
        await model.turn(session, prompt="/compact")
        assert [each.prompt for each in session.turns] == ["one", "two", "/compact"]
        assert (await session.rewind(2)).prompt == "two"
        if is_reopened:
            await session.close()
            session = await agent.open_session(session.id)
        again = len(model.requests)
        await model.turn(session, call("get_goal"), write("a", "unread"), prompt="two")
        assert model.requests[again].messages == model.requests[first].messages
        goal, refused = facts(session, ToolResult)[-2:]
        assert "Win" not in goal.text
        assert "you have not read it" in refused.text
        assert [each.number for each in session.turns] == [1, 4]


async def test_choices_spending_and_ids_go_on(world):
    reply = {"calls": [{**call("get_goal"), "id": "c1"}], "usage": {"input_tokens": 10**6}}
    async with directed(world, settings={"limits": {"window": 10**7}}) as (agent, model):
        model.price = nod.Price(input=2, output=0)
        session = await agent.new_session()
        await model.turn(session, reply, prompt="first words")
        session.set_mode("code")
        session.set_planning(True)
        await session.rewind(1)
        await model.turn(session, reply, prompt="second words")
        await session.close()
        session = await agent.open_session(session.id)
        assert (session.mode, session.planning, session.cost) == ("code", True, 4)
        assert len({each.call_id for each in facts(session, ToolResult)}) == 2
        [listed] = (await agent.list_sessions()).sessions
        assert (listed.title, listed.cost) == ("second words", 4)


async def test_a_programs_own_fold_skips_it_too(world):
    @dataclass
    class Prompts:
        count: int = 0

        def apply(self, entry):
            self.count += isinstance(entry.data, UserMessage)

    @nod.tool
    async def count(call: nod.Call) -> int:
        """Count."""
        return call.session.fold(Prompts).count

    async with directed(world, tools=[count]) as (agent, model):
        session = await agent.new_session()
        for _ in range(3):
            await model.turn(session, call("count"))
        await session.rewind(2)
        await model.turn(session, call("count"))
        assert [each.text for each in facts(session, ToolResult)] == ["1", "2", "3", "2"]


async def test_rewinds_are_undone_one_by_one_until_the_next_turn(world):
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        for name in "abc":
            await model.turn(session, write(name, "x"), prompt=name)
        for command, names in zip(
            ["undo", "undo", "redo", "undo", "redo", "redo", "undo"],
            ["ab", "a", "ab", "a", "ab", "abc", "ab"],
            strict=True,
        ):
            await session.commands[command].run("")
            assert (
                [each.prompt for each in session.turns]
                == sorted(state_of(world.workspace))
                == [*names]
            )
        await model.turn(session)
        with pytest.raises(nod.RewindRefused, match="no rewind to undo"):
            await session.redo()


async def test_the_files_or_the_conversation_can_go_back_alone(world):
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, write("a", "x"), prompt="one")
        await model.turn(session, write("b", "x"), prompt="two")
        await session.commands["rewind"].run("2 --conversation")
        assert sorted(state_of(world.workspace)) == ["a", "b"]
        await session.commands["rewind"].run("--files 1")
        assert state_of(world.workspace) == {}
        await model.turn(session, prompt="three")
        assert sent(model)[0] == "one"
        assert sent(model)[-2:] == ["The user undid your changes from turn 1 on, in: a, b", "three"]


async def test_the_commands_list_the_turns_and_name_bad_input(world):
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        with pytest.raises(nod.NodError, match="no turn to undo"):
            await session.commands["undo"].run("")
        await model.turn(session, write("a", "x"), prompt="Make\n\x1b[2Ja")
        run = session.commands["rewind"].run
        assert (await run("")).startswith("- Turn 1: Make a (1 file)\n")
        for rest, cause in {"7": "no turn 7", "one": "number of a turn", "1 -f": "'-f'"}.items():
            with pytest.raises(nod.NodError, match=cause):
                await run(rest)
        assert await run("1") == "Went back to before turn 1.\nRemoved 1 file: a"


async def test_replay_and_the_session_tools_leave_it_out_with_its_children(world):
    async with directed(world) as (agent, model):
        session, other = await agent.new_session(), await agent.new_session()
        await model.turn(session, call("subagent", prompt="apple"), "apple", prompt="fruit")
        await model.turn(session, call("subagent", prompt="zebra"), "zebra", prompt="zebra")
        seq = next(it.seq for it in session.entries if "zebra" in str(it.data))
        await model.turn(other, call("session_search", query="zebra"))
        assert session.id in last_result(other)
        await session.rewind(2)
        await model.turn(session, call("subagent", prompt="pear"), "pear")
        replayed = str([event async for event in session.history()])
        assert "zebra" not in replayed
        assert replayed.count("text='pear'") == replayed.count("text='apple'") > 0
        await agent.delete_session(other.id)
        for reader in (await agent.new_session(), session):
            own = {"session_id": session.id}
            looks = [
                call("session_search", query="zebra"),
                call("session_event_search", query="zebra", kinds=["user/message"], **own),
                call("session_event_read", seq=seq, **own),
                call("session_event_read", seq=seq - 2, after=10, **own),
                call("session_event_trace", seq=seq - 2, **own),
            ]
            await model.turn(reader, looks)
            results = facts(reader, ToolResult)[-5:]
            assert [each.text for each in results if "zebra" in each.text] == []
            assert sum(each.code is not None for each in results) == 1
            await reader.rewind(reader.turns[-1].number)


async def test_a_teammate_goes_back_with_its_lead(world):
    heard, script = [], []

    def decide(request):
        if request.messages[0].source == "parent":
            heard.append([text_of(it) for it in request.messages if isinstance(it, UserMessage)])
            return "Noted."
        return script.pop() if script else "Done."

    async with world.agent(model=FunctionModel(decide)) as agent:
        session = await agent.new_session()

        async def tell(message):
            script.append(call("send_message", target="ann", message=message))
            await session.prompt("Go")
            return [text.split()[-1] for text in heard[-1]]

        script.append(call("spawn_teammate", name="ann", prompt="one"))
        await session.prompt("Go")
        assert await tell("two") == ["one", "two"]
        await session.rewind(2)
        assert await tell("three") == ["one", "three"]
        assert await tell("four") == ["one", "three", "four"]
        await session.rewind(4)
        assert await tell("five") == ["one", "three", "five"]


async def test_a_lead_hears_the_news_of_a_team_that_is_formed_again(world):
    script = []

    def decide(request):
        is_lead = request.messages[0].source != "parent"
        return script.pop() if script and is_lead else "Noted."

    async with world.agent(model=FunctionModel(decide)) as agent:
        session = await agent.new_session()
        for turn in (1, 2):
            script.append([call("spawn_teammate", name="ann", prompt="Go"), call("wait_agent")])
            await session.prompt("Go")
            assert "ann" in last_result(session)
            await session.rewind(turn)


@pytest.mark.parametrize("personal", [True, False])
async def test_a_fork_has_the_conversation_and_then_goes_its_own_way(world, personal):
    async with directed(world, personal=personal) as (agent, model):
        session = await agent.new_session()
        await model.turn(
            session, call("subagent", prompt="Look"), "Seen", "long " * 500, prompt="one"
        )
        await model.turn(session, prompt="rewound")
        await session.rewind(2)
        await model.turn(session, prompt="two")
        await model.turn(session, prompt="/compact")
        assert facts(session, UserMessage)[-1].supersedes
        await model.turn(session, {"calls": [write("a", "x")], "usage": {"input_tokens": 9}})
        session.set_mode("code")
        fork = await session.fork()
        await model.turn(session, prompt="next")
        await model.turn(fork, prompt="next")
        assert sent(model) == [text_of(each) for each in model.requests[-2].messages]
        assert (fork.mode, "rewound" in str(fork.entries)) == ("code", False)
        assert all(each.usage.input_tokens == 0 for each in facts(fork, AssistantMessage))
        await agent.delete_session(session.id)
        await fork.close()
        fork = await agent.open_session(fork.id)
        await model.turn(fork, write("a", "y"))
        assert codes(fork)[-1] is None
        await fork.rewind(5)
        assert state_of(world.workspace) == {}


@pytest.mark.parametrize("failure", ["a full disk", "a cancel"])
async def test_a_fork_that_fails_half_way_leaves_no_session(world, failure):
    loop, appends = asyncio.get_running_loop(), count(1)

    def fail_third_append(name, *arguments):
        if name == "append" and next(appends) == 3:
            if failure == "a full disk":
                full_disk(name)
            loop.call_soon_threadsafe(scope.cancel)

    store = WatchedStore()
    async with world.agent("Hello", store=store) as agent:
        session = await agent.new_session()
        await session.prompt("Hi")
        store.before = fail_third_append
        with anyio.CancelScope() as scope, pytest.raises(nod.NodError, match="No space"):
            await session.fork()
        assert list(store.ids()) == [session.id]
        assert [each.id for each in (await agent.list_sessions()).sessions] == [session.id]
        assert len((await session.fork()).entries) > 3
